//! Ints and Floats. Whatever would be an error fails a guard, and the interpreter then raises it.

use super::Translator;
use super::places::{ANY_BITS, FLOAT, INT, SMALL_BITS};
use super::values::Loaded;
use crate::jit::feedback::class;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlags, Value as Ssa};
use hhy_core::ops::Arithmetic;
use hhy_format::code::{Op, Operand};

/// Two operands, as one type.
pub enum Pair {
    Ints(Ssa, Ssa),
    Floats(Ssa, Ssa),
}

impl Translator<'_, '_> {
    /// The words of an operand that is no register.
    pub(super) fn immediate(&self, field: usize) -> Option<(u64, u64)> {
        match self.instr.opcode().operands()[field] {
            Operand::Small => Some((INT, i64::from(self.field(field) as i16) as u64)),
            Operand::Constant => Some(self.unit.constants[self.field(field)].0),
            _ => None,
        }
    }

    /// As `is_only`, for any kind of operand.
    pub(super) fn has_class(&self, field: usize, classes: u8) -> bool {
        match self.immediate(field) {
            Some((word, _)) => crate::jit::feedback::class_of(word) & classes != 0,
            None => self.is_only(field, classes),
        }
    }

    fn any_operand(&mut self, field: usize) -> Loaded {
        match self.immediate(field) {
            Some(words) => self.literal(words),
            None => self.operand(field),
        }
    }

    fn bits_of(&mut self, field: usize) -> u8 {
        match self.immediate(field) {
            Some(words) => self.literal(words).bits,
            None => self.places[self.field(field)].bits,
        }
    }

    pub(super) fn as_float(&mut self, field: usize) -> Ssa {
        let value = self.any_operand(field);
        if self.immediate(field).is_some() { self.converted(value) } else { self.float_in(self.field(field)) }
    }

    /// A register's value as a Float. Unless its type is known, it is guarded to be a number.
    pub(super) fn float_in(&mut self, register: usize) -> Ssa {
        if self.places[register].is_either_number {
            return self.ir.use_var(self.scope.variables[register][2]);
        }
        let value = self.read(register);
        self.converted(value)
    }

    fn converted(&mut self, value: Loaded) -> Ssa {
        match value.ty {
            Some(FLOAT) => value.data,
            Some(_) => self.ir.ins().fcvt_from_sint(F64, value.data),
            None => {
                let (int, float, done) = (self.block(), self.is(value.word, FLOAT), self.block());
                let (result, bits) = (
                    self.ir.append_block_param(done, F64),
                    self.ir.ins().bitcast(F64, MemFlags::new(), value.data),
                );
                self.ir.ins().brif(float, done, &[bits.into()], int, &[]);
                self.continue_in(int);
                let is_int = self.is(value.word, INT);
                self.guard(is_int);
                let converted = self.ir.ins().fcvt_from_sint(F64, value.data);
                self.ir.ins().jump(done, &[converted.into()]);
                self.continue_in(done);
                result
            }
        }
    }

    /// `None` unless both are numbers, and it is sure whether both are Ints.
    pub(super) fn pair(&mut self, fields: [usize; 2], wants_floats: bool) -> Option<Pair> {
        let both = |this: &Self, classes| fields.iter().all(|&field| this.has_class(field, classes));
        if both(self, class::INT) && !wants_floats {
            return Some(Pair::Ints(self.any_operand(fields[0]).data, self.any_operand(fields[1]).data));
        }
        let has_float = wants_floats || fields.iter().any(|&field| self.has_class(field, class::FLOAT));
        (has_float && both(self, class::INT | class::FLOAT))
            .then(|| Pair::Floats(self.as_float(fields[0]), self.as_float(fields[1])))
    }

    /// A Float's remainder has no instruction.
    fn on_floats(&mut self, arithmetic: Arithmetic, left: Ssa, right: Ssa) -> Option<Ssa> {
        let ins = self.ir.ins();
        Some(match arithmetic {
            Arithmetic::Add => ins.fadd(left, right),
            Arithmetic::Subtract => ins.fsub(left, right),
            Arithmetic::Multiply => ins.fmul(left, right),
            Arithmetic::Divide => ins.fdiv(left, right),
            Arithmetic::Remainder => return None,
        })
    }

    /// The sum, difference or product of Ints, and whether it overflowed.
    fn overflowing(&mut self, arithmetic: Arithmetic, left: Ssa, right: Ssa) -> (Ssa, Ssa) {
        let ins = self.ir.ins();
        match arithmetic {
            Arithmetic::Add => ins.sadd_overflow(left, right),
            Arithmetic::Subtract => ins.ssub_overflow(left, right),
            _ => ins.smul_overflow(left, right),
        }
    }

    fn checked(&mut self, (result, has_overflowed): (Ssa, Ssa)) -> Ssa {
        self.guard_not(has_overflowed);
        result
    }

