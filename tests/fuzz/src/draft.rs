//! A code image taken apart, so that one function can change without moving the others.

use hhy_format::Builtin;
use hhy_format::code::{
    Constant, FunctionRecord, Handler, Image, ImageParts, Instr, Op, Operand, Reader, Writer,
};

#[derive(Clone, Default)]
pub struct Body {
    pub record: FunctionRecord,
    pub code: Vec<Instr>,
    pub handlers: Vec<Handler>,
    /// Each one encoded.
    pub constants: Vec<Vec<u8>>,
    pub debug: Vec<u8>,
}

pub struct Draft {
    pub bodies: Vec<Body>,
    pub callables: Vec<Builtin>,
    /// The function that is each module's body.
    pub modules: Vec<u32>,
    pub globals: usize,
}

pub fn encoded(constant: Constant) -> Vec<u8> {
    let mut bytes = Vec::new();
    constant.encode(&mut bytes);
    bytes
}

impl Draft {
    /// `None` unless the image verifies.
    pub fn of(code: &[u8]) -> Option<Draft> {
        hhy_store::examine_code(code).ok()?;
        let image = Image::parse(code).ok()?;
        let body = |index| {
            let function = image.function(index)?;
            Some(Body {
                record: *function.record,
                code: function.code.into(),
                handlers: function.handlers.into(),
                constants: function.decoded_constants().map(encoded).collect(),
                debug: function.debug.into(),
            })
        };
        let mut links = Reader(image.links);
        Some(Draft {
            bodies: (0..image.functions.len()).map(body).collect::<Option<_>>()?,
            callables: (0..links.index()?)
                .map(|_| Builtin::from_name(links.text()?))
                .collect::<Option<_>>()?,
            modules: (0..links.index()?)
                .map(|_| Some(links.index().zip(links.text())?.0))
                .collect::<Option<_>>()?,
            globals: image.globals,
        })
    }

    pub fn encode(&self) -> Vec<u8> {
        let mut parts = ImageParts { globals: self.globals, ..ImageParts::default() };
        for body in &self.bodies {
            parts.code.extend(&body.code);
            parts.handlers.extend(&body.handlers);
            parts.constants.extend(body.constants.concat());
            parts.debug.extend(&body.debug);
            parts.end_function(body.record);
        }
        parts.links.number(self.callables.len() as u64);
        self.callables.iter().for_each(|callable| parts.links.text(callable.name()));
        parts.links.number(self.modules.len() as u64);
        for &body in &self.modules {
            parts.links.number(body.into());
            parts.links.text("main.hhy");
        }
        parts.encode()
    }

    /// The operand that names `builtin`.
    pub fn callable(&mut self, builtin: Builtin) -> usize {
        self.callables.iter().position(|&known| known == builtin).unwrap_or_else(|| {
            self.callables.push(builtin);
            self.callables.len() - 1
        })
    }
}

impl Body {
    pub fn registers(&self) -> usize {
        self.record.registers.get()
    }

    /// The operand that names this encoded constant.
    pub fn constant(&mut self, constant: Vec<u8>) -> usize {
        self.constants.push(constant);
        self.constants.len() - 1
    }

    /// Makes room at `at`. Whatever led there now leads to the new instruction.
    pub fn insert(&mut self, at: usize, new: Instr) {
        for (pc, instr) in self.code.iter_mut().enumerate() {
            let Some(target) = Op::ALL.get(usize::from(instr.op)).and_then(|_| instr.target(pc)) else {
                continue;
            };
            if (pc < at) != (target <= at) {
                match instr.opcode().operands()[2] {
                    Operand::High => instr.set_wide((instr.wide() + 1) as u32),
                    _ => instr.c = ((instr.c.get() + 1) as u16).into(),
                }
            }
        }
        for handler in &mut self.handlers {
            for place in [&mut handler.start, &mut handler.end, &mut handler.target] {
                *place = ((place.get() + usize::from(place.get() > at)) as u32).into();
            }
        }
        self.code.insert(at, new);
    }

    /// Makes each instruction in `range` go on to the next when it fails, so that misuse does not end the run.
    /// A timeout still does.
    pub fn forgive(&mut self, range: std::ops::Range<usize>) {
        let register = self.registers() as u16;
        self.record.registers = register.saturating_add(1).into();
        let handler = |pc: usize| Handler {
            start: (pc as u32).into(),
            end: (pc as u32 + 1).into(),
            target: (pc as u32 + 1).into(),
            register: register.into(),
            skipped_if_cancelled: 1,
        };
        let can_fail =
            |&pc: &usize| Op::ALL.get(usize::from(self.code[pc].op)).is_some_and(|op| op.can_fail());
        let handlers: Vec<_> =
            (range.start..range.end.min(self.code.len() - 1)).filter(can_fail).map(handler).collect();
        self.handlers.splice(..0, handlers);
    }
}
