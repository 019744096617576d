//! `--watch`: builds again whenever the content or the place of an input changes.
//!
//! File events only say when to look. What was read is compared with what is there, so none can be missed.

use super::{Order, Unit};
use crate::failure::{self, Failure, Status, tell};
use crate::report::counted;
use crate::standalone::own_executable;
use hhy_format::artifact::{Digest, Target};
use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher};
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

/// An editor saves in several steps.
const SETTLING_TIME: Duration = Duration::from_millis(30);
const POLLING_PERIOD: Duration = Duration::from_secs(1);

/// Where a path leads and what is there, if it can be read.
type State = Option<(PathBuf, Digest)>;

fn probe(path: &Path) -> State {
    path.canonicalize().ok().zip(hhy_store::digest_of_file(path).ok())
}

/// Each path that a literal names, with what the build found there.
fn dependencies(unit: &Unit) -> Vec<(PathBuf, State)> {
    let sources = &unit.program.sources;
    let as_read = |file: &hhy_store::Content| Some((file.location()?.into(), file.digest()));
    let mut states = Vec::new();
    for (module, file) in sources.graph.modules.iter().zip(&sources.modules) {
        let written = |literal: &String| unit.script.written_path(file, literal);
        states.extend(module.imports.iter().map(|(literal, target)| match *target {
            Target::Module(id) => (written(literal), as_read(&sources.modules[id as usize])),
            Target::NotFound => (written(literal), None),
            _ => (written(literal), probe(&written(literal))),
        }));
        states.extend(module.assets.iter().map(|(literal, index)| match *index {
            Some(index) => (written(literal), as_read(&sources.assets[index as usize])),
            None => (written(literal), probe(&written(literal))),
        }));
    }
    states
}

/// Signals whenever something happens to an input, or to a folder or link on the way to one.
struct Listener {
    _watcher: RecommendedWatcher,
    signals: Receiver<()>,
    /// False if the system refuses to watch a folder: it cannot be listed, or there are too many.
    hears_all: bool,
}

fn listen(inputs: &HashMap<PathBuf, State>) -> notify::Result<Listener> {
    let steps: HashSet<PathBuf> = inputs.keys().flat_map(|path| hhy_policy::steps_to(path)).collect();
    let steps: HashSet<PathBuf> = steps.iter().flat_map(|step| step.ancestors()).map(PathBuf::from).collect();
    let folders: HashSet<PathBuf> =
        steps.iter().filter_map(|step| step.parent()).map(PathBuf::from).collect();
    let (signal, signals) = channel();
    let mut watcher = notify::recommended_watcher(move |event: notify::Result<Event>| {
        let matters = |event: Event| {
            event.need_rescan()
                || !event.kind.is_access() && event.paths.iter().any(|path| steps.contains(path))
        };
        if event.map_or(true, matters) {
            _ = signal.send(());
        }
    })?;
    let mut hears_all = true;
    for folder in folders {
        // A folder that is missing is awaited in its parent.
        hears_all &= watcher.watch(&folder, RecursiveMode::NonRecursive).is_ok() || !folder.exists();
    }
    Ok(Listener { _watcher: watcher, signals, hears_all })
}

fn await_change(inputs: &HashMap<PathBuf, State>) -> Result<(), Failure> {
    loop {
        let listener =
            listen(inputs).map_err(|error| Failure::io(format!("cannot watch the sources: {error}")))?;
        if inputs.iter().any(|(path, state)| probe(path) != *state) {
            return Ok(());
        }
        _ = listener.signals.recv_timeout(if listener.hears_all { Duration::MAX } else { POLLING_PERIOD });
        std::thread::sleep(SETTLING_TIME);
    }
}

/// The program that `--run` started. It is asked to stop, so that it can clean up, when this is dropped.
struct Running(Child);

impl Running {
    fn start(artifact: &Path, args: &[std::ffi::OsString]) -> Result<Running, Failure> {
        let child =
            Command::new(own_executable()?).args(["run", "--"]).arg(artifact).arg("--").args(args).spawn();
        child.map(Running).map_err(|error| Failure::io(format!("cannot start hhy: {error}")))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = rustix::process::kill_process(
            rustix::process::Pid::from_child(&self.0),
            rustix::process::Signal::TERM,
        );
        _ = self.0.wait();
    }
}

pub(super) fn forever(order: &mut Order<'_>) -> Status {
    let mut running = None;
    loop {
        let named = order.files.iter().map(|file| file.0).chain(order.policy.map(PathBuf::as_path));
        let mut inputs: HashMap<_, _> = named.map(|path| (path.into(), probe(path))).collect();
        let mut units = Vec::new();
        let status = match order.round(&mut units) {
            Err(failure) if failure.status == failure::USAGE => return Err(failure),
            status => failure::report(status),
        };
        inputs.extend(units.drain(..).flat_map(|unit| dependencies(&unit)));
        let files: HashSet<_> = inputs.values().flatten().collect();
        tell(&format!("watching {}\n", counted(files.len(), "file", "files")));
        if let (0, Some(args)) = (status, &order.run) {
            drop(running.take());
            running = Some(Running::start(&order.files[0].1, args)?);
        }
        await_change(&inputs)?;
    }
}
