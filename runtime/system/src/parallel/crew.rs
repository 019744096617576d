//! The workers of one `parallel`, and the board where they meet their caller.
//!
//! Waking a thread costs more than a brief job does. So once jobs have proved brief, the caller runs the oldest
//! itself, in a private copy of the program like any worker's, instead of waiting for it. One worker keeps watch
//! meanwhile, and calls up the rest as soon as the queue stands still.

use super::job::{Inheritance, Item, Job, Runner};
use super::threads;
use crate::wait;
use hhy_core::transfer::PackedOutcome;
use hhy_core::{Code, Context, Fault, Result, Source, Stream, Value, stack};
use std::collections::VecDeque;
use std::io;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

const BRIEF: Duration = Duration::from_micros(30);
/// Brief jobs in a row, after which the caller runs them.
const BRIEF_STREAK: u32 = 8;
const WATCH_PERIOD: Duration = Duration::from_millis(2);

/// Takes the next item of a job's Stream, or its end.
type Reply = Sender<Option<PackedOutcome>>;

/// What the caller is to do next.
pub enum Turn {
    Finished(PackedOutcome),
    RunHere(Job),
    /// Pull the Stream of the job at this position in the window.
    Pull(usize, Reply),
}

#[derive(Default)]
struct Board {
    /// The jobs that nobody has begun. They are the newest, and are numbered from `claimed`.
    queue: VecDeque<Job>,
    claimed: u64,
    /// One for each job in the window, numbered from `yielded`.
    outcomes: VecDeque<Option<PackedOutcome>>,
    yielded: u64,
    pulls: VecDeque<(u64, Reply)>,
    brief_streak: u32,
    /// Workers that have no job, and will look at the board without being called.
    alert: usize,
    asleep: usize,
    /// Sleepers that have been called, and are counted as alert.
    called: usize,
    is_caller_waiting: bool,
    is_disbanded: bool,
}

impl Board {
    fn caller_runs_jobs(&self) -> bool {
        self.brief_streak >= BRIEF_STREAK
    }

    fn claim(&mut self) -> Option<(u64, Job)> {
        let job = self.queue.pop_front()?;
        self.claimed += 1;
        Some((self.claimed - 1, job))
    }

    fn retire_oldest(&mut self) -> Option<PackedOutcome> {
        self.yielded += 1;
        self.outcomes.pop_front().flatten()
    }
}

pub struct Crew {
    inheritance: Inheritance,
    board: Mutex<Board>,
    for_caller: Condvar,
    for_sleepers: Condvar,
    for_watcher: Condvar,
}

type Locked<'a> = MutexGuard<'a, Board>;

fn wait_on<'a>(condition: &Condvar, board: Locked<'a>, timeout: Duration) -> Locked<'a> {
    condition.wait_timeout(board, timeout).unwrap_or_else(PoisonError::into_inner).0
}

fn cannot_start(error: io::Error) -> Fault {
    Fault::new(Code::Process, format!("cannot start a parallel job: {error}"))
}

impl Crew {
    pub fn new(cx: &Context) -> Arc<Crew> {
        let (for_caller, for_sleepers, for_watcher) = Default::default();
        let inheritance = Inheritance::of(cx);
        Arc::new(Crew { inheritance, board: Mutex::default(), for_caller, for_sleepers, for_watcher })
    }

    fn board(&self) -> Locked<'_> {
        self.board.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn submit(self: &Arc<Crew>, job: Job) -> Result<()> {
        let mut board = self.board();
        board.queue.push_back(job);
        board.outcomes.push_back(None);
        self.staff(&mut board).map_err(cannot_start)
    }

    /// Sees that there is an alert worker for each job in the queue, or one to watch it.
    fn staff(self: &Arc<Crew>, board: &mut Board) -> io::Result<()> {
        let wanted = if board.caller_runs_jobs() { board.queue.len().min(1) } else { board.queue.len() };
        while board.alert < wanted {
            if board.asleep > 0 {
                (board.asleep, board.called) = (board.asleep - 1, board.called + 1);
                self.for_sleepers.notify_one();
            } else {
                let (crew, bytes) = (self.clone(), stack::bytes_for(&self.inheritance.settings.limits));
                threads::run(bytes, Box::new(move || crew.work()))?;
            }
            board.alert += 1;
        }
        Ok(())
    }

    /// Has workers run the jobs again. If no more can be started, those that there are get through the queue.
    fn end_streak(self: &Arc<Crew>, board: &mut Board) {
        let was_watching = board.caller_runs_jobs();
        board.brief_streak = 0;
        if was_watching {
            self.for_watcher.notify_one();
            _ = self.staff(board);
        }
    }

