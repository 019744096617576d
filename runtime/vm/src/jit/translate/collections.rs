//! Lists, and Maps whose layout is known.

use super::Translator;
use super::places::{BOOL, FLOAT, Home, INT, LIST, may_be_counted};
use super::values::{Address, Loaded, VALUE_BYTES};
use crate::interpret::Status;
use crate::jit::feedback::class;
use crate::jit::helpers;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlags, Value as Ssa};
use hhy_core::memory::pool;
use hhy_core::value::tag;
use hhy_core::{Fields, List, Shape, Text, Value};
use hhy_format::code::{IterMode, Op};

/// The bits of a List's word that give the type of its unboxed items.
const ITEM_TYPE: u64 = 3;

fn is_list(word: u64) -> bool {
    word & !ITEM_TYPE == LIST
}

fn item_bytes(list: u64) -> i64 {
    match list & ITEM_TYPE {
        0 => VALUE_BYTES.into(),
        BOOL => 1,
        _ => 8,
    }
}

impl Translator<'_> {
    /// The List in an operand, of whatever kind.
    fn any_list(&mut self, field: usize) -> Option<Loaded> {
        self.is_only(field, class::LIST).then_some(())?;
        let list = self.read(self.field(field));
        if list.ty.is_none() {
            let family = self.ir.ins().band_imm(list.word, !ITEM_TYPE as i64);
            let is_list = self.is(family, LIST);
            self.guard(is_list);
        }
        Some(list)
    }

    fn is_within(&mut self, list: Ssa, position: Ssa) -> Ssa {
        let len = self.load_u32((list, List::LEN_OFFSET));
        self.ir.ins().icmp(IntCC::UnsignedLessThan, position, len)
    }

    fn item_address(&mut self, kind: u64, list: Ssa, position: Ssa) -> Address {
        let offset = self.ir.ins().imul_imm(position, item_bytes(kind));
        (self.ir.ins().iadd(list, offset), List::ITEMS_OFFSET)
    }

    fn load_item(&mut self, kind: u64, list: Ssa, position: Ssa) -> Loaded {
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
    fn write_item(&mut self, kind: u64, address: Address, item: Loaded) {
        match kind & ITEM_TYPE {
            0 => self.store_value(item, address),
            BOOL => _ = self.ir.ins().istore8(MemFlags::trusted(), item.data, address.0, address.1),
            _ => self.store(item.data, address),
        }
    }

    pub(super) fn list_length(&mut self) -> Option<()> {
        let list = self.any_list(1)?.data;
        let len = self.load_u32((list, List::LEN_OFFSET));
        let len = self.typed(INT, len);
        self.define(len)
    }

    pub(super) fn list_item(&mut self) -> Option<()> {
        let kind = self.expected(1).filter(|&word| is_list(word) && self.expected(2) == Some(INT))?;
        let (list, position) = (self.operand(1).data, self.operand(2).data);
        let exists = self.is_within(list, position);
        self.guard(exists);
        let item = self.load_item(kind, list, position);
        self.define(item)
    }

    fn is_unique(&mut self, object: Ssa) -> Ssa {
        let count = self.load((object, 0));
        self.is(count, 1)
    }

    fn register_address(&mut self, register: usize) -> Ssa {
        let (base, offset) = self.address_of(register);
        self.ir.ins().iadd_imm(base, i64::from(offset))
    }

    /// `Append` and `SetAt`. What needs a copy, growth or another kind of List is done by the List itself.
    pub(super) fn store_item(&mut self, op: Op) -> Option<()> {
        let [target, _, source] = self.instr.fields();
        let kind = self.note.result.word().filter(|&word| is_list(word) && target != source)?;
        let old = self.any_list(0)?;
        let position = match op {
            Op::SetAt => {
                let position = self.read_as(self.field(1), INT)?.data;
                let exists = self.is_within(old.data, position);
                self.guard(exists);
                Some(position)
            }
            _ => None,
        };
        if kind != LIST {
            self.read_as(source, kind & ITEM_TYPE)?;
        }
        let item = self.take_operand(2);
        self.own_counted();
        let (list, slow, done) = (self.read(target), self.cold_block(), self.ir.create_block());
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
            self.replace(address, item, false);
        } else {
            self.write_item(kind, address, item);
        }
        self.ir.ins().jump(done, &[]);

        self.continue_in(slow);
        let (item, register) = (self.untyped(item), self.register_address(target));
        match position {
            Some(position) => self.call_preserving(
                helpers::set_item as *const () as usize,
                &[register, item.word, item.data, position],
            ),
            None => {
                self.call_preserving(helpers::push as *const () as usize, &[register, item.word, item.data])
            }
        }
        self.fall_into(done);
        // Only an empty boxed List can turn into another kind, given an item that fits its own.
        self.set_in_memory(target, list.ty.filter(|&word| word == kind && (kind != LIST || op == Op::SetAt)));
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
        let position = self.read_as(self.field(1), INT)?.data;
        let exists = self.is_within(list.data, position);
        if op == Op::JumpIfSettable {
            return self.branch(exists);
        }
        self.own_counted();
        let (done, is_boxed, is_unique) =
            (self.ir.create_block(), self.is(list.word, LIST), self.is_unique(list.data));
        [exists, is_boxed, is_unique].into_iter().for_each(|holds| self.unless(holds, done));
        let (address, null) = (self.item_address(LIST, list.data, position), self.null());
        self.replace(address, null, false);
        self.fall_into(done);
        Some(())
    }

    /// The layout that an operand has, and the offset in it of the member that a constant names.
    fn member(&self, object: usize, name: usize) -> Option<(u64, Option<i32>)> {
        let (word, (name_word, name_data)) =
            (self.expected(object)?, self.request.constants[self.field(name)].0);
        // SAFETY: feedback takes its words from values, and layouts and constants are immortal and not counted.
        let (shape, name) = unsafe { (Shape::of_word(word)?, Value::from_words(name_word, name_data)) };
        let position = name.as_text().and_then(|name: &Text| shape.position(name));
        Some((word, position.map(|position| Fields::VALUES_OFFSET + position as i32 * VALUE_BYTES)))
    }

    pub(super) fn get_field(&mut self) -> Option<()> {
        let (_, offset) = self.member(1, 2)?;
        let map = self.operand(1).data;
        let value = match offset {
            Some(offset) => self.load_result((map, offset)),
            None => self.null(),
        };
        self.define(value)
    }

    pub(super) fn put_field(&mut self) -> Option<()> {
        let (target, (word, offset)) = (self.field(0), self.member(0, 1)?);
        let offset = offset.filter(|_| word as u8 == tag::SHAPED && target != self.field(2))?;
        self.operand(0);
        let item = self.take_operand(2);
        self.own_counted();
        let (map, ready) = (self.read(target).data, self.ir.create_block());
        let (is_unique, shared) = (self.is_unique(map), self.cold_block());
        self.ir.ins().brif(is_unique, ready, &[], shared, &[]);
        self.continue_in(shared);
        let register = self.register_address(target);
        self.call_preserving(helpers::unshare as *const () as usize, &[register]);
        self.fall_into(ready);
        let map = self.read(target).data;
        self.replace((map, offset), item, false);
        Some(())
    }

    /// A block from the thread's pool, with a count of one.
    fn allocate(&mut self, size: usize) -> Ssa {
        let (empty, done, list) = (
            self.ir.create_block(),
            self.ir.create_block(),
            (self.int(self.request.addresses.free_lists + size), 0),
        );
        let block = self.ir.append_block_param(done, I64);
        let first = if size <= pool::MAX_SMALL { self.load(list) } else { self.int(0) };
        self.unless(first, empty);
        let next = self.load((first, 0));
        self.store(next, list);
        self.ir.ins().jump(done, &[first.into()]);
        self.continue_in(empty);
        let size = self.int(size);
        let carved = self
            .call_helper(helpers::allocate as *const () as usize, &[size], Some(I64))
            .expect("it has a result");
        self.ir.ins().jump(done, &[carved.into()]);
        self.continue_in(done);
        let one = self.int(1);
        self.store(one, (block, 0));
        block
    }

    pub(super) fn make_map(&mut self) -> Option<()> {
        let (window, shape) = (self.field(0), self.request.constants[self.field(1)].1?);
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

    /// A source that is long enough for its kernel goes back to the interpreter, which runs that.
    pub(super) fn skip_kernel(&mut self) -> Option<()> {
        let (source, paused) = (self.request.kernel_sources[&self.field(2)], self.stop(Status::Paused));
        let [end, position] = crate::kernel::cursor(source).map(|register| self.read(register));
        let [end, position] = [end, position].map(|value| self.untyped(value));
        let (done, family) = (self.ir.create_block(), self.ir.ins().band_imm(end.word, !ITEM_TYPE as i64));
        let (is_list, counted, length) =
            (self.is(family, LIST), self.ir.create_block(), self.ir.append_block_param(done, I64));
        self.ir.ins().brif(is_list, counted, &[], done, &[end.data.into()]);
        self.continue_in(counted);
        let len = self.load_u32((end.data, List::LEN_OFFSET));
        // A kernel cannot read a boxed List.
        let (is_boxed, zero) = (self.is(end.word, LIST), self.int(0));
        let len = self.ir.ins().select(is_boxed, zero, len);
        self.ir.ins().jump(done, &[len.into()]);
        self.continue_in(done);
        let left = self.ir.ins().isub(length, position.data);
        let is_long = self.ir.ins().icmp_imm(
            IntCC::SignedGreaterThanOrEqual,
            left,
            self.request.mode.fewest_kernel_items() as i64,
        );
        self.when(is_long, paused);
        let inputs: Vec<_> =
            self.analysis.steps[self.pc].writes.iter().filter_map(|register| self.evict(register)).collect();
        if !inputs.is_empty() {
            self.own_counted();
        }
        inputs.into_iter().for_each(|input| self.release(input, false));
        Some(())
    }

    pub(super) fn start_iterator(&mut self) -> Option<()> {
        let [iterator, source, mode] = self.instr.fields();
        let is_clear = self.places[iterator + 1].home != Home::Memory && source != iterator + 1;
        (is_clear && matches!(IterMode::ALL[mode], IterMode::For | IterMode::Collection)).then_some(())?;
        let list = self.any_list(1)?;
        if source != iterator {
            if self.is_last(1) && self.evict(source).is_some() {
                self.define_owned(0, list)
            } else {
                self.define(list)?
            }
        }
        let start = self.literal((INT, 0));
        self.borrow(iterator + 1, start);
        Some(())
    }

    pub(super) fn next_item(&mut self) -> Option<()> {
        let [iterator, target, _] = self.instr.fields();
        let kind = self
            .expected(0)
            .filter(|&word| (word == INT || is_list(word)) && target != iterator && target != iterator + 1)?;
        let source = if kind == INT { self.operand(0) } else { self.any_list(0)? }.data;
        let position = self.read_as(iterator + 1, INT)?.data;
        self.poll();
        let has_item = if kind == INT {
            self.ir.ins().icmp(IntCC::SignedLessThan, position, source)
        } else {
            self.is_within(source, position)
        };
        let (at_end, places) = (self.ir.create_block(), self.places.clone());
        self.unless(has_item, at_end);

        self.operand(0);
        let item =
            if kind == INT { self.typed(INT, position) } else { self.load_item(kind, source, position) };
        let gives_away = kind == LIST
            && may_be_counted(item.ty)
            && !self.seen(0).was_shared
            && self.places[iterator].home == Home::Memory;
        if gives_away {
            self.own_counted();
            let is_unique = self.is_unique(source);
            self.guard(is_unique);
            let (address, null) = (self.item_address(kind, source, position), self.null());
            self.store_value(null, address);
        }
        let next = self.ir.ins().iadd_imm(position, 1);
        let next = self.typed(INT, next);
        self.borrow(iterator + 1, next);
        if gives_away {
            self.define_owned(1, item)
        } else {
            self.finish_with(Some((1, item)))
        }
        self.jump(self.target());

        self.continue_in(at_end);
        (self.places, self.exit) = (places, None);
        let null = self.null();
        self.finish_with(Some((1, null)));
        Some(())
    }
}
