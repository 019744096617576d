//! Strings: joining them, comparing short ones, and the length and characters of ASCII ones.

use super::Translator;
use super::places::{ANY_BITS, Home, INT, LENGTH_BITS};
use super::values::Loaded;
use crate::jit::feedback::{class, class_of};
use crate::jit::helpers;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstBuilder, MemFlags, Value as Ssa};
use hhy_core::Text;
use hhy_core::value::tag;
use hhy_format::code::Op;

const HIGH_BITS: u64 = u64::from_le_bytes([0x80; 8]);

enum Bytes {
    Inline,
    /// In a buffer, after a header of this size.
    After(Ssa),
}

impl Translator<'_, '_> {
    fn guard_bits(&mut self, word: Ssa, mask: u64, expected: u64) {
        let bits = self.ir.ins().band_imm(word, mask as i64);
        let matches = self.is(bits, expected);
        self.guard(matches);
    }

    fn read_untyped(&mut self, field: usize) -> Loaded {
        let value = self.read(self.field(field));
        self.untyped(value)
    }

    /// A short String equals only a value with the same two words.
    pub(super) fn short_text_equality(&mut self, op: Op) -> Option<Ssa> {
        let (left, right) = if op == Op::JumpIfEqualConstant {
            (class_of(self.unit.constants[self.field(1)].0.0) == class::SHORT_TEXT).then_some(())?;
            (self.read_untyped(0), self.constant(self.field(1)))
        } else {
            let known = (0..2).find(|&field| self.places[self.field(field)].is_character);
            let short = known.or_else(|| {
                (0..2).find(|&field| self.is_only(field, class::SHORT_TEXT | class::NOT_ASCII))
            })?;
            let (short, other) = (self.read_untyped(short), self.read_untyped(1 - short));
            if known.is_none() {
                self.guard_bits(short.word, 0xf0, tag::STRING.into());
            }
            (short, other)
        };
        let (words, data) =
            (self.ir.ins().bxor(left.word, right.word), self.ir.ins().bxor(left.data, right.data));
        let difference = self.ir.ins().bor(words, data);
        Some(self.is(difference, 0))
    }

    /// The String in an operand.
    pub(super) fn text_in(&mut self, field: usize) -> Loaded {
        if let Some(words) = self.immediate(field) {
            return self.literal(words);
        }
        let text = self.read_untyped(field);
        let is_text = self.ir.ins().band_imm(text.word, i64::from(tag::STRING));
        self.guard(is_text);
        text
    }

    pub(super) fn concat(&mut self) -> Option<()> {
        [1, 2].into_iter().all(|field| self.has_class(field, class::TEXT)).then_some(())?;
        let ([head, tail], out) =
            ([1, 2].map(|field| self.text_in(field)), self.int(self.request.addresses.mailbox));
        let arguments = [out, head.word, head.data, tail.word, tail.data];
        self.call_helper(helpers::concat as *const () as usize, &arguments, None);
        let joined = self.load_value((out, 0), None);
        self.note_slow();
        self.finish_with(None);
        self.define_owned(0, joined);
        Some(())
    }

    /// The ASCII String in field `b`, its length, and where its bytes are.
    fn ascii_text(&mut self) -> Option<(Loaded, Ssa, Bytes)> {
        let is_short = self.is_only(1, class::SHORT_TEXT);
        (is_short || self.is_only(1, class::LONG_TEXT)).then_some(())?;
        let (text, seen) = (self.read_untyped(1), self.seen(1));
        if is_short {
            self.guard_bits(text.word, HIGH_BITS | 0xf0, tag::STRING.into());
            self.guard_bits(text.data, HIGH_BITS, 0);
            return Some((text, self.ir.ins().band_imm(text.word, 15), Bytes::Inline));
        }
        let [counted, fixed] =
            [tag::HEAP_STRING, tag::STATIC_STRING].map(|tag| Text::ASCII_BIT | u64::from(tag));
        let kind = self.ir.ins().band_imm(text.word, (Text::ASCII_BIT | 0xff) as i64);
        let (is_counted, is_static) = (self.is(kind, counted), self.is(kind, fixed));
        let (is_expected, header) = if seen.is_never_counted() {
            (is_static, self.int(0))
        } else if !seen.was_uncounted {
            (is_counted, self.int(Text::BYTES_OFFSET))
        } else {
            let [header, none] = [Text::BYTES_OFFSET, 0].map(|bytes| self.int(bytes));
            (self.ir.ins().bor(is_counted, is_static), self.ir.ins().select(is_counted, header, none))
        };
        self.guard(is_expected);
        Some((text, self.ir.ins().ushr_imm(text.word, 32), Bytes::After(header)))
    }

    pub(super) fn text_length(&mut self) -> Option<()> {
        let len = self.ascii_text()?.1;
        let len = self.bounded_int(len, LENGTH_BITS);
        self.define(len)
    }

    pub(super) fn character(&mut self, op: Op) -> Option<()> {
        (op == Op::Index && self.expected(2) == Some(INT)).then_some(())?;
        let (text, len, bytes) = self.ascii_text()?;
        let position = self.position_below(2, len)?;
        let byte = match bytes {
            Bytes::Inline => {
                // The tag is byte 0, and shifts count modulo 64.
                let is_in_word = self.ir.ins().icmp_imm(IntCC::UnsignedLessThan, position, 7);
                let (half, next) = (
                    self.ir.ins().select(is_in_word, text.word, text.data),
                    self.ir.ins().iadd_imm(position, 1),
                );
                let shift = self.ir.ins().ishl_imm(next, 3);
                let shifted = self.ir.ins().ushr(half, shift);
                self.ir.ins().band_imm(shifted, 0xff)
            }
            Bytes::After(header) => {
                let low = self.ir.ins().ireduce(I32, text.word);
                let offset = self.ir.ins().ushr_imm(low, i64::from(Text::OFFSET_SHIFT));
                let parts = [self.ir.ins().uextend(I64, offset), position, header];
                let address = parts.into_iter().fold(text.data, |sum, part| self.ir.ins().iadd(sum, part));
                self.ir.ins().uload8(I64, MemFlags::trusted(), address, 0)
            }
        };
        let shifted = self.ir.ins().ishl_imm(byte, 8);
        let character = Loaded {
            ty: None,
            word: self.ir.ins().bor_imm(shifted, i64::from(tag::STRING) + 1),
            data: self.int(0),
            bits: ANY_BITS,
        };
        self.define(character)?;
        let place = &mut self.scope.places[self.scope.instr.a.get()];
        place.is_character = place.home == Home::Borrowed;
        Some(())
    }
}