    /// Waits until the oldest job has ended, or the caller is needed.
    pub fn next_turn(self: &Arc<Crew>, cx: &mut Context) -> Result<Turn> {
        let (mut board, mut is_prepared) = (self.board(), false);
        loop {
            if board.outcomes.front().is_some_and(Option::is_some)
                && let Some(outcome) = board.retire_oldest()
            {
                return Ok(Turn::Finished(outcome));
            }
            // A job that was cancelled by itself may have left its request behind.
            while let Some((number, reply)) = board.pulls.pop_front() {
                if let Some(position) = number.checked_sub(board.yielded) {
                    return Ok(Turn::Pull(position as usize, reply));
                }
            }
            if board.caller_runs_jobs() && board.claimed == board.yielded {
                if board.queue.front().is_some_and(|job| matches!(job.item, Item::Stream { .. })) {
                    self.end_streak(&mut board);
                } else if let Some((_, job)) = board.claim() {
                    board.retire_oldest();
                    return Ok(Turn::RunHere(job));
                }
            }
            if is_prepared {
                board.is_caller_waiting = true;
                board = wait_on(&self.for_caller, board, wait::SLICE);
                board.is_caller_waiting = false;
            } else {
                drop(board);
                wait::prepare(cx)?;
                board = self.board();
            }
            is_prepared = !is_prepared;
        }
    }

    pub fn run_here(self: &Arc<Crew>, runner: &mut Runner, job: Job) -> PackedOutcome {
        let start = Instant::now();
        let outcome = runner.run(&self.inheritance, job, |_| Stream::foreign());
        if start.elapsed() > BRIEF {
            self.end_streak(&mut self.board());
        }
        outcome
    }

    /// Sends the workers back to the pool, each once its job has ended.
    pub fn disband(&self) {
        let mut board = self.board();
        board.is_disbanded = true;
        board.queue.clear();
        self.for_sleepers.notify_all();
        self.for_watcher.notify_one();
    }

    /// A worker's life with this crew. It begins alert.
    fn work(self: Arc<Crew>) {
        let mut runner = Runner::default();
        let mut board = self.board();
        while !board.is_disbanded {
            if board.caller_runs_jobs() && board.alert == 1 && !board.queue.is_empty() {
                let claimed = board.claimed;
                board = wait_on(&self.for_watcher, board, WATCH_PERIOD);
                if board.claimed == claimed {
                    self.end_streak(&mut board);
                }
                continue;
            }
            board.alert -= 1;
            match (!board.caller_runs_jobs()).then(|| board.claim()).flatten() {
                Some((number, job)) => {
                    drop(board);
                    board = self.perform(&mut runner, number, job);
                    board.alert += 1;
                }
                None => {
                    board.asleep += 1;
                    let woken = self.for_sleepers.wait_while(board, |it| it.called == 0 && !it.is_disbanded);
                    board = woken.unwrap_or_else(PoisonError::into_inner);
                    board.called = board.called.saturating_sub(1);
                }
            }
        }
    }

    fn perform(self: &Arc<Crew>, runner: &mut Runner, number: u64, job: Job) -> Locked<'_> {
        let stream = |unbounded| Stream::of(CallersStream { crew: self.clone(), number }, unbounded);
        let start = Instant::now();
        let outcome = runner.run(&self.inheritance, job, stream);
        let is_brief = start.elapsed() <= BRIEF;
        let mut board = self.board();
        let position = (number - board.yielded) as usize;
        board.outcomes[position] = Some(outcome);
        if is_brief {
            board.brief_streak = board.brief_streak.saturating_add(1);
        } else {
            self.end_streak(&mut board);
        }
        if board.is_caller_waiting && (position == 0 || board.caller_runs_jobs()) {
            self.for_caller.notify_one();
        }
        board
    }
}

/// A job's item that is a Stream. Each pull is made by the caller.
struct CallersStream {
    crew: Arc<Crew>,
    number: u64,
}

impl Source for CallersStream {
    fn next(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        let (reply, answer) = channel();
        self.crew.board().pulls.push_back((self.number, reply));
        self.crew.for_caller.notify_one();
        loop {
            match answer.recv_timeout(wait::SLICE) {
                Ok(item) => return item.map(PackedOutcome::unpack).transpose(),
                Err(_) => wait::prepare(cx)?,
            }
        }
    }
}
