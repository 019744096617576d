//! The layout of a code image: a header of counts, then each array in turn.

use super::Instr;
use bytemuck::{Pod, Zeroable};

macro_rules! little_endian {
    ($($name:ident $int:ty;)*) => {$(
        /// A little-endian number that needs no alignment.
        #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name([u8; size_of::<$int>()]);

        impl $name {
            #[inline(always)]
            pub fn get(self) -> usize {
                <$int>::from_le_bytes(self.0) as usize
            }
        }

        impl From<$int> for $name {
            fn from(value: $int) -> Self {
                Self(value.to_le_bytes())
            }
        }
    )*};
}
little_endian!(Le16 u16; Le32 u32;);

/// A function's part of each array starts where the previous function's ends.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct FunctionRecord {
    pub code_end: Le32,
    pub handlers_end: Le32,
    pub constants_end: Le32,
    pub debug_end: Le32,
    /// Register 0 holds the callee and then the result; the parameters follow it.
    pub registers: Le16,
    pub parameters: Le16,
    /// How deeply calls are inlined here.
    pub inline_depth: u8,
    /// If not 0, every call is a `CheckError`, whose message is the first constant.
    pub refuses_calls: u8,
}

/// Catches what the instructions in `start..end` raise. The first handler that fits is used.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub struct Handler {
    pub start: Le32,
    pub end: Le32,
    pub target: Le32,
    /// Receives the raised value. The registers above it are cleared.
    pub register: Le16,
    /// If not 0, it is passed over once the run is cancelled, as `on_error` requires.
    pub skipped_if_cancelled: u8,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Header {
    functions: Le32,
    instructions: Le32,
    handlers: Le32,
    constant_bytes: Le32,
    debug_bytes: Le32,
    link_bytes: Le32,
    globals: Le32,
}

/// An image's arrays. They are not verified.
#[derive(Clone, Copy, Debug)]
pub struct Image<'a> {
    pub functions: &'a [FunctionRecord],
    pub code: &'a [Instr],
    pub handlers: &'a [Handler],
    pub constants: &'a [u8],
    pub debug: &'a [u8],
    /// The count of callables and each one's name; the count of modules and each one's body function and path.
    pub links: &'a [u8],
    pub globals: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct Function<'a> {
    pub record: &'a FunctionRecord,
    pub code: &'a [Instr],
    pub handlers: &'a [Handler],
    pub constants: &'a [u8],
    pub debug: &'a [u8],
}

impl<'a> Function<'a> {
    /// Its constants in order, up to any that is malformed.
    pub fn decoded_constants(self) -> impl Iterator<Item = super::Constant<'a>> {
        let mut input = super::Reader(self.constants);
        std::iter::from_fn(move || super::Constant::decode(&mut input))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageError {
    CutShort,
    TrailingBytes,
}

fn array<'a, T: Pod>(rest: &mut &'a [u8], count: usize) -> Result<&'a [T], ImageError> {
    let bytes = count.checked_mul(size_of::<T>()).and_then(|bytes| rest.split_off(..bytes));
    bytes.map(bytemuck::cast_slice).ok_or(ImageError::CutShort)
}

impl<'a> Image<'a> {
    pub fn parse(mut bytes: &'a [u8]) -> Result<Image<'a>, ImageError> {
        let rest = &mut bytes;
        let header: Header = array(rest, 1)?[0];
        let image = Image {
            functions: array(rest, header.functions.get())?,
            code: array(rest, header.instructions.get())?,
            handlers: array(rest, header.handlers.get())?,
            constants: array(rest, header.constant_bytes.get())?,
            debug: array(rest, header.debug_bytes.get())?,
            links: array(rest, header.link_bytes.get())?,
            globals: header.globals.get(),
        };
        if rest.is_empty() { Ok(image) } else { Err(ImageError::TrailingBytes) }
    }

    /// `None` if there is no such function, or one of its parts lies outside its array.
    #[inline]
    pub fn function(&self, index: usize) -> Option<Function<'a>> {
        let record = self.functions.get(index)?;
        let previous =
            index.checked_sub(1).map_or_else(FunctionRecord::default, |index| self.functions[index]);
        Some(Function {
            record,
            code: self.code.get(previous.code_end.get()..record.code_end.get())?,
            handlers: self.handlers.get(previous.handlers_end.get()..record.handlers_end.get())?,
            constants: self.constants.get(previous.constants_end.get()..record.constants_end.get())?,
            debug: self.debug.get(previous.debug_end.get()..record.debug_end.get())?,
        })
    }

    /// The function that holds the instruction at this index of `code`.
    pub fn function_at(&self, instruction: usize) -> usize {
        self.functions.partition_point(|record| record.code_end.get() <= instruction)
    }

    pub fn to_parts(self) -> ImageParts {
        ImageParts {
            functions: self.functions.into(),
            code: self.code.into(),
            handlers: self.handlers.into(),
            constants: self.constants.into(),
            debug: self.debug.into(),
            links: self.links.into(),
            globals: self.globals,
        }
    }
}

/// An image that is being built.
#[derive(Clone, Debug, Default)]
pub struct ImageParts {
    pub functions: Vec<FunctionRecord>,
    pub code: Vec<Instr>,
    pub handlers: Vec<Handler>,
    pub constants: Vec<u8>,
    pub debug: Vec<u8>,
    pub links: Vec<u8>,
    pub globals: usize,
}

impl ImageParts {
    pub fn view(&self) -> Image<'_> {
        let ImageParts { functions, code, handlers, constants, debug, links, globals } = self;
        Image { functions, code, handlers, constants, debug, links, globals: *globals }
    }

    /// Ends a function: it has whatever was added to the arrays since the last one.
    pub fn end_function(&mut self, record: FunctionRecord) {
        let end = |len: usize| Le32::from(len as u32);
        self.functions.push(FunctionRecord {
            code_end: end(self.code.len()),
            handlers_end: end(self.handlers.len()),
            constants_end: end(self.constants.len()),
            debug_end: end(self.debug.len()),
            ..record
        });
    }

    pub fn encode(&self) -> Vec<u8> {
        let count = |len: usize| Le32::from(len as u32);
        let header = Header {
            functions: count(self.functions.len()),
            instructions: count(self.code.len()),
            handlers: count(self.handlers.len()),
            constant_bytes: count(self.constants.len()),
            debug_bytes: count(self.debug.len()),
            link_bytes: count(self.links.len()),
            globals: count(self.globals),
        };
        let (functions, code) = (bytemuck::cast_slice(&self.functions), bytemuck::cast_slice(&self.code));
        let handlers = bytemuck::cast_slice(&self.handlers);
        [bytemuck::bytes_of(&header), functions, code, handlers, &self.constants, &self.debug, &self.links]
            .concat()
    }
}
