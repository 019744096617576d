//! Finds bytes sixteen at a time. Fields and lines are short, so all of it is inlined and nothing is set up.

use wide::u8x16;

pub const BLOCK: usize = 16;
const SPAN: usize = 4 * BLOCK;

/// Sixteen bytes. Each test gives a bit for each of them, the first byte lowest.
#[derive(Clone, Copy)]
pub struct Block(pub [u8; BLOCK]);

impl Block {
    #[inline(always)]
    pub fn equal(self, byte: u8) -> u32 {
        u8x16::from_array(self.0).simd_eq(u8x16::splat(byte)).to_bitmask()
    }

    #[inline(always)]
    pub fn controls(self) -> u32 {
        Block((u8x16::from_array(self.0) & u8x16::splat(!0x1f)).to_array()).equal(0)
    }

    /// The bytes that a JSON string cannot hold as they are.
    #[inline(always)]
    pub fn escaped(self) -> u32 {
        self.controls() | self.equal(b'"') | self.equal(b'\\')
    }
}

/// Up to 15 bytes as a number, with overlapping reads in place of a loop.
#[inline(always)]
pub fn load_short(bytes: &[u8]) -> u128 {
    let len = bytes.len();
    let (low, high) = if let (Some(head), Some(tail)) = (bytes.first_chunk::<8>(), bytes.last_chunk::<8>()) {
        (u64::from_le_bytes(*head), u64::from_le_bytes(*tail) >> ((BLOCK - 1 - len) * 8) >> 8)
    } else if let (Some(head), Some(tail)) = (bytes.first_chunk::<4>(), bytes.last_chunk::<4>()) {
        (u64::from(u32::from_le_bytes(*head)) | u64::from(u32::from_le_bytes(*tail)) << ((len - 4) * 8), 0)
    } else if len > 0 {
        let at = |index: usize| u64::from(bytes[index]) << (index * 8);
        (at(0) | at(len / 2) | at(len - 1), 0)
    } else {
        (0, 0)
    };
    u128::from(low) | u128::from(high) << 64
}

/// How many of eight bytes, the first lowest, are decimal digits before any other, and their value.
#[inline(always)]
pub fn leading_digits(bytes: u64) -> (usize, i64) {
    let each = |byte: u8| u64::from_le_bytes([byte; 8]);
    let digits = bytes ^ each(b'0');
    // A carry can disturb only the bytes after one that is no digit.
    let count = ((digits.wrapping_add(each(0x80 - 10)) | digits) & each(0x80)).trailing_zeros() / 8;
    let digits = digits.unbounded_shl(64 - count * 8);
    let twos = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = twos.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    (count as usize, (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64)
}

/// `bytes.is_ascii()`, without its loop over the last few dozen bytes.
#[inline(always)]
pub fn is_ascii(bytes: &[u8]) -> bool {
    #[inline(always)]
    fn merge<const N: usize>(bytes: &[u8], last: &[u8; N]) -> u128 {
        let mut merged = *last;
        for chunk in bytes.as_chunks::<N>().0 {
            merged.iter_mut().zip(chunk).for_each(|(merged, byte)| *merged |= byte);
        }
        merged.as_chunks().0.iter().fold(0, |all, block| all | u128::from_le_bytes(*block))
    }
    let merged = match (bytes.last_chunk::<64>(), bytes.last_chunk::<BLOCK>()) {
        (Some(last), _) => merge(bytes, last),
        (_, Some(last)) => merge(bytes, last),
        _ => load_short(bytes),
    };
    merged & u128::from_le_bytes([0x80; BLOCK]) == 0
}

/// A test of sixteen bytes.
pub trait Class: Fn(Block) -> u32 + Copy {}
impl<F: Fn(Block) -> u32 + Copy> Class for F {}

/// A bit for each of the sixteen bytes from `at` that exists and is in `class`. `at` is at most the length.
#[inline(always)]
pub fn test_at(bytes: &[u8], at: usize, class: impl Class) -> u32 {
    let rest = &bytes[at..];
    if let Some(block) = rest.first_chunk() {
        class(Block(*block))
    } else if let Some(block) = bytes.last_chunk() {
        class(Block(*block)) >> (BLOCK - rest.len())
    } else {
        class(Block(load_short(rest).to_le_bytes())) & !(u32::MAX << rest.len())
    }
}

/// The first position at or after `at` whose byte is in `class`.
#[inline(always)]
pub fn find(bytes: &[u8], mut at: usize, class: impl Class) -> Option<usize> {
    while at < bytes.len() {
        match test_at(bytes, at, class) {
            0 => at += BLOCK,
            found => return Some(at + found.trailing_zeros() as usize),
        }
    }
    None
}

/// Every position whose byte is in a class. It looks ahead by 64 bytes, so that few branches depend on the data.
#[derive(Clone)]
pub struct Positions<'a, C> {
    bytes: &'a [u8],
    class: C,
    start: usize,
    found: u64,
}