    /// Divides the Ints in fields `b` and `c`, in the narrowest unsigned way that has sufficed so far.
    fn divide(&mut self, dividend: Ssa, divisor: Ssa, wants_remainder: bool) -> Ssa {
        let constant = self.immediate(2).map(|words| words.1 as i64).filter(|&divisor| divisor > 0);
        let divisor_bits =
            constant.map_or(self.seen(2).int_bits, |divisor| if divisor < 1 << 31 { 31 } else { 63 });
        let bits = if self.seen(1).int_bits == 0 { 64 } else { self.seen(1).int_bits.max(divisor_bits) };
        let largest = if bits == 31 { i32::MAX.into() } else { i64::MAX };
        // Other divisors are rare, and one of them can overflow.
        if constant.is_none() {
            let less_one = self.ir.ins().iadd_imm(divisor, -1);
            let is_positive = self.ir.ins().icmp_imm(IntCC::UnsignedLessThan, less_one, largest);
            self.guard(is_positive);
        }
        if bits == 64 {
            return if wants_remainder {
                self.ir.ins().srem(dividend, divisor)
            } else {
                self.ir.ins().sdiv(dividend, divisor)
            };
        }
        let fits = match bits {
            31 => self.ir.ins().icmp_imm(IntCC::UnsignedLessThanOrEqual, dividend, largest),
            _ => self.ir.ins().icmp_imm(IntCC::SignedGreaterThanOrEqual, dividend, 0),
        };
        self.guard(fits);
        if let (Some(constant), 31) = (constant, bits) {
            // For dividends of 31 bits, this multiplier's error is too small to change a quotient.
            let shift = 31 + (constant as u64).next_power_of_two().ilog2();
            let product = self.ir.ins().imul_imm(dividend, (1u64 << shift).div_ceil(constant as u64) as i64);
            let quotient = self.ir.ins().ushr_imm(product, i64::from(shift));
            let whole = self.ir.ins().imul_imm(quotient, constant);
            return match (wants_remainder, constant.count_ones()) {
                (true, 1) => self.ir.ins().band_imm(dividend, constant - 1),
                (true, _) => self.ir.ins().isub(dividend, whole),
                _ => quotient,
            };
        }
        let [dividend, divisor] =
            [dividend, divisor].map(|int| if bits == 31 { self.ir.ins().ireduce(I32, int) } else { int });
        let result = if wants_remainder {
            self.ir.ins().urem(dividend, divisor)
        } else {
            self.ir.ins().udiv(dividend, divisor)
        };
        if bits == 31 { self.ir.ins().uextend(I64, result) } else { result }
    }

    pub(super) fn arithmetic(&mut self, op: Op) -> Option<()> {
        let arithmetic = match op {
            Op::Add | Op::AddInt | Op::AddConstant | Op::Sum => Arithmetic::Add,
            Op::Subtract | Op::SubtractInt | Op::SubtractConstant => Arithmetic::Subtract,
            Op::Multiply | Op::MultiplyInt | Op::MultiplyConstant => Arithmetic::Multiply,
            Op::Divide | Op::DivideConstant => Arithmetic::Divide,
            _ => Arithmetic::Remainder,
        };
        let fields = if op == Op::Sum { [0, 1] } else { [1, 2] };
        let immediate = self.immediate(fields[1]).map(|words| words.1 as i64);
        let Some(pair) = self.pair(fields, arithmetic == Arithmetic::Divide) else {
            return self.mixed_arithmetic(arithmetic, fields);
        };
        let [left_bits, right_bits] = fields.map(|field| self.bits_of(field));
        let bits = match (&pair, arithmetic) {
            (Pair::Floats(..), _) => ANY_BITS,
            (_, Arithmetic::Remainder) => left_bits.min(right_bits),
            (_, Arithmetic::Multiply) => ANY_BITS.min(left_bits + right_bits),
            _ => ANY_BITS.min(left_bits.max(right_bits) + 1),
        };
        let (word, result) = match (pair, arithmetic) {
            (Pair::Ints(left, right), Arithmetic::Remainder) => (INT, self.divide(left, right, true)),
            (Pair::Ints(left, right), Arithmetic::Add) if bits < ANY_BITS => {
                (INT, self.ir.ins().iadd(left, right))
            }
            (Pair::Ints(left, right), Arithmetic::Subtract) if bits < ANY_BITS => {
                (INT, self.ir.ins().isub(left, right))
            }
            (Pair::Ints(left, right), Arithmetic::Multiply) if bits < ANY_BITS => {
                (INT, self.ir.ins().imul(left, right))
            }
            (Pair::Ints(left, right), _) => {
                let outcome = match (arithmetic, immediate) {
                    // A step of known sign overflows if it goes the other way, and that test joins its branch.
                    (Arithmetic::Add | Arithmetic::Subtract, Some(step)) => {
                        let is_add = arithmetic == Arithmetic::Add;
                        let result = if is_add {
                            self.ir.ins().iadd(left, right)
                        } else {
                            self.ir.ins().isub(left, right)
                        };
                        let wrong_way = if is_add == (step > 0) {
                            IntCC::SignedLessThan
                        } else {
                            IntCC::SignedGreaterThan
                        };
                        (result, self.ir.ins().icmp(wrong_way, result, left))
                    }
                    _ => self.overflowing(arithmetic, left, right),
                };
                (INT, self.checked(outcome))
            }
            (Pair::Floats(left, right), _) => {
                if arithmetic == Arithmetic::Divide && immediate.is_none_or(|bits| bits << 1 == 0) {
                    // `NotEqual` takes two branches on x86-64, and AArch64 lacks the other.
                    let test = if cfg!(target_arch = "x86_64") {
                        FloatCC::OrderedNotEqual
                    } else {
                        FloatCC::NotEqual
                    };
                    let zero = self.ir.ins().f64const(0.0);
                    let is_nonzero = self.ir.ins().fcmp(test, right, zero);
                    self.guard(is_nonzero);
                }
                (FLOAT, self.on_floats(arithmetic, left, right)?)
            }
        };
        let result = Loaded { bits, ..self.typed(word, result) };
        self.forget_numbers();
        self.define(result)
    }

