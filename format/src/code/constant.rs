//! A function's constants: a kind byte and a payload each, decoded when the function first runs.

use super::{Reader, Writer};
use crate::Unit;
use crate::kernel::Kernel;

#[derive(Clone, Copy, Debug)]
pub enum Constant<'a> {
    Int(i64),
    Float(f64),
    Unit(Unit, f64),
    Str(&'a str),
    Regex {
        pattern: &'a str,
        flags: u8,
    },
    /// The keys of a Map literal.
    Keys(Keys<'a>),
    Kernel(Kernel<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Keys<'a> {
    pub count: u16,
    texts: Reader<'a>,
}

impl<'a> Keys<'a> {
    /// Appends a `Keys` constant.
    pub fn encode<'k>(keys: impl ExactSizeIterator<Item = &'k str>, out: &mut Vec<u8>) {
        out.push(KEYS);
        out.number(keys.len() as u64);
        keys.for_each(|key| out.text(key));
    }

    pub fn iter(mut self) -> impl ExactSizeIterator<Item = &'a str> {
        (0..self.count).map(move |_| self.texts.text().unwrap_or_default())
    }
}

const INT: u8 = 0;
const FLOAT: u8 = 1;
const STR: u8 = 2;
const REGEX: u8 = 3;
const KEYS: u8 = 4;
const KERNEL: u8 = 5;
const FIRST_UNIT: u8 = 6;

impl<'a> Constant<'a> {
    #[inline]
    pub fn encode(self, out: &mut Vec<u8>) {
        match self {
            Constant::Int(int) => {
                out.push(INT);
                out.signed(int);
            }
            // Round Floats end in zero bytes, which the swap lets the number drop.
            Constant::Float(float) => {
                out.push(FLOAT);
                out.number(float.to_bits().swap_bytes());
            }
            Constant::Unit(unit, amount) => {
                out.push(FIRST_UNIT + unit as u8);
                out.number(amount.to_bits().swap_bytes());
            }
            Constant::Str(text) => {
                out.push(STR);
                out.text(text);
            }
            Constant::Regex { pattern, flags } => {
                out.extend([REGEX, flags]);
                out.text(pattern);
            }
            Constant::Keys(keys) => Keys::encode(keys.iter(), out),
            Constant::Kernel(Kernel(steps)) => {
                out.push(KERNEL);
                out.number(steps.len() as u64);
                out.extend_from_slice(steps);
            }
        }
    }

    #[inline]
    pub fn decode(input: &mut Reader<'a>) -> Option<Constant<'a>> {
        let float = |input: &mut Reader| Some(f64::from_bits(input.number()?.swap_bytes()));
        Some(match input.byte()? {
            INT => Constant::Int(input.signed()?),
            FLOAT => Constant::Float(float(input)?),
            STR => Constant::Str(input.text()?),
            REGEX => {
                Constant::Regex { flags: input.byte().filter(|&flags| flags < 16)?, pattern: input.text()? }
            }
            KEYS => {
                let keys = Keys { count: input.number()?.try_into().ok()?, texts: *input };
                (0..keys.count).try_for_each(|_| input.text().map(drop))?;
                Constant::Keys(keys)
            }
            KERNEL => Constant::Kernel(Kernel(input.index().and_then(|len| input.bytes(len as usize))?)),
            kind => {
                let unit =
                    *[Unit::Bytes, Unit::Duration, Unit::Percent].get(usize::from(kind - FIRST_UNIT))?;
                Constant::Unit(unit, float(input).filter(|amount| !amount.is_nan())?)
            }
        })
    }
}
