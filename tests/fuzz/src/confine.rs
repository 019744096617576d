//! Runs a program in a child process, under a policy that allows nothing and with small limits.
//!
//! A run may end its process and leaves its memory for the system to free, so it cannot share one with the fuzzer.
#![allow(unsafe_code)]

use hhy_core::interrupt;
use hhy_format::RunLimits;
use hhy_host::RunOptions;
use hhy_policy::{Origin, Policy, PolicyFile};
use hhy_verify::Verified;
use std::os::fd::AsRawFd;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::atomic::{AtomicI32, AtomicU32, Ordering::Relaxed};
use std::time::Duration;

/// The CPU time after which a run is told that it has timed out.
const SHORT_TIME: Duration = Duration::from_millis(10);
/// The same with the JIT, for a program that the interpreter finished. Nearly all of it goes to Cranelift.
const COMPILING_TIME: Duration = Duration::from_millis(60);
/// A run that waits times out after this many times its CPU time.
const PATIENCE: u32 = 4;
/// A child that takes more CPU time or more waits than this has missed its timeout.
const CPU_SECONDS: u64 = 20;
const MOST_WAITS: u32 = 3000;
/// Each error renders its whole stack, so depth is what makes a recursive mutant slow.
pub const MAX_RECURSION: u8 = 16;
/// The status of a child whose interpreter timed out.
const TIMED_OUT: i32 = 3;
/// The status with which the allocator ends a run that is far past `max_memory`.
const OVER_MEMORY: i32 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Refused,
    Ran,
    /// It ran in every mode, but the interpreter had to be stopped.
    TimedOut,
}

/// The fuzzer's standard error, which the script cannot reach.
static REPORTS: AtomicI32 = AtomicI32::new(libc::STDERR_FILENO);

/// It does not allocate.
pub fn report(message: &str) {
    for part in [message, "\n"] {
        // SAFETY: the bytes are readable.
        unsafe { libc::write(REPORTS.load(Relaxed), part.as_ptr().cast(), part.len()) };
    }
}

