//! Calls: of functions, and of the interpreter's code for one instruction.

use super::Translator;
use crate::function::FunctionState;
use crate::interpret::Status;
use crate::jit::feedback::Seen;
use crate::jit::helpers::{self, FAILED, MAILBOX_WORDS};
use crate::machine::Frame;
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, Function, InstBuilder, MemFlags, Signature, Type, UserFuncName, Value as Ssa,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use hhy_core::value::{Closure, tag};
use hhy_format::code::{Op, Operand};
use std::mem::offset_of;

pub fn signature(call_conv: CallConv, parameters: usize, result: Option<Type>) -> Signature {
    Signature {
        params: vec![AbiParam::new(I64); parameters],
        // Some targets expect the callee to widen a narrow result.
        returns: result.map(|ty| AbiParam::new(ty).uext()).into_iter().collect(),
        call_conv,
    }
}

/// A function that makes the call written at `mailbox`, and leaves every machine register as it was. Arguments would
/// need certain registers, and the values that lost those would stay on the stack in hot code too.
pub fn preserving_stub(call_conv: CallConv, mailbox: usize) -> Function {
    let mut function =
        Function::with_name_signature(UserFuncName::default(), signature(CallConv::PreserveAll, 0, None));
    let mut context = FunctionBuilderContext::new();
    let mut ir = FunctionBuilder::new(&mut function, &mut context);
    let (entry, callee) =
        (ir.create_block(), ir.import_signature(signature(call_conv, MAILBOX_WORDS - 1, None)));
    ir.switch_to_block(entry);
    let mailbox = ir.ins().iconst(I64, mailbox as i64);
    let [helper, arguments @ ..]: [Ssa; MAILBOX_WORDS] =
        std::array::from_fn(|word| ir.ins().load(I64, MemFlags::trusted(), mailbox, 8 * word as i32));
    ir.ins().call_indirect(callee, helper, &arguments);
    ir.ins().return_(&[]);
    ir.seal_all_blocks();
    ir.finalize();
    function
}

impl Translator<'_, '_> {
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

    /// Calls a helper that has no result. On a cold path, it does not make the hot one keep its values on the stack.
    pub(super) fn call_procedure(&mut self, helper: usize, arguments: &[Ssa]) {
        if !self.is_cold() {
            self.call_helper(helper, arguments, None);
            return;
        }
        let (mailbox, helper) = (self.int(self.request.addresses.mailbox), self.int(helper));
        assert!(arguments.len() < MAILBOX_WORDS);
        for (word, &value) in (0..).zip([helper].iter().chain(arguments)) {
            self.store(value, (mailbox, 8 * word));
        }
        let stub = self.int(self.preserving_stub);
        self.call_address(CallConv::PreserveAll, stub, &[], None);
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
            [addresses.machine, self.unit.state, instr].map(|address| self.int(address));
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

    /// Where the registers and the frame of the current call's callee are.
    pub(super) fn callee_addresses(&mut self) -> [Ssa; 2] {
        let (frame, depth) = (self.frame, 1 + self.instr.inline_depth());
        [
            self.register_address(self.field(0)),
            self.ir.ins().iadd_imm(frame, (depth * size_of::<Frame>()) as i64),
        ]
    }

    pub(super) fn call(&mut self, op: Op) -> Option<()> {
        let (window, step, request) = (self.field(0), self.analysis.steps[self.pc], self.request);
        let function = if op == Op::CallFunction { Some(self.instr.wide()) } else { self.guard_callee() };
        let state = match function.and_then(|function| request.callees.get(&function)) {
            Some((_, Some(unit))) if self.inline(unit).is_some() => return Some(()),
            Some(&(state, _)) => self.int(state),
            None if op == Op::Call => self.any_callee()?,
            None => return None,
        };
        self.own_counted();
        step.reads.iter().for_each(|register| self.own(register));
        self.clear_callee_register();
        // The callee's registers lie over these, so no exit may write them back.
        (window..self.places.len()).for_each(|register| self.forget(register));

        self.note_position(self.pc);
        let [registers, frame] = self.callee_addresses();
        let [machine, null] = [request.addresses.machine, 0].map(|address| self.int(address));
        let entry = self.load((state, offset_of!(FunctionState, entry) as i32));
        let status =
            self.call_address(self.call_conv, entry, &[registers, frame, machine, state, null], Some(I8))?;

        let (unfinished, done) = (self.cold_block(), self.block());
        self.ir.ins().brif(status, unfinished, &[], done, &[]);
        self.continue_in(unfinished);
        self.finish_call(state, status, done);
        self.continue_in(done);
        self.set_in_memory(window, None);
        Some(())
    }

    /// Drops what the first register of a `CallFunction` was left holding.
    pub(super) fn clear_callee_register(&mut self) {
        if self.instr.opcode() == Op::CallFunction
            && let Some(stale) = self.evict(self.field(0))
        {
            self.own_counted();
            self.release(stale, Seen::default());
        }
    }

    /// Has the interpreter see a call through that stopped with `status`, and goes to `done` unless it fails.
    pub(super) fn finish_call(&mut self, state: Ssa, status: Ssa, done: Block) {
        let ([registers, frame], machine) =
            (self.callee_addresses(), self.int(self.request.addresses.machine));
        let arguments = [registers, frame, machine, state, self.ir.ins().uextend(I64, status)];
        let outcome = self.call_helper(helpers::finish_call as *const () as usize, &arguments, Some(I8));
        let raised = self.stop(Status::Raised);
        self.ir.ins().brif(outcome.expect("it has a result"), raised, &[], done, &[]);
    }

    /// The state of whichever compiled function a `Call` is of, guarded to exist and to take its arguments.
    fn any_callee(&mut self) -> Option<Ssa> {
        self.seen(0).is_always_function().then_some(())?;
        let callee = self.read(self.field(0));
        let callee = self.untyped(callee);
        let (is_bare, other, known) =
            (self.is(callee.word, tag::FUNCTION.into()), self.block(), self.block());
        let index = self.ir.append_block_param(known, I64);
        self.ir.ins().brif(is_bare, known, &[callee.data.into()], other, &[]);
        self.continue_in(other);
        let is_closure = self.is(callee.word, tag::CLOSURE.into());
        self.guard(is_closure);
        let captured = self.load_u32((callee.data, Closure::FUNCTION_OFFSET));
        self.ir.ins().jump(known, &[captured.into()]);
        self.continue_in(known);
        // `Rule::FunctionIndex` bounds every index that a value can hold.
        let offset = self.ir.ins().imul_imm(index, size_of::<usize>() as i64);
        let address = self.ir.ins().iadd_imm(offset, self.request.addresses.states as i64);
        let (state, paused) = (self.load((address, 0)), self.stop(Status::Paused));
        self.unless(state, paused);
        let parameters = self.load((state, offset_of!(FunctionState, parameters) as i32));
        let fits = self.is(parameters, self.field(1) as u64);
        self.guard(fits);
        Some(state)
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
