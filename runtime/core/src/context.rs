//! What every callable is given: the run's settings, and the way back into the engine. One for each thread.

use crate::fault::Reason;
use crate::interrupt::{self, JobSignal};
use crate::refusal::wrong_count;
use crate::{Code, Fault, Result, Value, memory, output, profile};
use hhy_format::contract::{Effect, flag};
use hhy_format::{Builtin, CoreName, ModuleId, RunLimits};
use hhy_policy::{Access, Policy};
use std::rc::Rc;
use std::sync::Arc;

/// Loop iterations and calls that may pass after a cancellation, so that a short handler can finish.
const GRACE_TICKS: u32 = 1024;

/// A builtin's code. The count of `args` is legal. It may take or change them, but only once it cannot fail.
pub type Callable = fn(&mut Context, &mut [Value]) -> Result<Value>;

/// Whether a closure that a builtin calls appears in stacks. Those of lazy operators do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Shown,
    Hidden,
}

/// The AST evaluator or the VM, as the library sees it.
pub trait Engine {
    /// Calls a Function that is not a builtin, from the construct that is running.
    fn call(
        &self,
        cx: &mut Context,
        function: &Value,
        argument: Value,
        visibility: Visibility,
    ) -> Result<Value>;

    /// [`Fault::locate`]s `fault` at the construct that is running.
    fn locate(&self, cx: &Context, fault: &mut Fault);

    /// Copies `value`, which is or holds Functions, for a `parallel` job. See [`crate::transfer::Packer`].
    fn snapshot(&self, cx: &Context, value: &Value) -> Result<Box<dyn crate::transfer::Snapshot>>;
}

/// What all threads of a run share.
#[derive(Clone)]
pub struct Settings {
    pub limits: RunLimits,
    pub dry_run: bool,
    pub policy: Policy,
    pub args: Vec<String>,
    /// The content of each asset, by its index.
    pub assets: Vec<&'static [u8]>,
    /// Put before each of `module_paths` that is relative.
    pub path_prefix: String,
    pub module_paths: Vec<&'static str>,
    /// Indexed by `Builtin as usize`.
    pub callables: Vec<Callable>,
    /// Makes the value of `args`, `env`, `system`, `http` or `datetime`, when it is first used.
    pub core_value: fn(&Context, CoreName) -> Result<Value>,
}

impl Settings {
    /// A module's path as errors show it.
    pub fn module_path(&self, module: ModuleId) -> String {
        let path = self.module_paths.get(module as usize).copied().unwrap_or_default();
        if path.starts_with('/') { path.into() } else { format!("{}{path}", self.path_prefix) }
    }
}

pub struct Context {
    pub settings: Arc<Settings>,
    pub engine: Rc<dyn Engine>,
    /// Set while this thread runs a `parallel` job: its mark, and those of the jobs that it runs under.
    pub job_signals: Vec<Arc<JobSignal>>,
    /// The engine's name for the call that is running, by which it merges `pulling` into its stack.
    pub level: usize,
    /// The builtins in progress that can run script code, outermost first, each with the `level` that called it.
    pub pulling: Vec<(usize, Builtin)>,
    /// A buffer to build text in. Take it, and put it back.
    pub scratch: String,
    core_values: [Option<Value>; CoreName::ALL.len()],
    ticks_since_cancellation: u32,
}

impl Context {
    pub fn new(settings: Arc<Settings>, engine: Rc<dyn Engine>) -> Context {
        Context {
            settings,
            engine: profile::watch(engine),
            job_signals: Vec::new(),
            level: 0,
            pulling: Vec::new(),
            scratch: String::new(),
            core_values: Default::default(),
            ticks_since_cancellation: 0,
        }
    }

    pub fn core_value(&mut self, name: CoreName) -> Result<Value> {
        if let Some(value) = &self.core_values[name as usize] {
            return Ok(value.clone());
        }
        let value = (self.settings.core_value)(self, name)?;
        Ok(self.core_values[name as usize].insert(value).clone())
    }

    /// Calls any Function with one argument, as flow operators do.
    #[inline]
    pub fn call(&mut self, function: &Value, argument: Value, visibility: Visibility) -> Result<Value> {
        match function.as_builtin() {
            Some(builtin) => self.call_builtin(builtin, &mut [argument]),
            None => self.engine.clone().call(self, function, argument, visibility),
        }
    }

    pub fn call_builtin(&mut self, builtin: Builtin, args: &mut [Value]) -> Result<Value> {
        let contract = builtin.contract();
        if !contract.accepts(args.len()) {
            let fault =
                wrong_count(contract.name, contract.min_arity.into(), contract.max_arity.into(), args.len());
            return Err(fault.refusing(contract.name, None));
        }
        match profile::track() {
            Some(track) => {
                track.nested(profile::Nested::Builtin(builtin), || (self.invoke(builtin, args), 1))
            }
            None => self.invoke(builtin, args),
        }
    }

