//! Reading and writing registers wherever they are kept, and the guards that learn their types.

use super::Translator;
use super::places::{ANY_BITS, FLOAT, Home, INT, Place, SMALL_BITS, Type, may_be_counted};
use super::values::Loaded;
use crate::jit::feedback::{Seen, class_of};
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlags, Value as Ssa};

impl Translator<'_, '_> {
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
}
