//! `parallel`, as its caller sees it: a window of jobs, yielded in order.

mod crew;
mod job;
mod threads;

use crate::slots::{self, Slots};
use crew::{Crew, Turn};
use hhy_core::interrupt::JobSignal;
use hhy_core::refusal::recursion_limit;
use hhy_core::transfer::{PackedOutcome, Parcel, Snapshot};
use hhy_core::{Code, Context, Fault, Flow, List, Native, Result, Source, Stream, Value, Visibility, fail};
use job::{Item, Job, Runner};
use std::collections::VecDeque;
use std::sync::Arc;

pub fn parallel(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let stream = Stream::expect("parallel", &args[0])?;
    let width =
        args[1].as_int().ok_or_else(|| Fault::expected("parallel", "an Int count of jobs", &args[1]))?;
    if !args[2].is_function() {
        return Err(Fault::expected("parallel", "a Function", &args[2]));
    }
    let limit = cx.settings.limits.max_parallelism;
    if width <= 0 {
        fail!(ParallelLimit, "parallel needs from 1 to {limit} jobs (max_parallelism), got {width}");
    } else if width as u64 > limit {
        return Err(slots::exceeded(Code::ParallelLimit, "jobs at once", "max_parallelism", limit));
    }
    let (input, function) = (stream.claim()?, args[2].clone());
    let stage = Parallel { input, function, width: width as usize, window: None, upstream_end: None };
    Ok(Stream::of(stage, stream.is_unbounded()))
}

struct Parallel {
    input: Flow,
    function: Value,
    width: usize,
    window: Option<Window>,
    /// How the input ended. An error waits for the results before it.
    upstream_end: Option<Result<()>>,
}

impl Parallel {
    fn fill(&mut self, cx: &mut Context) -> Result<()> {
        while self.upstream_end.is_none() && self.window.as_ref().map_or(0, |it| it.jobs.len()) < self.width {
            match self.input.next(cx) {
                Ok(Some(item)) => {
                    self.window.get_or_insert_with(|| Window::new(cx)).start(cx, &self.function, item)?;
                }
                end => self.upstream_end = Some(end.map(drop)),
            }
        }
        Ok(())
    }
}

impl Source for Parallel {
    fn next(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        if cx.settings.dry_run {
            return self
                .input
                .next(cx)?
                .map(|item| cx.call(&self.function, item, Visibility::Hidden))
                .transpose();
        }
        self.fill(cx)?;
        let Some(window) = self.window.as_mut().filter(|window| !window.jobs.is_empty()) else {
            return self.upstream_end.take().transpose().map(|_| None);
        };
        let result = window.finish_oldest(cx)?;
        self.fill(cx)?;
        Ok(Some(result))
    }

    fn trace(&self, visit: &mut dyn FnMut(&Value)) {
        self.input.trace(visit);
        visit(&self.function);
    }
}

/// A job that has not been yielded.
struct Started {
    signal: Arc<JobSignal>,
    /// Its item, if that is a Stream. Its stages belong to this thread, which pulls for the job.
    stream: Option<(Value, Option<Flow>)>,
    _slots: Slots,
}

impl Started {
    fn pull(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        match &mut self.stream {
            Some((_, Some(flow))) => flow.next(cx),
            Some((stream, unclaimed)) => {
                unclaimed.insert(Stream::expect("parallel", stream)?.claim()?).next(cx)
            }
            None => Ok(None),
        }
    }
}

struct Window {
    crew: Arc<Crew>,
    jobs: VecDeque<Started>,
    snapshot: Option<Box<dyn Snapshot>>,
    /// For the jobs that are too brief to hand over.
    runner: Runner,
}

impl Window {
    fn new(cx: &Context) -> Window {
        Window { crew: Crew::new(cx), jobs: VecDeque::new(), snapshot: None, runner: Runner::default() }
    }

    fn start(&mut self, cx: &Context, function: &Value, item: Value) -> Result<()> {
        // Each job has a new stack, so this is all that bounds a function that calls itself through `parallel`.
        if cx.job_signals.len() as u64 >= cx.settings.limits.max_recursion {
            return Err(recursion_limit(&cx.settings.limits));
        }
        let (counts, _slots) = (slots::held(), Slots::job(cx)?);
        let packed = match item.as_stream() {
            Some(stream) => Item::Stream { unbounded: stream.is_unbounded() },
            None => {
                Some(Parcel::of(&item)).filter(|it| !it.holds_code).map_or(Item::WithFunction, Item::Data)
            }
        };
        let blueprint = match (&packed, &self.snapshot) {
            (Item::WithFunction, _) => cx
                .engine
                .snapshot(cx, &List::take_from(&mut [function.clone(), item.clone()]).into())?
                .blueprint(),
            (_, Some(snapshot)) if snapshot.is_current() => snapshot.blueprint(),
            _ => self.snapshot.insert(cx.engine.snapshot(cx, function)?).blueprint(),
        };
        let (signal, stream) =
            (Arc::<JobSignal>::default(), item.as_stream().is_some().then_some((item, None)));
        self.jobs.push_back(Started { signal: signal.clone(), stream, _slots });
        self.crew.submit(Job { blueprint, item: packed, signal, counts })
    }

    fn finish_oldest(&mut self, cx: &mut Context) -> Result<Value> {
        let outcome = loop {
            match self.crew.next_turn(cx)? {
                Turn::Finished(outcome) => break outcome,
                Turn::RunHere(job) => break self.crew.run_here(&mut self.runner, job),
                Turn::Pull(position, reply) => {
                    _ = reply.send(self.jobs[position].pull(cx).transpose().map(PackedOutcome::new));
                }
            }
        };
        self.jobs.pop_front();
        outcome.unpack()
    }
}

impl Drop for Window {
    fn drop(&mut self) {
        self.jobs.iter().for_each(|job| job.signal.dismiss());
        self.crew.disband();
    }
}
