//! Who holds a value's count: taking, giving and dropping one.

use super::Translator;
use super::objects::small_size;
use super::places::{Home, NULL, Place, may_be_counted};
use super::values::{Address, Loaded};
use crate::jit::feedback::Seen;
use cranelift_codegen::ir::{Block, InstBuilder};
use hhy_core::value::{free, tag};
use hhy_format::code::{Operand, bit};

impl Translator<'_, '_> {
    /// Writes a borrowed register back, with a count of its own.
    pub fn own(&mut self, register: usize) {
        if self.places[register].home == Home::Borrowed {
            let (value, may_be_counted) = (self.read(register), self.places[register].may_be_counted());
            may_be_counted.then(|| self.retain(value));
            self.store_value(value, self.address_of(register));
            self.places[register].home = if may_be_counted { Home::Memory } else { Home::Both };
            self.exit = None;
        }
    }

    /// Comes before anything is freed or changed.
    pub fn own_counted(&mut self) {
        self.own_counted_below(self.places.len());
    }

    pub fn own_counted_below(&mut self, end: usize) {
        for register in 0..end {
            if self.places[register].may_be_counted() {
                self.own(register);
            }
        }
    }

    /// Runs `emit` if the value is counted, which is likely if it ever `was_counted`.
    fn if_counted(&mut self, value: Loaded, was_counted: bool, emit: impl FnOnce(&mut Self, Block)) {
        if may_be_counted(value.ty) {
            let done = self.block();
            if value.ty.is_none() {
                let is_counted = self.ir.ins().band_imm(value.word, i64::from(tag::HEAP));
                let counted = self.block_for(was_counted);
                self.ir.ins().brif(is_counted, counted, &[], done, &[]);
                self.continue_in(counted);
            }
            emit(self, done);
            self.fall_into(done);
        }
    }

    pub fn retain(&mut self, value: Loaded) {
        self.if_counted(value, true, |this, _| {
            let count = this.load((value.data, 0));
            let count = this.ir.ins().iadd_imm(count, 1);
            this.store(count, (value.data, 0));
        });
    }

    /// Drops a count. No counted value may be borrowed.
    pub fn release(&mut self, value: Loaded, seen: Seen) {
        let is_often_last = seen.was_unique;
        self.if_counted(value, !seen.is_never_counted(), |this, done| {
            let (count, last) = (this.load((value.data, 0)), this.block_for(is_often_last));
            let count = this.ir.ins().iadd_imm(count, -1);
            this.unless(count, last);
            this.store(count, (value.data, 0));
            this.ir.ins().jump(done, &[]);
            this.continue_in(last);
            let word = value.ty.or(seen.word()).filter(|_| is_often_last);
            if let Some(flat) = word.zip(word.and_then(small_size)) {
                let other = this.block_for(seen.held_counted);
                this.free_if_flat(value, flat, done, other);
                this.continue_in(other);
            }
            this.call_procedure(free as *const () as usize, &[value.word, value.data]);
        });
    }

    /// Takes over a register's count if it has one, leaving null in its memory.
    pub fn evict(&mut self, register: usize) -> Option<Loaded> {
        // Reading memory spares the variable, which could otherwise stay live through every loop before this.
        let Place { ty, home, .. } = self.places[register];
        let value = (home == Home::Memory).then(|| self.load_value(self.address_of(register), ty));
        if value.is_some() {
            // A null's second word means nothing.
            let null = self.int(NULL);
            self.store(null, self.address_of(register));
        }
        self.forget(register);
        value
    }

    pub fn is_last(&self, field: usize) -> bool {
        let op = self.instr.opcode();
        op.drops_last_uses()
            && op.operands()[field] == Operand::Read
            && self.instr.x & bit::LAST_A << field != 0
    }

    /// A register's value with a count of its own, which it gives up if this is its `last` use.
    pub fn take(&mut self, register: usize, is_last: bool) -> Loaded {
        let value = self.read(register);
        if !(is_last && self.evict(register).is_some()) {
            self.retain(value);
        }
        value
    }

    /// Drops the operands that are not read again, and gives the register in `field` a borrowed value.
    pub fn finish_with(&mut self, result: Option<(usize, Loaded)>) {
        let mut doomed = Vec::new();
        for field in 0..3 {
            if self.is_last(field) || result.is_some_and(|result| result.0 == field) {
                doomed.extend(self.evict(self.field(field)).map(|old| (old, self.seen(field))));
            }
        }
        result.into_iter().for_each(|(field, value)| self.borrow(self.field(field), value));
        if !doomed.is_empty() {
            self.own_counted();
        }
        doomed.into_iter().for_each(|(old, seen)| self.release(old, seen));
    }

    pub fn define(&mut self, value: Loaded) -> Option<()> {
        self.finish_with(Some((0, value)));
        Some(())
    }

    /// Gives the register in `field` a value whose count it takes over.
    pub fn define_owned(&mut self, field: usize, value: Loaded) {
        let register = self.field(field);
        if !may_be_counted(value.ty) {
            return self.finish_with(Some((field, value)));
        }
        let Place { ty, home, .. } = self.places[register];
        let old = (home == Home::Memory).then(|| self.load_value(self.address_of(register), ty));
        self.store_value(value, self.address_of(register));
        self.borrow(register, value);
        self.places[register].home = Home::Memory;
        if let Some(old) = old {
            self.own_counted();
            self.release(old, self.seen(field));
        }
    }

    /// Stores a value whose count is given up at an address that holds one.
    pub fn replace(&mut self, address: Address, value: Loaded, seen: Seen) {
        self.own_counted();
        let old = self.load_value(address, None);
        self.store_value(value, address);
        self.release(old, seen);
    }
}
