//! Reading and changing Lists.

use super::Translator;
use super::places::{BOOL, FLOAT, INT, LENGTH_BITS, LIST};
use super::values::{Address, Loaded, VALUE_BYTES};
use crate::jit::feedback::class;
use crate::jit::helpers;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlags, Value as Ssa};
use hhy_core::List;
use hhy_core::value::tag;
use hhy_format::code::Op;

/// The bits of a List's word that give the type of its unboxed items.
pub const ITEM_TYPE: u64 = 3;

pub fn is_list(word: u64) -> bool {
    word & !ITEM_TYPE == LIST
}

pub fn item_bytes(list: u64) -> i64 {
    match list & ITEM_TYPE {
        0 => VALUE_BYTES.into(),
        BOOL => 1,
        _ => 8,
    }
}

impl Translator<'_, '_> {
    /// The List in an operand, of whatever kind.
    pub(super) fn any_list(&mut self, field: usize) -> Option<Loaded> {
        self.is_only(field, class::LIST).then_some(())?;
        let list = self.read(self.field(field));
        if list.ty.is_none() {
            let family = self.ir.ins().band_imm(list.word, !ITEM_TYPE as i64);
            let is_list = self.is(family, LIST);
            self.guard(is_list);
        }
        Some(list)
    }

    pub(super) fn is_within(&mut self, list: Ssa, position: Ssa) -> Ssa {
        let len = self.load_u32((list, List::LEN_OFFSET));
        self.ir.ins().icmp(IntCC::UnsignedLessThan, position, len)
    }

    /// The Int in an operand, guarded to lie below a length. What is computed from it is then sure not to overflow.
    pub(super) fn position_below(&mut self, field: usize, len: Ssa) -> Option<Ssa> {
        let register = self.field(field);
        let position = self.read_as(register, INT)?.data;
        let exists = self.ir.ins().icmp(IntCC::UnsignedLessThan, position, len);
        self.guard(exists);
        self.places[register].bits = self.places[register].bits.min(LENGTH_BITS);
        Some(position)
    }

    fn position_in(&mut self, field: usize, list: Ssa) -> Option<Ssa> {
        let len = self.load_u32((list, List::LEN_OFFSET));
        self.position_below(field, len)
    }

    pub(super) fn item_address(&mut self, kind: u64, list: Ssa, position: Ssa) -> Address {
        let offset = self.ir.ins().imul_imm(position, item_bytes(kind));
        (self.ir.ins().iadd(list, offset), List::ITEMS_OFFSET)
    }

    pub(super) fn load_item(&mut self, kind: u64, list: Ssa, position: Ssa) -> Loaded {
        let (base, offset) = self.item_address(kind, list, position);
        let data = match kind & ITEM_TYPE {
            0 => return self.load_result((base, offset)),
            BOOL => self.ir.ins().uload8(I64, MemFlags::trusted(), base, offset),
            item => {
                self.ir.ins().load(if item == FLOAT { F64 } else { I64 }, MemFlags::trusted(), base, offset)
            }
        };
        self.typed(kind & ITEM_TYPE, data)
    }

    /// The slot holds nothing to drop, and an unboxed item has the List's type.
    pub(super) fn write_item(&mut self, kind: u64, address: Address, item: Loaded) {
        match kind & ITEM_TYPE {
            0 => self.store_value(item, address),
            BOOL => _ = self.ir.ins().istore8(MemFlags::trusted(), item.data, address.0, address.1),
            _ => self.store(item.data, address),
        }
    }

    pub(super) fn list_length(&mut self) -> Option<()> {
        let list = self.any_list(1)?.data;
        let len = self.load_u32((list, List::LEN_OFFSET));
        let len = self.bounded_int(len, LENGTH_BITS);
        self.define(len)
    }

    pub(super) fn list_item(&mut self) -> Option<()> {
        let kind = self.expected(1).filter(|&word| is_list(word) && self.expected(2) == Some(INT))?;
        let list = self.operand(1).data;
        let position = self.position_in(2, list)?;
        let item = self.load_item(kind, list, position);
        self.define(item)
    }

    pub(super) fn is_unique(&mut self, object: Ssa) -> Ssa {
        let count = self.load((object, 0));
        self.is(count, 1)
    }

