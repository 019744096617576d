//! The smallest pieces of native code: loads and stores of values, branches and guards.

use super::Translator;
use super::places::{ANY_BITS, FLOAT, NULL, Type};
use crate::jit::Mode;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F64, I32, I64};
use cranelift_codegen::ir::{Block, InstBuilder, MemFlags, Value as Ssa};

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
}