impl<'a, C: Class> Positions<'a, C> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8], start: usize, class: C) -> Self {
        let mut positions = Positions { bytes, class, start, found: 0 };
        positions.look_ahead();
        positions
    }

    #[inline(always)]
    fn look_ahead(&mut self) {
        self.found = 0;
        if self.bytes.len() < BLOCK {
            self.found = test_at(self.bytes, self.start, self.class).into();
            return;
        }
        if let Some(span) = self.bytes[self.start..].first_chunk::<SPAN>() {
            for (index, block) in span.as_chunks().0.iter().enumerate() {
                self.found |= u64::from((self.class)(Block(*block))) << (index * BLOCK);
            }
            return;
        }
        for offset in [0, BLOCK, 2 * BLOCK, 3 * BLOCK] {
            // A block that would pass the end is read from further back, and its bits are shifted to match.
            let at = (self.start + offset).min(self.bytes.len() - BLOCK);
            let block = self.bytes[at..].first_chunk().map_or(0, |block| (self.class)(Block(*block)));
            self.found |= u64::from(block >> (self.start + offset - at).min(BLOCK)) << offset;
        }
    }

    /// Leaves out the positions before `at`, which is at most the length.
    #[inline(always)]
    pub fn skip_to(&mut self, at: usize) {
        if at < self.start + SPAN {
            self.found &= u64::MAX << at.saturating_sub(self.start);
        } else {
            self.start = at;
            self.look_ahead();
        }
    }
}

impl<C: Class> Iterator for Positions<'_, C> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.found == 0 {
            if self.start + SPAN >= self.bytes.len() {
                return None;
            }
            self.start += SPAN;
            self.look_ahead();
        }
        let position = self.start + self.found.trailing_zeros() as usize;
        self.found &= self.found - 1;
        Some(position)
    }

    #[inline(always)]
    fn count(mut self) -> usize {
        let mut count = self.found.count_ones() as usize;
        while self.start + SPAN < self.bytes.len() {
            self.start += SPAN;
            self.look_ahead();
            count += self.found.count_ones() as usize;
        }
        count
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_outside_ascii_is_seen_anywhere() {
        for len in 0..200 {
            let mut bytes = vec![0x7f; len];
            assert!(is_ascii(&bytes));
            for at in 0..len {
                bytes[at] = 0x80;
                assert!(!is_ascii(&bytes));
                bytes[at] = 0;
            }
        }
    }

    #[test]
    fn every_length_and_start_agrees_with_a_loop_over_bytes() {
        let source: Vec<u8> = (0..150usize).map(|n| b"a\"\0\x1f \\\xff\x80z"[n * n / 7 % 9]).collect();
        for len in 0..source.len() {
            let bytes = &source[..len];
            for start in 0..=len {
                let expected: Vec<_> =
                    (start..len).filter(|&at| matches!(bytes[at], ..0x20 | b'"' | b'\\')).collect();
                let mut skipped = Positions::new(bytes, 0, Block::escaped);
                skipped.skip_to(start);
                assert_eq!(skipped.collect::<Vec<_>>(), expected);
                assert_eq!(Positions::new(bytes, start, Block::escaped).count(), expected.len());
                assert_eq!(find(bytes, start, Block::escaped), expected.first().copied());
            }
        }
    }
}
