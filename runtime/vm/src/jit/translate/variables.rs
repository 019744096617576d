//! Constants, registers, globals and captured variables.

use super::Translator;
use super::places::{ANY_BITS, BOOL, FLOAT, Home, INT};
use super::values::{Address, Loaded, VALUE_BYTES};
use crate::jit::feedback::{Seen, class};
use crate::jit::helpers;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I8;
use cranelift_codegen::ir::{InstBuilder, MemFlags, Value as Ssa};
use hhy_core::Cell;
use hhy_core::value::{Closure, tag};
use hhy_format::code::Op;

impl Translator<'_, '_> {
    pub(super) fn literal(&mut self, (word, data): (u64, u64)) -> Loaded {
        let bits =
            if word == INT { 64 - (data as i64).unsigned_abs().leading_zeros() as u8 } else { ANY_BITS };
        let data =
            if word == FLOAT { self.ir.ins().f64const(f64::from_bits(data)) } else { self.int(data as i64) };
        Loaded { bits, ..self.typed(word, data) }
    }

    pub(super) fn constant(&mut self, index: usize) -> Loaded {
        self.literal(self.unit.constants[index].0)
    }

    pub(super) fn transfer(&mut self, op: Op) -> Option<()> {
        let (source, wide) = (self.field(1), self.instr.wide());
        let value = match op {
            Op::LoadNull => self.null(),
            Op::LoadBool => self.literal((BOOL, source as u64)),
            Op::LoadInt => self.literal((INT, i64::from(wide as i32) as u64)),
            Op::LoadFunction => self.literal((tag::FUNCTION.into(), wide as u64)),
            Op::LoadConstant => self.constant(wide),
            _ => self.stored_operand(1),
        };
        if op == Op::Move && source != self.field(0) {
            let is_owned = self.places[source].home == Home::Memory;
            self.evict(source);
            if is_owned {
                self.define_owned(0, value);
                return Some(());
            }
        }
        self.define(value)
    }

    /// An operand that is only passed on. It is worth a guard if that shows it to be a number.
    pub(super) fn stored_operand(&mut self, field: usize) -> Loaded {
        if self.is_only(field, class::INT | class::FLOAT) {
            self.operand(field)
        } else {
            self.read(self.field(field))
        }
    }

    /// Such an operand, with a count of its own.
    pub(super) fn take_operand(&mut self, field: usize) -> Loaded {
        self.stored_operand(field);
        self.take(self.field(field), self.is_last(field))
    }

    pub(super) fn global(&mut self, op: Op) -> Option<()> {
        let global = self.instr.wide();
        let address = (self.int(self.request.addresses.globals + global * VALUE_BYTES as usize), 0);
        let field = match op {
            Op::GetGlobal => {
                let value = self.load_result(address);
                return self.define(value);
            }
            _ if self.request.frozen.get(global) == Some(&true) => return None,
            Op::SetGlobal => Some(0),
            _ => None,
        };
        self.assign(address, field);
        Some(())
    }

    /// Gives a global or a cell the operand in a `field`, or null.
    fn assign(&mut self, address: Address, field: Option<usize>) {
        if let Some(field) = field.filter(|&field| self.is_only(field, class::INT | class::FLOAT)) {
            // A number is taken to replace another, which frees nothing.
            let old = self.load(address);
            let is_counted = self.ir.ins().band_imm(old, i64::from(tag::HEAP));
            self.guard_not(is_counted);
            let value = self.take_operand(field);
            return self.store_value(value, address);
        }
        let value = match field {
            Some(field) => self.take_operand(field),
            None => self.null(),
        };
        self.replace(address, value, Seen::default());
    }

    fn capture(&mut self) -> Option<Address> {
        let (closure, position) = (self.read_as(self.field(1), tag::CLOSURE.into())?.data, self.field(2));
        let len = self.load_u32((closure, Closure::LEN_OFFSET));
        let exists = self.ir.ins().icmp_imm(IntCC::UnsignedGreaterThan, len, position as i64);
        self.guard(exists);
        Some((closure, Closure::CAPTURES_OFFSET + position as i32 * VALUE_BYTES))
    }

    pub(super) fn captured(&mut self, op: Op) -> Option<()> {
        let cell = match op {
            Op::GetCapture => {
                let address = self.capture()?;
                let value = self.load_result(address);
                return self.define(value);
            }
            Op::GetOuter | Op::SetOuter => {
                let (closure, offset) = self.capture()?;
                self.guard_word((closure, offset), tag::CELL.into());
                self.load((closure, offset + 8))
            }
            _ => self.read_as(self.field(usize::from(op == Op::GetCell)), tag::CELL.into())?.data,
        };
        if matches!(op, Op::GetCell | Op::GetOuter) {
            let value = self.load_result((cell, Cell::CONTENT_OFFSET));
            return self.define(value);
        }
        let is_frozen = self.ir.ins().load(I8, MemFlags::trusted(), cell, Cell::FROZEN_OFFSET);
        self.guard_not(is_frozen);
        let field = (op != Op::ReleaseCell).then_some(usize::from(op == Op::SetCell));
        if let Some(field) = field {
            self.stored_operand(field);
            self.watch_cell(cell, field);
        }
        self.assign((cell, Cell::CONTENT_OFFSET), field);
        self.finish_with(None);
        Some(())
    }

    /// Shows the cycle collector a cell that is about to be given the operand in `field`.
    fn watch_cell(&mut self, cell: Ssa, field: usize) {
        if self.places[self.field(field)].may_be_counted() {
            // Watching one may collect others.
            self.own_counted();
            let (slot, unwatched, done) =
                (self.load_u32((cell, Cell::SLOT_OFFSET)), self.cold_block(), self.block());
            self.ir.ins().brif(slot, done, &[], unwatched, &[]);
            self.continue_in(unwatched);
            self.call_procedure(helpers::watch_cell as *const () as usize, &[cell]);
            self.fall_into(done);
        }
    }
}
