//! The callables that reach files, processes, clocks and the network.
//!
//! Every effect asks [`hhy_core::Context::permit`] first, and every wait goes through `wait`, which notices a cancellation.

mod arguments;
mod assets;
mod cleanup;
mod dry_run;
mod environment;
mod files;
mod http;
mod os;
mod parallel;
mod paths;
mod process;
mod slots;
mod time;
mod timer;
mod wait;

pub use environment::core_value;
pub use files::glob::Glob;

use hhy_core::{Callable, interrupt};
use hhy_format::{Builtin, RunLimits};

pub fn callable(builtin: Builtin) -> Option<Callable> {
    Some(match builtin {
        Builtin::Path => |_, args| paths::path(&args[0]),
        Builtin::PathJoin => |_, args| paths::path_join(&args[0], &args[1]),
        Builtin::RequireEnv => |cx, args| environment::require_env(cx, &args[0]),
        Builtin::Asset => |cx, args| assets::asset(cx, &args[0]),
        Builtin::AssetBytes => |cx, args| assets::asset_bytes(cx, &args[0]),
        Builtin::Files => files::list::files,
        Builtin::ReadText => files::read::read_text,
        Builtin::ReadBytes => files::read::read_bytes,
        Builtin::ReadLines => files::lines::read_lines,
        Builtin::StdinLines => |_, _| Ok(files::lines::stdin_lines()),
        Builtin::WriteText => files::write::write_text,
        Builtin::WriteBytes => files::write::write_bytes,
        Builtin::AppendText => files::write::append_text,
        Builtin::SaveText => files::write::save_text,
        Builtin::SaveLines => files::write::save_lines,
        Builtin::Copy => files::manage::copy,
        Builtin::Move => files::manage::rename,
        Builtin::Remove => files::manage::remove,
        Builtin::Exists => files::manage::exists,
        Builtin::MakeDir => files::manage::make_dir,
        Builtin::Sleep => time::sleep,
        Builtin::Every => |_, args| time::every(&args[0]),
        Builtin::Debounce => |_, args| time::debounce::debounce(&args[0], &args[1]),
        Builtin::Watch => time::watch::watch,
        Builtin::Parallel => parallel::parallel,
        Builtin::Run => process::run,
        Builtin::Shell => process::shell,
        Builtin::StdoutLines => |_, args| process::stdout_lines(&args[0]),
        Builtin::Processes => process::table::processes,
        Builtin::HttpGet => |cx, args| http::request::build(cx, "http.get", "GET", args),
        Builtin::HttpPost => |cx, args| http::request::build(cx, "http.post", "POST", args),
        Builtin::HttpPut => |cx, args| http::request::build(cx, "http.put", "PUT", args),
        Builtin::HttpDelete => |cx, args| http::request::build(cx, "http.delete", "DELETE", args),
        Builtin::Timeout => |_, args| http::request::timeout(&args[0], &args[1]),
        Builtin::Retry => |_, args| http::request::retry(&args[0], &args[1]),
        Builtin::Send => http::send,
        Builtin::SendTo => http::send_to,
        Builtin::ResponseBody => |_, args| http::response_body(&args[0]),
        Builtin::ResponseBytes => |_, args| http::response_bytes(&args[0]),
        _ => return None,
    })
}

/// Turns signals into cancellation and starts the `max_runtime` timer. Marks left by an earlier run are cleared.
/// `on_overrun` ends a run that is still inside one long step well after its time is up.
pub fn begin_run(limits: &RunLimits, on_overrun: fn() -> !) {
    interrupt::clear(interrupt::CANCELLED | interrupt::TIMED_OUT);
    cleanup::reopen();
    os::catch_signals();
    if let Some(limit) = limits.max_runtime {
        timer::start(limit, on_overrun);
    }
}

/// Stops the children and deletes the temporary files of all threads. It may be called from inside the allocator.
pub fn end_run() {
    timer::stop();
    cleanup::sweep();
}
