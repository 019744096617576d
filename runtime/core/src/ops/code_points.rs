//! Positions in a String, which count code points. Walking a long non-ASCII String by index stays linear,
//! because the last position in the last two such Strings is remembered.

use crate::Text;
use std::cell::RefCell;
use std::mem::ManuallyDrop;

const MAX_RESCANNED: usize = 64;

struct Cursor {
    text: Text,
    length: Option<usize>,
    position: usize,
    offset: usize,
}

thread_local! {
    static RECENT: ManuallyDrop<RefCell<[Option<Cursor>; 2]>> = const { ManuallyDrop::new(RefCell::new([None, None])) };
}

fn with_cursor<T>(text: &Text, work: impl FnOnce(&mut Cursor) -> T) -> T {
    let fresh = || Cursor { text: text.clone(), length: None, position: 0, offset: 0 };
    if text.len() <= MAX_RESCANNED {
        return work(&mut fresh());
    }
    RECENT.with(|recent| {
        let mut recent = recent.borrow_mut();
        let is_ours = |cursor: &Cursor| cursor.text.as_value().words() == text.as_value().words();
        if !recent[0].as_ref().is_some_and(is_ours) {
            recent.swap(0, 1);
            recent[0].take_if(|cursor| !is_ours(cursor));
        }
        work(recent[0].get_or_insert_with(fresh))
    })
}

impl Cursor {
    fn seek(&mut self, position: usize) -> Option<usize> {
        if self.length == Some(self.text.len()) {
            return (position <= self.text.len()).then_some(position);
        }
        if position < self.position / 2 {
            (self.position, self.offset) = (0, 0);
        }
        while self.position > position {
            self.offset = self.text.floor_char_boundary(self.offset - 1);
            self.position -= 1;
        }
        while self.position < position {
            self.offset += self.text[self.offset..].chars().next()?.len_utf8();
            self.position += 1;
        }
        Some(self.offset)
    }
}

/// The number of code points.
#[inline]
pub fn length(text: &Text) -> usize {
    if text.is_known_ascii() {
        return text.len();
    } else if let Some(bytes) = text.inline_bytes() {
        let continuations = bytes & !(bytes << 1) & u128::from_le_bytes([0x80; 16]);
        return text.len() - continuations.count_ones() as usize;
    }
    with_cursor(text, |cursor| *cursor.length.get_or_insert_with(|| text.chars().count()))
}

/// Where the code point at `position` starts; for the String's length, where it ends.
#[inline]
pub fn byte_offset(text: &Text, position: usize) -> Option<usize> {
    if text.is_known_ascii() {
        return (position <= text.len()).then_some(position);
    }
    with_cursor(text, |cursor| cursor.seek(position))
}

#[inline]
pub(super) fn at(text: &Text, position: usize) -> Option<Text> {
    let rest = &text[byte_offset(text, position)?..];
    Some(Text::new(&rest[..rest.chars().next()?.len_utf8()]))
}
