//! Starts a command.

use super::child::{Child, Finished};
use super::{Invocation, SHELL};
use crate::cleanup::{self, Leftover};
use crate::{environment, os};
use hhy_core::{Context, Result, fail};
use rustix::io::Errno;
use rustix::process::Pid;
use std::io::{self, IsTerminal};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

const BAD_SETTING: i32 = 126;
const CANNOT_START: i32 = 127;

/// The child; or, as a shell would report it, why there is none.
pub fn start(cx: &Context, invocation: &Invocation<'_>) -> Result<std::result::Result<Child, Finished>> {
    let refusal = |exit_code, reason: String| {
        let message = format!("hhy: cannot run {}: {reason}\n", invocation.program);
        Ok(Err(Finished { exit_code, output: [Vec::new(), message.into()] }))
    };
    if let Some(cwd) = invocation.cwd
        && let Err(error) = rustix::fs::stat(if cwd.is_empty() { String::new() } else { format!("{cwd}/.") })
    {
        return refusal(BAD_SETTING, format!("cannot enter {cwd}: {error}"));
    }
    if let Some((name, _)) = invocation.env.iter().find(|(name, _)| name.is_empty() || name.contains('=')) {
        return refusal(BAD_SETTING, format!("{name:?} is not a name for an environment variable"));
    }
    let is_confined = cx.settings.policy.is_confined();
    let program = if is_confined { locate(invocation.program) } else { Ok(invocation.program.into()) };
    let started = program.and_then(|program| match spawn(cx, &mut Command::new(&program), invocation) {
        // A script with no `#!` line is for the shell, as with `execvp`.
        Err(error) if Errno::from_io_error(&error) == Some(Errno::NOEXEC) => {
            spawn(cx, Command::new(SHELL).args(["-c", r#"exec "$0" "$@""#]).arg(program), invocation)
        }
        started => started,
    });
    match started {
        Ok(child) => Ok(Ok(child)),
        Err(error) => match Errno::from_io_error(&error) {
            None | Some(Errno::AGAIN | Errno::NOMEM | Errno::MFILE | Errno::NFILE) => {
                fail!(Process, "cannot start {}: {error}", invocation.program)
            }
            Some(_) => refusal(CANNOT_START, error.to_string()),
        },
    }
}

/// The file that an allowed name stands for, which neither the `cwd` nor the `env` option can change.
fn locate(program: &str) -> io::Result<PathBuf> {
    if program.contains('/') {
        return std::path::absolute(program);
    }
    let search_path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into());
    let is_program =
        |file: &Path| file.is_file() && rustix::fs::access(file, rustix::fs::Access::EXEC_OK).is_ok();
    // A relative entry would let a script that can write here supply the command.
    let folders = std::env::split_paths(&search_path).filter(|folder| folder.is_absolute());
    folders.map(|folder| folder.join(program)).find(|file| is_program(file)).ok_or(Errno::NOENT.into())
}

fn spawn(cx: &Context, command: &mut Command, invocation: &Invocation<'_>) -> io::Result<Child> {
    if cx.settings.policy.is_confined() {
        command.env_clear().envs(environment::variables(cx));
    }
    command.args(invocation.arguments).envs(invocation.env.iter().copied());
    if let Some(cwd) = invocation.cwd {
        command.current_dir(cwd);
    }
    // Outside the foreground group, a child that read the terminal would be stopped.
    if io::stdin().is_terminal() {
        os::start_in_new_session(command.stdin(Stdio::null()));
    } else {
        command.process_group(0);
    }
    if invocation.stdin.is_some() {
        command.stdin(Stdio::piped());
    }
    command.stdout(Stdio::piped()).stderr(Stdio::piped());
    let (process, ticket) = cleanup::enlist(Leftover::Child(None), |leftover| {
        command.spawn().inspect(|child| *leftover = Leftover::Child(Some(Pid::from_child(child))))
    })?;
    Ok(Child::new(process, ticket))
}
