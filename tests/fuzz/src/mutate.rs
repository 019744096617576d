//! Changes to a code image, most of which keep it verifiable.

use crate::confine::MAX_RECURSION;
use crate::draft::Draft;
use crate::instructions::{builtin, constant, instruction, opcode};
use crate::{bytes, pick};
use fastrand::Rng;
use hhy_format::code::{Handler, Op, Operand};

pub fn image(mut draft: Draft, rng: &mut Rng) -> Vec<u8> {
    (0..rng.usize(1..5)).for_each(|_| change(&mut draft, rng));
    draft.encode()
}

fn change(draft: &mut Draft, rng: &mut Rng) {
    let function = rng.usize(..draft.bodies.len());
    let body = &mut draft.bodies[function];
    let (len, registers) = (body.code.len(), body.registers().max(1));
    let (pc, other) = (rng.usize(..len), rng.usize(..len));
    let nearby = body.code[pc].fields().map(|field| field % registers);
    let register = |_, rng: &mut Rng| if rng.bool() { pick(rng, &nearby) } else { rng.usize(..registers) };
    match rng.u8(..20) {
        0..4 => {
            let (instr, field) = (&mut body.code[pc], rng.usize(..3));
            let is_register = |op: &Op| {
                use Operand::*;
                matches!(op.operands()[field], Read | Write | Change | Iterator | Window)
            };
            let value = match Op::ALL.get(usize::from(instr.op)).is_some_and(is_register) {
                true => register(field, rng),
                false => instr.fields()[field].wrapping_add_signed(pick(rng, &[-1, 1])),
            };
            *[&mut instr.a, &mut instr.b, &mut instr.c][field] = (value as u16).into();
        }
        4..6 => body.code[pc].x ^= 1 << rng.u8(..4),
        6..8 => {
            let operands = Op::ALL.get(usize::from(body.code[pc].op)).map(|op| op.operands());
            let alike = Op::ALL.iter().filter(|op| Some(op.operands()) == operands).collect::<Vec<_>>();
            body.code[pc].op = rng.choice(alike).map_or(0, |&op| op as u8);
        }
        8 => draft.bodies[function].code[pc] = instruction(opcode(rng), (draft, function, pc), rng, register),
        9..13 => {
            let new = instruction(opcode(rng), (draft, function, pc), rng, register);
            draft.bodies[function].insert(pc, new);
        }
        13 => body.insert(pc, body.code[other]),
        14 if body.handlers.len() < len / 4 => body.forgive(0..len),
        14 => body.code.swap(pc, other),
        15 if !body.constants.is_empty() => {
            let index = rng.usize(..body.constants.len());
            match rng.bool() {
                true => body.constants[index] = constant(rng),
                false => bytes::change(&mut body.constants[index], rng),
            }
        }
        16 if !draft.callables.is_empty() => {
            let index = rng.usize(..draft.callables.len());
            let arity = draft.callables[index].contract().min_arity.into();
            draft.callables[index] = builtin(rng, |builtin| builtin.contract().accepts(arity));
        }
        17 => body.handlers.push(Handler {
            start: (pc.min(other) as u32).into(),
            end: (pc.max(other) as u32 + 1).into(),
            target: rng.u32(..len as u32).into(),
            register: (register(0, rng) as u16).into(),
            skipped_if_cancelled: rng.u8(..2),
        }),
        18 => match rng.u8(..5) {
            0 => body.record.inline_depth = pick(rng, &[1, 31, MAX_RECURSION - 1, 255]),
            1 => body.record.registers = pick(rng, &[registers as u16 - 1, 255, 256, 257, 60_000]).into(),
            2 => body.record.parameters = rng.u16(..3).into(),
            3 => body.record.refuses_calls ^= 1,
            _ => draft.modules.push(function as u32),
        },
        _ => bytes::change(&mut body.debug, rng),
    }
}
