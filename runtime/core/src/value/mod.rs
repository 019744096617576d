//! The 16-byte value, and the heap objects behind it.
//!
//! **The layout invariant**, on which each `unsafe` block in this folder rests: the low byte of `word` is a
//! [`tag`], and if it has the [`tag::HEAP`] bit, `data` points to a live object of that tag, made on this thread,
//! whose first word counts the values that point to it. An object is changed only while that count is one.
#![allow(unsafe_code)]

mod cell;
mod cycles;
mod list;
mod map;
mod object;
mod release;
mod shape;
mod table;
mod text;

pub use cell::Cell;
pub use cycles::collect_cycles;
pub use list::{Items, List};
pub use map::{Fields, Map};
pub use object::{Closure, Native};
pub use release::{Deferred, free};
pub use shape::{RecordKind, Shape};
pub use text::{Cutter, Text, hash_str};

use crate::stream::Stream;
use hhy_format::{Builtin, Unit};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;

/// The low byte of a value's first word.
pub mod tag {
    pub const NULL: u8 = 0;
    pub const BOOL: u8 = 1;
    pub const INT: u8 = 2;
    pub const FLOAT: u8 = 3;
    pub const BYTES: u8 = 4;
    pub const DURATION: u8 = 5;
    pub const PERCENT: u8 = 6;
    pub const DATETIME: u8 = 7;
    pub const BUILTIN: u8 = 8;
    /// A compiled function that captures nothing.
    pub const FUNCTION: u8 = 9;
    pub const REGEX: u8 = 10;
    /// What a variable holds until its declaration has run.
    pub const UNDECLARED: u8 = 11;

    /// The bit that every String has. Alone, plus a length up to 15, it is a String inside the value.
    pub const STRING: u8 = 0x40;
    pub const STATIC_STRING: u8 = 0x50;
    pub const HEAP_STRING: u8 = STRING | HEAP;

    /// The bit of every counted value.
    pub const HEAP: u8 = 0x80;
    pub const LIST: u8 = 0x80;
    pub const BOOL_LIST: u8 = LIST | BOOL;
    pub const INT_LIST: u8 = LIST | INT;
    pub const FLOAT_LIST: u8 = LIST | FLOAT;
    /// A Map with a shared key layout, whose address is the rest of the word.
    pub const SHAPED: u8 = 0x84;
    /// A Map with keys of its own.
    pub const TABLE: u8 = 0x85;
    /// Laid out like [`SHAPED`].
    pub const RECORD: u8 = 0x86;
    pub const PATH: u8 = 0x87;
    pub const BUFFER: u8 = 0x88;
    pub const RANGE: u8 = 0x89;
    pub const CLOSURE: u8 = 0x8a;
    pub const CELL: u8 = 0x8b;
    pub const STREAM: u8 = 0x8c;
    /// An engine's own state, which scripts never see.
    pub const NATIVE: u8 = 0x8d;
    pub const NATIVE_FUNCTION: u8 = 0x8e;
}

