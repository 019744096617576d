//! Key layouts that Maps and records share. They are immutable, immortal and common to all threads.

use super::{Text, hash_str};
use hashbrown::HashTable;
use std::sync::{Mutex, OnceLock, PoisonError};

/// Layouts made from data, not from the program, stop at these bounds; further Maps keep their own keys.
const MAX_DATA_SHAPE_BYTES: usize = 2 << 20;
const MAX_DATA_KEYS: usize = 256;
const MAX_GROWN_KEYS: usize = 32;
const MAX_SCANNED_KEYS: usize = 8;

macro_rules! record_kinds {
    ($($name:ident)*) => {
        /// The type of a value that has fields.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum RecordKind { $($name,)* }

        impl RecordKind {
            pub fn name(self) -> &'static str {
                match self { $(RecordKind::$name => stringify!($name),)* }
            }
        }
    };
}
record_kinds!(Map Result Error File Directory FileEvent Process CommandResult HttpRequest HttpResponse);

pub struct Shape {
    kind: RecordKind,
    keys: Box<[Text]>,
    /// Empty while scanning `keys` is as quick.
    index: HashTable<u32>,
    /// The first few layouts that `put` led to from this one.
    successors: [OnceLock<&'static Shape>; 4],
}

// SAFETY: the keys are inline or static Strings, which have no count to race on.
unsafe impl Sync for Shape {}

struct Registry {
    shapes: HashTable<(u64, &'static Shape)>,
    data_bytes: usize,
}

static REGISTRY: Mutex<Registry> = Mutex::new(Registry { shapes: HashTable::new(), data_bytes: 0 });

impl Shape {
    /// The layout of keys that the program or the library names. `None` if a key repeats.
    pub fn of(kind: RecordKind, keys: &[impl std::ops::Deref<Target = str>]) -> Option<&'static Shape> {
        Shape::intern(kind, keys, false)
    }

    /// A Map layout for keys read from data. `None` if a key repeats, or there are too many layouts already.
    pub fn for_data(keys: &[impl std::ops::Deref<Target = str>]) -> Option<&'static Shape> {
        (keys.len() <= MAX_DATA_KEYS).then(|| Shape::intern(RecordKind::Map, keys, true))?
    }

    fn intern(
        kind: RecordKind,
        keys: &[impl std::ops::Deref<Target = str>],
        data: bool,
    ) -> Option<&'static Shape> {
        let hash = keys.iter().fold(kind as u64, |hash, key| hash.rotate_left(7) ^ hash_str(key));
        let mut registry = REGISTRY.lock().unwrap_or_else(PoisonError::into_inner);
        let is_wanted = |shape: &Shape| {
            shape.kind == kind && shape.keys.iter().map(Text::as_str).eq(keys.iter().map(|key| &**key))
        };
        if let Some((_, shape)) = registry.shapes.find(hash, |(_, shape)| is_wanted(shape)) {
            return Some(shape);
        }
        if data {
            let bytes = size_of::<Shape>() + keys.iter().map(|key| key.len() + 24).sum::<usize>();
            registry.data_bytes =
                Some(registry.data_bytes + bytes).filter(|&sum| sum <= MAX_DATA_SHAPE_BYTES)?;
        }
        let mut index = HashTable::with_capacity(keys.len());
        for (position, key) in keys.iter().enumerate() {
            let key_at = |&position: &u32| &*keys[position as usize];
            if index.find(hash_str(key), |other| key_at(other) == &**key).is_some() {
                return None;
            }
            index.insert_unique(hash_str(key), position as u32, |other| hash_str(key_at(other)));
        }
        let immortal = |key: &str| match Text::new(key) {
            text if text.is_inline() => text,
            _ => Text::from_static(Box::leak(key.into())),
        };
        let shape = Box::leak(Box::new(Shape {
            kind,
            keys: keys.iter().map(|key| immortal(key)).collect(),
            index: if keys.len() > MAX_SCANNED_KEYS { index } else { HashTable::new() },
            successors: Default::default(),
        }));
        registry.shapes.insert_unique(hash, (hash, shape), |&(hash, _)| hash);
        Some(shape)
    }

    pub fn kind(&self) -> RecordKind {
        self.kind
    }

    #[inline(always)]
    pub fn keys(&self) -> &[Text] {
        &self.keys
    }

    #[inline(always)]
    pub fn position(&self, key: &Text) -> Option<usize> {
        if self.keys.len() <= MAX_SCANNED_KEYS && key.is_inline() {
            return self.keys.iter().position(|other| other.as_value().words() == key.as_value().words());
        }
        self.search(key)
    }

    #[inline(never)]
    fn search(&self, key: &Text) -> Option<usize> {
        if self.keys.len() <= MAX_SCANNED_KEYS {
            return self.keys.iter().position(|other| other == key);
        }
        self.index.find(key.hash_code(), |&at| self.keys[at as usize] == *key).map(|&at| at as usize)
    }

    /// This layout with one more key, unless the keys look like data rather than fields.
    pub(super) fn successor(&self, key: &Text) -> Option<&'static Shape> {
        if self.keys.len() >= MAX_GROWN_KEYS {
            return None;
        }
        for slot in &self.successors {
            let next = match slot.get() {
                Some(next) => next,
                None => {
                    let keys: Vec<Text> = self.keys.iter().chain([key]).cloned().collect();
                    let made = Shape::for_data(&keys)?;
                    slot.get_or_init(|| made)
                }
            };
            if next.keys.last() == Some(key) {
                return Some(next);
            }
        }
        None
    }
}

/// The layout of a fixed list of keys, found once: `shape!(File: "path", "name")`.
#[macro_export]
macro_rules! shape {
    ($kind:ident: $($key:literal),+ $(,)?) => {{
        static SHAPE: std::sync::OnceLock<&'static $crate::Shape> = std::sync::OnceLock::new();
        *SHAPE.get_or_init(|| $crate::Shape::of($crate::RecordKind::$kind, &[$($key),+]).expect("distinct keys"))
    }};
}
