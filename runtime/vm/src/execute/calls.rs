//! The instructions that call functions and builtins.

use super::Activation;
use crate::function::FunctionState;
use crate::interpret::Status;
use crate::machine::Machine;
use hhy_core::refusal::not_callable;
use hhy_core::{Context, Result, Value, Visibility};
use hhy_format::code::bit;

#[inline(always)]
fn invoke(machine: &Machine, cx: &mut Context, callable: usize, arguments: &mut [Value]) -> Result<Value> {
    let builtin = || machine.program.callables()[callable];
    match machine.direct[callable] {
        Some(code) => code(cx, arguments).map_err(|fault| fault.within(builtin().name())),
        None => cx.invoke(builtin(), arguments),
    }
}

#[inline(never)]
fn call_other(cx: &mut Context, window: &mut [Value]) -> Result<()> {
    let builtin = window[0].as_builtin().ok_or_else(|| not_callable(&window[0]))?;
    window[0] = cx.call_builtin(builtin, &mut window[1..])?;
    window[1..].fill(Value::NULL);
    Ok(())
}

impl Activation<'_> {
    #[inline(always)]
    pub(super) unsafe fn call_value(self) -> Result<()> {
        // SAFETY: `Rule::Window`.
        unsafe {
            let [window, count, _] = self.instr().fields();
            let Some(index) = self.get(window).function_index() else {
                return call_other(self.context(), self.window(window, 1 + count));
            };
            let state = self.machine.state(index as usize);
            if state.parameters == count {
                return self.call_function(state);
            }
            let status =
                Activation::at_start(self.machine, self.registers, self.next_frame(), state).refuse_count();
            Err(self.machine.failed_call(status, state, count, Visibility::Shown))
        }
    }

    /// The window holds an argument for each of the function's parameters.
    #[inline(always)]
    pub(super) unsafe fn call_function(self, state: &FunctionState) -> Result<()> {
        // SAFETY: `Rule::Window`; the callee checks that it has room.
        unsafe {
            let registers = self.registers.add(self.instr().a.get());
            match Activation::at_start(self.machine, registers, self.next_frame(), state).call() {
                Status::Done => Ok(()),
                status => Err(self.machine.failed_call(status, state, 0, Visibility::Shown)),
            }
        }
    }

    #[inline(always)]
    pub(super) unsafe fn call_builtin(self) -> Result<()> {
        // SAFETY: `Rule::Window` and `Rule::CallShape`. Functions that it calls get registers above this frame's.
        unsafe {
            let [window, count, callable] = self.instr().fields();
            let result = invoke(self.machine, self.context(), callable, self.window(window, count))?;
            (window + 1..window + count).for_each(|register| self.set(register, Value::NULL));
            self.set(window, result);
            Ok(())
        }
    }

    #[inline(always)]
    pub(super) unsafe fn call_unary(self) -> Result<Value> {
        // SAFETY: `Rule::Register` and `Rule::CallShape`.
        unsafe {
            let [_, argument, callable] = self.instr().fields();
            invoke(self.machine, self.context(), callable, &mut [self.consume(argument, bit::LAST_B)])
        }
    }
}
