//! Entering, jumping, looping and returning.

use super::Translator;
use super::places::{ANY_BITS, BOOL, Home, INT, NULL, Place};
use super::values::VALUE_BYTES;
use crate::interpret::Status;
use crate::jit::RegisterSet;
use crate::jit::feedback::{Seen, class};
use crate::machine::Frame;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlags, Value as Ssa};
use hhy_core::interrupt::ATTENTION;
use hhy_core::value::tag;
use hhy_format::code::{FunctionRecord, Op, bit};

impl Translator<'_, '_> {
    /// Checks what the interpreter's entry does, and the types that the live registers had here.
    pub(super) fn begin(&mut self, dead: RegisterSet) {
        if self.pc == 0 {
            self.check_room();
        }
        dead.iter()
            .filter(|&register| {
                register > self.scope.unit.function.record.parameters.get() || self.scope.unit.start != 0
            })
            .for_each(|register| self.scope.places[register] = Place::JUNK);
        let (live, unit) = (self.analysis.live[self.pc], self.unit);
        let seen = unit.feedback.entries.get(&unit.start).map_or(&[][..], Vec::as_slice);
        // Only a closure's register 0 is counted, and one function is always or never a closure.
        if !live.contains(0) && seen.first().is_some_and(|it| it.classes & class::OTHER_COUNTED == 0) {
            self.places[0] = Place::JUNK;
        }
        for (register, seen) in seen.iter().enumerate() {
            if let (true, Some(word)) = (live.contains(register), seen.word()) {
                self.read_as(register, word);
                self.expect_small(register, *seen);
            } else if live.contains(register) && seen.classes == class::INT | class::FLOAT {
                let (value, float) = (self.read(register), self.float_in(register));
                self.borrow_number(register, value, float);
            }
        }
        self.jump(self.pc);
    }

    /// Goes to `unready` unless a function that starts at these addresses has room for its frames and registers.
    pub(super) fn require_room(
        &mut self,
        record: &FunctionRecord,
        [registers, frame]: [Ssa; 2],
        unready: Block,
    ) {
        let addresses = &self.request.addresses;
        let deepest =
            self.ir.ins().iadd_imm(frame, (usize::from(record.inline_depth) * size_of::<Frame>()) as i64);
        let limit = self.int(addresses.frame_limit);
        let limit = self.load((limit, 0));
        let is_too_deep = self.ir.ins().icmp(IntCC::UnsignedGreaterThan, deepest, limit);
        self.when(is_too_deep, unready);
        let last_start = addresses.registers_end - record.registers.get() * VALUE_BYTES as usize;
        let is_full = self.ir.ins().icmp_imm(IntCC::UnsignedGreaterThan, registers, last_start as i64);
        self.when(is_full, unready);
    }

    fn check_room(&mut self) {
        let (addresses, unready) = (&self.request.addresses, self.cold_block());
        self.require_room(self.unit.function.record, [self.registers, self.frame], unready);
        // A function that calls none cannot recurse, and its loops poll for themselves.
        if self.unit.function.code.iter().any(|instr| instr.opcode().runs_script_code()) {
            let stack = self.ir.ins().get_stack_pointer(I64);
            let is_low = self.ir.ins().icmp_imm(IntCC::UnsignedLessThan, stack, addresses.stack_floor as i64);
            self.when(is_low, unready);
            let pending = self.pending();
            self.when(pending, unready);
        }
        let ready = self.block();
        self.ir.ins().jump(ready, &[]);
        self.continue_in(unready);
        self.give(Status::Unready);
        self.continue_in(ready);
    }

    /// Cranelift would replace a plain load by an earlier one, in a loop that stores nothing.
    fn pending(&mut self) -> Ssa {
        let address = self.int(ATTENTION.as_ptr() as usize);
        self.ir.ins().atomic_load(I32, MemFlags::trusted(), address)
    }

