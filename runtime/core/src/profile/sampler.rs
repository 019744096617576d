//! Samples the running point from a timer of CPU time.
//!
//! The system signals only on its own ticks, so one signal stands for all the periods since the last.
#![allow(unsafe_code)]

use super::track::MAX_CALLERS;
use super::{SESSION, Track};
use hashbrown::HashMap;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

pub const SAMPLE_PERIOD: Duration = Duration::from_millis(1);
const MAX_STACK_NODES: usize = 200_000;

/// The process's CPU time, in periods, up to which samples have been given out.
static SAMPLED: AtomicU64 = AtomicU64::new(0);
/// Those of threads that run no script code, such as the JIT's.
pub(super) static STRAY_SAMPLES: AtomicU64 = AtomicU64::new(0);
pub(super) static STACKS: Mutex<Option<Stacks>> = Mutex::new(None);

pub(super) struct StackNode {
    pub caller: Option<u32>,
    pub point: u32,
    pub samples: u64,
}

/// The sampled stacks, as a tree. All its memory is taken beforehand, since a signal handler fills it.
pub(super) struct Stacks {
    pub nodes: Vec<StackNode>,
    index: HashMap<(Option<u32>, u32), u32>,
}

impl Stacks {
    fn child(&mut self, caller: Option<u32>, point: u32) -> Option<u32> {
        if self.nodes.len() < MAX_STACK_NODES && !self.index.contains_key(&(caller, point)) {
            self.index.insert((caller, point), self.nodes.len() as u32);
            self.nodes.push(StackNode { caller, point, samples: 0 });
        }
        self.index.get(&(caller, point)).copied()
    }

    /// Once the tree is full, a new stack goes to the longest start of it that is known.
    fn add(&mut self, track: &Track, samples: u64) {
        let (mut node, mut depth, mut is_cut) = (None, 0, false);
        let mut descend = |point| {
            let child = if is_cut { None } else { self.child(node, point) };
            (node, is_cut) = (child.or(node), child.is_none());
        };
        let mut visit = |point| {
            depth += 1;
            if depth <= MAX_CALLERS {
                descend(point);
            }
        };
        match SESSION.get().and_then(|session| session.walk) {
            Some(walk) => walk(track.frame.load(Relaxed), &mut visit),
            None => track.callers().for_each(visit),
        }
        descend(track.point.load(Relaxed));
        node.into_iter().for_each(|node| self.nodes[node as usize].samples += samples);
    }
}

pub(super) fn cpu_time() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

fn periods() -> u64 {
    (cpu_time().as_nanos() / SAMPLE_PERIOD.as_nanos()) as u64
}

extern "C" fn sample(_signal: libc::c_int) {
    let now = periods();
    let samples = now.saturating_sub(SAMPLED.fetch_max(now, Relaxed));
    let Some(track) = super::track() else {
        STRAY_SAMPLES.fetch_add(samples, Relaxed);
        return;
    };
    track.current().samples.fetch_add(samples as u32, Relaxed);
    if let Ok(Some(stacks)) = STACKS.try_lock().as_deref_mut() {
        stacks.add(track, samples);
    }
}

fn set_timer(period: Duration) {
    let period = libc::timeval { tv_sec: 0, tv_usec: period.subsec_micros() as _ };
    let timer = libc::itimerval { it_interval: period, it_value: period };
    // SAFETY: it reads one `itimerval`. A child process does not inherit the timer.
    unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) };
}

pub(super) fn start(keeps_stacks: bool) {
    if let Ok(mut stacks) = STACKS.lock() {
        *stacks = keeps_stacks.then(|| Stacks {
            nodes: Vec::with_capacity(MAX_STACK_NODES),
            index: HashMap::with_capacity(MAX_STACK_NODES),
        });
    }
    SAMPLED.store(periods(), Relaxed);
    // SAFETY: zeroes are a valid `sigaction`, and the handler neither allocates nor waits.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        (action.sa_sigaction, action.sa_flags) =
            (sample as *const () as libc::sighandler_t, libc::SA_RESTART);
        libc::sigaction(libc::SIGPROF, &action, std::ptr::null_mut());
    }
    set_timer(SAMPLE_PERIOD);
}

pub(super) fn stop() {
    set_timer(Duration::ZERO);
}
