//! Wires an engine to the library and runs a program to its outcome.

mod options;
mod session;

pub use hhy_core::fault::MAX_STACK_ENTRIES;
pub use hhy_core::memory::{Metered, keep_freed_memory};
pub use hhy_core::stack::with_stack;
pub use options::{Outcome, RunOptions};
pub use session::Session;

/// Arm a profile, run the program, and call what arming returned.
pub mod profile {
    pub use hhy_core::fault::Place;
    pub use hhy_core::profile::{Cost, Entry, Profile, SAMPLE_PERIOD, Wanted};
    pub use hhy_oracle::arm_profile as arm_ast;
    pub use hhy_vm::arm_profile as arm_bytecode;
}

use hhy_core::fault::{Details, Reason, exit_status};
use hhy_core::{Callable, Code, Fault, Result, Settings, display, memory, output};
use hhy_format::{Builtin, Pos};
use hhy_syntax::Project;
use hhy_verify::Verified;
use std::sync::Arc;

const MEMORY_LIMIT_PAYLOAD: &str = "ResourceLimitError: the script's values exceed max_memory";
const MEMORY_LIMIT_HELP: &str = "raise it with `--limit max_memory=SIZE`, or keep the data in a Stream";

/// Runs bytecode on the VM.
pub fn run_verified(program: &'static Verified, options: RunOptions) -> Outcome {
    let jit = options.jit;
    run(options, program.module_paths().into(), |settings| hhy_vm::run(program, settings, jit))
}

/// Runs a syntax tree on the evaluator.
pub fn run_ast(project: &'static Project, options: RunOptions) -> Outcome {
    let paths = project.modules.iter().map(|module| module.path.as_str()).collect();
    run(options, paths, |settings| hhy_oracle::run(project, settings))
}

fn run(
    options: RunOptions,
    paths: Vec<&'static str>,
    engine: impl FnOnce(Arc<Settings>) -> Result<()>,
) -> Outcome {
    if options.args.iter().any(|arg| arg.to_str().is_none()) {
        let payload =
            format!("{}: an argument is not UTF-8 ({})", Code::ArgUtf8.kind(), Code::ArgUtf8.name());
        return unplaced(1, payload, None);
    }
    let settings = settings(options, paths);
    ENTRY_PATH.get_or_init(|| settings.module_path(0));
    hhy_system::begin_run(&settings.limits, crate::end_over_time_limit);
    memory::set_limit(settings.limits.max_memory, end_over_memory_limit);
    let run = || hhy_core::profile::around(|| engine(settings.clone()));
    let result = with_stack(hhy_core::stack::bytes_for(&settings.limits), run);
    memory::lift_limit();
    hhy_system::end_run();
    let flushed = output::flush();
    match (result, flushed) {
        (Ok(()), Ok(())) => Outcome::Exit(0),
        (Err(fault), Err(failure)) if matches!(fault.details().reason, Reason::Exit(0)) => {
            outcome(failure, &settings)
        }
        (Err(fault), _) | (_, Err(fault)) => outcome(fault, &settings),
    }
}

pub fn settings(options: RunOptions, module_paths: Vec<&'static str>) -> Arc<Settings> {
    let RunOptions { args, limits, dry_run, policy, path_prefix, assets, .. } = options;
    let implementation = |&builtin: &Builtin| -> Callable {
        hhy_library::callable(builtin)
            .or_else(|| hhy_system::callable(builtin))
            .expect("each callable of the table has code")
    };
    Arc::new(Settings {
        args: args.iter().map(|arg| arg.to_string_lossy().into_owned()).collect(),
        callables: Builtin::ALL.iter().map(implementation).collect(),
        core_value: hhy_system::core_value,
        limits,
        dry_run,
        policy,
        assets,
        path_prefix,
        module_paths,
    })
}

fn unplaced(status: u8, payload: String, help: Option<String>) -> Outcome {
    Outcome::Uncaught { status, module: 0, pos: Pos::default(), payload, help, stack: Vec::new() }
}

/// How a run ends when nothing catches `fault`.
pub fn outcome(fault: Fault, settings: &Settings) -> Outcome {
    let Details { reason, help, stack, .. } = fault.into_details();
    match reason {
        Reason::Exit(status) => Outcome::Exit(status),
        Reason::ModuleSyntax(module, errors) => Outcome::ModuleSyntax { module, errors },
        Reason::OutOfMemory => unplaced(1, MEMORY_LIMIT_PAYLOAD.into(), Some(MEMORY_LIMIT_HELP.into())),
        Reason::Error(code, message) => {
            unplaced(Code::status_of_kind(code.kind()), format!("{}: {message}", code.kind()), help)
        }
        Reason::Raised(value) => {
            let place = stack.last().map(|entry| entry.place).unwrap_or_default();
            Outcome::Uncaught {
                status: exit_status(&value),
                module: place.module,
                pos: place.pos,
                payload: display::to_string(&value),
                help,
                stack: stack.iter().map(|entry| entry.render(settings)).collect(),
            }
        }
    }
}

/// The allocator's last resort, when one step would take far more than `max_memory`.
fn end_over_memory_limit() -> ! {
    end_now(&format!("{MEMORY_LIMIT_PAYLOAD}\n  help: {MEMORY_LIMIT_HELP}"), 1)
}

/// The timer's last resort, when one step takes far longer than `max_runtime`.
fn end_over_time_limit() -> ! {
    let kind = Code::RuntimeTimeout.kind();
    end_now(&format!("{kind}: the run exceeded max_runtime"), Code::status_of_kind(kind))
}

fn end_now(payload: &str, status: u8) -> ! {
    hhy_system::end_run();
    let script = ENTRY_PATH.get().map_or("", String::as_str);
    _ = output::write_error(&format!("{script}:0:0: runtime error: {payload}\n"));
    std::process::exit(status.into())
}

static ENTRY_PATH: std::sync::OnceLock<String> = std::sync::OnceLock::new();