    /// For operands that are sometimes both Ints and sometimes not, as the numbers in data are.
    fn mixed_arithmetic(&mut self, arithmetic: Arithmetic, fields: [usize; 2]) -> Option<()> {
        let are_numbers = fields.iter().all(|&field| self.has_class(field, class::INT | class::FLOAT));
        (are_numbers && arithmetic != Arithmetic::Remainder).then_some(())?;
        let [x, y] = fields.map(|field| self.as_float(field));
        let [left, right] = fields.map(|field| {
            let value = self.any_operand(field);
            self.untyped(value)
        });
        let float = self.on_floats(arithmetic, x, y)?;
        let (ints, done, result) = (self.block(), self.block(), self.typed(FLOAT, float));
        let [word, data, number] = [I64, I64, F64].map(|ty| self.ir.append_block_param(done, ty));
        let (words, result) = (self.ir.ins().bor(left.word, right.word), self.untyped(result));
        let are_ints = self.is(words, INT);
        self.ir.ins().brif(
            are_ints,
            ints,
            &[],
            done,
            &[result.word.into(), result.data.into(), float.into()],
        );
        self.continue_in(ints);
        let outcome = self.overflowing(arithmetic, left.data, right.data);
        let int = self.checked(outcome);
        let float = self.ir.ins().fcvt_from_sint(F64, int);
        self.ir.ins().jump(done, &[words.into(), int.into(), float.into()]);
        self.continue_in(done);
        self.forget_numbers();
        // What the register held is dropped for a null, which needs no count.
        let null = self.null();
        self.finish_with(Some((0, null)));
        self.borrow_number(self.field(0), Loaded { ty: None, word, data, bits: ANY_BITS }, number);
        Some(())
    }

    /// A guard has shown each operand to be a number, so one that is not read again needs no drop.
    pub(super) fn forget_numbers(&mut self) {
        let step = self.analysis.steps[self.pc];
        (step.reads - step.live_after(self.pc, &self.analysis.live))
            .iter()
            .for_each(|register| self.forget(register));
    }

    pub(super) fn other_numeric(&mut self, op: Op) -> Option<()> {
        let [a, b, c] = self.instr.fields();
        let (word, result) = match op {
            Op::RequireCount => return self.read_as(a, INT).map(|_| self.expect_bound(0)),
            Op::CheckRange => {
                let (start, end) = (self.read_as(a, INT)?.data, self.read_as(b, INT)?.data);
                let is_ordered = self.ir.ins().icmp(IntCC::SignedLessThanOrEqual, start, end);
                self.guard(is_ordered);
                (0..2).for_each(|field| self.expect_bound(field));
                return Some(());
            }
            Op::Div => {
                let (dividend, divisor) = (self.read_as(b, INT)?.data, self.read_as(c, INT)?.data);
                (INT, self.divide(dividend, divisor, false))
            }
            Op::Extreme => self.extreme()?,
            _ => match self.operand(1) {
                Loaded { ty: Some(FLOAT), data, .. } => (FLOAT, self.ir.ins().fneg(data)),
                Loaded { ty: Some(INT), data, .. } => {
                    let is_smallest = self.is(data, i64::MIN as u64);
                    self.guard_not(is_smallest);
                    (INT, self.ir.ins().ineg(data))
                }
                _ => return None,
            },
        };
        let result = self.typed(word, result);
        self.define(result)
    }

    /// A Range's bound. It gets the same `bits` whatever it is, so that its loop needs no second round.
    fn expect_bound(&mut self, field: usize) {
        let register = self.field(field);
        self.expect_small(register, self.seen(field));
        self.places[register].bits = self.places[register].bits.max(SMALL_BITS);
    }
}
