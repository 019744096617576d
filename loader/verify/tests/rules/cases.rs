//! Pairs of code images: one just keeps a rule, and the other breaks that rule alone. The tests of the binary use them too.

use hhy_format::code::{Constant, FunctionRecord, Handler, ImageParts, Instr, Keys, Op, Writer, bit};
use hhy_format::kernel::{Kernel, KernelOp, KernelStep, MAX_LOCALS, MAX_STEPS};
use hhy_format::limits::MAX_REGISTERS;
use hhy_format::{Builtin, CoreName, Unit};
use hhy_verify::{Rule, VerifyError};

pub const REGISTERS: u16 = 4;
pub const GLOBALS: u16 = 2;
/// The constants of the function under test.
pub const NAME: u16 = 0;
pub const NUMBER: u16 = 1;
pub const TWO_KEYS: u16 = 2;
pub const KERNEL: u16 = 3;
/// The callables.
pub const PRINT: u16 = 0;
pub const LENGTH: u16 = 1;
pub const PROCESSES: u16 = 2;

type Edit<T> = Box<dyn Fn(&mut T)>;

/// A module's body that prints `ran`, and a function that nothing calls, whose second instruction is under test.
pub struct Sketch {
    pub record: FunctionRecord,
    pub code: [Instr; 4],
    handlers: Vec<Handler>,
    kernel: Vec<u8>,
    last_constant: Vec<u8>,
    callables: Vec<&'static str>,
    modules: Vec<u16>,
    change_parts: Edit<ImageParts>,
    change_bytes: Edit<Vec<u8>>,
}

impl Sketch {
    pub fn new() -> Sketch {
        let nop = Instr::new(Op::Nop, 0, 0, 0);
        let mut sketch = Sketch {
            record: FunctionRecord {
                registers: REGISTERS.into(),
                parameters: 1.into(),
                ..Default::default()
            },
            code: [nop, nop, nop, Instr::new(Op::Return, 0, 0, 0)],
            handlers: Vec::new(),
            kernel: Vec::new(),
            last_constant: Vec::new(),
            callables: vec!["print", "length", "processes"],
            modules: vec![0],
            change_parts: Box::new(|_| {}),
            change_bytes: Box::new(|_| {}),
        };
        sketch.stages(&[]);
        sketch
    }

    fn instr(&mut self, op: Op, a: u16, b: u16, c: u16) {
        self.code[1] = Instr::new(op, a, b, c);
    }

    fn steps(&mut self, steps: &[(KernelOp, u64)]) {
        self.kernel.clear();
        steps.iter().for_each(|&(op, operand)| KernelStep { op, operand }.encode(&mut self.kernel));
    }

    /// A kernel with these steps between a source and a count.
    fn stages(&mut self, steps: &[(KernelOp, u64)]) {
        self.steps(&[&[(KernelOp::FromRange, 0)], steps, &[(KernelOp::Count, 2)]].concat());
    }

    fn handler(&mut self, [start, end, target, register]: [u16; 4]) {
        let [start, end, target] = [start, end, target].map(|pc| u32::from(pc).into());
        self.handlers.push(Handler {
            start,
            end,
            target,
            register: register.into(),
            skipped_if_cancelled: 0,
        });
    }

    fn parts(&mut self, change: impl Fn(&mut ImageParts) + 'static) {
        self.change_parts = Box::new(change);
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut parts = ImageParts { globals: GLOBALS.into(), ..ImageParts::default() };
        Constant::Str("ran").encode(&mut parts.constants);
        parts.code.extend([
            Instr::new(Op::LoadConstant, 0, 0, 0),
            Instr::new(Op::CallBuiltin, 0, 1, PRINT),
            Instr::new(Op::Return, 0, 0, 0),
        ]);
        parts.end_function(FunctionRecord { registers: 1.into(), ..Default::default() });

        Constant::Str("name").encode(&mut parts.constants);
        Constant::Int(1).encode(&mut parts.constants);
        Keys::encode(["a", "b"].into_iter(), &mut parts.constants);
        Constant::Kernel(Kernel(&self.kernel)).encode(&mut parts.constants);
        parts.constants.extend(&self.last_constant);
        parts.code.extend(self.code);
        parts.handlers.extend(&self.handlers);
        parts.end_function(self.record);

        parts.links.number(self.callables.len() as u64);
        self.callables.iter().for_each(|name| parts.links.text(name));
        parts.links.number(self.modules.len() as u64);
        for &body in &self.modules {
            parts.links.number(body.into());
            parts.links.text("app.hhy");
        }
        (self.change_parts)(&mut parts);
        let mut bytes = parts.encode();
        (self.change_bytes)(&mut bytes);
        bytes
    }
}

