//! Strings, and the Paths and byte buffers that are stored like them.
//!
//! A String of up to 15 bytes always lies inside its value, padded with zeros. A longer one is a window on a
//! buffer: its word holds the tag, a known-to-be-ASCII bit, a 23-bit offset and a 32-bit length. Bytes below a
//! buffer's `used` mark never change, so a String that ends there can grow in place even while it is shared.

mod short;

pub use short::Cutter;

use super::{Value, checked_len, tag};
use crate::memory::pool;
use crate::scan;
use std::hash::{BuildHasher, Hash, Hasher};
use std::ptr;

const MAX_INLINE: usize = 15;
const ASCII: u64 = 1 << 8;
const OFFSET_SHIFT: u32 = 9;
const MAX_OFFSET: usize = (1 << 23) - 1;
/// A part of a larger buffer is copied, unless it is a large part: else one field could keep a whole file alive.
const MAX_SHARED_BUFFER: usize = 1024;

#[repr(C)]
struct Header {
    count: u64,
    used: u32,
    capacity: u32,
}
const HEADER: usize = size_of::<Header>();

/// # Safety
/// `len` bytes of UTF-8 lie at `start` for `'a`.
#[inline(always)]
pub(super) unsafe fn str_at<'a>(start: *const u8, len: usize) -> &'a str {
    // SAFETY: the caller's promise.
    unsafe { std::str::from_utf8_unchecked(std::slice::from_raw_parts(start, len)) }
}

/// The String of `len` bytes that follow the lowest byte of `bytes`. Those past them are zero.
#[inline(always)]
fn inline(bytes: u128, len: usize) -> Value {
    Value::new(bytes as u64 & !0xff | u64::from(tag::STRING) | len as u64, (bytes >> 64) as u64)
}

#[inline(always)]
fn pack(bytes: &[u8]) -> Value {
    inline(scan::load_short(bytes) << 8, bytes.len())
}

/// A new buffer that holds `parts` one after the other, with room for `spare` more bytes.
#[inline]
fn buffer(word: u64, parts: &[&[u8]], spare: usize) -> Value {
    let len = checked_len(parts.iter().map(|part| part.len()).sum());
    let capacity = checked_len((len as usize + spare).next_multiple_of(pool::GRAIN));
    let block = pool::allocate(HEADER + capacity as usize);
    // SAFETY: the block has room for the header and all the parts.
    unsafe {
        block.cast::<Header>().write(Header { count: 1, used: len, capacity });
        let mut end = block.add(HEADER);
        for part in parts {
            ptr::copy_nonoverlapping(part.as_ptr(), end, part.len());
            end = end.add(part.len());
        }
    }
    Value::new(word | u64::from(len) << 32, block as u64)
}

/// # Safety
/// `data` is a buffer that nothing refers to.
#[inline]
pub(super) unsafe fn free(data: u64) {
    // SAFETY: the header gives the size with which the block was made.
    unsafe { pool::release(data as *mut u8, HEADER + (*(data as *const Header)).capacity as usize) }
}

impl Value {
    #[inline(always)]
    fn offset(&self) -> usize {
        (self.word as u32 >> OFFSET_SHIFT) as usize
    }

    /// The address and length of a String's, Path's or BytesBuffer's bytes.
    #[inline(always)]
    fn window(&self) -> (*const u8, usize) {
        if self.tag() < tag::STATIC_STRING {
            (ptr::from_ref(self).cast::<u8>().wrapping_add(1), usize::from(self.tag() & 15))
        } else {
            let header = if self.is_heap() { HEADER } else { 0 };
            ((self.data as usize + header + self.offset()) as *const u8, (self.word >> 32) as usize)
        }
    }

    /// Another window on this String's buffer, within this one.
    #[inline(always)]
    fn shared_window(&self, offset: usize, len: usize) -> Value {
        let mut shared = self.clone();
        shared.word = self.word & (ASCII | 0xff) | (offset as u64) << OFFSET_SHIFT | (len as u64) << 32;
        shared
    }

    #[inline(always)]
    pub fn as_str(&self) -> Option<&str> {
        self.as_text().map(Text::as_str)
    }

    /// A Path with this text, which the caller has normalised.
    pub fn path(text: &str) -> Value {
        buffer(tag::PATH.into(), &[text.as_bytes()], 0)
    }

