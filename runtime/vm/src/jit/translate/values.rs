//! Values in native code: reading and writing them, their counts, and the guards that learn their types.

use super::Translator;
use super::places::{ANY_BITS, FLOAT, Home, INT, NULL, Place, SMALL_BITS, Type, may_be_counted};
use crate::jit::Mode;
use crate::jit::feedback::{Seen, class_of};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlags, Value as Ssa};
use hhy_core::value::{free, tag};
use hhy_format::code::{Operand, bit};

pub const VALUE_BYTES: i32 = size_of::<hhy_core::Value>() as i32;

#[derive(Clone, Copy)]
pub struct Loaded {
    pub ty: Type,
    pub word: Ssa,
    /// An `F64` if the type is Float.
    pub data: Ssa,
    /// As in [`Place`].
    pub bits: u8,
}

/// A base and an offset.
pub type Address = (Ssa, i32);

impl Translator<'_, '_> {
    pub fn int(&mut self, value: impl TryInto<i64> + Copy) -> Ssa {
        let value = value.try_into().unwrap_or_else(|_| unreachable!("addresses and sizes fit"));
        self.ir.ins().iconst(I64, value)
    }

    pub fn load(&mut self, (base, offset): Address) -> Ssa {
        self.ir.ins().load(I64, MemFlags::trusted(), base, offset)
    }

    pub fn load_u32(&mut self, (base, offset): Address) -> Ssa {
        let narrow = self.ir.ins().load(I32, MemFlags::trusted(), base, offset);
        self.ir.ins().uextend(I64, narrow)
    }

    pub fn store(&mut self, value: Ssa, (base, offset): Address) {
        self.ir.ins().store(MemFlags::trusted(), value, base, offset);
    }

    pub fn is(&mut self, value: Ssa, constant: u64) -> Ssa {
        self.ir.ins().icmp_imm(IntCC::Equal, value, constant as i64)
    }

    pub fn address_of(&self, register: usize) -> Address {
        (self.registers, register as i32 * VALUE_BYTES)
    }

    pub fn typed(&mut self, word: u64, data: Ssa) -> Loaded {
        Loaded { ty: Some(word), word: self.ir.ins().iconst(I64, word as i64), data, bits: ANY_BITS }
    }

    pub fn null(&mut self) -> Loaded {
        let zero = self.int(0);
        self.typed(NULL, zero)
    }

    pub fn untyped(&mut self, value: Loaded) -> Loaded {
        let data = if value.ty == Some(FLOAT) {
            self.ir.ins().bitcast(I64, MemFlags::new(), value.data)
        } else {
            value.data
        };
        Loaded { ty: None, word: value.word, data, bits: ANY_BITS }
    }

    pub fn load_value(&mut self, (base, offset): Address, ty: Type) -> Loaded {
        let data = self.ir.ins().load(
            if ty == Some(FLOAT) { F64 } else { I64 },
            MemFlags::trusted(),
            base,
            offset + 8,
        );
        match ty {
            Some(word) => self.typed(word, data),
            None => Loaded { ty, word: self.load((base, offset)), data, bits: ANY_BITS },
        }
    }

    /// Loads the instruction's result, guarding that it has the type that it always had.
    pub fn load_result(&mut self, address: Address) -> Loaded {
        let ty = self.note.result.word();
        if let Some(word) = ty {
            self.guard_word(address, word);
        }
        self.load_value(address, ty)
    }

    pub fn guard_word(&mut self, address: Address, word: u64) {
        let found = self.load(address);
        let matches = self.is(found, word);
        self.guard(matches);
    }

    pub fn store_value(&mut self, value: Loaded, (base, offset): Address) {
        self.store(value.word, (base, offset));
        self.store(value.data, (base, offset + 8));
    }

    /// Goes on if `holds`, and otherwise to `other`.
    pub fn unless(&mut self, holds: Ssa, other: Block) {
        let next = self.block();
        self.ir.ins().brif(holds, next, &[], other, &[]);
        self.continue_in(next);
    }

