//! Runs a kernel with the widest vectors that this processor has, and the steps that need their instructions.
#![allow(unsafe_code)]

use super::columns::Column;
use super::run_batches;
use hhy_core::Value;
use hhy_format::kernel::KernelStep;

pub fn run(steps: &[KernelStep], registers: &mut [Value], inputs: &[Value], columns: &mut [Column]) {
    #[cfg(target_arch = "x86_64")]
    {
        macro_rules! run_if_detected {
            ($has_avx512:literal: $($feature:tt),+) => {
                if $(is_x86_feature_detected!($feature))&&+ {
                    $(#[target_feature(enable = $feature)])+
                    fn run(steps: &[KernelStep], registers: &mut [Value], inputs: &[Value], columns: &mut [Column]) {
                        run_batches::<$has_avx512>(steps, registers, inputs, columns);
                    }
                    // SAFETY: the processor has each feature that it was compiled for.
                    return unsafe { run(steps, registers, inputs, columns) };
                }
            };
        }
        run_if_detected!(true: "avx512f", "avx512dq", "avx512vl", "popcnt");
        run_if_detected!(false: "avx2");
    }
    run_batches::<false>(steps, registers, inputs, columns);
}

/// Moves the items whose flag is not 0 to the front, and counts them. `HAS_AVX512` is true only under [`run`]'s test.
#[inline(always)]
pub fn keep<const HAS_AVX512: bool>(items: &mut [f64], flags: &[f64]) -> usize {
    let (mut kept, mut next) = (0, 0);
    #[cfg(target_arch = "x86_64")]
    while HAS_AVX512 && next + 8 <= items.len().min(flags.len()) {
        use std::arch::x86_64::*;
        // SAFETY: the processor has AVX-512, both slices have eight items from `next`, and `kept <= next`.
        unsafe {
            let mask = _mm512_cmp_pd_mask::<_CMP_NEQ_OQ>(
                _mm512_loadu_pd(flags.as_ptr().add(next)),
                _mm512_setzero_pd(),
            );
            let packed = _mm512_maskz_compress_pd(mask, _mm512_loadu_pd(items.as_ptr().add(next)));
            _mm512_storeu_pd(items.as_mut_ptr().add(kept), packed);
            kept += mask.count_ones() as usize;
        }
        next += 8;
    }
    for (index, &flag) in flags.iter().enumerate().take(items.len()).skip(next) {
        items[kept] = items[index];
        kept += usize::from(flag != 0.0);
    }
    kept
}

/// Converts Ints that are held as Floats. Unlike `as`, this can be done for many at once.
#[inline(always)]
pub fn to_ints<'a>(items: &[f64], ints: &'a mut [i64]) -> &'a mut [i64] {
    let ints = &mut ints[..items.len()];
    for (int, item) in ints.iter_mut().zip(items) {
        let item = if item.abs() <= super::columns::EXACT { *item } else { 0.0 };
        // SAFETY: it was just tested to be finite and in range.
        *int = unsafe { item.to_int_unchecked() };
    }
    ints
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
