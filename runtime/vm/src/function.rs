//! What one thread keeps for a function that has been called: its decoded constants, caches and heat.

use crate::interpret::{self, Entry};
use crate::jit;
use crate::kernel::Kernel;
use hhy_core::{RecordKind, Regex, Shape, Text, Value};
use hhy_format::code::{Constant, DebugInfo, FrameKind, Function};
use std::cell::{Cell, OnceCell, RefCell};

/// No value has this word.
const NO_LAYOUT: u64 = u64::MAX;

/// A constant. None of them is a counted value.
#[repr(C, align(64))]
pub struct Slot {
    pub value: Value,
    /// For a member's name: the first word of the last Map that had it, and its position there.
    pub layout: Cell<u64>,
    pub position: Cell<usize>,
    /// For a Map literal's keys, unless one repeats.
    pub shape: Option<&'static Shape>,
    pub kernel: Option<Box<Kernel>>,
}

#[repr(C)]
pub struct FunctionState {
    pub entry: Cell<Entry>,
    /// Calls and loop iterations left before the JIT looks at it.
    pub countdown: Cell<i32>,
    pub index: u32,
    pub registers: usize,
    pub parameters: usize,
    pub inline_depth: usize,
    pub constants: Box<[Slot]>,
    pub function: Function<'static>,
    pub tier: RefCell<Option<Box<jit::Tier>>>,
    debug: OnceCell<Box<Debug>>,
}

pub struct Debug {
    pub info: DebugInfo<'static>,
    /// For each inlined call, in order: its first instruction, how many calls deep it is, and its index.
    pub inlined_calls: Vec<(u32, usize, usize)>,
}

impl Slot {
    fn new(constant: Constant<'static>, jit: jit::Mode) -> Slot {
        let (value, shape) = match constant {
            Constant::Int(int) => (Value::int(int), None),
            Constant::Float(float) => (Value::float(float), None),
            Constant::Unit(unit, amount) => (Value::unit(unit, amount), None),
            Constant::Str(text) => (Text::from_static(text).into(), None),
            Constant::Regex { pattern, flags } => (Value::regex(Regex { pattern, flags }), None),
            Constant::Kernel(_) => (Value::NULL, None),
            Constant::Keys(keys) => {
                (Value::NULL, Shape::of(RecordKind::Map, &keys.iter().collect::<Vec<_>>()))
            }
        };
        let kernel = if let Constant::Kernel(kernel) = constant {
            Some(Box::new(Kernel::new(kernel.steps().flatten().collect(), jit)))
        } else {
            None
        };
        Slot { value, layout: NO_LAYOUT.into(), position: 0.into(), shape, kernel }
    }
}

impl FunctionState {
    pub fn new(index: u32, function: Function<'static>, jit: jit::Mode, interpreter: Entry) -> FunctionState {
        let record = function.record;
        FunctionState {
            entry: Cell::new(if record.refuses_calls == 0 { interpreter } else { interpret::refuse }),
            countdown: jit.first_countdown().into(),
            index,
            registers: record.registers.get(),
            parameters: record.parameters.get(),
            inline_depth: record.inline_depth.into(),
            constants: function.decoded_constants().map(|constant| Slot::new(constant, jit)).collect(),
            function,
            tier: None.into(),
            debug: OnceCell::new(),
        }
    }

    pub fn debug(&self) -> &Debug {
        self.debug.get_or_init(|| {
            let info = DebugInfo::decode(self.function.debug);
            let (mut depths, mut inlined_calls) = (vec![0], Vec::new());
            for (index, frame) in info.frames.iter().enumerate() {
                let counts = frame.callee.kind != FrameKind::Builtin;
                depths.push(depths[frame.call.frame as usize] + usize::from(counts));
                inlined_calls.extend(counts.then_some((frame.start, depths[index + 1], index)));
            }
            inlined_calls.sort_unstable();
            Box::new(Debug { info, inlined_calls })
        })
    }
}
