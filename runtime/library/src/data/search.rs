//! Substring search with nothing to set up, as most haystacks are one line.

use hhy_core::scan::{self, BLOCK, Block, test_at};

/// Comparing a longer needle at every candidate could take quadratic time.
const MAX_COMPARED: usize = 32;
const SPAN: usize = 4 * BLOCK;

/// Where `needle` first occurs in `haystack`.
#[inline]
pub fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    match *needle {
        [] => Some(0),
        [byte] => scan::find(haystack, 0, |block: Block| block.equal(byte)),
        _ => Occurrences::new(haystack, needle).next(),
    }
}

/// Where each occurrence of a non-empty needle starts, none overlapping the one before.
pub struct Occurrences<'a> {
    haystack: &'a [u8],
    needle: &'a [u8],
    /// Where the next may start.
    from: usize,
    /// A bit for each start from `base` that has the needle's first and last bytes.
    candidates: u64,
    base: usize,
    /// The first start that has not been looked at.
    scanned: usize,
}

impl<'a> Occurrences<'a> {
    #[inline(always)]
    pub fn new(haystack: &'a [u8], needle: &'a [u8]) -> Self {
        Occurrences { haystack, needle, from: 0, candidates: 0, base: 0, scanned: 0 }
    }

    /// Finds more candidates, unless there are none. The last span overlaps the one before.
    #[inline(always)]
    fn scan(&mut self) -> Option<()> {
        let (first, last) = (*self.needle.first()?, *self.needle.last()?);
        let lasts = self.haystack.get(self.needle.len() - 1..)?;
        let firsts = &self.haystack[..lasts.len()];
        let (is_first, is_last) = (|block: Block| block.equal(first), |block: Block| block.equal(last));
        while self.candidates == 0 {
            if self.scanned >= firsts.len() {
                return None;
            } else if firsts.len() < SPAN {
                self.base = self.scanned;
                self.candidates =
                    (test_at(firsts, self.base, is_first) & test_at(lasts, self.base, is_last)).into();
                self.scanned += BLOCK;
                continue;
            }
            self.base = self.scanned.min(firsts.len() - SPAN);
            let blocks =
                |bytes: &'a [u8]| bytes[self.base..][..SPAN].as_chunks().0.iter().copied().map(Block);
            for (index, (firsts, lasts)) in blocks(firsts).zip(blocks(lasts)).enumerate() {
                self.candidates |= u64::from(is_first(firsts) & is_last(lasts)) << (index * BLOCK);
            }
            self.candidates &= u64::MAX << (self.scanned - self.base);
            self.scanned += SPAN;
        }
        Some(())
    }
}

impl Iterator for Occurrences<'_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let len = self.needle.len();
        let start = loop {
            if len > MAX_COMPARED {
                break self.from + memchr::memmem::find(&self.haystack[self.from..], self.needle)?;
            } else if self.candidates == 0 {
                self.scan()?;
            }
            let start = self.base + self.candidates.trailing_zeros() as usize;
            self.candidates &= self.candidates - 1;
            if start >= self.from && (len <= 2 || same(&self.haystack[start..start + len], self.needle)) {
                break start;
            }
        };
        self.from = start + len;
        Some(start)
    }
}

/// Compares two slices of one length, short ones without a call.
#[inline(always)]
pub fn same(left: &[u8], right: &[u8]) -> bool {
    fn ends_match<const N: usize>(left: &[u8], right: &[u8]) -> bool {
        (left.first_chunk::<N>() == right.first_chunk()) & (left.last_chunk::<N>() == right.last_chunk())
    }
    match right.len() {
        0..2 => left.first() == right.first(),
        2..4 => ends_match::<2>(left, right),
        4..8 => ends_match::<4>(left, right),
        8..=16 => ends_match::<8>(left, right),
        _ => left == right,
    }
}
