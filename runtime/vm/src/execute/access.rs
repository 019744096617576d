//! Unchecked access to a running call's registers, constants and instruction.
//!
//! Each method needs the frame invariant, and operands that the verifier has bounded for the kind that it reads.
//! Debug builds check them all again.

use crate::function::{FunctionState, Slot};
use crate::machine::{Frame, Machine};
use hhy_core::{Context, Value};
use hhy_format::code::{Instr, Op};
use std::mem::ManuallyDrop;

#[derive(Clone, Copy)]
pub struct Activation<'a> {
    pub machine: &'a Machine,
    pub registers: *mut Value,
    pub frame: *mut Frame,
    pub state: &'a FunctionState,
    pub pc: *const Instr,
}

impl<'a> Activation<'a> {
    #[inline(always)]
    pub fn at_start(
        machine: &'a Machine,
        registers: *mut Value,
        frame: *mut Frame,
        state: &'a FunctionState,
    ) -> Self {
        Activation { machine, registers, frame, state, pc: state.function.code.as_ptr() }
    }

    /// The index of the current instruction in its function.
    #[inline]
    pub fn index(&self) -> usize {
        (self.pc as usize - self.state.function.code.as_ptr() as usize) / size_of::<Instr>()
    }

    #[inline(always)]
    pub unsafe fn instr(&self) -> &'static Instr {
        debug_assert!(self.index() < self.state.function.code.len());
        // SAFETY: `Rule::JumpTarget` and `Rule::Terminator` keep `pc` in the function.
        unsafe { &*self.pc }
    }

    #[inline(always)]
    pub unsafe fn opcode(&self) -> Op {
        // SAFETY: `Rule::Opcode`, and `Op` is a byte that counts from 0.
        unsafe { std::mem::transmute::<u8, Op>(self.instr().op) }
    }

    #[inline(always)]
    fn address(&self, register: usize) -> *mut Value {
        debug_assert!(register < self.state.registers.max(2));
        debug_assert!(self.registers.wrapping_add(register) < self.machine.registers_end.wrapping_add(2));
        self.registers.wrapping_add(register)
    }

    /// The reference must not be used once the register has been written.
    #[inline(always)]
    pub unsafe fn get(&self, register: usize) -> &'a Value {
        // SAFETY: `Rule::Register`.
        unsafe { &*self.address(register) }
    }

    /// No other reference to the register may be in use; see `peek`.
    #[inline(always)]
    pub unsafe fn get_mut(&self, register: usize) -> &'a mut Value {
        // SAFETY: `Rule::Register`.
        unsafe { &mut *self.address(register) }
    }

    /// An uncounted copy, for a key that might be in the very register that is being changed. An update refuses
    /// such a pair for its types, before it frees anything.
    #[inline(always)]
    pub unsafe fn peek(&self, register: usize) -> ManuallyDrop<Value> {
        // SAFETY: `Rule::Register`, and the copy is never dropped.
        unsafe { ManuallyDrop::new(self.address(register).read()) }
    }

    #[inline(always)]
    pub unsafe fn set(&self, register: usize, value: Value) {
        // SAFETY: `Rule::Register`.
        unsafe {
            if self.get(register).is_heap() {
                std::hint::cold_path();
                return drop(self.exchange(register, value));
            }
            self.overwrite(register, value);
        }
    }

    /// Values move a word at a time. One wide load of what was stored as two words would stall the processor.
    #[inline(always)]
    pub unsafe fn overwrite(&self, register: usize, value: Value) {
        let (words, (word, data)) = (self.address(register).cast::<u64>(), value.into_words());
        // SAFETY: `Rule::Register`, and a value is two words.
        unsafe {
            words.write_volatile(word);
            words.add(1).write_volatile(data);
        }
    }

    #[inline(always)]
    unsafe fn exchange(&self, register: usize, value: Value) -> Value {
        let words = self.address(register).cast::<u64>();
        // SAFETY: as in `overwrite`. The old value's count passes to the result.
        unsafe {
            let old = Value::from_words(words.read_volatile(), words.add(1).read_volatile());
            self.overwrite(register, value);
            old
        }
    }

    #[inline(always)]
    pub unsafe fn take(&self, register: usize) -> Value {
        // SAFETY: `Rule::Register`.
        unsafe { self.exchange(register, Value::NULL) }
    }

    /// The value of an operand, moved if `last` is among the instruction's bits.
    #[inline(always)]
    pub unsafe fn consume(&self, register: usize, last: u8) -> Value {
        // SAFETY: the caller's promise.
        unsafe { if self.instr().x & last != 0 { self.take(register) } else { self.get(register).clone() } }
    }

    /// Drops the operands among `candidates` that are marked as not read again.
    #[inline(always)]
    pub unsafe fn drop_last(&self, candidates: u8) {
        // SAFETY: the caller names only fields that are registers.
        unsafe {
            let instr = self.instr();
            if instr.x & candidates != 0 {
                for (field, register) in instr.fields().into_iter().enumerate() {
                    if instr.x & candidates & 1 << field != 0 {
                        self.take(register);
                    }
                }
            }
        }
    }

    #[inline(always)]
    pub unsafe fn window(&self, first: usize, len: usize) -> &'a mut [Value] {
        debug_assert!(first + len <= self.state.registers);
        // SAFETY: `Rule::Window`.
        unsafe { std::slice::from_raw_parts_mut(self.registers.add(first), len) }
    }

    #[inline(always)]
    pub unsafe fn slot(&self, index: usize) -> &'a Slot {
        debug_assert!(index < self.state.constants.len());
        // SAFETY: `Rule::ConstantIndex`, over the constants that `Rule::ConstantEncoding` saw decode.
        unsafe { self.state.constants.get_unchecked(index) }
    }

    /// The context, once the frame says where this call is, so that a builtin can locate errors and call back.
    #[inline(always)]
    pub unsafe fn context(&self) -> &'a mut Context {
        // SAFETY: the frame invariant.
        unsafe {
            (*self.frame).pc = self.pc;
            (*self.frame).top = self.registers.add(self.state.registers);
            let cx = self.machine.context();
            cx.level = self.frame as usize;
            cx
        }
    }

    /// The frame of a call that the current instruction makes.
    #[inline(always)]
    pub unsafe fn next_frame(&self) -> *mut Frame {
        // SAFETY: the frame invariant, and `Rule::InlineDepth`.
        unsafe {
            (*self.frame).pc = self.pc;
            self.frame.add(1 + self.instr().inline_depth())
        }
    }
}
