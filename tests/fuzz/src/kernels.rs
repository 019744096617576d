//! Random Stream Kernels whose stack is well typed. They derive from the table of steps.

use crate::draft::encoded;
use crate::instructions::{FLOATS, INTS};
use crate::pick;
use fastrand::Rng;
use hhy_format::code::Constant;
use hhy_format::kernel::{Kernel, KernelOp, KernelOperand, KernelStep, KernelType, Role};

/// An encoded constant. `register` chooses the one that a step names.
pub fn kernel(inputs: usize, rng: &mut Rng, register: impl Fn(KernelOp, &mut Rng) -> usize) -> Vec<u8> {
    let (mut bytes, mut stack, mut locals) = (Vec::new(), Vec::new(), [None; 3]);
    let (mut previous, shortest) = (None, rng.usize(..24));
    while previous != Some(Role::Last) {
        let op = pick(rng, KernelOp::ALL);
        let (pops, pushes) = op.effect();
        let is_due = bytes.len() > shortest;
        let may_follow = match (previous, op.role()) {
            (None, role) => role == Role::First,
            (Some(Role::BeforeLast), _) => matches!(op, KernelOp::Collect | KernelOp::Count),
            (_, Role::Middle) => !pops.is_empty() || stack.len() < 3,
            (_, role) => role != Role::First && is_due,
        };
        let local = rng.usize(..locals.len());
        let operand = match op.operand() {
            _ if !(may_follow && if op.is_barrier() { stack == pops } else { stack.ends_with(pops) }) => {
                continue;
            }
            KernelOperand::Unused => 0,
            KernelOperand::Cursor | KernelOperand::Register => register(op, rng) as u64,
            KernelOperand::Input if inputs >= op.inputs() => rng.usize(..=inputs - op.inputs()) as u64,
            KernelOperand::Local if pushes.is_empty() || locals[local] == pushes.first() => {
                locals[local] = pops.first().or(pushes.first());
                local as u64
            }
            KernelOperand::Locals => {
                locals = locals.map(|held| held.filter(|&&held| held == KernelType::Number));
                locals.iter().rev().fold(0, |kept, held| kept << 1 | u64::from(held.is_some()))
            }
            KernelOperand::Int => pick(rng, INTS) as u64,
            KernelOperand::Float => KernelStep::float(pick(rng, FLOATS)).operand,
            KernelOperand::Input | KernelOperand::Local => continue,
        };
        KernelStep { op, operand }.encode(&mut bytes);
        stack.truncate(stack.len() - pops.len());
        stack.extend(pushes);
        previous = Some(op.role());
    }
    encoded(Constant::Kernel(Kernel(&bytes)))
}
