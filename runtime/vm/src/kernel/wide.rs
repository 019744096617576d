//! Runs a kernel with the widest vectors that this processor has, and the steps that need their instructions.
#![allow(unsafe_code)]

use super::{Work, run_batches};

pub(super) fn run(work: Work) {
    #[cfg(target_arch = "x86_64")]
    {
        macro_rules! run_if_detected {
            ($width:literal: $($feature:tt),+) => {
                if $(is_x86_feature_detected!($feature))&&+ {
                    $(#[target_feature(enable = $feature)])+
                    fn run(work: Work) {
                        run_batches::<$width>(work);
                    }
                    // SAFETY: the processor has each feature that it was compiled for.
                    return unsafe { run(work) };
                }
            };
        }
        run_if_detected!(8: "avx512f", "avx512dq", "avx512vl", "popcnt");
        run_if_detected!(4: "avx2", "popcnt");
    }
    run_batches::<1>(work);
}

/// For each set of four flags, the halves of the flagged items, in order.
#[cfg(target_arch = "x86_64")]
static PACKINGS: [[u32; 8]; 16] = {
    let (mut table, mut index) = ([[0; 8]; 16], 0);
    while index < 16 * 8 {
        let (flags, half) = (index / 8, index % 8);
        if flags >> (half / 2) & 1 != 0 {
            table[flags][2 * (flags & ((1 << (half / 2)) - 1)).count_ones() as usize + half % 2] =
                half as u32;
        }
        index += 1;
    }
    table
};

/// Moves the items whose flag is not 0 to the front, and counts them. `WIDTH` is more than 1 only under [`run`]'s test.
#[inline(always)]
pub fn keep<const WIDTH: usize>(items: &mut [f64], flags: &[f64]) -> usize {
    let (mut kept, mut next, len) = (0, 0, items.len().min(flags.len()));
    #[cfg(target_arch = "x86_64")]
    while WIDTH > 1 && next + WIDTH <= len {
        use std::arch::x86_64::*;
        // SAFETY: the processor has vectors of `WIDTH`, both slices have that many items from `next`, and `kept <= next`.
        unsafe {
            let (flags, items) = (flags.as_ptr().add(next), items.as_mut_ptr());
            let (from, to) = (items.add(next), items.add(kept));
            kept += if WIDTH == 8 {
                let mask = _mm512_cmp_pd_mask::<_CMP_NEQ_OQ>(_mm512_loadu_pd(flags), _mm512_setzero_pd());
                _mm512_storeu_pd(to, _mm512_maskz_compress_pd(mask, _mm512_loadu_pd(from)));
                mask.count_ones()
            } else {
                let mask = _mm256_movemask_pd(_mm256_cmp_pd::<_CMP_NEQ_OQ>(
                    _mm256_loadu_pd(flags),
                    _mm256_setzero_pd(),
                ));
                let order = _mm256_loadu_si256(PACKINGS[mask as usize].as_ptr().cast());
                _mm256_storeu_ps(to.cast(), _mm256_permutevar8x32_ps(_mm256_loadu_ps(from.cast()), order));
                mask.count_ones()
            } as usize;
        }
        next += WIDTH;
    }
    for index in next..len {
        items[kept] = items[index];
        kept += usize::from(flags[index] != 0.0);
    }
    kept
}

/// Starts loading the batch after the one that ends at `end`, so that it arrives while this one is worked on.
#[inline(always)]
pub fn prefetch_after<T>(items: &[T], end: usize) {
    #[cfg(target_arch = "x86_64")]
    for item in items[end..].iter().take(super::columns::BATCH).step_by(64 / size_of::<T>()) {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        // SAFETY: every x86-64 processor has it, and it changes nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(item).cast()) }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (items, end);
}
