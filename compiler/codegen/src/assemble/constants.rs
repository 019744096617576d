//! A function's table of constants.

use hashbrown::HashMap;
use hhy_format::code::{Constant, Keys};

const MAX_SCANNED: usize = 16;

/// What makes two constants one.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Key<'a> {
    Number(u8, u64),
    /// A member's name has an inline cache, so each register that it is read from gets its own.
    Text(&'a str, u32),
}

#[derive(Default)]
pub struct Constants<'a> {
    pub bytes: Vec<u8>,
    pub count: u32,
    first: Vec<(Key<'a>, u32)>,
    rest: HashMap<Key<'a>, u32>,
}

impl<'a> Constants<'a> {
    pub fn clear(&mut self) {
        self.bytes.clear();
        self.first.clear();
        self.count = 0;
        if !self.rest.is_empty() {
            self.rest = HashMap::new();
        }
    }

    pub fn add(&mut self, constant: Constant<'a>) -> u32 {
        let key = match constant {
            Constant::Int(int) => Key::Number(0, int as u64),
            Constant::Float(float) => Key::Number(1, float.to_bits()),
            Constant::Unit(unit, amount) => Key::Number(2 + unit as u8, amount.to_bits()),
            Constant::Str(text) => Key::Text(text, u32::MAX),
            _ => return self.append(|bytes| constant.encode(bytes)),
        };
        self.find_or_add(key, constant)
    }

    pub fn add_member(&mut self, name: &'a str, register: u16) -> u32 {
        self.find_or_add(Key::Text(name, register.into()), Constant::Str(name))
    }

    fn find_or_add(&mut self, key: Key<'a>, constant: Constant) -> u32 {
        if let Some(&(_, index)) = self.first.iter().find(|(other, _)| *other == key) {
            return index;
        } else if self.first.len() < MAX_SCANNED {
            self.first.push((key, self.count));
        } else if let index = *self.rest.entry(key).or_insert(self.count)
            && index != self.count
        {
            return index;
        }
        self.append(|bytes| constant.encode(bytes))
    }

    pub fn add_keys<'k>(&mut self, keys: impl ExactSizeIterator<Item = &'k str>) -> u32 {
        self.append(|bytes| Keys::encode(keys, bytes))
    }

    pub fn append(&mut self, encode: impl FnOnce(&mut Vec<u8>)) -> u32 {
        encode(&mut self.bytes);
        self.count += 1;
        self.count - 1
    }
}
