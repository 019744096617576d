//! Which registers may still be read, for the compiler and the JIT. Safety never rests on it.

use super::{Instr, Op, Operand};
use std::ops::{BitAnd, BitOr, BitOrAssign, Range, Sub};

/// Beyond this nesting of loops, every register counts as live around the inner ones.
const MAX_PASSES: usize = 12;

/// A set of the first `64 * N` registers. It ignores the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Registers<const N: usize>([u64; N]);

impl<const N: usize> Registers<N> {
    pub const NONE: Self = Self([0; N]);
    pub const ALL: Self = Self([u64::MAX; N]);
    pub const CAPACITY: usize = 64 * N;

    #[inline(always)]
    pub fn one(register: usize) -> Self {
        Self(std::array::from_fn(|word| u64::from(register / 64 == word) << (register % 64)))
    }

    #[inline(always)]
    pub fn range(range: Range<usize>) -> Self {
        let below = |end: usize| {
            Self(std::array::from_fn(|word| !u64::MAX.unbounded_shl(end.saturating_sub(word * 64) as u32)))
        };
        below(range.end) - below(range.start)
    }

    #[inline(always)]
    pub fn contains(&self, register: usize) -> bool {
        self.0.get(register / 64).is_some_and(|word| word >> (register % 64) & 1 != 0)
    }

    /// One more than the highest member.
    pub fn end(&self) -> usize {
        self.0.iter().rposition(|&word| word != 0).map_or(0, |at| at * 64 + self.0[at].ilog2() as usize + 1)
    }

    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let highest = self.end().checked_sub(1)?;
            self = self - Self::one(highest);
            Some(highest)
        })
    }
}

macro_rules! set_operators {
    ($($name:ident $method:ident $word:expr;)*) => {$(
        impl<const N: usize> $name for Registers<N> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(std::array::from_fn(|at| $word(self.0[at], other.0[at])))
            }
        }
    )*};
}
set_operators! {
    BitOr bitor u64::bitor;
    BitAnd bitand u64::bitand;
    Sub sub |left: u64, right: u64| left & !right;
}

impl<const N: usize> BitOrAssign for Registers<N> {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

/// What liveness needs to know of one instruction.
#[derive(Clone, Copy)]
pub struct FlowStep<const N: usize> {
    pub reads: Registers<N>,
    /// Those that it overwrites or consumes.
    pub writes: Registers<N>,
    pub falls_through: bool,
    pub target: Option<u32>,
    /// Where a failure goes, and the register that receives the error.
    pub handler: Option<(u32, u16)>,
}

impl<const N: usize> FlowStep<N> {
    /// `window` is [`Instr::window_len`].
    #[inline(always)]
    pub fn of(instr: &Instr, window: usize, target: Option<u32>, handler: Option<(u32, u16)>) -> Self {
        let op = instr.opcode();
        let (mut reads, mut writes) = (Registers::NONE, Registers::NONE);
        for (operand, register) in op.operands().into_iter().zip(instr.fields()) {
            let one = Registers::one(register);
            let only_if = |holds: bool| if holds { one } else { Registers::NONE };
            reads |= only_if(matches!(operand, Operand::Read | Operand::Change));
            writes |= only_if(matches!(operand, Operand::Write | Operand::Change));
        }
        let first = instr.a.get();
        match op.operands()[0] {
            Operand::Iterator => {
                writes |= Registers::range(first..first + 2);
                if op != Op::IterStart {
                    reads |= Registers::range(first..first + 2);
                }
            }
            Operand::Window => {
                reads = Registers::range(first + usize::from(op == Op::CallFunction)..first + window);
                writes = Registers::range(first..first + window.max(1));
            }
            _ => {}
        }
        FlowStep { reads, writes, falls_through: op.falls_through(), target, handler }
    }

    /// The registers that a handler may read if this fails.
    #[inline(always)]
    pub fn live_on_failure(&self, live: &[Registers<N>]) -> Registers<N> {
        self.handler
            .map_or(Registers::NONE, |(target, error)| live[target as usize] - Registers::one(error.into()))
    }

    /// The registers that may be read once this, the step at `index`, has succeeded.
    #[inline(always)]
    pub fn live_after(&self, index: usize, live: &[Registers<N>]) -> Registers<N> {
        let next = if self.falls_through { live[index + 1] } else { Registers::NONE };
        self.target.map_or(next, |target| next | live[target as usize])
    }
}

/// Fills `live` with the registers that are live before each step, and one empty set for the end.
pub fn live_before<const N: usize>(steps: &[FlowStep<N>], live: &mut Vec<Registers<N>>) {
    live.clear();
    live.resize(steps.len() + 1, Registers::NONE);
    let goes_back = |index: usize, step: &FlowStep<N>| {
        step.target.into_iter().chain(step.handler.map(|it| it.0)).any(|target| target as usize <= index)
    };
    for pass in 0..=MAX_PASSES {
        let (mut changed, mut has_loops) = (false, false);
        for (index, step) in steps.iter().enumerate().rev() {
            let mut before =
                step.reads | (step.live_after(index, live) - step.writes) | step.live_on_failure(live);
            if goes_back(index, step) {
                has_loops = true;
                if pass == MAX_PASSES {
                    before = Registers::ALL;
                }
            }
            changed |= std::mem::replace(&mut live[index], before) != before;
        }
        if !(changed && has_loops) {
            return;
        }
    }
}
