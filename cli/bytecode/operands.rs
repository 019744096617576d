//! Spells the operands of verified instructions and kernel steps, by their kinds in the opcode tables.

use crate::report::{excerpt, inert};
use hhy_format::code::{Collector, Constant, FunctionName, Instr, IterMode, Op, Operand, bit};
use hhy_format::kernel::{KernelOperand, KernelStep, MAX_LOCALS};
use hhy_format::{CoreName, ErrorCode};
use hhy_verify::Verified;

pub struct Operands<'a> {
    pub program: &'a Verified,
    pub constants: Vec<Constant<'static>>,
}

fn quoted(text: &str) -> String {
    const MAX_CHARACTERS: usize = 60;
    let end = text.char_indices().nth(MAX_CHARACTERS).map_or(text.len(), |(end, _)| end);
    format!("{:?}{}", &text[..end], if end < text.len() { "..." } else { "" })
}

fn constant(constant: Constant) -> String {
    const MAX_KEYS: usize = 8;
    match constant {
        Constant::Int(int) => int.to_string(),
        Constant::Float(float) => format!("{float:?}"),
        Constant::Unit(unit, amount) => format!("{unit:?}({amount})"),
        Constant::Str(text) => quoted(text),
        Constant::Regex { pattern, flags } => {
            let letters = "imsu".char_indices().filter(|(bit, _)| flags >> bit & 1 != 0).map(|flag| flag.1);
            format!("/{}/{}", excerpt(pattern.as_bytes()), letters.collect::<String>())
        }
        Constant::Keys(keys) => {
            let shown: Vec<_> = keys.iter().take(MAX_KEYS).map(quoted).collect();
            format!("{{{}{}}}", shown.join(", "), if shown.len() < keys.count.into() { ", ..." } else { "" })
        }
        Constant::Kernel(_) => String::new(),
    }
}

/// The registers of a window or a cursor.
fn span(first: usize, len: usize) -> String {
    if len > 1 { format!("r{first}-r{}", first + len - 1) } else { format!("r{first}") }
}

impl Operands<'_> {
    pub fn of(&self, instr: &Instr, pc: usize) -> String {
        let spelt = (0..3).map(|field| self.field(instr, pc, field)).filter(|text| !text.is_empty());
        spelt.collect::<Vec<_>>().join(" ")
    }

    fn field(&self, instr: &Instr, pc: usize, field: usize) -> String {
        use Operand::*;
        let (op, program) = (instr.opcode(), self.program);
        let kind = op.operands()[field];
        let value = if kind.is_wide() { instr.wide() } else { instr.fields()[field] };
        let target = || instr.target(pc).unwrap_or_default();
        match kind {
            Unused | High => String::new(),
            Read if op.drops_last_uses() && instr.x & bit::LAST_A << field != 0 => format!("r{value}!"),
            Read | Write | Change => span(value, 1),
            Iterator => span(value, 2),
            Window => span(value, instr.window_len(|| self.arity(instr))),
            Count => format!("#{value}"),
            Small => (value as i16).to_string(),
            WideInt => (value as i32).to_string(),
            Bool => (value != 0).to_string(),
            Constant | Name | Keys | Kernel | WideConstant | WideName => constant(self.constants[value]),
            Callable => program.callables()[value].name().into(),
            Core => CoreName::ALL[value].name().into(),
            ErrorCode => self::ErrorCode::ALL[value].name().into(),
            IterMode => format!("{:?}", self::IterMode::ALL[value]),
            Collector => format!("{:?}", self::Collector::ALL[value]),
            Forward if instr.x & bit::NEGATE != 0 => format!("else -> {}", target()),
            Forward | Backward | FarForward | FarBackward => format!("-> {}", target()),
            Global => format!("g{value}"),
            Function => {
                let name = FunctionName::decode(program.function(value).debug).title();
                format!("f{value}:{}", excerpt(name.as_bytes()))
            }
            Module => inert(program.module_paths()[value]),
        }
    }

    fn arity(&self, instr: &Instr) -> usize {
        match (instr.opcode(), self.constants.get(instr.b.get())) {
            (Op::CallFunction, _) => self.program.image().functions[instr.wide()].parameters.get(),
            (_, Some(Constant::Keys(keys))) => keys.count.into(),
            _ => 0,
        }
    }
}

pub fn kernel_step(step: KernelStep) -> String {
    let value = step.operand;
    let operand = match step.op.operand() {
        KernelOperand::Unused => String::new(),
        KernelOperand::Cursor => span(value as usize, 2),
        KernelOperand::Register => span(value as usize, 1),
        KernelOperand::Input => format!("input{value}"),
        KernelOperand::Local => format!("local{value}"),
        KernelOperand::Locals => {
            let kept = (0..MAX_LOCALS).filter(|local| value >> local & 1 != 0);
            kept.map(|local| format!("local{local}")).collect::<Vec<_>>().join(" ")
        }
        KernelOperand::Int => (value as i64).to_string(),
        KernelOperand::Float => format!("{:?}", step.as_float()),
    };
    format!("{:<12} {operand}", format!("{:?}", step.op))
}