    /// Calls a builtin with a count of arguments that its contract accepts.
    #[inline]
    pub fn invoke(&mut self, builtin: Builtin, args: &mut [Value]) -> Result<Value> {
        let callable = self.settings.callables[builtin as usize];
        let result = if builtin.contract().has(flag::PULLS) || self.settings.dry_run {
            self.invoke_tracked(builtin, callable, args)
        } else {
            callable(self, args)
        };
        result.map_err(|fault| fault.within(builtin.name()))
    }

    #[inline(never)]
    fn invoke_tracked(&mut self, builtin: Builtin, callable: Callable, args: &mut [Value]) -> Result<Value> {
        let contract = builtin.contract();
        let is_planned = matches!(contract.effect, Effect::Filesystem | Effect::Process | Effect::Network)
            || matches!(builtin, Builtin::SendTo | Builtin::Timeout | Builtin::Retry);
        if self.settings.dry_run && is_planned {
            let (effect, lazy, cancel) =
                (contract.effect.name(), contract.has(flag::LAZY), contract.has(flag::CANCEL));
            output::write_error(&format!(
                "plan: {} effect={effect} lazy={lazy} cancel={cancel}\n",
                contract.name
            ))?;
        }
        self.pulling.push((self.level, builtin));
        let result = callable(self, args);
        self.pulling.pop();
        result
    }

    /// Calls `processes` for its bare name, which leaves no plan line and no stack entry.
    pub fn bare_processes(&mut self) -> Result<Value> {
        (self.settings.callables[Builtin::Processes as usize])(self, &mut [])
    }

    /// The value for a handler that runs inside a builtin, or the fault back if it cannot be caught.
    pub fn catch(&mut self, mut fault: Fault) -> Result<Value> {
        if fault.needs_location() {
            self.engine.locate(self, &mut fault);
        }
        fault.catch()
    }

    /// The calls that are active, for a job's [`crate::fault::OUTER_CALLS`].
    pub fn active_calls(&self) -> Vec<crate::fault::StackEntry> {
        let mut probe = Fault::from(Reason::Raised(Value::NULL));
        self.engine.locate(self, &mut probe);
        let mut calls = probe.into_details().stack;
        calls.pop();
        calls
    }

    /// The one place where a policy is enforced. Every effect asks here first.
    pub fn permit(&self, access: Access<'_>) -> Result<()> {
        self.refuse_if_abandoned()?;
        self.settings.policy.permit(access).map_err(|denial| Fault::new(Code::Permission, denial.to_string()))
    }

    /// Refuses an effect of a job that has outlasted its cancellation.
    #[inline]
    pub fn refuse_if_abandoned(&self) -> Result<()> {
        if self.job_signals.iter().any(|job| job.is_abandoned()) { Err(cancelled()) } else { Ok(()) }
    }

    /// A check point for pulls, waits and long work inside a builtin.
    #[inline(always)]
    pub fn check(&mut self) -> Result<()> {
        if interrupt::pending() == 0 { Ok(()) } else { self.attend(true) }
    }

    /// A check point for loop iterations and calls, which lets a few pass after a cancellation.
    #[inline(always)]
    pub fn tick(&mut self) -> Result<()> {
        if interrupt::pending() == 0 { Ok(()) } else { self.attend(false) }
    }

    #[cold]
    fn attend(&mut self, at_once: bool) -> Result<()> {
        if interrupt::clear(interrupt::MEMORY) && memory::still_over_limit() {
            return Err(Reason::OutOfMemory.into());
        }
        let Some(fault) = self.cancellation() else {
            self.ticks_since_cancellation = 0;
            return Ok(());
        };
        self.ticks_since_cancellation = self.ticks_since_cancellation.saturating_add(1);
        // Only `cancel()` and a caught check point have given the script a handler to finish.
        let handler_running = (2..GRACE_TICKS).contains(&self.ticks_since_cancellation);
        if at_once || !handler_running { Err(fault) } else { Ok(()) }
    }

    /// Marks the run, or this job alone, as cancelled, and gives the error to raise.
    pub fn cancel(&mut self) -> Fault {
        match self.job_signals.last() {
            Some(job) => job.cancel(),
            None => interrupt::raise(interrupt::CANCELLED),
        }
        self.ticks_since_cancellation = self.ticks_since_cancellation.max(1);
        cancelled()
    }

    /// The error that check points raise, once the run or this job is cancelled or out of time.
    pub fn cancellation(&self) -> Option<Fault> {
        let is_run_stopped = interrupt::pending() & (interrupt::CANCELLED | interrupt::TIMED_OUT) != 0;
        (is_run_stopped || self.job_signals.iter().any(|job| job.is_cancelled())).then(stopped)
    }
}

/// The error for a run or job that is known to be cancelled or out of time.
pub(crate) fn stopped() -> Fault {
    if interrupt::pending() & interrupt::TIMED_OUT != 0 {
        return Fault::new(Code::RuntimeTimeout, "the run exceeded max_runtime");
    }
    cancelled()
}

fn cancelled() -> Fault {
    Fault::new(Code::Cancelled, "the run was cancelled")
}