    pub(super) fn register_address(&mut self, register: usize) -> Ssa {
        let (base, offset) = self.address_of(register);
        self.ir.ins().iadd_imm(base, i64::from(offset))
    }

    /// `Append` and `SetAt`. What needs a copy, growth or another kind of List is done by the List itself.
    pub(super) fn store_item(&mut self, op: Op) -> Option<()> {
        let [target, _, source] = self.instr.fields();
        let kind = self.note.result.word().filter(|&word| is_list(word) && target != source)?;
        // One test shows both that it is a List and which kind, where that has never varied.
        let old = if self.expected(0) == Some(kind) { self.operand(0) } else { self.any_list(0)? };
        let position = match op {
            Op::SetAt => Some(self.position_in(1, old.data)?),
            _ => None,
        };
        if kind != LIST {
            self.read_as(source, kind & ITEM_TYPE)?;
        }
        let item = self.take_operand(2);
        let item_is_boxed = item.ty.is_some_and(|word| ![BOOL, INT, FLOAT].contains(&word));
        self.own_counted();
        let (list, slow, done) = (self.read(target), self.cold_block(), self.block());
        let (is_expected, is_unique) = (self.is(list.word, kind), self.is_unique(list.data));
        if list.ty != Some(kind) {
            self.unless(is_expected, slow);
        }
        self.unless(is_unique, slow);
        let slot = position.unwrap_or_else(|| {
            let (len, capacity) = (
                self.load_u32((list.data, List::LEN_OFFSET)),
                self.load_u32((list.data, List::CAPACITY_OFFSET)),
            );
            let has_room = self.ir.ins().icmp(IntCC::UnsignedLessThan, len, capacity);
            self.unless(has_room, slow);
            let longer = self.ir.ins().iadd_imm(len, 1);
            self.ir.ins().istore32(MemFlags::trusted(), longer, list.data, List::LEN_OFFSET);
            len
        });
        let address = self.item_address(kind, list.data, slot);
        if op == Op::SetAt && kind == LIST {
            self.replace(address, item, self.note.replaced);
        } else {
            self.write_item(kind, address, item);
        }
        self.ir.ins().jump(done, &[]);

        self.continue_in(slow);
        let (item, register) = (self.untyped(item), self.register_address(target));
        match position {
            Some(position) => self.call_procedure(
                helpers::set_item as *const () as usize,
                &[register, item.word, item.data, position],
            ),
            None => {
                self.call_procedure(helpers::push as *const () as usize, &[register, item.word, item.data])
            }
        }
        self.reload(target);
        self.fall_into(done);
        // Only an empty boxed List can turn into another kind, given an item that fits its own.
        let ty = list.ty.filter(|&word| word == kind && (kind != LIST || op == Op::SetAt || item_is_boxed));
        (self.scope.places[target].ty, self.scope.exit) = (ty, None);
        Some(())
    }

    pub(super) fn before_update(&mut self, op: Op) -> Option<()> {
        if op == Op::JumpIfPuttable {
            let word = self.expected(0).filter(|&word| matches!(word as u8, tag::SHAPED | tag::TABLE))?;
            self.read_as(self.field(0), word)?;
            let key = self.read(self.field(1)).word;
            let is_text = self.ir.ins().band_imm(key, i64::from(tag::STRING));
            return self.branch(is_text);
        }
        let list = self.any_list(0)?;
        if op == Op::JumpIfAppendable {
            let always = self.int(1);
            return self.branch(always);
        }
        if op == Op::Detach && self.expected(0).is_some_and(|kind| kind != LIST) {
            // Unboxed items hold nothing, and it is always right to detach nothing.
            return Some(());
        }
        let position = self.read_as(self.field(1), INT)?.data;
        let exists = self.is_within(list.data, position);
        if op == Op::JumpIfSettable {
            return self.branch(exists);
        }
        // The store that follows would fail.
        self.guard(exists);
        self.own_counted();
        let (done, is_boxed, is_unique) = (self.block(), self.is(list.word, LIST), self.is_unique(list.data));
        if list.ty.is_none() {
            self.unless(is_boxed, done);
        }
        self.unless(is_unique, done);
        let (address, null) = (self.item_address(LIST, list.data, position), self.null());
        self.replace(address, null, self.note.replaced);
        self.fall_into(done);
        Some(())
    }
}
