//! The encoding of the lasting sections, which never changes: little-endian `u32` numbers, and blobs and lists
//! that start with their length.

use crate::limits::MAX_FILES;

pub(super) trait Put: Sized {
    fn put(&mut self, number: usize);
    fn put_blob(&mut self, bytes: &[u8]);

    fn put_list<T>(&mut self, items: &[T], put_item: impl Fn(&mut Self, &T)) {
        self.put(items.len());
        items.iter().for_each(|item| put_item(self, item));
    }
}

impl Put for Vec<u8> {
    fn put(&mut self, number: usize) {
        self.extend((number as u32).to_le_bytes());
    }

    fn put_blob(&mut self, bytes: &[u8]) {
        self.put(bytes.len());
        self.extend_from_slice(bytes);
    }
}

/// The bytes that remain. Each read gives `None` if they are too few or malformed.
pub(super) struct Cursor<'a>(pub &'a [u8]);

impl<'a> Cursor<'a> {
    /// Reads one value that takes up all of `bytes`.
    pub fn whole<T>(bytes: &'a [u8], read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut cursor = Cursor(bytes);
        read(&mut cursor).filter(|_| cursor.0.is_empty())
    }

    pub fn bytes(&mut self, len: usize) -> Option<&'a [u8]> {
        self.0.split_off(..len)
    }

    pub fn number(&mut self) -> Option<u32> {
        Some(u32::from_le_bytes(self.bytes(4)?.try_into().ok()?))
    }

    pub fn blob(&mut self) -> Option<&'a [u8]> {
        let len = self.number()?;
        self.bytes(len as usize)
    }

    pub fn text(&mut self) -> Option<&'a str> {
        str::from_utf8(self.blob()?).ok()
    }

    /// Memory grows with the items that are really there, whatever the count claims.
    pub fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    /// A list with an item for each module, or for each asset.
    pub fn files<T>(&mut self, item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        Cursor(self.0).number().filter(|&count| count as usize <= MAX_FILES)?;
        self.list(item)
    }
}
