//! The key sequences that a thread has met in JSON objects, as a tree. Each key remembers what followed it last
//! time, so in regular data a key is confirmed by one comparison, and is neither scanned nor hashed.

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
    /// `"name":` under `mask`, if that fits. Otherwise no bytes match.
    spelling: u128,
    mask: u128,
    name: Text,
    needs_escapes: bool,
    depth: u16,
    parent: u16,
    /// Guesses: the key after this one, and the first key of an object in this one's value.
    next: u16,
    inner: u16,
    ending: Ending,
}

impl Key {
    fn new(name: Text, parent: KeyId, depth: u16) -> Key {
        let needs_escapes = depth == 0 || name.has_any(Block::escaped);
        let (mut spelling, mut mask) = (1, 0);
        if !needs_escapes && name.len() + 3 <= BLOCK {
            let bytes = b"\"".iter().chain(name.as_bytes()).chain(b"\":");
            spelling = bytes.rev().fold(0, |wide, &byte| wide << 8 | u128::from(byte));
            mask = u128::MAX >> ((BLOCK - name.len() - 3) * 8);
        }
        let parent = parent as u16;
        Key { spelling, mask, name, needs_escapes, depth, parent, next: 0, inner: 0, ending: Ending::Unseen }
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

    /// The likely key after `last`, in an object that lies under the key `owner`.
    #[inline(always)]
    pub fn guess(&self, owner: KeyId, last: KeyId) -> KeyId {
        if last == ROOT { self.keys[owner].inner } else { self.keys[last].next }.into()
    }

    /// The length of `"name":`, if `input` begins with that.
    #[inline(always)]
    pub fn confirm(&self, guess: KeyId, input: &[u8]) -> Option<usize> {
        let key = &self.keys[guess];
        let is_spelled =
            |name: &[u8]| Some(input.strip_prefix(b"\"")?.strip_prefix(name)?.starts_with(b"\":"));
        let matches =
            input.first_chunk().is_some_and(|block| u128::from_le_bytes(*block) & key.mask == key.spelling)
                || !key.needs_escapes && is_spelled(key.name.as_bytes()) == Some(true);
        matches.then(|| key.name.len() + 3)
    }

    /// The key `name` after `last`, which becomes the next guess.
    pub fn follow(&mut self, owner: KeyId, last: KeyId, name: &Text) -> Result<KeyId, Unknown> {
        let id = match self.children.get(&(last, name.clone())) {
            Some(&id) => id,
            None => self.add(last, name)?,
        };
        *if last == ROOT { &mut self.keys[owner].inner } else { &mut self.keys[last].next } = id as u16;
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
