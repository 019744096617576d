//! The system's notifications, which say only that it is time for another snapshot.

use super::snapshot::Place;
use crate::wait;
use hashbrown::HashSet;
use hhy_core::{Code, Context, Fault, Result, fail};
use notify::event::{AccessKind, AccessMode, ModifyKind};
use notify::{ErrorKind, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

/// The pause before a snapshot, in which creating a file and filling it become one event.
pub const SETTLE: Duration = Duration::from_millis(10);

pub struct Subscription {
    _watcher: RecommendedWatcher,
    /// Holds one notification at most, as any number call for one snapshot.
    notifications: Receiver<notify::Result<()>>,
    is_stale: Arc<AtomicBool>,
}

impl Subscription {
    pub fn new(places: &[Place], code: Code) -> Result<Subscription> {
        let refuse = |error: notify::Error| {
            let fault = Fault::new(code, format!("cannot watch for changes: {error}"));
            match error.kind {
                ErrorKind::MaxFilesWatch => fault.with_help("raise the sysctl fs.inotify.max_user_watches"),
                _ => fault,
            }
        };
        let watched: HashSet<PathBuf> = places.iter().map(|place| place.path.clone()).collect();
        let is_beside_the_way = bystanders(places);
        let ((sender, notifications), is_stale) = (sync_channel(1), Arc::<AtomicBool>::default());
        let staleness = is_stale.clone();
        let notify = move |event: notify::Result<Event>| {
            if event.as_ref().is_ok_and(|event| disturbs(event, &watched)) {
                staleness.store(true, SeqCst);
            }
            if event.as_ref().is_ok_and(|event| {
                !event.paths.is_empty()
                    && event.paths.iter().all(|path| !watched.contains(path) && is_beside_the_way(path))
            }) {
                return;
            }
            match event.map(|event| event.kind) {
                // Taking a snapshot opens the directories, which must not call for another.
                Ok(EventKind::Access(kind)) if kind != AccessKind::Close(AccessMode::Write) => {}
                // An overflow of the system's queue arrives here too, and a snapshot makes up for it.
                other => _ = sender.try_send(other.map(drop)),
            }
        };
        let mut watcher = notify::recommended_watcher(notify).map_err(refuse)?;
        let mut paths = watcher.paths_mut();
        // Each folder is named, since a recursive watch follows links and fails on one unreadable folder.
        for place in places {
            match paths.add(&place.path, RecursiveMode::NonRecursive) {
                Err(error) if !is_out_of_sight(&error) => return Err(refuse(error)),
                _ => {}
            }
        }
        paths.commit().map_err(refuse)?;
        Ok(Subscription { _watcher: watcher, notifications, is_stale })
    }

    /// Whether it must be made anew, even if the places look as they did.
    pub fn is_stale(&self) -> bool {
        self.is_stale.load(SeqCst)
    }

    pub fn wait(&self, cx: &mut Context) -> Result<()> {
        loop {
            wait::prepare(cx)?;
            match self.notifications.recv_timeout(wait::SLICE) {
                Ok(Ok(())) => break,
                Ok(Err(error)) => fail!(WatchWait, "cannot watch for changes: {error}"),
                Err(RecvTimeoutError::Disconnected) => fail!(WatchWait, "the watch for changes has stopped"),
                Err(RecvTimeoutError::Timeout) => {}
            }
        }
        wait::sleep(cx, SETTLE)?;
        _ = self.notifications.try_recv();
        Ok(())
    }
}

/// A test for an entry that does not matter, in a folder that is watched only for another. One folder may have several
/// paths, and `notify` reports under any of them.
fn bystanders(places: &[Place]) -> impl Fn(&Path) -> bool + use<> {
    let whole: HashSet<_> =
        places.iter().filter(|it| it.sole_entry.is_none()).map(|it| it.identity).collect();
    let passed: HashSet<_> =
        places.iter().filter(|it| !whole.contains(&it.identity)).map(|it| it.path.clone()).collect();
    let names: HashSet<_> = places.iter().filter_map(|it| it.sole_entry.clone()).collect();
    move |path| {
        path.parent()
            .zip(path.file_name())
            .is_some_and(|(folder, name)| passed.contains(folder) && !names.contains(name))
    }
}

/// `notify` stops watching a place that is renamed or removed, though it may be back before the next snapshot.
/// And one that could not be watched may have been made readable.
fn disturbs(event: &Event, watched: &HashSet<PathBuf>) -> bool {
    matches!(
        event.kind,
        EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_) | ModifyKind::Metadata(_))
    ) && event.paths.iter().any(|path| watched.contains(path))
}

/// Whether a place has just gone or is unreadable, and so holds nothing that a snapshot would show.
fn is_out_of_sight(error: &notify::Error) -> bool {
    match &error.kind {
        ErrorKind::Io(error) => {
            matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory | io::ErrorKind::PermissionDenied
            )
        }
        kind => matches!(kind, ErrorKind::PathNotFound),
    }
}
