//! Loops over Lists and Ranges that are values.

use super::Translator;
use super::lists::{ITEM_TYPE, is_list};
use super::places::{Home, INT, LIST, may_be_counted};
use super::values::Loaded;
use crate::interpret::Status;
use crate::jit::feedback::Seen;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value as Ssa};
use hhy_core::List;
use hhy_format::code::IterMode;
use hhy_format::kernel::KernelOp;

impl Translator<'_, '_> {
    /// A source that is long enough for its kernel goes back to the interpreter, which runs that.
    pub(super) fn skip_kernel(&mut self) -> Option<()> {
        let ((source, fewest), paused) =
            (self.unit.kernel_sources[&self.field(2)], self.stop(Status::Paused));
        let [end, position] = crate::kernel::cursor(source).map(|register| self.read(register));
        let [end, position] = [end, position].map(|value| self.untyped(value));
        let length = if source.op == KernelOp::FromRange { end.data } else { self.iterator_end(end) };
        let (left, fewest) = (self.ir.ins().isub(length, position.data), self.int(fewest));
        let fewest = self.load((fewest, 0));
        let is_long = self.ir.ins().icmp(IntCC::SignedGreaterThanOrEqual, left, fewest);
        self.when(is_long, paused);
        let inputs: Vec<_> =
            self.analysis.steps[self.pc].writes.iter().filter_map(|register| self.evict(register)).collect();
        if !inputs.is_empty() {
            self.own_counted();
        }
        inputs.into_iter().for_each(|input| self.release(input, Seen::default()));
        Some(())
    }

    /// The length of an iterator's List, the end of its Range, or else 0.
    fn iterator_end(&mut self, source: Loaded) -> Ssa {
        let (done, family) = (self.block(), self.ir.ins().band_imm(source.word, !ITEM_TYPE as i64));
        let (is_list, counted) = (self.is(family, LIST), self.block());
        let is_range = self.is(source.word, INT);
        let (end, zero) = (self.ir.append_block_param(done, I64), self.int(0));
        let bound = self.ir.ins().select(is_range, source.data, zero);
        self.ir.ins().brif(is_list, counted, &[], done, &[bound.into()]);
        self.continue_in(counted);
        let len = self.load_u32((source.data, List::LEN_OFFSET));
        self.ir.ins().jump(done, &[len.into()]);
        self.continue_in(done);
        end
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
        self.poll_counted(position);
        let has_item = if kind == INT {
            self.ir.ins().icmp(IntCC::SignedLessThan, position, source)
        } else {
            self.is_within(source, position)
        };
        let (at_end, places) = (self.block(), self.places.clone());
        let is_at_end = self.is(has_item, 0);
        self.when(is_at_end, at_end);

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