pub fn options(assets: &[&'static [u8]]) -> RunOptions {
    let mut policy = Policy::default();
    policy.narrow(&PolicyFile::parse(b"[allow]\n").expect("it is a policy"), Origin::Artifact);
    let limits = RunLimits {
        max_memory: 16 << 20,
        max_parallelism: 4,
        max_recursion: MAX_RECURSION.into(),
        max_regex_steps: 10_000,
        ..RunLimits::default()
    };
    let (args, path_prefix) = (vec!["word".into()], String::new());
    RunOptions { args, limits, dry_run: false, jit: true, policy, path_prefix, assets: assets.into() }
}

/// Runs `program` in the VM and the JIT, unless the policy refuses it. The child's changes to `counters` are kept.
/// This process must have no other thread that holds a lock.
pub fn run(program: Verified, assets: &[&'static [u8]], counters: &mut [u8]) -> Verdict {
    if options(assets).policy.admit(program.capabilities()).is_err() {
        return Verdict::Refused;
    }
    let status = in_child(counters, || {
        let program = &*Box::leak(Box::new(program));
        let run = |mode: &str, time: Duration| {
            // SAFETY: the only other threads are idle workers, which read no variable meanwhile.
            unsafe { std::env::set_var("HHY_JIT", mode) };
            time_out_after(time);
            crate::sentry::watching(|| hhy_host::run_verified(program, options(assets)));
        };
        run("off", SHORT_TIME);
        let timed_out = interrupt::pending() & interrupt::TIMED_OUT != 0;
        for mode in ["eager", "chaos"] {
            run(mode, if timed_out { SHORT_TIME } else { COMPILING_TIME });
        }
        if timed_out { TIMED_OUT } else { 0 }
    });
    match status.code() {
        Some(0 | OVER_MEMORY) => Verdict::Ran,
        Some(TIMED_OUT) => Verdict::TimedOut,
        _ => panic!("the run ended with {status}"),
    }
}

/// Stands in for `max_runtime`, whose last resort would hide code that never polls. It goes by CPU time, so that a
/// busy machine does not cut runs short, and by the clock only to end waits.
fn time_out_after(cpu_time: Duration) {
    static TICKS: AtomicU32 = AtomicU32::new(0);
    extern "C" fn time_out(signal: i32) {
        interrupt::raise(interrupt::TIMED_OUT);
        if signal == libc::SIGALRM && TICKS.fetch_add(1, Relaxed) > MOST_WAITS {
            report("the run is stuck");
            std::process::abort();
        }
    }
    for (timer, signal, time) in [
        (libc::ITIMER_PROF, libc::SIGPROF, cpu_time),
        (libc::ITIMER_REAL, libc::SIGALRM, cpu_time * PATIENCE),
    ] {
        let interval = libc::timeval { tv_sec: 0, tv_usec: time.subsec_micros() as _ };
        // SAFETY: the handler uses only atomics and calls that are safe in one.
        unsafe {
            libc::signal(signal, time_out as *const () as usize);
            libc::setitimer(
                timer,
                &libc::itimerval { it_interval: interval, it_value: interval },
                std::ptr::null_mut(),
            );
        }
    }
}

fn in_child(counters: &mut [u8], work: impl FnOnce() -> i32) -> ExitStatus {
    let (len, counters) = (counters.len(), counters.as_mut_ptr());
    // SAFETY: the shared mapping is longer than `counters`, and the child leaves by `_exit`.
    unsafe {
        let (access, sharing) = (libc::PROT_READ | libc::PROT_WRITE, libc::MAP_SHARED | libc::MAP_ANONYMOUS);
        let shared = libc::mmap(std::ptr::null_mut(), len + 1, access, sharing, -1, 0);
        assert_ne!(shared, libc::MAP_FAILED);
        let child = libc::fork();
        if child == 0 {
            leave_the_fuzzer();
            let status = work();
            counters.copy_to(shared.cast(), len);
            libc::_exit(status);
        }
        let mut status = 0;
        while libc::waitpid(child, &mut status, 0) != child {
            assert_eq!(std::io::Error::last_os_error().kind(), std::io::ErrorKind::Interrupted);
        }
        if status == 0 {
            counters.copy_from(shared.cast(), len);
        }
        libc::munmap(shared, len + 1);
        ExitStatus::from_raw(status)
    }
}

/// Gives up the fuzzer's streams and its ways of handling crashes and exits, and bounds its CPU time.
fn leave_the_fuzzer() {
    extern "C" fn exit_over_memory() {
        // SAFETY: it ends the process.
        unsafe { libc::_exit(OVER_MEMORY) }
    }
    std::panic::set_hook(Box::new(|panic| {
        hhy_core::memory::lift_limit();
        report(&format!("{panic}\n{}", std::backtrace::Backtrace::capture()));
        std::process::abort();
    }));
    let null = fs_err::OpenOptions::new().read(true).write(true).open("/dev/null").expect("it exists");
    // SAFETY: these calls change only this process's own descriptors, signals and limits.
    unsafe {
        REPORTS.store(libc::dup(libc::STDERR_FILENO), Relaxed);
        (0..3).for_each(|stream| _ = libc::dup2(null.as_raw_fd(), stream));
        for signal in [libc::SIGSEGV, libc::SIGBUS, libc::SIGABRT, libc::SIGILL, libc::SIGFPE] {
            libc::signal(signal, libc::SIG_DFL);
        }
        libc::atexit(exit_over_memory);
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        libc::setrlimit(libc::RLIMIT_CPU, &libc::rlimit { rlim_cur: CPU_SECONDS, rlim_max: CPU_SECONDS + 1 });
    }
}

/// Lends `bytes` to code that wants them for good.
///
/// # Safety
/// Nothing that refers to them may outlive the borrow.
pub unsafe fn as_static(bytes: &[u8]) -> &'static [u8] {
    // SAFETY: the caller's promise.
    unsafe { &*std::ptr::from_ref(bytes) }
}
