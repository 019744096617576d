//! Verifies a Stream Kernel: its encoding, its operands, and the types on its stack.

use crate::rule::{Rule, require};
use hhy_format::kernel::{Kernel, KernelOp, KernelOperand, KernelType, MAX_LOCALS, MAX_STEPS, Role};

/// Gives the number of inputs that it reads.
pub fn verify(kernel: Kernel, registers: usize) -> Result<usize, Rule> {
    let (mut stack, mut inputs) = (Vec::new(), 0);
    // By type, a bit for each local that holds one.
    let mut stored = [0u64; 2];
    let mut previous = None;
    for (index, step) in kernel.steps().enumerate() {
        let step = step.filter(|_| index < MAX_STEPS);
        require(step.is_some(), Rule::KernelEncoding)?;
        let Some(step) = step else { break };
        let follows = match (previous.replace(step.op.role()), step.op.role()) {
            (None, role) => role == Role::First,
            (Some(Role::BeforeLast), _) => matches!(step.op, KernelOp::Collect | KernelOp::Count),
            (Some(previous), role) => previous != Role::Last && role != Role::First,
        };
        require(follows, Rule::KernelOrder)?;

        let (pops, pushes) = step.op.effect();
        let local = 1u64.unbounded_shl(step.operand.min(64) as u32) & ((1 << MAX_LOCALS) - 1);
        let is_known = match (step.op.operand(), pops, pushes) {
            (KernelOperand::Input, ..) => {
                inputs = inputs.max((step.operand as usize).saturating_add(step.op.inputs()));
                inputs <= registers
            }
            (KernelOperand::Local, [], &[loaded]) => stored[loaded as usize] & local != 0,
            (KernelOperand::Local, &[popped], _) => {
                stored = stored.map(|locals| locals & !local);
                stored[popped as usize] |= local;
                local != 0
            }
            (KernelOperand::Locals, ..) => {
                let numbers = std::mem::take(&mut stored)[KernelType::Number as usize];
                stored[KernelType::Number as usize] = step.operand;
                step.operand & !numbers == 0
            }
            _ => true,
        };
        require(is_known, Rule::KernelOperand)?;
        require(if step.op.is_barrier() { stack == pops } else { stack.ends_with(pops) }, Rule::KernelStack)?;
        stack.truncate(stack.len().saturating_sub(pops.len()));
        stack.extend(pushes);
    }
    require(previous == Some(Role::Last), Rule::KernelOrder)?;
    require(kernel.registers().all(|register| register < registers), Rule::KernelOperand)?;
    Ok(inputs)
}