pub struct Case {
    pub error: VerifyError,
    pub sound: Vec<u8>,
    pub broken: Vec<u8>,
}

/// Given 0 it keeps the rule, and given 1 it breaks it.
type Change = fn(&mut Sketch, u16);

fn either<T>(past: u16, sound: T, broken: T) -> T {
    if past == 0 { sound } else { broken }
}

const OF_THE_IMAGE: &[(Rule, Change)] = &[
    (Rule::Layout, |it, past| {
        it.change_bytes = Box::new(move |bytes| bytes.truncate(bytes.len() - usize::from(past)))
    }),
    (Rule::Layout, |it, past| {
        it.change_bytes = Box::new(move |bytes| bytes.resize(bytes.len() + usize::from(past), 0))
    }),
    (Rule::Links, |it, past| it.modules.truncate(usize::from(1 - past))),
    (Rule::Links, |it, past| it.modules.resize(usize::from(2 + past), 0)),
    (Rule::Links, |it, past| it.callables.resize(Builtin::ALL.len() + usize::from(past), "print")),
    (Rule::Links, |it, past| it.parts(move |parts| parts.links.extend(vec![0; past.into()]))),
    (Rule::Links, |it, past| {
        it.parts(move |parts| parts.links.truncate(parts.links.len() - usize::from(past)))
    }),
    (Rule::UnknownCallable, |it, past| it.callables.push(either(past, "trim", "eval"))),
    (Rule::ModuleBody, |it, past| it.modules.push(past)),
    (Rule::ModuleBody, |it, past| it.modules.push(2 * past)),
    (Rule::Globals, |it, past| it.parts(move |parts| parts.globals = parts.code.len() + usize::from(past))),
    (Rule::Frame, |it, past| it.record.parameters = (REGISTERS - 1 + past).into()),
    (Rule::Frame, |it, past| it.record.registers = (MAX_REGISTERS as u16 + past).into()),
];