    /// Goes to `other` if `holds`.
    pub fn when(&mut self, holds: Ssa, other: Block) {
        let next = self.block();
        self.ir.ins().brif(holds, other, &[], next, &[]);
        self.continue_in(next);
    }

    /// Every jump to `block` must have been made.
    pub fn continue_in(&mut self, block: Block) {
        self.ir.switch_to_block(block);
        self.ir.seal_block(block);
    }

    pub fn fall_into(&mut self, block: Block) {
        self.ir.ins().jump(block, &[]);
        self.continue_in(block);
    }

    /// Leaves the instruction to the interpreter unless `holds`. It must have had no effect yet.
    pub fn guard(&mut self, holds: Ssa) {
        let exit = self.exit();
        self.unless(holds, exit);
        if self.request.mode == Mode::Chaos {
            let countdown = (self.int(self.request.addresses.chaos_countdown), 0);
            let left = self.load(countdown);
            let left = self.ir.ins().iadd_imm(left, -1);
            self.store(left, countdown);
            self.unless(left, exit);
        }
    }

    pub fn guard_not(&mut self, holds: Ssa) {
        let exit = self.exit();
        self.when(holds, exit);
    }

    pub fn field(&self, field: usize) -> usize {
        self.instr.fields()[field]
    }

    pub fn seen(&self, field: usize) -> Seen {
        self.note.operands[field]
    }

    /// The type that an operand is known, or else expected, to have.
    pub fn expected(&self, field: usize) -> Type {
        self.places[self.field(field)].ty.or(self.seen(field).word())
    }

    /// Whether an operand is known or expected to be of these classes only.
    pub fn is_only(&self, field: usize, classes: u8) -> bool {
        let found = self.places[self.field(field)].ty.map_or(self.seen(field).classes, class_of);
        found != 0 && found & !classes == 0
    }

    /// The value in a register, with no count of its own.
    pub fn read(&mut self, register: usize) -> Loaded {
        let (Place { ty, home, bits, .. }, [word, data, float]) =
            (self.places[register], self.variables[register]);
        if ty.is_none() && matches!(home, Home::Memory | Home::Junk) {
            return self.load_value(self.address_of(register), ty);
        }
        let data = self.ir.use_var(if ty == Some(FLOAT) { float } else { data });
        match ty {
            Some(word) => Loaded { bits, ..self.typed(word, data) },
            None => Loaded { ty, word: self.ir.use_var(word), data, bits: ANY_BITS },
        }
    }

    pub fn word_in(&mut self, register: usize) -> Ssa {
        match self.places[register] {
            Place { ty: Some(word), .. } => self.ir.ins().iconst(I64, word as i64),
            Place { home: Home::Borrowed, .. } => self.ir.use_var(self.variables[register][0]),
            _ => self.load(self.address_of(register)),
        }
    }

    /// The value in a register, guarded to have this type. `None` if it is known to have another.
    pub fn read_as(&mut self, register: usize, word: u64) -> Option<Loaded> {
        let place = self.places[register];
        if place.ty.is_some() {
            return (place.ty == Some(word)).then(|| self.read(register));
        }
        let matches = self.word_in(register);
        let matches = self.is(matches, word);
        self.guard(matches);
        // An exit that was made earlier stays right: the memory and variables that it uses are unchanged.
        let exit = self.exit;
        if place.home == Home::Borrowed {
            let value = self.read(register);
            let data = if word == FLOAT {
                self.ir.ins().bitcast(F64, MemFlags::new(), value.data)
            } else {
                value.data
            };
            let value = self.typed(word, data);
            self.borrow(register, value);
        } else {
            self.set_in_memory(register, Some(word));
        }
        self.exit = exit;
        Some(self.read(register))
    }

    pub fn bounded_int(&mut self, data: Ssa, bits: u8) -> Loaded {
        Loaded { bits, ..self.typed(INT, data) }
    }

