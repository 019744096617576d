//! Making and freeing small objects, straight from and to the thread's pool.

use super::Translator;
use super::lists::{ITEM_TYPE, is_list, item_bytes};
use super::places::LIST;

use super::values::{Loaded, VALUE_BYTES};
use crate::jit::helpers;
use cranelift_codegen::ir::Block;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, MemFlags, Value as Ssa};
use hhy_core::memory::pool;
use hhy_core::value::Closure;
use hhy_core::value::tag;
use hhy_core::{Cell, Fields, List, Shape};

impl Translator<'_, '_> {
    /// A block from the thread's pool, with a count of one.
    fn allocate(&mut self, size: usize) -> Ssa {
        let bytes = self.int(size);
        let block = if size > pool::MAX_SMALL || self.profiles_heap() {
            self.call_helper(helpers::allocate as *const () as usize, &[bytes], Some(I64))
                .expect("it has a result")
        } else {
            let (empty, ready) = (self.cold_block(), self.block());
            let list = (self.int(self.request.addresses.free_lists + size), 0);
            let (block, first) = (self.ir.append_block_param(ready, I64), self.load(list));
            self.ir.ins().brif(first, ready, &[first.into()], empty, &[]);
            self.continue_in(empty);
            self.call_procedure(pool::refill as *const () as usize, &[bytes]);
            let first = self.load(list);
            self.ir.ins().jump(ready, &[first.into()]);
            self.continue_in(ready);
            let next = self.load((block, 0));
            self.store(next, list);
            block
        };
        let one = self.int(1);
        self.store(one, (block, 0));
        block
    }

    pub(super) fn make_map(&mut self) -> Option<()> {
        let (window, shape) = (self.field(0), self.unit.constants[self.field(1)].1?);
        let block = self.allocate(Fields::VALUES_OFFSET as usize + shape.keys().len() * VALUE_BYTES as usize);
        for position in 0..shape.keys().len() {
            let value = self.take(window + position, true);
            self.store_value(value, (block, Fields::VALUES_OFFSET + position as i32 * VALUE_BYTES));
        }
        let map = self.typed(shape.word(), block);
        self.define_owned(0, map);
        Some(())
    }

    pub(super) fn make_list(&mut self) -> Option<()> {
        let ([window, len, _], kind) =
            (self.instr.fields(), self.note.result.word().filter(|&word| is_list(word))?);
        if kind != LIST {
            (window..window + len)
                .try_for_each(|register| self.read_as(register, kind & ITEM_TYPE).map(drop))?;
        }
        let block = self.allocate(
            List::ITEMS_OFFSET as usize + (len * item_bytes(kind) as usize).next_multiple_of(pool::GRAIN),
        );
        let len_and_capacity = self.int(len << 32 | len);
        self.store(len_and_capacity, (block, List::LEN_OFFSET));
        for position in 0..len {
            let item = self.take(window + position, true);
            self.write_item(
                kind,
                (block, List::ITEMS_OFFSET + position as i32 * item_bytes(kind) as i32),
                item,
            );
        }
        let list = self.typed(kind, block);
        self.define_owned(0, list);
        Some(())
    }

    pub(super) fn make_closure(&mut self) -> Option<()> {
        let [window, captures, _] = self.instr.fields();
        let function = self.read_as(window, tag::FUNCTION.into())?.data;
        let block = self.allocate(Closure::CAPTURES_OFFSET as usize + captures * VALUE_BYTES as usize);
        let len = self.int(captures);
        self.ir.ins().istore32(MemFlags::trusted(), function, block, Closure::FUNCTION_OFFSET);
        self.ir.ins().istore32(MemFlags::trusted(), len, block, Closure::LEN_OFFSET);
        for position in 0..captures {
            let value = self.take(window + 1 + position, true);
            self.store_value(value, (block, Closure::CAPTURES_OFFSET + position as i32 * VALUE_BYTES));
        }
        let closure = self.typed(tag::CLOSURE.into(), block);
        self.define_owned(0, closure);
        Some(())
    }

    pub(super) fn make_cell(&mut self) -> Option<()> {
        let content = self.take_operand(1);
        let cell = self.allocate(Cell::SIZE);
        self.store_value(content, (cell, Cell::CONTENT_OFFSET));
        let plain = self.int(0);
        self.store(plain, (cell, Cell::SLOT_OFFSET));
        let cell = self.typed(tag::CELL.into(), cell);
        self.define_owned(0, cell);
        Some(())
    }

    /// Goes to `other` unless the Map of this `size` holds nothing counted.
    fn unless_flat(&mut self, map: Ssa, size: usize, other: Block) {
        let mut words = self.int(0);
        for offset in (Fields::VALUES_OFFSET..size as i32).step_by(VALUE_BYTES as usize) {
            let word = self.load((map, offset));
            words = self.ir.ins().bor(words, word);
        }
        let holds_counted = self.ir.ins().band_imm(words, i64::from(tag::HEAP));
        self.when(holds_counted, other);
    }

    /// Gives a register its own copy of a shared Map that holds nothing counted, and goes to `done`. Others go to `other`.
    pub(super) fn copy_if_flat(&mut self, register: usize, size: usize, done: Block, other: Block) {
        let map = self.read(register).data;
        self.unless_flat(map, size, other);
        let copy = self.allocate(size);
        for offset in (Fields::VALUES_OFFSET..size as i32).step_by(size_of::<u64>()) {
            let part = self.load((map, offset));
            self.store(part, (copy, offset));
        }
        let (count, (base, offset)) = (self.load((map, 0)), self.address_of(register));
        let count = self.ir.ins().iadd_imm(count, -1);
        self.store(count, (map, 0));
        self.store(copy, (base, offset + 8));
        self.reload(register);
        self.ir.ins().jump(done, &[]);
    }

    /// Frees a Map that has the first `word` and holds nothing counted, and goes to `done`. Others go to `other`.
    pub(super) fn free_if_flat(
        &mut self,
        value: Loaded,
        (word, size): (u64, usize),
        done: Block,
        other: Block,
    ) {
        if value.ty.is_none() {
            let is_expected = self.is(value.word, word);
            self.unless(is_expected, other);
        }
        self.unless_flat(value.data, size, other);
        let list = (self.int(self.request.addresses.free_lists + size), 0);
        let first = self.load(list);
        self.store(first, (value.data, 0));
        self.store(value.data, list);
        self.ir.ins().jump(done, &[]);
    }
}

/// The size of a Map with this first word, if it has a layout of few fields.
pub fn small_size(word: u64) -> Option<usize> {
    const MAX_FIELDS: usize = 12;
    // SAFETY: types come from the words of values.
    let fields = unsafe { Shape::of_word(word) }?.keys().len();
    let size = Fields::VALUES_OFFSET as usize + fields * VALUE_BYTES as usize;
    (fields <= MAX_FIELDS && size <= pool::MAX_SMALL).then_some(size)
}