    /// The check point of a loop with a `counter`. If each pass is sure to be brief, one in 1024 will do.
    pub(super) fn poll_counted(&mut self, counter: Ssa) {
        let (body, counters) = (
            self.target().min(self.pc)..self.pc,
            self.analysis.steps[self.pc].reads & self.analysis.steps[self.pc].writes,
        );
        let is_brief = self.learnt.slow.range(body.clone()).next().is_none()
            && self.analysis.steps[body].iter().all(|step| step.writes & counters == RegisterSet::NONE);
        if !is_brief {
            return self.poll();
        }
        self.note_slow();
        let passes = self.target()..self.pc;
        self.brief.push(passes);
        let (low_bits, due, done, paused) = (
            self.ir.ins().band_imm(counter, 1023),
            self.cold_block(),
            self.block(),
            self.stop(Status::Paused),
        );
        self.ir.ins().brif(low_bits, done, &[], due, &[]);
        self.continue_in(due);
        let pending = self.pending();
        self.ir.ins().brif(pending, paused, &[], done, &[]);
        self.continue_in(done);
    }

    /// Leaves the current instruction to the interpreter if there is an interrupt to attend to.
    pub(super) fn poll(&mut self) {
        self.note_slow();
        let (pending, paused) = (self.pending(), self.stop(Status::Paused));
        self.when(pending, paused);
    }

    pub(super) fn give(&mut self, status: Status) {
        let status = self.ir.ins().iconst(I8, status as i64);
        match &self.scope.inlined {
            Some(inlined) => self.ir.ins().jump(inlined.unfinished, &[status.into()]),
            None => self.ir.ins().return_(&[status]),
        };
    }

    pub(super) fn note_position(&mut self, pc: usize) {
        let address = self.int(std::ptr::from_ref(&self.unit.function.code[pc]) as usize);
        self.store(address, (self.frame, std::mem::offset_of!(Frame, pc) as i32));
    }

    pub(super) fn target(&self) -> usize {
        self.analysis.steps[self.pc].target.expect("only a jump asks") as usize
    }

    /// Ends a forward conditional jump whose test gave `holds`.
    pub(super) fn branch(&mut self, holds: Ssa) -> Option<()> {
        self.finish_with(None);
        self.jump_if(holds, self.instr.x & bit::NEGATE == 0);
        Some(())
    }

    pub(super) fn control(&mut self, op: Op) -> Option<()> {
        let [a, b, _] = self.instr.fields();
        match op {
            Op::Jump => self.jump(self.target()),
            Op::Poll => self.poll(),
            Op::Loop => {
                self.poll();
                self.jump(self.target());
            }
            Op::RangeLoop => {
                let (counter, end) = (self.read_as(a, INT)?, self.read_as(b, INT)?);
                self.poll_counted(counter.data);
                let next = self.ir.ins().iadd_imm(counter.data, 1);
                let (goes_on, next) =
                    (self.ir.ins().icmp(IntCC::SignedLessThan, next, end.data), self.typed(INT, next));
                self.borrow(a, next);
                // Where the loop goes on, the counter lies between where it was and the end.
                self.places[a].bits = counter.bits.max(end.bits);
                self.jump_if(goes_on, true);
                self.places[a].bits = ANY_BITS;
            }
            Op::Return => {
                let result = self.take(a, true);
                for register in (0..self.places.len()).rev() {
                    let is_counted = self.places[register].home == Home::Memory;
                    let old = if register == 0 && self.inlined.is_none() {
                        is_counted.then(|| self.read(0))
                    } else {
                        self.evict(register)
                    };
                    old.into_iter().for_each(|old| self.release(old, Seen::UNIQUE));
                }
                match &mut self.scope.inlined {
                    Some(inlined) => inlined.note_return(&mut self.ir, result),
                    None => {
                        self.store_value(result, self.address_of(0));
                        self.give(Status::Done);
                    }
                }
            }
            Op::CheckBool => _ = self.read_as(a, BOOL)?,
            Op::JumpIfTrue => {
                let holds = self.read_as(a, BOOL)?.data;
                return self.branch(holds);
            }
            Op::JumpIfBool => {
                let value = self.operand(0);
                let value = self.untyped(value);
                let (is_bool, is_same) = (self.is(value.word, BOOL), self.is(value.data, b as u64));
                let holds = if self.places[a].ty == Some(BOOL) {
                    is_same
                } else {
                    self.ir.ins().band(is_bool, is_same)
                };
                return self.branch(holds);
            }
            Op::JumpIfNull | Op::JumpIfUndeclared => {
                let word = self.word_in(a);
                let holds = self.is(word, if op == Op::JumpIfNull { NULL } else { tag::UNDECLARED.into() });
                return self.branch(holds);
            }
            _ => {}
        }
        Some(())
    }
}