const OF_A_FUNCTION: &[(Rule, Change)] = {
    use KernelOp::*;
    &[
        (Rule::FunctionBounds, |it, past| {
            it.parts(move |parts| parts.functions[1].code_end = u32::from(7 + past).into())
        }),
        (Rule::FunctionBounds, |it, past| {
            it.parts(move |parts| parts.functions[1].handlers_end = u32::from(past).into())
        }),
        (Rule::FunctionBounds, |it, past| {
            it.parts(move |parts| parts.functions[1].debug_end = u32::from(past).into())
        }),
        (Rule::FunctionBounds, |it, past| {
            it.parts(move |parts| parts.constants.truncate(parts.constants.len() - usize::from(past)))
        }),
        (Rule::ConstantEncoding, |it, past| it.last_constant = vec![2, 1, either(past, b'a', 0xff)]),
        (Rule::ConstantEncoding, |it, past| it.last_constant = vec![2, 1 + past as u8, b'a']),
        (Rule::ConstantEncoding, |it, past| it.last_constant = vec![8 + past as u8, 0]),
        (Rule::ConstantEncoding, |it, past| {
            Constant::Regex { pattern: "a", flags: 15 + past as u8 }.encode(&mut it.last_constant)
        }),
        (Rule::ConstantEncoding, |it, past| {
            Constant::Unit(Unit::Bytes, either(past, 1.0, f64::NAN)).encode(&mut it.last_constant)
        }),
        (Rule::Terminator, |it, past| {
            it.code[3] = Instr::new(either(past, Op::Return, Op::LoadNull), 0, 0, 0)
        }),
        (Rule::Terminator, |it, past| it.code[3] = Instr::new(Op::Loop, 0, 1 - past, 0)),
        (Rule::Terminator, |it, past| {
            it.parts(move |parts| parts.functions[1].code_end = either(past, 7, 3).into())
        }),
        (Rule::Handler, |it, past| it.handler([2 + past, 2, 0, 0])),
        (Rule::Handler, |it, past| it.handler([0, 4 + past, 0, 0])),
        (Rule::Handler, |it, past| it.handler([0, 1, 3 + past, 0])),
        (Rule::Handler, |it, past| it.handler([0, 1, 0, REGISTERS - 1 + past])),
        (Rule::KernelEncoding, |it, past| it.stages(&vec![(Abs, 0); MAX_STEPS - 2 + usize::from(past)])),
        (Rule::KernelEncoding, |it, past| it.kernel.extend(vec![KernelOp::ALL.len() as u8; past.into()])),
        (Rule::KernelOrder, |it, past| it.steps(&[(either(past, FromRange, Int), 0), (Count, 2)])),
        (Rule::KernelOrder, |it, past| it.steps(&[(FromRange, 0), (either(past, Count, Store), 2)])),
        (Rule::KernelOrder, |it, past| it.stages(&[(Store, 0), (either(past, Int, FromRange), 0)])),
        (Rule::KernelOrder, |it, past| it.stages(&[(either(past, Store, Count), 0), (Int, 0)])),
        (Rule::KernelOrder, |it, past| {
            it.steps(&[(FromRange, 0), (either(past, Gather, Distinct), 0), (Abs, 0), (Count, 2)])
        }),
        (Rule::KernelOperand, |it, past| it.steps(&[(FromRange, (REGISTERS - 2 + past).into()), (Count, 0)])),
        (Rule::KernelOperand, |it, past| it.steps(&[(FromRange, 0), (Count, (REGISTERS - 1 + past).into())])),
        (Rule::KernelOperand, |it, past| it.stages(&[(Gather, (REGISTERS - 1 + past).into())])),
        (Rule::KernelOperand, |it, past| {
            it.stages(&[(Store, MAX_LOCALS as u64 - 1 + u64::from(past)), (Int, 0)])
        }),
        (Rule::KernelOperand, |it, past| it.stages(&[(Store, 0), (Load, past.into())])),
        (Rule::KernelOperand, |it, past| it.stages(&[(Int, 0), (Less, 0), (Filter, past.into()), (Int, 0)])),
        (Rule::KernelOperand, |it, past| {
            it.stages(&[(Store, 0), (Int, 0), (Int, 0), (Less, 0), (Filter, (1 - past).into()), (Load, 0)]);
        }),
        (Rule::KernelOperand, |it, past| it.stages(&[(Field, (REGISTERS - 2 + past).into())])),
        (Rule::KernelOperand, |it, past| {
            it.stages(&[(Store, 0), (True, 0), (StoreBool, (1 - past).into()), (Load, 0)])
        }),
        (Rule::KernelOperand, |it, past| {
            it.stages(&[
                (Store, 0),
                (True, 0),
                (StoreBool, 1),
                (True, 0),
                (Filter, (1 + past).into()),
                (Int, 0),
            ]);
        }),
        (Rule::KernelStack, |it, past| {
            it.stages(&[(Int, 0), (Int, 0), (either(past, Add, Expand), 0), (Add, 0)])
        }),
        (Rule::KernelStack, |it, past| it.stages(&[(either(past, Abs, Add), 0)])),
        (Rule::KernelStack, |it, past| it.stages(&[(Int, 0), (either(past, Add, Less), 0)])),
        (Rule::KernelStack, |it, past| it.stages(&[(Int, 0), (either(past, Add, Abs), 0)])),
    ]
};

