//! A running command: feeding it, collecting its output, and stopping it when the call fails.

use super::Invocation;
use crate::cleanup::{self, Ticket};
use crate::wait;
use hhy_core::fault::Reason;
use hhy_core::{Code, Context, Fault, Result, fail};
use rustix::event::{PollFd, PollFlags};
use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
use std::fs::File;
use std::io::{self, ErrorKind, Read, Write};
use std::os::fd::OwnedFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Command, Stdio};
use std::time::{Duration, Instant};

/// The most that one turn reads from a pipe. No pipe holds more, so one turn after the exit gets everything.
const TURN: u64 = 1 << 20;
/// A child closes its pipes a moment before it can be reaped.
const FIRST_PAUSE: Duration = Duration::from_micros(50);

pub struct Finished {
    pub exit_code: i32,
    /// Standard output and standard error.
    pub output: [Vec<u8>; 2],
}

pub struct Child {
    process: process::Child,
    _ticket: Ticket,
}

impl Drop for Child {
    fn drop(&mut self) {
        if let Ok(None) = self.process.try_wait() {
            cleanup::stop_children(&[Pid::from_child(&self.process)]);
            _ = self.process.wait();
        }
    }
}

fn failure(error: io::Error) -> Fault {
    Fault::new(Code::Process, format!("cannot wait for the command: {error}"))
}

fn without_blocking(pipe: Option<impl Into<OwnedFd>>) -> Result<Option<File>> {
    let pipe = pipe.map(|pipe| File::from(pipe.into()));
    pipe.iter()
        .try_for_each(|pipe| rustix::io::ioctl_fionbio(pipe, true))
        .map_err(|it| failure(it.into()))?;
    Ok(pipe)
}

impl Child {
    pub fn new(process: process::Child, ticket: Ticket) -> Child {
        Child { process, _ticket: ticket }
    }

    /// The system stops a background group that reads or sets up the terminal, and nothing would resume it.
    fn is_stopped_at_terminal(&self) -> bool {
        let options = WaitIdOptions::STOPPED | WaitIdOptions::NOHANG;
        let status = waitid(WaitId::Pid(Pid::from_child(&self.process)), options).ok().flatten();
        matches!(status.and_then(|it| it.stopping_signal()), Some(libc::SIGTTIN | libc::SIGTTOU))
    }

    pub fn finish(mut self, cx: &mut Context, invocation: &Invocation<'_>) -> Result<Finished> {
        let Invocation { program, max_output, .. } = *invocation;
        let mut stdin = without_blocking(self.process.stdin.take())?;
        let mut pipes =
            [without_blocking(self.process.stdout.take())?, without_blocking(self.process.stderr.take())?];
        let (mut input, mut output) =
            (invocation.stdin.unwrap_or_default().as_bytes(), [Vec::new(), Vec::new()]);
        let (start, mut pause) = (Instant::now(), FIRST_PAUSE);
        let outcome = loop {
            let status = self.process.try_wait().map_err(failure)?;
            feed(&mut stdin, &mut input);
            for (pipe, bytes) in pipes.iter_mut().zip(&mut output) {
                collect(pipe, bytes).map_err(failure)?;
            }
            if output.iter().any(|bytes| bytes.len() as u64 > max_output) {
                let message = format!("{program} wrote more than {max_output} bytes (max_output)");
                break Err(Fault::new(Code::ProcessOutputLimit, message));
            } else if cleanup::has_ended() {
                // A job that is still running must not take the kill for its command's result.
                break Err(Reason::Exit(0).into());
            } else if let Some(status) = status {
                pipes.iter_mut().filter_map(Option::take).for_each(discard_the_rest);
                break Ok(status.code().unwrap_or_else(|| 128 + status.signal().unwrap_or_default()));
            } else if let Err(fault) = wait::prepare(cx).and_then(|()| require_in_time(invocation, start)) {
                break Err(fault);
            } else if self.is_stopped_at_terminal() {
                let message =
                    format!("{program} tried to use the terminal, as for a password, and a command cannot");
                break Err(Fault::new(Code::Process, message)
                    .with_help("give it what it asks for through `stdin`, `env` or its own options"));
            }
            let readers = pipes.iter().flatten().map(|pipe| PollFd::new(pipe, PollFlags::IN));
            let mut open: Vec<_> =
                readers.chain(stdin.iter().map(|pipe| PollFd::new(pipe, PollFlags::OUT))).collect();
            let left =
                invocation.timeout.map_or(wait::SLICE, |timeout| timeout.saturating_sub(start.elapsed()));
            if open.is_empty() {
                std::thread::sleep(pause.min(left));
                pause = wait::SLICE.min(pause * 2);
            } else {
                wait::poll(&mut open, left);
            }
        };
        // Its pipes stay open while it is stopped, so that its own clean-up may still print.
        drop(self);
        Ok(Finished { exit_code: outcome?, output })
    }
}

fn require_in_time(invocation: &Invocation<'_>, start: Instant) -> Result<()> {
    if let Some(timeout) = invocation.timeout.filter(|timeout| start.elapsed() >= *timeout) {
        fail!(ProcessTimeout, "{} timed out after {timeout:?}", invocation.program);
    }
    Ok(())
}

/// Writes what the pipe will take, and closes it at the end of `input` or when the child stops reading.
fn feed(pipe: &mut Option<File>, input: &mut &[u8]) {
    match pipe.as_mut().map(|pipe| pipe.write(input)) {
        Some(Ok(count)) if count < input.len() => *input = &input[count..],
        Some(Err(error)) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {}
        _ => *pipe = None,
    }
}

/// Reads what the pipe holds, and closes it at its end.
fn collect(pipe: &mut Option<File>, bytes: &mut Vec<u8>) -> io::Result<()> {
    match pipe.as_mut().map(|pipe| pipe.take(TURN).read_to_end(bytes)) {
        Some(Ok(count)) if (count as u64) < TURN => *pipe = None,
        Some(Err(error)) if error.kind() != ErrorKind::WouldBlock => return Err(error),
        _ => {}
    }
    Ok(())
}

/// A process left in the background holds this pipe, and SIGPIPE would kill it at its next write. The reader
/// that takes over ends when that process does, even if this one has ended first.
fn discard_the_rest(pipe: File) {
    _ = rustix::io::ioctl_fionbio(&pipe, false);
    let mut reader = Command::new("/bin/cat");
    reader
        .stdin(pipe)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .current_dir("/")
        .env_clear()
        .process_group(0);
    if let Ok(mut reader) = reader.spawn() {
        _ = std::thread::Builder::new().stack_size(64 << 10).spawn(move || reader.wait());
    }
}
