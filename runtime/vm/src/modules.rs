//! Runs each module's body once.
#![allow(unsafe_code)]

use crate::execute::Activation;
use crate::interpret::Status;
use crate::machine::{Frame, Machine};
use hhy_core::fault::{Reason, StackEntry};
use hhy_core::{Fault, Result, Value};
use hhy_format::Mistake;

#[derive(Clone)]
pub enum ModuleState<V = Value> {
    Unloaded,
    Loading,
    Loaded(V),
    /// What it raised, with the help and stack that came with it.
    Failed(V, Option<String>, Vec<StackEntry>),
}

impl<V> ModuleState<V> {
    pub fn map<W>(self, convert: impl FnOnce(V) -> W) -> ModuleState<W> {
        match self {
            ModuleState::Unloaded => ModuleState::Unloaded,
            ModuleState::Loading => ModuleState::Loading,
            ModuleState::Loaded(value) => ModuleState::Loaded(convert(value)),
            ModuleState::Failed(value, help, stack) => ModuleState::Failed(convert(value), help, stack),
        }
    }
}

impl Machine {
    /// # Safety
    /// As for [`Machine::run_body`], except that `frame` may be one past the limit.
    #[inline(never)]
    pub unsafe fn import(&self, module: usize, registers: *mut Value, frame: *mut Frame) -> Result<Value> {
        match self.modules.borrow()[module].clone() {
            ModuleState::Unloaded => {}
            ModuleState::Loading => return Err(Mistake::CircularImport.into()),
            ModuleState::Loaded(exports) => return Ok(exports),
            ModuleState::Failed(raised, help, stack) => {
                return Err(Fault::restore(Reason::Raised(raised), help, stack));
            }
        }
        self.modules.borrow_mut()[module] = ModuleState::Loading;
        // A module's body is no call. The frames have room for one more for each module.
        let limit = self.frame_limit.replace(self.frame_limit.get().wrapping_add(1));
        // SAFETY: the caller's promise.
        let outcome = unsafe { self.run_body(module, registers, frame) };
        self.frame_limit.set(limit);
        self.modules.borrow_mut()[module] = match outcome.as_ref().map_err(Fault::details) {
            Ok(exports) => ModuleState::Loaded(exports.clone()),
            Err(details) => match &details.reason {
                Reason::Raised(raised) => {
                    ModuleState::Failed(raised.clone(), details.help.clone(), details.stack.clone())
                }
                _ => ModuleState::Unloaded,
            },
        };
        outcome
    }

    /// # Safety
    /// `registers` and `frame` are above those of every running call, and the first register exists.
    pub unsafe fn run_body(&self, module: usize, registers: *mut Value, frame: *mut Frame) -> Result<Value> {
        let state = self.state(self.program.module_bodies()[module] as usize);
        // SAFETY: the caller's promise; a body has no parameters (`Rule::ModuleBody`).
        unsafe {
            let body = Activation::at_start(self, registers, frame, state);
            match body.call() {
                Status::Done => Ok(body.take(0)),
                _ => Err(self.take_fault()),
            }
        }
    }
}
