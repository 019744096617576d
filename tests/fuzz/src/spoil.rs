//! Changes that take one part of a code image to the edge of a verifier's rule, or just over it.

use crate::draft::{Body, Draft, encoded};
use crate::instructions::{constant, instruction, keys, opcode};
use crate::kernels::kernel;
use crate::{bytes, pick};
use fastrand::Rng;
use hhy_format::Builtin;
use hhy_format::code::{Constant, Handler, Image, Instr, Op, Reader};
use hhy_format::kernel::{Kernel, KernelOp, KernelStep, MAX_LOCALS, MAX_STEPS};
use hhy_format::limits::MAX_REGISTERS;

pub fn image(mut draft: Draft, rng: &mut Rng) -> Vec<u8> {
    let function = rng.usize(..draft.bodies.len());
    match rng.u8(..16) {
        0..6 => operand(&mut draft, function, rng),
        6..9 => kernel_steps(&mut draft.bodies[function], rng),
        9..12 => body(&mut draft.bodies[function], rng),
        12 => links(&mut draft, rng),
        _ => return layout(&draft.encode(), rng),
    }
    draft.encode()
}

/// One of `bounds`, or a neighbour of it.
fn near(bounds: &[usize], rng: &mut Rng) -> usize {
    pick(rng, bounds).wrapping_add_signed(rng.isize(-1..=1))
}

/// It may be cut short, be too long for its type, or spell a NaN.
fn push_long_number(bytes: &mut Vec<u8>, rng: &mut Rng) {
    bytes.resize(bytes.len() + rng.usize(..12), 0xff);
    bytes.extend(rng.bool().then_some(1));
}

fn operand(draft: &mut Draft, function: usize, rng: &mut Rng) {
    let (pc, registers) =
        (rng.usize(..draft.bodies[function].code.len()), draft.bodies[function].registers());
    // A new instruction gives each opcode its turn, however rarely the compiler uses it.
    let op = if rng.u8(..32) == 0 { Op::LoadProcesses } else { opcode(rng) };
    let mut instr = instruction(op, (draft, function, pc), rng, |_, rng| rng.usize(..registers));
    let tables = [draft.callables.len(), draft.globals, draft.bodies.len(), draft.modules.len()];
    let body = &mut draft.bodies[function];
    let own = [0, rng.usize(..8), registers, body.constants.len(), body.code.len() - pc, pc + 2];
    let value = (near(&[&own[..], &tables].concat(), rng) as u16).into();
    match rng.u8(..12) {
        0 => instr.op = rng.u8(..),
        1 => instr.x = rng.u8(..),
        field => *[&mut instr.a, &mut instr.b, &mut instr.c][usize::from(field % 3)] = value,
    }
    body.insert(pc, instr);
}

fn kernel_steps(body: &mut Body, rng: &mut Rng) {
    let (registers, inputs) = (body.registers(), rng.usize(..4));
    let sound = kernel(inputs, rng, |_, rng| rng.usize(..registers));
    let Some(Constant::Kernel(sound)) = Constant::decode(&mut Reader(&sound)) else { unreachable!() };
    let mut steps: Vec<_> = sound.steps().flatten().collect();
    let at = rng.usize(..steps.len());
    let operand = near(&[0, 2, inputs, registers, MAX_LOCALS, 64], rng) as u64;
    match rng.u8(..8) {
        0 => _ = steps.remove(at),
        1 => steps.insert(at + rng.usize(..2), KernelStep { op: pick(rng, KernelOp::ALL), operand }),
        2 => steps[at].op = pick(rng, KernelOp::ALL),
        3 => {
            let more = near(&[MAX_STEPS], rng).saturating_sub(steps.len());
            steps.splice(1..1, vec![KernelStep { op: KernelOp::Negate, operand: 0 }; more]);
        }
        4..7 => steps[at].operand = operand,
        _ => {}
    }
    let mut bytes = Vec::new();
    steps.iter().for_each(|step| step.encode(&mut bytes));
    match rng.u8(..12) {
        0 => bytes::change(&mut bytes, rng),
        1 => {
            bytes.truncate(1);
            push_long_number(&mut bytes, rng);
        }
        _ => {}
    }
    let index = body.constant(encoded(Constant::Kernel(Kernel(&bytes))));
    let count = inputs.saturating_sub(rng.usize(..2));
    body.insert(rng.usize(..body.code.len()), Instr::new(Op::Kernel, 0, count as u16, index as u16));
}

fn body(body: &mut Body, rng: &mut Rng) {
    let (len, registers) = (body.code.len(), body.registers());
    match rng.u8(..10) {
        0 => body.code.truncate(pick(rng, &[0, len - 1])),
        1 => body.code.push(Instr::new_wide(pick(rng, &[Op::Loop, Op::Jump]), 0, rng.u32(..2))),
        2 => body.record.registers = (near(&[1, registers, MAX_REGISTERS], rng) as u16).into(),
        3 => body.record.parameters = (near(&[1, registers], rng) as u16).into(),
        4..7 => {
            let [start, end, target] = [[0, len]; 3].map(|bounds| (near(&bounds, rng) as u32).into());
            let register = (near(&[1, registers], rng) as u16).into();
            body.handlers.push(Handler { start, end, target, register, skipped_if_cancelled: rng.u8(..) });
        }
        _ => {
            let mut new = if rng.u8(..4) == 0 { keys(&["a", "é"]) } else { constant(rng) };
            match rng.u8(..4) {
                0 => new.truncate(rng.usize(1..=new.len())),
                1 => {
                    new.truncate(rng.usize(1..3));
                    push_long_number(&mut new, rng);
                }
                _ => bytes::change(&mut new, rng),
            }
            body.constant(new);
        }
    }
}

fn links(draft: &mut Draft, rng: &mut Rng) {
    let (functions, code) = (draft.bodies.len(), draft.bodies.iter().map(|body| body.code.len()).sum());
    match rng.u8(..5) {
        0 => draft.globals = near(&[1, code], rng),
        1 => draft.modules.push(near(&[functions], rng) as u32),
        2 => draft.modules.resize(near(&[1, functions], rng), 0),
        3 => draft.callables.resize(near(&[Builtin::ALL.len()], rng), Builtin::Length),
        _ => draft.callables.push(pick(rng, Builtin::ALL)),
    }
}

/// Changes what a [`Draft`] always gets right: the header, where each function's parts end, and the links' encoding.
fn layout(image: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut parts = Image::parse(image).expect("a draft encodes to an image").to_parts();
    let function = rng.usize(..parts.functions.len());
    match rng.u8(..6) {
        0 => {
            let mut image = image.to_vec();
            let header_bytes = hhy_format::code::ImageParts::default().encode().len();
            match rng.u8(..4) {
                0 => image.truncate(rng.usize(..header_bytes)),
                _ => image[rng.usize(..header_bytes)] ^= 1 << rng.u8(..8),
            }
            return image;
        }
        1..3 => {
            let record = &mut parts.functions[function];
            let ends = [
                &mut record.code_end,
                &mut record.handlers_end,
                &mut record.constants_end,
                &mut record.debug_end,
            ];
            let end = &mut *ends[rng.usize(..4)];
            *end = (near(&[0, end.get()], rng) as u32).into();
        }
        3 => parts.links.truncate(rng.usize(..parts.links.len())),
        _ => bytes::change(&mut parts.links, rng),
    }
    parts.encode()
}
