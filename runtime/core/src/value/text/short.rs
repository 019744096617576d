//! Cutting, testing and writing short Strings with no branch on their length, which data makes unpredictable.

use super::{HEADER, Header, MAX_INLINE, MAX_SHARED_BUFFER, Text, inline, pack};
use crate::scan::{self, BLOCK, Block, Class, Positions};
use crate::value::Value;

/// For each length, the bits of an inline String's bytes.
static CONTENT: [u128; BLOCK] = {
    let (mut masks, mut len) = ([0; BLOCK], 0);
    while len < BLOCK {
        masks[len] = ((1 << (len * 8)) - 1) << 8;
        len += 1;
    }
    masks
};

/// Appends the first `len` of sixteen bytes, with one store.
///
/// # Safety
/// Those `len` bytes are UTF-8.
#[inline(always)]
unsafe fn append_block(out: &mut String, block: u128, len: usize) {
    debug_assert!(len <= BLOCK);
    out.reserve(BLOCK);
    // SAFETY: the room was just reserved, and the caller vouches for the bytes that are kept.
    unsafe {
        let out = out.as_mut_vec();
        out.as_mut_ptr().add(out.len()).cast::<u128>().write_unaligned(block);
        out.set_len(out.len() + len);
    }
}

impl Text {
    /// The decimal digits of `int`, with its sign.
    #[inline(always)]
    pub fn of_int(int: i64) -> Text {
        const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);
        let Ok(number @ ..100_000_000) = u64::try_from(int) else { return Text::of_long_int(int) };
        // Halves the digits three times, in lanes of 32, 16 and 8 bits, dividing by multiplication.
        let fours = (number / 10_000) | (number % 10_000) << 32;
        let hundreds = (fours * 5243) >> 19 & 0x7f_0000_007f;
        let twos = hundreds | (fours - hundreds * 100) << 16;
        let tens = (twos * 103) >> 10 & 0x000f_000f_000f_000f;
        let digits = tens | (twos - tens * 10) << 8;
        let leading_zeros = (digits | 1 << 56).trailing_zeros() / 8;
        Text(inline(u128::from((digits | ZEROS) >> (leading_zeros * 8)) << 8, 8 - leading_zeros as usize))
    }

    #[inline(never)]
    fn of_long_int(int: i64) -> Text {
        Text::new(itoa::Buffer::new().format(int))
    }

    /// The bytes of a String that lies inside its value, the first lowest, followed by zeros.
    #[inline(always)]
    pub fn inline_bytes(&self) -> Option<u128> {
        self.is_inline().then(|| self.wide() >> 8)
    }

    /// Where the first byte in `class` is.
    #[inline(always)]
    pub fn position_of(&self, class: impl Class) -> Option<usize> {
        if self.is_inline() {
            let found = (class(Block(self.wide().to_le_bytes())) >> 1) & !(u32::MAX << self.len());
            (found != 0).then_some(found.trailing_zeros() as usize)
        } else {
            scan::find(self.as_bytes(), 0, class)
        }
    }

    #[inline(always)]
    pub fn has_any(&self, class: impl Class) -> bool {
        self.position_of(class).is_some()
    }

    /// `out.push_str(self)`.
    #[inline(always)]
    pub fn append_to(&self, out: &mut String) {
        if self.is_inline() {
            // SAFETY: the bytes are this String's.
            unsafe { append_block(out, self.wide() >> 8, self.len()) }
        } else {
            out.push_str(self);
        }
    }

    /// For cutting many parts.
    #[inline(always)]
    pub fn cutter(&self) -> Cutter<'_> {
        // SAFETY: the layout invariant.
        let capacity = || unsafe { (*(self.0.data as *const Header)).capacity as usize };
        let is_small_buffer = self.0.is_heap() && capacity() <= MAX_SHARED_BUFFER;
        Cutter { text: self, whole: self, is_small_buffer }
    }
}

/// Cuts parts from one String, as [`Text::part`] does.
#[derive(Clone, Copy)]
pub struct Cutter<'a> {
    text: &'a Text,
    whole: &'a str,
    is_small_buffer: bool,
}

impl<'a> Cutter<'a> {
    #[inline(always)]
    pub fn whole(&self) -> &'a str {
        self.whole
    }

    #[inline(always)]
    pub fn cut(&self, start: usize, end: usize) -> Text {
        self.own(start, &self.whole[start..end])
    }

    /// The pieces of `whole[start..end]` between the occurrences of an ASCII `separator`.
    #[inline(always)]
    pub fn split(self, start: usize, end: usize, separator: u8) -> Pieces<'a, impl Class> {
        assert!(separator.is_ascii() && self.whole.get(start..end).is_some());
        let bytes = &self.whole.as_bytes()[..end];
        let separators = Positions::new(bytes, start, move |block: Block| block.equal(separator));
        Pieces { cutter: self, left: separators.clone().count() + 1, separators, start, end }
    }

    /// The String for `part`, which lies in the whole at `start`.
    #[inline(always)]
    fn own(&self, start: usize, part: &str) -> Text {
        let (source, len): (&Value, _) = (&self.text.0, part.len());
        Text(if len > MAX_INLINE && self.is_small_buffer {
            source.shared_window(source.offset() + start, len)
        } else if len > MAX_INLINE {
            self.text.long_part(part)
        } else if source.is_heap() {
            // SAFETY: a buffer's bytes follow its header, so sixteen that end within them lie in its block.
            let read_before = |end: usize| unsafe {
                const { assert!(HEADER == BLOCK) };
                (source.data as *const u8).add(source.offset() + end).cast::<u128>().read_unaligned()
            };
            if start + MAX_INLINE <= self.whole.len() {
                inline(read_before(start + MAX_INLINE) & CONTENT[len], len)
            } else {
                inline(read_before(start + len) >> ((MAX_INLINE - len) * 8), len)
            }
        } else {
            pack(part.as_bytes())
        })
    }

    /// `out.push_str(&whole[start..end])`.
    #[inline(always)]
    pub fn append_to(&self, out: &mut String, start: usize, end: usize) {
        let part = &self.whole[start..end];
        match self.whole.as_bytes()[start..].first_chunk() {
            // SAFETY: the block begins with the part.
            Some(block) if part.len() <= BLOCK => unsafe {
                append_block(out, u128::from_le_bytes(*block), part.len())
            },
            _ => out.push_str(part),
        }
    }
}

pub struct Pieces<'a, C> {
    cutter: Cutter<'a>,
    separators: Positions<'a, C>,
    left: usize,
    start: usize,
    end: usize,
}

impl<C: Class> Iterator for Pieces<'_, C> {
    type Item = Value;

    #[inline(always)]
    fn next(&mut self) -> Option<Value> {
        self.left = self.left.checked_sub(1)?;
        let end = self.separators.next().unwrap_or(self.end);
        let start = std::mem::replace(&mut self.start, end + 1);
        // SAFETY: there is one piece for each separator and one more, and ASCII lies between characters.
        Some(self.cutter.own(start, unsafe { self.cutter.whole.get_unchecked(start..end) }).into())
    }

    #[inline(always)]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl<C: Class> ExactSizeIterator for Pieces<'_, C> {}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ints_of_every_length_are_written() {
        let near_powers = (0..19).flat_map(|power| [-1, 0, 1].map(|step| 10i64.pow(power) + step));
        for int in near_powers.chain((-5..100_000_000).step_by(9973)).chain(0..10_000).chain([i64::MIN]) {
            assert_eq!(Text::of_int(int), Text::new(&int.to_string()));
        }
    }
}
