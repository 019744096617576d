//! Substring search with nothing to set up, as most haystacks are one line.

use hhy_core::scan::{BLOCK, Block, test_at};

/// Comparing a longer needle at every candidate could take quadratic time.
const MAX_COMPARED: usize = 32;

/// Where `needle` first occurs in `haystack`.
#[inline]
pub fn find(haystack: &[u8], needle: &[u8]) -> Option<usize> {
    let (Some(&first), Some(&last)) = (needle.first(), needle.last()) else { return Some(0) };
    if needle.len() > MAX_COMPARED {
        return memchr::memmem::find(haystack, needle);
    }
    let lasts = haystack.get(needle.len() - 1..)?;
    let firsts = &haystack[..lasts.len()];
    let mut at = 0;
    while at < firsts.len() {
        let mut candidates = test_at(firsts, at, |block: Block| block.equal(first))
            & test_at(lasts, at, |block: Block| block.equal(last));
        while candidates != 0 {
            let start = at + candidates.trailing_zeros() as usize;
            if same(&haystack[start..start + needle.len()], needle) {
                return Some(start);
            }
            candidates &= candidates - 1;
        }
        at += BLOCK;
    }
    None
}

/// Where each occurrence of a non-empty `needle` starts, none overlapping the one before.
#[inline]
pub fn occurrences(haystack: &[u8], needle: &[u8]) -> impl Iterator<Item = usize> {
    let mut from = 0;
    std::iter::from_fn(move || {
        let start = from + find(&haystack[from..], needle)?;
        from = start + needle.len();
        Some(start)
    })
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