    /// Guards that an Int is as small as it has always been, which spares the tests of what is computed from it.
    pub fn expect_small(&mut self, register: usize, seen: Seen) {
        let place = self.places[register];
        if place.ty == Some(INT) && place.bits > SMALL_BITS && seen.int_bits == SMALL_BITS {
            let int = self.read(register).data;
            let is_small = self.ir.ins().icmp_imm(IntCC::UnsignedLessThanOrEqual, int, i64::from(i32::MAX));
            self.guard(is_small);
            self.places[register].bits = SMALL_BITS;
        }
    }

    /// An operand, guarded to have the type that it is expected to, if any.
    pub fn operand(&mut self, field: usize) -> Loaded {
        let register = self.field(field);
        self.expected(field)
            .and_then(|word| self.read_as(register, word))
            .unwrap_or_else(|| self.read(register))
    }

    /// Keeps a value in a register's variables. Its memory must need no drop.
    pub fn borrow(&mut self, register: usize, value: Loaded) {
        let [word, data, float] = self.variables[register];
        self.ir.def_var(if value.ty == Some(FLOAT) { float } else { data }, value.data);
        if value.ty.is_none() {
            self.ir.def_var(word, value.word);
        }
        (self.places[register], self.exit) =
            (Place { ty: value.ty, home: Home::Borrowed, bits: value.bits, ..Place::JUNK }, None);
    }

    /// As `borrow`, for an Int or a Float that is `float` as a Float.
    pub fn borrow_number(&mut self, register: usize, value: Loaded, float: Ssa) {
        let value = self.untyped(value);
        self.borrow(register, value);
        self.ir.def_var(self.scope.variables[register][2], float);
        self.places[register].is_either_number = true;
    }

    /// Notes that a register's memory holds its value.
    pub fn set_in_memory(&mut self, register: usize, ty: Type) {
        if ty.is_some() {
            let value = self.load_value(self.address_of(register), ty);
            self.borrow(register, value);
        }
        let home = if may_be_counted(ty) { Home::Memory } else { Home::Both };
        (self.places[register], self.exit) = (Place { ty, home, ..Place::JUNK }, None);
    }

    /// Comes after a helper that may have moved the object in a register.
    pub fn reload(&mut self, register: usize) {
        let (base, offset) = self.address_of(register);
        let data = self.load((base, offset + 8));
        self.ir.def_var(self.scope.variables[register][1], data);
    }

    pub fn forget(&mut self, register: usize) {
        (self.places[register], self.exit) = (Place::JUNK, None);
    }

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

    /// Runs `emit` if the value is counted.
    fn if_counted(&mut self, value: Loaded, emit: impl FnOnce(&mut Self, Block)) {
        if may_be_counted(value.ty) {
            let done = self.block();
            if value.ty.is_none() {
                let is_counted = self.ir.ins().band_imm(value.word, i64::from(tag::HEAP));
                self.unless(is_counted, done);
            }
            emit(self, done);
            self.fall_into(done);
        }
    }

    pub fn retain(&mut self, value: Loaded) {
        self.if_counted(value, |this, _| {
            let count = this.load((value.data, 0));
            let count = this.ir.ins().iadd_imm(count, 1);
            this.store(count, (value.data, 0));
        });
    }

    /// Drops a count. No counted value may be borrowed.
    pub fn release(&mut self, value: Loaded, seen: Seen) {
        let is_often_last = seen.was_unique;
        self.if_counted(value, |this, done| {
            let (count, last) =
                (this.load((value.data, 0)), if is_often_last { this.block() } else { this.cold_block() });
            let count = this.ir.ins().iadd_imm(count, -1);
            this.unless(count, last);
            this.store(count, (value.data, 0));
            this.ir.ins().jump(done, &[]);
            this.continue_in(last);
            if is_often_last {
                this.free_if_flat(value, value.ty.or(seen.word()), done);
                this.call_helper(free as *const () as usize, &[value.word, value.data], None);
            } else {
                this.call_preserving(free as *const () as usize, &[value.word, value.data]);
            }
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
