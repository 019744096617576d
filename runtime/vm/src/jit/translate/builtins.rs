//! The builtins that native code computes itself.

use super::Translator;
use super::places::{FLOAT, INT};
use crate::jit::feedback::class;
use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::I64;
use hhy_format::Builtin;

/// Every whole Float of smaller size is an Int.
const INT_BOUND: f64 = -(i64::MIN as f64);

impl Translator<'_, '_> {
    pub(super) fn numeric_builtin(&mut self) -> Option<()> {
        use Builtin::{Abs, Ceil, Floor, Round, Sqrt, ToFloat, ToInt};
        let builtin = self.request.program.callables()[self.field(2)];
        let (word, result) = match (builtin, self.expected(1)) {
            (ToFloat, _) if self.is_only(1, class::INT | class::FLOAT) => (FLOAT, self.as_float(1)),
            (Sqrt, _) if self.is_only(1, class::INT | class::FLOAT) => {
                let (number, zero) = (self.as_float(1), self.ir.ins().f64const(0.0));
                let is_negative = self.ir.ins().fcmp(FloatCC::LessThan, number, zero);
                self.guard_not(is_negative);
                (FLOAT, self.ir.ins().sqrt(number))
            }
            (Floor | Ceil | Round | ToInt, Some(INT)) => (INT, self.operand(1).data),
            (Abs, Some(FLOAT)) => {
                let number = self.operand(1).data;
                (FLOAT, self.ir.ins().fabs(number))
            }
            (Abs, Some(INT)) => {
                let number = self.operand(1).data;
                let is_smallest = self.is(number, i64::MIN as u64);
                self.guard_not(is_smallest);
                (INT, self.ir.ins().iabs(number))
            }
            (Floor | Ceil | Round | ToInt, Some(FLOAT)) => {
                let number = self.operand(1).data;
                let (size, bound) = (self.ir.ins().fabs(number), self.ir.ins().f64const(INT_BOUND));
                let fits = self.ir.ins().fcmp(FloatCC::LessThan, size, bound);
                self.guard(fits);
                let whole = match builtin {
                    Floor => self.ir.ins().floor(number),
                    Ceil => self.ir.ins().ceil(number),
                    Round => {
                        // Just under a half, so that only a half or more carries.
                        let nearly_half = self.ir.ins().f64const(0.5f64.next_down());
                        let outward = self.ir.ins().fcopysign(nearly_half, number);
                        self.ir.ins().fadd(number, outward)
                    }
                    _ => number,
                };
                (INT, self.ir.ins().fcvt_to_sint_sat(I64, whole))
            }
            _ => return None,
        };
        let result = self.typed(word, result);
        self.define(result)
    }
}