    pub fn as_path(&self) -> Option<&str> {
        (self.tag() == tag::PATH).then(|| {
            let (start, len) = self.window();
            // SAFETY: a Path is made from a `str`.
            unsafe { str_at(start, len) }
        })
    }

    /// A BytesBuffer.
    pub fn buffer(bytes: &[u8]) -> Value {
        buffer(tag::BUFFER.into(), &[bytes], 0)
    }

    pub fn as_buffer(&self) -> Option<&[u8]> {
        (self.tag() == tag::BUFFER).then(|| {
            let (start, len) = self.window();
            // SAFETY: the window lies in the buffer that this value keeps alive.
            unsafe { std::slice::from_raw_parts(start, len) }
        })
    }
}

/// A String value.
#[derive(Clone, Debug)]
#[repr(transparent)]
pub struct Text(pub(super) Value);

impl Text {
    /// For native code: the bit of a long String's word that says it is ASCII, where its offset lies in that word, and
    /// how far into a counted buffer the bytes begin.
    pub const ASCII_BIT: u64 = ASCII;
    pub const OFFSET_SHIFT: u32 = OFFSET_SHIFT;
    pub const BYTES_OFFSET: usize = HEADER;

    #[inline(always)]
    pub fn new(text: &str) -> Text {
        Text(if text.len() <= MAX_INLINE { pack(text.as_bytes()) } else { Self::long(text) })
    }

    fn long(text: &str) -> Value {
        Self::long_with_room(text, 0)
    }

    #[inline(always)]
    fn long_with_room(text: &str, room: usize) -> Value {
        buffer(
            u64::from(tag::HEAP_STRING) | if scan::is_ascii(text.as_bytes()) { ASCII } else { 0 },
            &[text.as_bytes()],
            room,
        )
    }

    /// A String to which [`Text::concat`] can add `room` bytes in place, unless it is short.
    pub fn with_room(text: &str, room: usize) -> Text {
        if text.len() <= MAX_INLINE { Text::new(text) } else { Text(Self::long_with_room(text, room)) }
    }

    /// A String that is neither copied nor counted.
    #[inline]
    pub fn from_static(text: &'static str) -> Text {
        if text.len() <= MAX_INLINE {
            return Text::new(text);
        }
        let word = u64::from(tag::STATIC_STRING) | if scan::is_ascii(text.as_bytes()) { ASCII } else { 0 };
        Text(Value::new(word | u64::from(checked_len(text.len())) << 32, text.as_ptr() as u64))
    }

    #[inline(always)]
    pub fn as_str(&self) -> &str {
        let (start, len) = self.0.window();
        // SAFETY: every constructor takes whole `str`s, and the value keeps its bytes alive.
        unsafe { str_at(start, len) }
    }

    #[inline(always)]
    pub fn as_value(&self) -> &Value {
        &self.0
    }

    #[inline(always)]
    pub fn is_inline(&self) -> bool {
        self.0.tag() < tag::STATIC_STRING
    }

    /// True only if every byte is a code point. It may be false for an ASCII part of other text.
    #[inline(always)]
    pub fn is_known_ascii(&self) -> bool {
        if self.is_inline() {
            (self.0.word | self.0.data) & 0x8080_8080_8080_8080 == 0
        } else {
            self.0.word & ASCII != 0
        }
    }

    /// `part` as a String. If it was cut from `self.as_str()`, the two may share their bytes.
    #[inline(always)]
    pub fn part(&self, part: &str) -> Text {
        Text(if part.len() <= MAX_INLINE { pack(part.as_bytes()) } else { self.long_part(part) })
    }

    fn long_part(&self, part: &str) -> Value {
        let (start, len) = self.0.window();
        let skipped = (part.as_ptr() as usize).wrapping_sub(start as usize);
        let is_within = skipped <= len && part.len() <= len - skipped;
        if self.0.is_heap() && is_within {
            // SAFETY: the layout invariant.
            let capacity = unsafe { (*(self.0.data as *const Header)).capacity as usize };
            let offset = self.0.offset() + skipped;
            if offset <= MAX_OFFSET && capacity <= MAX_SHARED_BUFFER.max(part.len() * 4) {
                return self.0.shared_window(offset, part.len());
            }
        }
        if self.0.word & ASCII != 0 && is_within {
            return buffer(u64::from(tag::HEAP_STRING) | ASCII, &[part.as_bytes()], 0);
        }
        Self::long(part)
    }

