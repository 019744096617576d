//! Random instructions that keep the verifier's rules, and little else. They derive from the opcode table.

use crate::draft::{Body, Draft, encoded};
use crate::kernels::kernel;
use crate::pick;
use fastrand::Rng;
use hhy_format::code::{Collector, Constant, Instr, IterMode, Keys, Op, Operand};
use hhy_format::contract::flag;
use hhy_format::kernel::Role;
use hhy_format::{Builtin, Capabilities, CoreName, ErrorCode, Unit};

pub const INTS: &[i64] = &[0, 0, 1, 1, 2, 3, 7, -1, -2, 64, 1000, 1 << 31, 1 << 32, i64::MAX, i64::MIN];
pub const FLOATS: &[f64] =
    &[0.0, -0.0, 0.5, 2.0, -1.5, 1e18, 1e308, 5e-324, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
const NAMES: &[&str] = &[
    "a",
    "b",
    "a",
    "b",
    "",
    "é",
    "ok",
    "value",
    "kind",
    "code",
    "stack",
    "message",
    "order",
    "desc",
    "1:1:x",
    ",",
    "a name that is too long to be inline",
    "a long name that is not ÄSCII",
    "%Y-%m-%d",
    "UTC",
    "[1, {\"a\": 2}]",
];
const PATTERNS: &[&str] = &["a", "(a)(?<b>b)?", "", "(", "(a*)*b", "\\K", "(?=a\\K)", "\\C"];

pub fn keys(names: &[&str]) -> Vec<u8> {
    let mut bytes = Vec::new();
    Keys::encode(names.iter().copied(), &mut bytes);
    bytes
}

pub fn constant(rng: &mut Rng) -> Vec<u8> {
    encoded(match rng.u8(..10) {
        0..4 => Constant::Int(pick(rng, INTS)),
        4..6 => Constant::Float(pick(rng, FLOATS)),
        6..8 => Constant::Str(pick(rng, NAMES)),
        8 => Constant::Unit(
            pick(rng, &[Unit::Bytes, Unit::Duration, Unit::Percent]),
            pick(rng, FLOATS).max(f64::NEG_INFINITY),
        ),
        _ => Constant::Regex { pattern: pick(rng, PATTERNS), flags: rng.u8(..16) },
    })
}

/// One that the policy admits and that does not just end the run.
pub fn builtin(rng: &mut Rng, fits: impl Fn(Builtin) -> bool) -> Builtin {
    let is_harmless = |builtin: Builtin| {
        builtin.contract().capabilities == Capabilities::NONE
            && !matches!(builtin, Builtin::Exit | Builtin::Sleep | Builtin::Every)
    };
    std::iter::repeat_with(|| pick(rng, Builtin::ALL))
        .find(|&builtin| is_harmless(builtin) && fits(builtin))
        .expect("it never ends")
}

/// An instruction to stand at `pc` in a function. `register` chooses the one for each field.
pub fn instruction(
    op: Op,
    (draft, function, pc): (&mut Draft, usize, usize),
    rng: &mut Rng,
    register: impl Fn(usize, &mut Rng) -> usize,
) -> Instr {
    let (mut fields, mut window) = ([0; 3], 0);
    let registers = draft.bodies[function].registers().max(1);
    for (field, operand) in op.operands().into_iter().enumerate() {
        let body: &mut Body = &mut draft.bodies[function];
        fields[field] = match operand {
            Operand::Unused => 0,
            Operand::Read | Operand::Write | Operand::Change | Operand::Window => register(field, rng),
            Operand::Iterator => register(field, rng).min(registers.saturating_sub(2)),
            Operand::Count => {
                let count = rng.usize(..registers.min(4));
                window = count + 1;
                count
            }
            Operand::Small => pick(rng, &[0, 0, 1, 1, 2, 0x7fff, 0x8000, 0xffff]),
            Operand::WideInt => pick(rng, INTS) as u32 as usize,
            Operand::High => fields[1] >> 16,
            Operand::Name | Operand::WideName => body.constant(encoded(Constant::Str(pick(rng, NAMES)))),
            Operand::Keys => {
                window = rng.usize(..registers.min(4));
                body.constant(keys(&(0..window).map(|_| pick(rng, NAMES)).collect::<Vec<_>>()))
            }
            Operand::Callable => {
                let builtin = builtin(rng, |builtin| match op {
                    Op::CallBuiltin => builtin.contract().accepts(fields[1]),
                    Op::CallUnary => builtin.contract().accepts(1) && !builtin.contract().has(flag::PULLS),
                    _ => true,
                });
                draft.callable(builtin)
            }
            Operand::Bool => rng.usize(..2),
            Operand::Core => rng.usize(..CoreName::ALL.len()),
            Operand::ErrorCode => rng.usize(..ErrorCode::ALL.len()),
            Operand::IterMode => rng.usize(..IterMode::ALL.len()),
            Operand::Collector => rng.usize(..Collector::ALL.len()),
            Operand::Forward | Operand::FarForward => {
                rng.usize(..body.code.len().saturating_sub(pc + 1).clamp(1, 6))
            }
            Operand::Backward | Operand::FarBackward => rng.usize(..=(pc + 1).min(6)),
            Operand::Global => {
                draft.globals = draft.globals.max(1);
                rng.usize(..draft.globals)
            }
            Operand::Function => {
                let callee = rng.usize(..draft.bodies.len());
                window = draft.bodies[callee].record.parameters.get() + 1;
                callee
            }
            Operand::Module => rng.usize(..draft.modules.len()),
            Operand::Kernel => body.constant(kernel(fields[1], rng, |step, rng| match step.role() {
                Role::First => register(1, rng).min(registers.saturating_sub(2)),
                _ => register(2, rng),
            })),
            Operand::Constant | Operand::WideConstant => body.constant(constant(rng)),
        };
    }
    if op.operands()[0] == Operand::Window {
        fields[0] = fields[0].min(registers.saturating_sub(window));
    }
    let x = match rng.u8(..8) {
        0..5 => 0,
        _ if op.runs_script_code() => rng.u8(..8),
        _ => rng.u8(..),
    };
    Instr { x, ..Instr::new(op, fields[0] as u16, fields[1] as u16, fields[2] as u16) }
}

/// Any but the one that only a program with the `run` capability may hold.
pub fn opcode(rng: &mut Rng) -> Op {
    Some(pick(rng, Op::ALL)).filter(|&op| op != Op::LoadProcesses).unwrap_or(Op::Kernel)
}
