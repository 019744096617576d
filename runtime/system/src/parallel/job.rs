//! One job, and the engine that runs it.

use crate::slots::{self, Counts};
use hhy_core::fault::{OUTER_CALLS, StackEntry};
use hhy_core::interrupt::JobSignal;
use hhy_core::transfer::{Blueprint, PackedOutcome, Parcel};
use hhy_core::{Context, Settings, Value, Visibility};
use std::sync::Arc;

pub enum Item {
    Data(Parcel),
    /// It holds Functions, so the blueprint gives a List of the job's function and the item.
    WithFunction,
    /// It stays with the caller.
    Stream {
        unbounded: bool,
    },
}

pub struct Job {
    pub blueprint: Arc<dyn Blueprint>,
    pub item: Item,
    pub signal: Arc<JobSignal>,
    pub counts: Counts,
}

/// What all the jobs of one `parallel` take over from their caller.
pub struct Inheritance {
    pub settings: Arc<Settings>,
    calls: Vec<StackEntry>,
    signals: Vec<Arc<JobSignal>>,
}

impl Inheritance {
    pub fn of(cx: &Context) -> Inheritance {
        Inheritance {
            settings: cx.settings.clone(),
            calls: cx.active_calls(),
            signals: cx.job_signals.clone(),
        }
    }
}

struct Replica {
    value: Value,
    cx: Context,
    calls: Vec<StackEntry>,
    blueprint: Arc<dyn Blueprint>,
}

/// Keeps its copy of the program from one job to the next: a job cannot change it.
#[derive(Default)]
pub struct Runner(Option<Replica>);

impl Runner {
    /// `stream` makes the stand-in for an item that is a Stream, given whether that is unbounded.
    pub fn run(&mut self, from: &Inheritance, job: Job, stream: impl FnOnce(bool) -> Value) -> PackedOutcome {
        self.0.take_if(|copy| !Arc::ptr_eq(&copy.blueprint, &job.blueprint));
        let Replica { value, cx, calls, .. } = self.0.get_or_insert_with(|| {
            let (mut cx, value) = job.blueprint.start(from.settings.clone());
            cx.job_signals = from.signals.clone();
            Replica { value, cx, calls: from.calls.clone(), blueprint: job.blueprint }
        });
        let part = |index| value.as_list().and_then(|pair| pair.get(index)).unwrap_or_default();
        let (function, item) = match job.item {
            Item::Data(parcel) => (value.clone(), parcel.unpack_one()),
            Item::WithFunction => (part(0), part(1)),
            Item::Stream { unbounded } => (value.clone(), stream(unbounded)),
        };
        cx.job_signals.push(job.signal);
        OUTER_CALLS.with_borrow_mut(|outer| std::mem::swap(outer, calls));
        let outcome = slots::counting_from(job.counts, || {
            PackedOutcome::new(cx.call(&function, item, Visibility::Hidden))
        });
        OUTER_CALLS.with_borrow_mut(|outer| std::mem::swap(outer, calls));
        cx.job_signals.pop();
        outcome
    }
}
