//! The C library calls that have no safe wrapper.
#![allow(unsafe_code)]

use hhy_core::interrupt;
use libc::c_int;
use std::fs::File;
use std::os::unix::process::CommandExt;
use std::process::Command;

extern "C" fn cancel(_signal: c_int) {
    interrupt::raise(interrupt::CANCELLED);
}

extern "C" fn only_interrupt(_signal: c_int) {}

/// Installs `handler` and returns the one that it replaces. Without `SA_RESTART`, a signal ends a blocked call.
fn set_handler(signal: c_int, handler: libc::sighandler_t) -> libc::sighandler_t {
    // SAFETY: zeroes are a valid `sigaction`, and this module's handlers touch nothing but one atomic word.
    unsafe {
        let [mut action, mut previous]: [libc::sigaction; 2] = std::mem::zeroed();
        action.sa_sigaction = handler;
        libc::sigaction(signal, &action, &mut previous);
        previous.sa_sigaction
    }
}

fn catch(signal: c_int, handler: extern "C" fn(c_int)) -> libc::sighandler_t {
    set_handler(signal, handler as libc::sighandler_t)
}

pub fn catch_signals() {
    catch(libc::SIGINT, cancel);
    catch(libc::SIGTERM, cancel);
    // `nohup` means that a hang-up is to change nothing.
    if catch(libc::SIGHUP, cancel) == libc::SIG_IGN {
        set_handler(libc::SIGHUP, libc::SIG_IGN);
    }
    // A write past the file size limit then fails like any other. Children would inherit `SIG_IGN`.
    catch(libc::SIGXFSZ, only_interrupt);
    // If the parent left this ignored, the system would discard every command's exit status.
    set_handler(libc::SIGCHLD, libc::SIG_DFL);
}

/// Gives a function that ends the blocked system call, if any, of the process's main thread.
pub fn interrupter() -> impl Fn() + Send {
    catch(libc::SIGALRM, only_interrupt);
    || _ = rustix::process::kill_process(rustix::process::getpid(), rustix::process::Signal::ALARM)
}

/// Makes the child lead a session, which has no terminal: opening one then fails instead of stopping the child.
pub fn start_in_new_session(command: &mut Command) {
    // SAFETY: `setsid` is one system call, and safe between `fork` and `exec`.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

/// Asks the disk to begin on what has been written, so that the final sync has little left to wait for.
pub fn start_writeback(file: &File) {
    #[cfg(target_os = "linux")]
    // SAFETY: the descriptor is open, and no memory is passed.
    unsafe {
        libc::sync_file_range(std::os::fd::AsRawFd::as_raw_fd(file), 0, 0, libc::SYNC_FILE_RANGE_WRITE);
    }
    _ = file;
}

fn sysconf(name: c_int) -> u64 {
    // SAFETY: it takes and returns plain numbers.
    unsafe { libc::sysconf(name) }.max(1) as u64
}

pub fn online_cpus() -> i64 {
    sysconf(libc::_SC_NPROCESSORS_ONLN) as i64
}

pub fn page_size() -> u64 {
    sysconf(libc::_SC_PAGESIZE)
}

pub fn physical_memory() -> u64 {
    sysconf(libc::_SC_PHYS_PAGES) * page_size()
}

#[cfg(target_os = "linux")]
pub fn clock_ticks_per_second() -> u64 {
    sysconf(libc::_SC_CLK_TCK)
}