#[repr(C)]
pub struct Value {
    word: u64,
    data: u64,
    single_thread: PhantomData<*const ()>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DateTime {
    /// Since 1970-01-01T00:00:00Z.
    pub nanos: i64,
    /// Used only for display.
    pub offset_minutes: i32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Regex {
    pub pattern: &'static str,
    /// Bits of [`hhy_format::regex_flag`].
    pub flags: u8,
}

/// A value that is not counted, and so may cross threads: what it points to, if anything, is immortal.
#[derive(Clone, Copy)]
pub struct Plain(u64, u64);

/// A value taken apart, for `match`.
pub enum View<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    Unit(Unit, f64),
    DateTime(DateTime),
    Str(&'a str),
    Path(&'a str),
    Buffer(&'a [u8]),
    Regex(Regex),
    Range(i64, i64),
    List(&'a List),
    Map(&'a Map),
    Record(RecordKind, &'a Fields),
    Function,
    Stream(&'a Stream),
    /// Engine state. Only hand-made bytecode can show one to a callable.
    Internal,
}

impl Value {
    pub const NULL: Value = Value::new(tag::NULL as u64, 0);
    pub const UNDECLARED: Value = Value::new(tag::UNDECLARED as u64, 0);

    #[inline(always)]
    const fn new(word: u64, data: u64) -> Value {
        Value { word, data, single_thread: PhantomData }
    }

    /// # Safety
    /// The words keep the layout invariant, and the caller hands over one count of a heap value.
    #[inline(always)]
    pub const unsafe fn from_words(word: u64, data: u64) -> Value {
        Value::new(word, data)
    }

    /// The two words. They are equal for one and the same object, which no script can observe.
    #[inline(always)]
    pub fn words(&self) -> (u64, u64) {
        (self.word, self.data)
    }

    /// The two words, with the count that this value held.
    #[inline(always)]
    pub fn into_words(self) -> (u64, u64) {
        ManuallyDrop::new(self).words()
    }

    #[inline(always)]
    pub fn tag(&self) -> u8 {
        self.word as u8
    }

    #[inline(always)]
    pub fn is_heap(&self) -> bool {
        self.tag() & tag::HEAP != 0
    }

    #[inline(always)]
    fn count(&self) -> &std::cell::Cell<u64> {
        debug_assert!(self.is_heap());
        // SAFETY: the layout invariant; callers have tested the tag.
        unsafe { &*(self.data as *const std::cell::Cell<u64>) }
    }

    /// Whether this is the only reference to a heap object.
    #[inline(always)]
    pub fn is_unique(&self) -> bool {
        self.is_heap() && self.count().get() == 1
    }

    /// How many references a heap object has; 0 for any other value.
    #[inline]
    pub fn holders(&self) -> u64 {
        if self.is_heap() { self.count().get() } else { 0 }
    }

    #[inline]
    pub fn as_plain(&self) -> Option<Plain> {
        (!self.is_heap()).then_some(Plain(self.word, self.data))
    }

    /// Moves the value out, leaving null.
    #[inline(always)]
    pub fn take(&mut self) -> Value {
        std::mem::replace(self, Value::NULL)
    }

    #[inline(always)]
    pub const fn bool(value: bool) -> Value {
        Value::new(tag::BOOL as u64, value as u64)
    }

    #[inline(always)]
    pub const fn int(value: i64) -> Value {
        Value::new(tag::INT as u64, value as u64)
    }

    #[inline(always)]
    pub const fn float(value: f64) -> Value {
        Value::new(tag::FLOAT as u64, value.to_bits())
    }

    pub const fn unit(unit: Unit, amount: f64) -> Value {
        Value::new((tag::BYTES + unit as u8) as u64, amount.to_bits())
    }

    pub const fn datetime(time: DateTime) -> Value {
        Value::new(tag::DATETIME as u64 | (time.offset_minutes as u32 as u64) << 32, time.nanos as u64)
    }

    pub const fn builtin(builtin: Builtin) -> Value {
        Value::new(tag::BUILTIN as u64, builtin as u64)
    }

    #[inline(always)]
    pub const fn function(index: u32) -> Value {
        Value::new(tag::FUNCTION as u64, index as u64)
    }

    pub fn regex(Regex { pattern, flags }: Regex) -> Value {
        let word =
            u64::from(tag::REGEX) | u64::from(flags) << 8 | u64::from(checked_len(pattern.len())) << 32;
        Value::new(word, pattern.as_ptr() as u64)
    }

    #[inline(always)]
    pub fn is_null(&self) -> bool {
        self.tag() == tag::NULL
    }

    #[inline(always)]
    pub fn is_undeclared(&self) -> bool {
        self.tag() == tag::UNDECLARED
    }

    #[inline]
    pub fn is_function(&self) -> bool {
        matches!(self.tag(), tag::BUILTIN | tag::FUNCTION | tag::CLOSURE | tag::NATIVE_FUNCTION)
    }

    #[inline(always)]
    pub fn as_bool(&self) -> Option<bool> {
        (self.tag() == tag::BOOL).then_some(self.data != 0)
    }

    #[inline(always)]
    pub fn as_int(&self) -> Option<i64> {
        (self.tag() == tag::INT).then_some(self.data as i64)
    }

    #[inline(always)]
    pub fn as_float(&self) -> Option<f64> {
        (self.tag() == tag::FLOAT).then_some(f64::from_bits(self.data))
    }

    /// An Int or a Float, as the nearest binary64.
    #[inline(always)]
    pub fn as_number(&self) -> Option<f64> {
        self.as_float().or_else(|| self.as_int().map(|int| int as f64))
    }

    /// The amount, if this is a value of that unit.
    pub fn as_unit(&self, unit: Unit) -> Option<f64> {
        (self.tag() == tag::BYTES + unit as u8).then_some(f64::from_bits(self.data))
    }

    pub fn as_datetime(&self) -> Option<DateTime> {
        (self.tag() == tag::DATETIME)
            .then_some(DateTime { nanos: self.data as i64, offset_minutes: (self.word >> 32) as i32 })
    }

    #[inline]
    pub fn as_builtin(&self) -> Option<Builtin> {
        (self.tag() == tag::BUILTIN).then(|| Builtin::ALL[self.data as usize])
    }

    /// The index of a compiled function or closure.
    #[inline(always)]
    pub fn function_index(&self) -> Option<u32> {
        match self.tag() {
            tag::FUNCTION => Some(self.data as u32),
            _ => self.as_closure().map(|closure| closure.function),
        }
    }

    #[inline]
    pub fn as_regex(&self) -> Option<Regex> {
        // SAFETY: `Value::regex` took the address and length from a `&'static str`.
        let pattern = || unsafe { text::str_at(self.data as *const u8, (self.word >> 32) as usize) };
        (self.tag() == tag::REGEX).then(|| Regex { pattern: pattern(), flags: (self.word >> 8) as u8 })
    }

    #[inline]
    pub fn view(&self) -> View<'_> {
        let amount = f64::from_bits(self.data);
        let view = match self.tag() {
            tag::NULL => Some(View::Null),
            tag::BOOL => Some(View::Bool(self.data != 0)),
            tag::INT => Some(View::Int(self.data as i64)),
            tag::FLOAT => Some(View::Float(amount)),
            tag::BYTES => Some(View::Unit(Unit::Bytes, amount)),
            tag::DURATION => Some(View::Unit(Unit::Duration, amount)),
            tag::PERCENT => Some(View::Unit(Unit::Percent, amount)),
            tag::DATETIME => self.as_datetime().map(View::DateTime),
            tag::REGEX => self.as_regex().map(View::Regex),
            tag::BUILTIN | tag::FUNCTION | tag::CLOSURE | tag::NATIVE_FUNCTION => Some(View::Function),
            tag::LIST..=tag::FLOAT_LIST => self.as_list().map(View::List),
            tag::SHAPED | tag::TABLE => self.as_map().map(View::Map),
            tag::RECORD => self.as_fields().map(|fields| View::Record(fields.kind(), fields)),
            tag::PATH => self.as_path().map(View::Path),
            tag::BUFFER => self.as_buffer().map(View::Buffer),
            tag::RANGE => self.as_range().map(|(start, end)| View::Range(start, end)),
            tag::STREAM => self.as_stream().map(View::Stream),
            _ => self.as_str().map(View::Str),
        };
        view.unwrap_or(View::Internal)
    }

    /// What `type` returns.
    pub fn type_name(&self) -> &'static str {
        match self.tag() {
            tag::NULL => "Null",
            tag::BOOL => "Bool",
            tag::INT => "Int",
            tag::FLOAT => "Float",
            tag::BYTES => "Bytes",
            tag::DURATION => "Duration",
            tag::PERCENT => "Percent",
            tag::DATETIME => "DateTime",
            tag::PATH => "Path",
            tag::BUFFER => "BytesBuffer",
            tag::REGEX => "Regex",
            tag::RANGE => "Range",
            tag::LIST..=tag::FLOAT_LIST => "List",
            tag::SHAPED | tag::TABLE => "Map",
            tag::STREAM => "Stream",
            _ if self.as_text().is_some() => "String",
            _ if self.is_function() => "Function",
            _ => self.as_fields().map_or("Internal", |record| record.kind().name()),
        }
    }
}

/// Lengths are 32 bits wide: a value past that is treated as past the memory limit.
#[inline]
fn checked_len(len: usize) -> u32 {
    u32::try_from(len).unwrap_or_else(|_| crate::memory::exhausted())
}

impl Clone for Value {
    #[inline(always)]
    fn clone(&self) -> Value {
        if self.is_heap() {
            self.count().set(self.count().get() + 1);
        }
        Value::new(self.word, self.data)
    }
}

impl Drop for Value {
    #[inline(always)]
    fn drop(&mut self) {
        if self.is_heap() {
            match self.count().get() {
                // SAFETY: this was the last reference.
                1 => unsafe { free(self.word, self.data) },
                count => self.count().set(count - 1),
            }
        }
    }
}

impl Default for Value {
    fn default() -> Value {
        Value::NULL
    }
}

impl std::fmt::Debug for Value {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut text = String::new();
        crate::display::write_nested(&mut text, self);
        out.write_str(&text)
    }
}

macro_rules! conversions {
    ($($from:ty => $make:expr,)*) => {$(
        impl From<$from> for Value {
            #[inline(always)]
            fn from(value: $from) -> Value {
                $make(value)
            }
        }
    )*};
}
conversions! {
    Plain => |Plain(word, data)| Value::new(word, data),
    bool => Value::bool,
    i64 => Value::int,
    f64 => Value::float,
    DateTime => Value::datetime,
    &str => |text| Text::new(text).into(),
    String => |text: String| Text::new(&text).into(),
    Text => |text: Text| text.0,
    List => |list: List| list.0,
    Map => |map: Map| map.0.0,
}

impl<T: Into<Value>> From<Option<T>> for Value {
    #[inline]
    fn from(value: Option<T>) -> Value {
        value.map_or(Value::NULL, Into::into)
    }
}

/// Defines the casts from a value to a transparent wrapper that stands for some of its tags.
macro_rules! wrapper_casts {
    ($wrapper:ty, $by_ref:ident, $by_mut:ident, $owned:ident, $tags:pat) => {
        impl Value {
            #[inline(always)]
            pub fn $by_ref(&self) -> Option<&$wrapper> {
                // SAFETY: the wrapper is transparent, and stands for these tags.
                matches!(self.tag(), $tags).then(|| unsafe { &*std::ptr::from_ref(self).cast() })
            }

            #[inline(always)]
            pub fn $by_mut(&mut self) -> Option<&mut $wrapper> {
                // SAFETY: the wrapper is transparent, and stands for these tags.
                matches!(self.tag(), $tags).then(|| unsafe { &mut *std::ptr::from_mut(self).cast() })
            }

            #[inline(always)]
            pub fn $owned(self) -> Option<$wrapper> {
                // SAFETY: the wrapper is transparent, and stands for these tags.
                matches!(self.tag(), $tags).then(|| unsafe { std::mem::transmute::<Value, $wrapper>(self) })
            }
        }
    };
}
wrapper_casts!(Text, as_text, as_text_mut, into_text, tag::STRING..tag::HEAP | tag::HEAP_STRING..);
wrapper_casts!(List, as_list, as_list_mut, into_list, tag::LIST..=tag::FLOAT_LIST);
wrapper_casts!(Map, as_map, as_map_mut, into_map, tag::SHAPED | tag::TABLE);
wrapper_casts!(Fields, as_fields, as_fields_mut, into_fields, tag::SHAPED..=tag::RECORD);
