//! The members of Maps and records whose layouts are known.

use super::Translator;
use super::objects::small_size;
use super::values::VALUE_BYTES;

use crate::jit::helpers;
use cranelift_codegen::ir::InstBuilder;
use hhy_core::value::tag;
use hhy_core::{Fields, Shape, Value};

impl Translator<'_, '_> {
    /// Where the member that the constant in `name` names is, in a value with this word. `None` if that is no layout.
    fn offset_in(&self, word: u64, name: usize) -> Option<Option<i32>> {
        let (name_word, name_data) = self.unit.constants[self.field(name)].0;
        // SAFETY: feedback takes its words from values, and layouts and constants are immortal and not counted.
        let (shape, name) = unsafe { (Shape::of_word(word)?, Value::from_words(name_word, name_data)) };
        let position = name.as_text().and_then(|name| shape.position(name));
        Some(position.map(|position| Fields::VALUES_OFFSET + position as i32 * VALUE_BYTES))
    }

    pub(super) fn get_field(&mut self) -> Option<()> {
        let Some(word) = self.expected(1) else { return self.get_field_of_several() };
        let offset = self.offset_in(word, 2)?;
        let map = self.operand(1).data;
        let value = match offset {
            Some(offset) => self.load_result((map, offset)),
            None => self.null(),
        };
        self.define(value)
    }

    /// Picks the offset without branching, as the layouts often come in no order.
    fn get_field_of_several(&mut self) -> Option<()> {
        let layouts = self.seen(1).layouts();
        let offsets = layouts
            .iter()
            .map(|&word| self.offset_in(word, 2).flatten())
            .collect::<Option<Vec<_>>>()
            .filter(|all| !all.is_empty())?;
        let (map, mut offset) = (self.read(self.field(1)), self.int(0));
        for (word, found) in layouts.into_iter().zip(offsets) {
            let (matches, found) = (self.is(map.word, word), self.int(found));
            offset = self.ir.ins().select(matches, found, offset);
        }
        self.guard(offset);
        let address = self.ir.ins().iadd(map.data, offset);
        let value = self.load_result((address, 0));
        self.define(value)
    }

    pub(super) fn put_field(&mut self) -> Option<()> {
        let (target, word) = (self.field(0), self.expected(0)?);
        let offset =
            self.offset_in(word, 1)?.filter(|_| word as u8 == tag::SHAPED && target != self.field(2))?;
        self.operand(0);
        let item = self.take_operand(2);
        self.own_counted();
        let (map, ready) = (self.read(target).data, self.block());
        let is_often_shared = self.seen(0).was_shared;
        let (is_unique, shared) = (self.is_unique(map), self.block_for(is_often_shared));
        self.ir.ins().brif(is_unique, ready, &[], shared, &[]);
        self.continue_in(shared);
        if let Some(size) = small_size(word).filter(|_| is_often_shared) {
            let other = self.block_for(self.seen(0).held_counted);
            self.copy_if_flat(target, size, ready, other);
            self.continue_in(other);
        }
        let register = self.register_address(target);
        self.call_procedure(helpers::unshare as *const () as usize, &[register]);
        self.reload(target);
        self.fall_into(ready);
        let map = self.read(target).data;
        self.replace((map, offset), item, self.note.replaced);
        Some(())
    }
}
