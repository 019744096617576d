//! What `hhy profile` collects, for any engine.
//!
//! An engine numbers the *points* of its program, such as its instructions. Each thread publishes the point that it
//! is at, and samples and allocations go to that point's counter. Only [`finish`] asks what the points mean.

mod report;
mod sampler;
mod track;

pub use report::{Atlas, Cost, Entry, Location, Profile, finish};
pub use sampler::SAMPLE_PERIOD;
pub use track::{Counter, Track};

use crate::transfer::Snapshot;
use crate::{Context, Engine, Fault, Result, Value, Visibility, memory};
use hashbrown::HashMap;
use hhy_format::Builtin;
use std::cell::Cell;
use std::rc::Rc;
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// How many points follow the engine's own: one for the runtime itself, and then those of [`Nested`] work.
fn extra_points(points: u32) -> u32 {
    points.saturating_add(1 << 10).min(1 << 24)
}

#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    pub cpu: bool,
    pub heap: bool,
    /// Each sample's callers too.
    pub stacks: bool,
}

/// Visits the points of the calls that lead to a [`Track::frame`], outermost first. A signal handler calls it.
pub type StackWalk = fn(usize, &mut dyn FnMut(u32));

/// Work that a point turns out to do only as it runs. It gets a point of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Nested {
    Builtin(Builtin),
    Kernel,
}

struct Session {
    wanted: Wanted,
    /// How many the engine has, which is also the runtime's point.
    points: u32,
    walk: Option<StackWalk>,
    shared: Mutex<Shared>,
}

#[derive(Default)]
struct Shared {
    tracks: Vec<&'static Track>,
    /// For each point after the runtime's, the point that it lies in.
    nested: Vec<(u32, Nested)>,
    nested_points: HashMap<(u32, Nested), u32>,
    totals: Totals,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub wall_time: Duration,
    pub cpu_time: Duration,
    pub heap_peak: u64,
    /// What was still live when the run had ended.
    pub heap_at_end: u64,
}

static SESSION: OnceLock<Session> = OnceLock::new();

thread_local! {
    static TRACK: Cell<Option<&'static Track>> = const { Cell::new(None) };
}

impl Session {
    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Once no points are left, nested work stays with `outer`.
    fn nested_point(&self, outer: u32, work: Nested) -> Option<u32> {
        let Shared { nested, nested_points, .. } = &mut *self.shared();
        if nested.len() as u32 + 1 < extra_points(self.points) {
            nested_points.entry((outer, work)).or_insert_with(|| {
                nested.push((outer, work));
                self.points + nested.len() as u32
            });
        }
        nested_points.get(&(outer, work)).copied()
    }
}

/// Has this process's one run profiled. Without a `walk`, stacks are those that [`Track::calling`] keeps.
pub fn arm(wanted: Wanted, points: u32, walk: Option<StackWalk>) {
    SESSION.get_or_init(|| Session { wanted, points, walk, shared: Mutex::default() });
}

/// This thread's track, if it has joined a profile.
#[inline(always)]
pub fn track() -> Option<&'static Track> {
    TRACK.get()
}

/// Makes this thread part of the profile, if there is one.
pub fn join() -> Option<(&'static Track, Wanted)> {
    let session = SESSION.get()?;
    let track = track().unwrap_or_else(|| {
        let track = Track::new(session.points);
        session.shared().tracks.push(track);
        TRACK.set(Some(track));
        if session.wanted.heap {
            memory::charge_this_thread();
        }
        track
    });
    Some((track, session.wanted))
}

/// Runs a program, and measures it if a profile is armed.
pub fn around<T>(run: impl FnOnce() -> T) -> T {
    let before = SESSION.get().map(|session| (session, begin(session)));
    let result = run();
    before.into_iter().for_each(|(session, before)| end(session, before));
    result
}

#[cold]
fn begin(session: &Session) -> (Instant, Duration, u64) {
    if session.wanted.cpu {
        sampler::start(session.wanted.stacks);
    }
    join();
    (Instant::now(), sampler::cpu_time(), memory::held_bytes())
}

#[cold]
fn end(session: &Session, (started, cpu_before, held_before): (Instant, Duration, u64)) {
    let (wall_time, cpu_time) = (started.elapsed(), sampler::cpu_time().saturating_sub(cpu_before));
    if session.wanted.cpu {
        sampler::stop();
    }
    TRACK.set(None);
    let [heap_peak, heap_at_end] = match session.wanted.heap {
        true => memory::peak_and_live_bytes().map(|bytes| bytes.saturating_sub(held_before)),
        false => [0, 0],
    };
    session.shared().totals = Totals { wall_time, cpu_time, heap_peak, heap_at_end };
}

/// Keeps what `work` allocates, which is no doing of the script's, out of the profile.
#[inline]
pub fn unseen<T>(work: impl FnOnce() -> T) -> T {
    let muted = track().map(|track| (track, track.mute(true)));
    let result = work();
    muted.into_iter().for_each(|(track, was_muted)| _ = track.mute(was_muted));
    result
}

/// In a profile, an engine whose calls hand the published point back to the builtin that made them.
pub(crate) fn watch(engine: Rc<dyn Engine>) -> Rc<dyn Engine> {
    match join() {
        Some((track, _)) => Rc::new(Watched { engine, track }),
        None => engine,
    }
}

struct Watched {
    engine: Rc<dyn Engine>,
    track: &'static Track,
}

impl Engine for Watched {
    fn call(
        &self,
        cx: &mut Context,
        function: &Value,
        argument: Value,
        visibility: Visibility,
    ) -> Result<Value> {
        self.track.returning(|| self.engine.call(cx, function, argument, visibility))
    }

    fn locate(&self, cx: &Context, fault: &mut Fault) {
        self.engine.locate(cx, fault);
    }

    fn snapshot(&self, cx: &Context, value: &Value) -> Result<Box<dyn Snapshot>> {
        self.engine.snapshot(cx, value)
    }
}
