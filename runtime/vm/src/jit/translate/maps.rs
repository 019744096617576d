//! The entries of Maps, by keys that are computed.

use super::Translator;
use super::places::BOOL;
use crate::jit::feedback::class;
use crate::jit::helpers;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{InstBuilder, Value as Ssa};
use hhy_core::value::tag;

impl Translator<'_, '_> {
    /// The words of a Map and of a String, from two operands.
    fn map_and_key(&mut self, map: usize, key: usize) -> Option<[Ssa; 4]> {
        let is_map = |word| matches!(word as u8, tag::SHAPED | tag::TABLE);
        (self.expected(map).is_some_and(is_map) && self.is_only(key, class::TEXT)).then_some(())?;
        let (map, key) = (self.operand(map), self.text_in(key));
        Some([map.word, map.data, key.word, key.data])
    }

    fn entry_address(&mut self) -> Option<Ssa> {
        let words = self.map_and_key(1, 2)?;
        self.call_helper(helpers::entry as *const () as usize, &words, Some(I64))
    }

    pub(super) fn has_key(&mut self) -> Option<()> {
        let entry = self.entry_address()?;
        let exists = self.ir.ins().icmp_imm(IntCC::NotEqual, entry, helpers::ABSENT.as_ptr() as i64);
        let exists = self.ir.ins().uextend(I64, exists);
        let exists = self.typed(BOOL, exists);
        self.define(exists)
    }

    pub(super) fn entry(&mut self) -> Option<()> {
        let entry = self.entry_address()?;
        let value = self.load_result((entry, 0));
        self.define(value)
    }

    pub(super) fn put_entry(&mut self) -> Option<()> {
        let [target, key, source] = self.instr.fields();
        (target != source && key != source).then_some(())?;
        let [_, _, key_word, key_data] = self.map_and_key(0, 1)?;
        let (kind, item) = (self.places[target].ty, self.take_operand(2));
        self.own_counted();
        let (item, map) = (self.untyped(item), self.register_address(target));
        let arguments = [map, key_word, key_data, item.word, item.data];
        self.call_helper(helpers::put as *const () as usize, &arguments, None);
        // A new key changes a layout, but a table stays one.
        self.set_in_memory(target, kind.filter(|&word| word == tag::TABLE.into()));
        self.note_slow();
        self.finish_with(None);
        Some(())
    }
}
