//! The key sequences that a thread has met in JSON objects, as a tree. Each key remembers what followed it last
//! time, so in regular data a key is confirmed by one comparison, and is neither scanned nor hashed.

use crate::data::search::same;
use hashbrown::HashMap;
use hhy_core::scan::{BLOCK, Block};
use hhy_core::{Map, Shape, Text, Value};

/// Objects that would take the tree past these bounds keep their own keys.
const MAX_KEYS: usize = 16 << 10;
const MAX_OBJECT_KEYS: u16 = 128;
const MAX_KEY_BYTES: usize = 128;

/// A key of the tree, which stands for the sequence that leads to it.
pub type KeyId = usize;
/// The sequence with no keys. As a guess, it matches nothing.
pub const ROOT: KeyId = 0;

#[derive(Clone, Copy)]
enum Ending {
    Unseen,
    /// One object ended here. That earns no shared layout, as its keys may be data.
    Once,
    Shared(&'static Shape),
    Refused,
}

struct Key {
    /// `"name":` under `mask`, which is zero if that does not fit.
    spelling: u128,
    mask: u128,
    name: Text,
    needs_escapes: bool,
    spelled_len: u8,
    depth: u16,
    parent: u16,
    /// Two guesses each: the key after this one, and the first key of an object in this one's value.
    next: [u16; 2],
    inner: [u16; 2],
    ending: Ending,
}

impl Key {
    fn new(name: Text, parent: KeyId, depth: u16) -> Key {
        let needs_escapes = depth == 0 || name.has_any(Block::escaped);
        let (mut spelling, mut mask) = (0, 0);
        if !needs_escapes && name.len() + 3 <= BLOCK {
            let bytes = b"\"".iter().chain(name.as_bytes()).chain(b"\":");
            spelling = bytes.rev().fold(0, |wide, &byte| wide << 8 | u128::from(byte));
            mask = u128::MAX >> ((BLOCK - name.len() - 3) * 8);
        }
        let (parent, spelled_len) = (parent as u16, name.len() as u8 + 3);
        let (next, inner, ending) = ([0; 2], [0; 2], Ending::Unseen);
        Key { spelling, mask, name, needs_escapes, spelled_len, depth, parent, next, inner, ending }
    }

    #[inline(never)]
    fn begins(&self, input: &[u8]) -> bool {
        matches!(input.get(..self.spelled_len.into()), Some([b'"', name @ .., b'"', b':'])
            if !self.needs_escapes && same(name, self.name.as_bytes()))
    }
}

pub enum Unknown {
    Duplicate,
    NoRoom,
}

pub struct Layouts {
    keys: Vec<Key>,
    children: HashMap<(KeyId, Text), KeyId>,
}

impl Layouts {
    pub fn new() -> Layouts {
        Layouts { keys: vec![Key::new("".into(), ROOT, 0)], children: HashMap::new() }
    }

    /// Starts afresh once full, so that later documents can be learnt. No id may be in use.
    #[inline]
    pub fn make_room(&mut self) {
        if self.keys.len() == MAX_KEYS {
            *self = Layouts::new();
        }
    }

    /// The key that `input` begins with and the length of its `"name":`, if it is a likely one after `last` in an
    /// object that lies under the key `owner`.
    #[inline(always)]
    pub fn predict(&self, owner: KeyId, last: KeyId, input: &[u8]) -> Option<(KeyId, usize)> {
        let [latest, earlier] = if last == ROOT { self.keys[owner].inner } else { self.keys[last].next };
        self.confirm(latest.into(), input).or_else(|| self.confirm(earlier.into(), input))
    }

    #[inline(always)]
    fn confirm(&self, guess: KeyId, input: &[u8]) -> Option<(KeyId, usize)> {
        let key = &self.keys[guess];
        let matches = match input.first_chunk() {
            Some(block) if key.mask != 0 => u128::from_le_bytes(*block) & key.mask == key.spelling,
            _ => key.begins(input),
        };
        matches.then_some((guess, key.spelled_len.into()))
    }

    /// The key `name` after `last`, which becomes the next guess.
    pub fn follow(&mut self, owner: KeyId, last: KeyId, name: &Text) -> Result<KeyId, Unknown> {
        let id = match self.children.get(&(last, name.clone())) {
            Some(&id) => id,
            None => self.add(last, name)?,
        };
        let guesses = if last == ROOT { &mut self.keys[owner].inner } else { &mut self.keys[last].next };
        *guesses = [id as u16, guesses[0]];
        Ok(id)
    }

    fn add(&mut self, last: KeyId, name: &Text) -> Result<KeyId, Unknown> {
        let (id, depth) = (self.keys.len(), self.keys[last].depth + 1);
        if self.names_backwards(last).any(|earlier| earlier == name) {
            return Err(Unknown::Duplicate);
        } else if id == MAX_KEYS || depth > MAX_OBJECT_KEYS || name.len() > MAX_KEY_BYTES {
            return Err(Unknown::NoRoom);
        }
        // A copy, so that the tree keeps no document alive.
        let name = Text::new(name);
        self.children.insert((last, name.clone()), id);
        self.keys.push(Key::new(name, last, depth));
        Ok(id)
    }

    fn names_backwards(&self, last: KeyId) -> impl Iterator<Item = &Text> {
        std::iter::successors(Some(&self.keys[last]), |key| Some(&self.keys[usize::from(key.parent)]))
            .take(self.keys[last].depth.into())
            .map(|key| &key.name)
    }

    fn names(&self, last: KeyId) -> Vec<Text> {
        let mut names: Vec<_> = self.names_backwards(last).cloned().collect();
        names.reverse();
        names
    }

    /// The layout for an object whose last key is `last`, if it is to share one.
    #[inline(always)]
    pub fn shape(&mut self, last: KeyId) -> Option<&'static Shape> {
        match self.keys[last].ending {
            Ending::Shared(shape) => Some(shape),
            _ => self.note_ending(last),
        }
    }

    #[inline(never)]
    fn note_ending(&mut self, last: KeyId) -> Option<&'static Shape> {
        let (shape, otherwise) = match self.keys[last].ending {
            Ending::Unseen => (None, Ending::Once),
            Ending::Once => (Shape::for_data(&self.names(last)), Ending::Refused),
            _ => return None,
        };
        self.keys[last].ending = shape.map_or(otherwise, Ending::Shared);
        shape
    }

    /// A Map with keys of its own: those that lead to `last`.
    #[inline(never)]
    pub fn table(&self, last: KeyId, values: impl Iterator<Item = Value>) -> Map {
        self.names(last).into_iter().zip(values).collect()
    }
}
