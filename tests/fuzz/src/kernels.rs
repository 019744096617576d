//! Random Stream Kernels whose stack is well typed. They derive from the table of steps.

use crate::draft::encoded;
use crate::instructions::{FLOATS, INTS};
use crate::pick;
use fastrand::Rng;
use hhy_format::code::Constant;
use hhy_format::kernel::{Kernel, KernelOp, KernelOperand, KernelStep, KernelType, Role};

/// An encoded constant. `register` chooses the one that a step names.
pub fn kernel(inputs: usize, rng: &mut Rng, register: impl Fn(KernelOp, &mut Rng) -> usize) -> Vec<u8> {
    let (mut bytes, mut stack, mut stored) = (Vec::new(), Vec::new(), 0u64);
    let (mut previous, shortest) = (None, rng.usize(..16));
    while previous != Some(Role::Last) {
        let op = pick(rng, KernelOp::ALL);
        let (pops, pushes) = op.effect();
        let is_due = bytes.len() > shortest;
        let may_follow = match (previous, op.role()) {
            (None, role) => role == Role::First,
            (Some(Role::BeforeLast), _) => matches!(op, KernelOp::Collect | KernelOp::Count),
            // With a Bool only on top, the stack can always be brought to an end.
            (_, Role::Middle) => {
                let buries_a_bool = stack.last() == Some(&KernelType::Bool) && pops.is_empty();
                let is_stranded = pushes == [KernelType::Bool] && stack.len() > pops.len();
                !(buries_a_bool || is_stranded || pops.is_empty() && stack.len() > 2)
            }
            (_, role) => role != Role::First && is_due,
        };
        let is_barrier = op == KernelOp::Filter || op.role() != Role::Middle;
        let local = rng.u64(..2);
        let operand = match op.operand() {
            _ if !(may_follow && if is_barrier { stack == pops } else { stack.ends_with(pops) }) => continue,
            KernelOperand::Unused => 0,
            KernelOperand::Cursor | KernelOperand::Register => register(op, rng) as u64,
            KernelOperand::Input if inputs > 0 => rng.usize(..inputs) as u64,
            KernelOperand::Local if op == KernelOp::Store || stored >> local & 1 != 0 => {
                stored |= 1 << local;
                local
            }
            KernelOperand::Locals => stored,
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