    #[inline(always)]
    fn wide(&self) -> u128 {
        u128::from(self.0.word) | u128::from(self.0.data) << 64
    }

    /// `self + tail`, in amortized time proportional to `tail`.
    #[inline]
    pub fn concat(&self, tail: &Text) -> Text {
        let (head_bytes, tail_bytes) = (self.as_bytes(), tail.as_bytes());
        let len = head_bytes.len() + tail_bytes.len();
        if len <= MAX_INLINE {
            let joined =
                (self.wide() | (tail.wide() & !0xff) << (head_bytes.len() * 8)) + tail_bytes.len() as u128;
            return Text(Value::new(joined as u64, (joined >> 64) as u64));
        }
        let ascii = if self.is_known_ascii() && tail.is_known_ascii() { ASCII } else { 0 };
        let word = u64::from(tag::HEAP_STRING) | ascii;
        let mut spare = 0;
        if self.0.is_heap() {
            let (header, offset) = (self.0.data as *mut Header, self.0.offset());
            // SAFETY: the layout invariant. Only bytes past `used` are written, and no String covers those.
            unsafe {
                if (*header).used as usize == offset + head_bytes.len() {
                    if offset + len <= (*header).capacity as usize {
                        let end = header.cast::<u8>().add(HEADER + (*header).used as usize);
                        ptr::copy_nonoverlapping(tail_bytes.as_ptr(), end, tail_bytes.len());
                        (*header).used = (offset + len) as u32;
                        let mut longer = self.0.clone();
                        longer.word = word | (offset as u64) << OFFSET_SHIFT | (len as u64) << 32;
                        return Text(longer);
                    }
                    spare = len / 2;
                }
            }
        }
        Text(buffer(word, &[head_bytes, tail_bytes], spare))
    }

    /// Equal Strings have equal hashes, within one process.
    #[inline(always)]
    pub fn hash_code(&self) -> u64 {
        if self.is_inline() { hasher().hash_one(self.wide()) } else { hash_long(self) }
    }
}

#[inline(always)]
fn hasher() -> foldhash::fast::FixedState {
    // Address randomisation supplies the seed.
    foldhash::fast::FixedState::with_seed(hash_long as fn(&str) -> u64 as usize as u64)
}

#[inline(never)]
fn hash_long(text: &str) -> u64 {
    let mut state = hasher().build_hasher();
    state.write(text.as_bytes());
    state.finish()
}

/// What [`Text::hash_code`] would be for this text.
#[inline]
pub fn hash_str(text: &str) -> u64 {
    if text.len() <= MAX_INLINE { Text::new(text).hash_code() } else { hash_long(text) }
}

impl std::ops::Deref for Text {
    type Target = str;

    #[inline(always)]
    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq for Text {
    #[inline(always)]
    fn eq(&self, other: &Text) -> bool {
        self.0.words() == other.0.words()
            || !self.is_inline() && !other.is_inline() && self.as_str() == other.as_str()
    }
}

impl Eq for Text {}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.hash_code());
    }
}

impl From<&str> for Text {
    #[inline]
    fn from(text: &str) -> Text {
        Text::new(text)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_split_of_every_length_joins_to_the_same_string() {
        let source = "abcdefghijklmnopqrstuvwxyz0123456789ABCD";
        for len in 0..source.len() {
            let whole = Text::new(&source[..len]);
            assert_eq!(whole.as_str(), &source[..len]);
            for cut in 0..=len {
                let joined = whole.part(&whole[..cut]).concat(&whole.part(&whole[cut..]));
                assert_eq!(joined, whole);
                assert_eq!(whole.cutter().cut(0, cut), Text::new(&source[..cut]));
                assert_eq!(whole.cutter().cut(cut, len), Text::new(&source[cut..len]));
                assert_eq!(joined.hash_code(), hash_str(&source[..len]));
            }
        }
    }

    #[test]
    fn growing_in_place_leaves_earlier_strings_alone() {
        let base = Text::new("sixteen bytes...").concat(&"+".into());
        let (first, second) = (base.concat(&"1".into()), base.concat(&"é".into()));
        assert_eq!(
            [&*base, &*first, &*second],
            ["sixteen bytes...+", "sixteen bytes...+1", "sixteen bytes...+é"]
        );
        assert!(first.is_known_ascii() && !second.is_known_ascii());
    }
}
