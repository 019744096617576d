//! Ordering and equality, and the extremes that rest on them.

use super::Translator;
use super::numbers::Pair;
use super::places::{BOOL, FLOAT, INT, NULL};
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::ir::types::F64;
use cranelift_codegen::ir::{InstBuilder, InstructionData, MemFlags, Value as Ssa};
use hhy_format::code::Op;

impl Translator<'_, '_> {
    /// The negation of a test, in a form that joins its branch. Not every target has the unordered comparisons.
    pub(super) fn opposite(&mut self, holds: Ssa) -> Ssa {
        let dfg = &self.ir.func.dfg;
        match dfg.value_def(holds).inst().map(|test| dfg.insts[test]) {
            Some(InstructionData::FloatCompare { args, cond, .. })
                if cfg!(target_arch = "x86_64")
                    && matches!(
                        cond,
                        FloatCC::LessThan
                            | FloatCC::LessThanOrEqual
                            | FloatCC::GreaterThan
                            | FloatCC::GreaterThanOrEqual
                    ) =>
            {
                self.ir.ins().fcmp(cond.complement(), args[0], args[1])
            }
            _ => self.is(holds, 0),
        }
    }

    fn compare(&mut self, pair: Pair, int: IntCC, float: FloatCC) -> Ssa {
        match pair {
            Pair::Ints(left, right) => self.ir.ins().icmp(int, left, right),
            Pair::Floats(left, right) => self.ir.ins().fcmp(float, left, right),
        }
    }

    pub(super) fn ordering(&mut self, op: Op) -> Option<()> {
        let (int, float) = match op {
            Op::JumpIfLess | Op::JumpIfLessConstant => (IntCC::SignedLessThan, FloatCC::LessThan),
            Op::JumpIfLessEqual | Op::JumpIfLessEqualConstant => {
                (IntCC::SignedLessThanOrEqual, FloatCC::LessThanOrEqual)
            }
            Op::JumpIfGreaterConstant => (IntCC::SignedGreaterThan, FloatCC::GreaterThan),
            _ => (IntCC::SignedGreaterThanOrEqual, FloatCC::GreaterThanOrEqual),
        };
        // Rounding keeps an Int on its side of a small one.
        let is_small = |(word, data)| word == INT && i32::try_from(data as i64).is_ok();
        let pair = self
            .pair([0, 1], false)
            .or_else(|| self.immediate(1).is_some_and(is_small).then(|| self.pair([0, 1], true))?)?;
        let holds = self.compare(pair, int, float);
        self.forget_numbers();
        self.branch(holds)
    }

    pub(super) fn equality(&mut self, op: Op) -> Option<()> {
        let holds = if let Some(pair) = self.pair([0, 1], false) {
            self.compare(pair, IntCC::Equal, FloatCC::Equal)
        } else if op == Op::JumpIfEqual && [0, 1].map(|field| self.expected(field)) == [Some(BOOL); 2] {
            let [left, right] = [0, 1].map(|field| self.operand(field).data);
            self.ir.ins().icmp(IntCC::Equal, left, right)
        } else {
            self.short_text_equality(op)?
        };
        self.branch(holds)
    }

    /// The best so far is null, or of the item's type.
    pub(super) fn extreme(&mut self) -> Option<(u64, Ssa)> {
        let word = self.expected(1).filter(|&word| word == INT || word == FLOAT)?;
        let (item, best) = (self.operand(1).data, self.read(self.field(0)));
        let (is_first, is_alike) = (self.is(best.word, NULL), self.is(best.word, word));
        let is_expected = self.ir.ins().bor(is_first, is_alike);
        self.guard(is_expected);
        let best = self.untyped(best).data;
        let best = if word == FLOAT { self.ir.ins().bitcast(F64, MemFlags::new(), best) } else { best };
        let [smaller, larger] = if self.field(2) != 0 { [best, item] } else { [item, best] };
        let pair = if word == FLOAT { Pair::Floats(smaller, larger) } else { Pair::Ints(smaller, larger) };
        let is_better = self.compare(pair, IntCC::SignedLessThan, FloatCC::LessThan);
        let wins = self.ir.ins().bor(is_first, is_better);
        self.forget(self.field(0));
        Some((word, self.ir.ins().select(wins, item, best)))
    }
}
