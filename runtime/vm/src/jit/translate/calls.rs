//! Calls: of functions, and of the interpreter's code for one instruction.

use super::places::Home;
use super::values::VALUE_BYTES;
use super::{STUB_PARAMETERS, Translator, signature};
use crate::function::FunctionState;
use crate::interpret::Status;
use crate::jit::feedback::Seen;
use crate::jit::helpers::{self, FAILED};
use crate::machine::Frame;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{InstBuilder, Type, Value as Ssa};
use cranelift_codegen::isa::CallConv;
use hhy_core::value::{Closure, tag};
use hhy_format::code::{Op, Operand};

impl Translator<'_> {
    fn call_address(
        &mut self,
        call_conv: CallConv,
        address: Ssa,
        arguments: &[Ssa],
        result: Option<Type>,
    ) -> Option<Ssa> {
        let key =
            (arguments.len(), u8::from(call_conv != self.call_conv) + result.map_or(0, |ty| ty.bits() as u8));
        let signature = *self
            .signatures
            .entry(key)
            .or_insert_with(|| self.ir.import_signature(signature(call_conv, arguments.len(), result)));
        let call = self.ir.ins().call_indirect(signature, address, arguments);
        self.ir.inst_results(call).first().copied()
    }

    pub(super) fn call_helper(
        &mut self,
        helper: usize,
        arguments: &[Ssa],
        result: Option<Type>,
    ) -> Option<Ssa> {
        let helper = self.int(helper);
        self.call_address(self.call_conv, helper, arguments, result)
    }

    /// For a cold path, which should not make the hot one keep its values on the stack.
    pub(super) fn call_preserving(&mut self, helper: usize, arguments: &[Ssa]) {
        let (stub, helper) = (self.int(self.preserving_stub), self.int(helper));
        let mut all = [helper; STUB_PARAMETERS];
        all[1..=arguments.len()].copy_from_slice(arguments);
        self.call_address(CallConv::PreserveAll, stub, &all, None);
    }

    /// Has the interpreter's code run the current instruction.
    pub(super) fn general(&mut self) {
        let (op, step, addresses) =
            (self.instr.opcode(), self.analysis.steps[self.pc], &self.request.addresses);
        self.publish();
        self.own_counted();
        step.reads.iter().for_each(|register| self.own(register));
        let instr = std::ptr::from_ref(self.instr) as usize;
        let [machine, state, instr] =
            [addresses.machine, addresses.state, instr].map(|address| self.int(address));
        let outcome = self.call_helper(
            helpers::step_for(op),
            &[self.registers, self.frame, machine, state, instr],
            Some(I8),
        );
        let outcome = outcome.expect("it has a result");
        if !op.falls_through() {
            let raised = self.stop(Status::Raised);
            self.ir.ins().jump(raised, &[]);
            return;
        } else if op.can_fail() {
            self.leave_if_failed(outcome);
        }
        for field in (0..3).filter(|&field| self.is_last(field)).collect::<Vec<_>>() {
            self.forget(self.field(field));
        }
        if op == Op::Move {
            self.forget(self.field(1));
        }
        step.writes.iter().for_each(|register| self.set_in_memory(register, None));
        if op.operands()[0] == Operand::Window {
            let spent =
                if matches!(op, Op::Call | Op::CallFunction) { self.places.len() } else { step.writes.end() };
            (self.field(0) + 1..spent).for_each(|register| self.forget(register));
        }
        if step.target.is_some() {
            self.jump_if(outcome, true);
        }
    }

    fn leave_if_failed(&mut self, outcome: Ssa) {
        let (has_failed, raised) = (self.is(outcome, FAILED.into()), self.stop(Status::Raised));
        self.when(has_failed, raised);
    }

    pub(super) fn call(&mut self, op: Op) -> Option<()> {
        let (window, step) = (self.field(0), self.analysis.steps[self.pc]);
        let function = if op == Op::CallFunction { self.instr.wide() } else { self.guard_callee()? };
        let state = *self.request.callees.get(&function)?;
        self.own_counted();
        step.reads.iter().for_each(|register| self.own(register));
        if op == Op::CallFunction
            && let Some(stale) = self.evict(window)
        {
            self.release(stale, Seen::default());
        }
        // The callee's registers lie over these, so no exit may write them back.
        debug_assert!(
            self.places[window..]
                .iter()
                .all(|place| place.home != Home::Borrowed || !super::places::may_be_counted(place.ty))
        );
        (window..self.places.len()).for_each(|register| self.forget(register));

        self.note_position(self.pc);
        let registers = self.ir.ins().iadd_imm(self.registers, window as i64 * i64::from(VALUE_BYTES));
        let frame =
            self.ir.ins().iadd_imm(self.frame, ((1 + self.instr.inline_depth()) * size_of::<Frame>()) as i64);
        let [machine, state, null] =
            [self.request.addresses.machine, state, 0].map(|address| self.int(address));
        let entry = self.load((state, std::mem::offset_of!(FunctionState, entry) as i32));
        let status =
            self.call_address(self.call_conv, entry, &[registers, frame, machine, state, null], Some(I8))?;

        let (unfinished, done) = (self.cold_block(), self.block());
        self.ir.ins().brif(status, unfinished, &[], done, &[]);
        self.continue_in(unfinished);
        let registers = self.ir.ins().iadd_imm(self.registers, window as i64 * i64::from(VALUE_BYTES));
        let frame =
            self.ir.ins().iadd_imm(self.frame, ((1 + self.instr.inline_depth()) * size_of::<Frame>()) as i64);
        let status = self.ir.ins().uextend(I64, status);
        let outcome = self.call_helper(
            helpers::finish_call as *const () as usize,
            &[registers, frame, machine, state, status],
            Some(I8),
        )?;
        let raised = self.stop(Status::Raised);
        self.ir.ins().brif(outcome, raised, &[], done, &[]);
        self.continue_in(done);
        self.set_in_memory(window, None);
        Some(())
    }

    /// Guards that a `Call` is of the one function that it has always been.
    fn guard_callee(&mut self) -> Option<usize> {
        let function = self.seen(0).function()?;
        (self.request.program.image().functions[function].parameters.get() == self.field(1)).then_some(())?;
        let word =
            self.expected(0).filter(|&word| word == tag::FUNCTION.into() || word == tag::CLOSURE.into())?;
        let callee = self.read_as(self.field(0), word)?.data;
        let index = if word == tag::CLOSURE.into() {
            self.load_u32((callee, Closure::FUNCTION_OFFSET))
        } else {
            callee
        };
        let is_expected = self.is(index, function as u64);
        self.guard(is_expected);
        Some(function)
    }
}