const OF_AN_INSTRUCTION: &[(Rule, Change)] = {
    use Op::*;
    &[
        (Rule::Opcode, |it, past| it.code[1].op = Op::ALL.len() as u8 - 1 + past as u8),
        (Rule::UnusedOperand, |it, past| it.instr(LoadNull, 0, 0, past)),
        (Rule::Register, |it, past| it.instr(Copy, 0, REGISTERS - 1 + past, 0)),
        (Rule::Register, |it, past| it.instr(IterStart, REGISTERS - 2 + past, 0, 0)),
        (Rule::Window, |it, past| it.instr(Return, 0, REGISTERS + past, 0)),
        (Rule::Window, |it, past| it.instr(MakeList, 1, REGISTERS - 1 + past, 0)),
        (Rule::Window, |it, past| it.instr(MakeClosure, 1, REGISTERS - 2 + past, 0)),
        (Rule::Window, |it, past| it.instr(Call, 1, REGISTERS - 2 + past, 0)),
        (Rule::Window, |it, past| it.instr(CallBuiltin, 1, REGISTERS - 1 + past, PRINT)),
        (Rule::Window, |it, past| it.instr(CallFunction, REGISTERS - 2 + past, 1, 0)),
        (Rule::Window, |it, past| it.instr(MakeMap, REGISTERS - 2 + past, TWO_KEYS, 0)),
        (Rule::Window, |it, past| it.instr(Kernel, 1, REGISTERS - 1 + past, KERNEL)),
        (Rule::ConstantIndex, |it, past| it.instr(LoadConstant, 0, KERNEL + past, 0)),
        (Rule::ConstantIndex, |it, past| it.instr(LoadConstant, 0, 0, past)),
        (Rule::ConstantKind, |it, past| it.instr(GetField, 0, 0, either(past, NAME, NUMBER))),
        (Rule::ConstantKind, |it, past| it.instr(PutField, 0, either(past, NAME, NUMBER), 0)),
        (Rule::ConstantKind, |it, past| it.instr(Raise, 0, either(past, NAME, TWO_KEYS), 0)),
        (Rule::ConstantKind, |it, past| it.instr(RaiseSyntax, 0, either(past, NAME, KERNEL), 0)),
        (Rule::ConstantKind, |it, past| it.instr(MakeMap, 0, either(past, TWO_KEYS, NAME), 0)),
        (Rule::ConstantKind, |it, past| it.instr(Kernel, 0, 0, either(past, KERNEL, NUMBER))),
        (Rule::Choice, |it, past| it.instr(LoadCore, 0, CoreName::ALL.len() as u16 - 1 + past, 0)),
        (Rule::CallableIndex, |it, past| it.instr(LoadBuiltin, 0, PROCESSES + past, 0)),
        (Rule::CallShape, |it, past| it.instr(CallBuiltin, 0, 1 + past, LENGTH)),
        (Rule::CallShape, |it, past| it.instr(CallBuiltin, 0, 1 - past, LENGTH)),
        (Rule::CallShape, |it, past| it.instr(CallUnary, 0, 0, either(past, LENGTH, PRINT))),
        (Rule::CallShape, |it, past| it.instr(CallUnary, 0, 0, either(past, LENGTH, PROCESSES))),
        (Rule::CallShape, |it, past| it.instr(LoadProcesses, 0, either(past, PROCESSES, LENGTH), 0)),
        (Rule::GlobalIndex, |it, past| it.instr(GetGlobal, 0, GLOBALS - 1 + past, 0)),
        (Rule::FunctionIndex, |it, past| it.instr(LoadFunction, 0, 1 + past, 0)),
        (Rule::ModuleIndex, |it, past| it.instr(Import, 0, past, 0)),
        (Rule::JumpTarget, |it, past| it.instr(Jump, 0, 1 + past, 0)),
        (Rule::JumpTarget, |it, past| it.instr(RangeLoop, 0, 0, 2 + past)),
        (Rule::InlineDepth, |it, past| {
            it.record.inline_depth = 2;
            it.code[1] = Instr { x: (2 + past as u8) << bit::DEPTH_SHIFT, ..Instr::new(Call, 0, 0, 0) };
        }),
        (Rule::KernelOperand, |it, past| {
            it.stages(&[(KernelOp::Gather, 1)]);
            it.instr(Kernel, 0, 2 - past, KERNEL);
        }),
    ]
};

pub fn all() -> Vec<Case> {
    let groups =
        [(OF_THE_IMAGE, None, None), (OF_A_FUNCTION, Some(1), None), (OF_AN_INSTRUCTION, Some(1), Some(1))];
    let cases = groups.into_iter().flat_map(|(changes, function, instruction)| {
        changes.iter().map(move |&(rule, change)| {
            let [sound, broken] = [0, 1].map(|past| {
                let mut sketch = Sketch::new();
                change(&mut sketch, past);
                sketch.encode()
            });
            Case { error: VerifyError { rule, function, instruction }, sound, broken }
        })
    });
    cases.collect()
}
