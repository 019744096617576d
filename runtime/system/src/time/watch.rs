//! `watch`. Events are differences between snapshots; a notification only says when to take the next one.

use super::snapshot::{Change, Identity, Snapshot};
use crate::arguments::{self, Options};
use crate::files::failure;
use crate::slots::Slots;
use crate::{dry_run, wait};
use hhy_core::{Code, Context, DateTime, Fault, Result, Source, Stream, Value, fail, shape};
use hhy_policy::Access;
use notify::event::{AccessKind, AccessMode};
use notify::{ErrorKind, Event, EventKind, RecommendedWatcher, RecursiveMode, Watcher};
use std::io;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, sync_channel};
use std::time::Duration;

/// The pause before a snapshot, in which creating a file and filling it become one event.
const SETTLE: Duration = Duration::from_millis(10);

struct Subscription {
    _watcher: RecommendedWatcher,
    /// Holds one notification at most, as any number call for one snapshot.
    notifications: Receiver<notify::Result<()>>,
}

impl Subscription {
    fn new(folders: &[(PathBuf, Identity)], code: Code) -> Result<Subscription> {
        let refuse = |error: notify::Error| Fault::new(code, format!("cannot watch for changes: {error}"));
        let (sender, notifications) = sync_channel(1);
        let notify = move |event: notify::Result<Event>| match event.map(|event| event.kind) {
            // Taking a snapshot opens the directories, which must not call for another.
            Ok(EventKind::Access(kind)) if kind != AccessKind::Close(AccessMode::Write) => {}
            other => _ = sender.try_send(other.map(drop)),
        };
        let mut watcher = notify::recommended_watcher(notify).map_err(refuse)?;
        let mut paths = watcher.paths_mut();
        // Each folder is named, since a recursive watch follows links and fails on one unreadable folder.
        for (folder, _) in folders {
            match paths.add(folder, RecursiveMode::NonRecursive) {
                Err(error) if !is_out_of_sight(&error) => return Err(refuse(error)),
                _ => {}
            }
        }
        paths.commit().map_err(refuse)?;
        Ok(Subscription { _watcher: watcher, notifications })
    }

    fn wait(&self, cx: &mut Context) -> Result<()> {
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

/// Whether a folder has just gone or is unreadable, and so holds nothing that a snapshot would show.
fn is_out_of_sight(error: &notify::Error) -> bool {
    match &error.kind {
        ErrorKind::Io(error) => {
            matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied)
        }
        kind => matches!(kind, ErrorKind::PathNotFound),
    }
}

struct Target {
    path: String,
    recursive: bool,
}

impl Target {
    fn snapshot(&self, cx: &mut Context, is_directory: bool) -> Result<Snapshot> {
        cx.permit(Access::Read(self.path.as_ref()))?;
        if !is_directory {
            return Ok(Snapshot::of_file(&self.path));
        }
        let _slot = Slots::files(cx, 1)?;
        Snapshot::of_directory(cx, &self.path, self.recursive)
    }
}

struct Watching {
    is_directory: bool,
    snapshot: Snapshot,
    subscription: Subscription,
    /// Whether the subscription is newer than the snapshot, so that a change may have fallen between them.
    has_gap: bool,
    _slot: Slots,
}

impl Watching {
    fn start(cx: &mut Context, target: &Target) -> Result<Watching> {
        let _slot = Slots::files(cx, 1)?;
        cx.permit(Access::Read(target.path.as_ref()))?;
        let metadata =
            std::fs::metadata(&target.path).map_err(|error| failure("open", &target.path, error))?;
        let snapshot = target.snapshot(cx, metadata.is_dir())?;
        let subscription = Subscription::new(&snapshot.folders, Code::WatchOpen)?;
        Ok(Watching { is_directory: metadata.is_dir(), snapshot, subscription, has_gap: true, _slot })
    }

    fn next_changes(&mut self, cx: &mut Context, target: &Target) -> Result<Vec<Change>> {
        if self.has_gap { wait::sleep(cx, SETTLE) } else { self.subscription.wait(cx) }?;
        let next = target.snapshot(cx, self.is_directory)?;
        self.has_gap = next.folders != self.snapshot.folders;
        if self.has_gap {
            self.subscription = Subscription::new(&next.folders, Code::WatchRebuild)?;
        }
        Ok(std::mem::replace(&mut self.snapshot, next).changes_to(&self.snapshot))
    }
}

struct Watch {
    target: Target,
    watching: Option<Watching>,
    changes: std::vec::IntoIter<Change>,
    noticed: DateTime,
}

impl Source for Watch {
    fn next(&mut self, cx: &mut Context) -> Result<Option<Value>> {
        let watching = match &mut self.watching {
            Some(watching) => watching,
            None => self.watching.insert(Watching::start(cx, &self.target)?),
        };
        loop {
            if let Some(Change { kind, path, old_path }) = self.changes.next() {
                let old_path = old_path.as_deref().map(Value::path);
                let fields = [kind.into(), Value::path(&path), old_path.into(), self.noticed.into()];
                return Ok(Some(shape!(FileEvent: "kind", "path", "old_path", "timestamp").build(fields)));
            }
            self.changes = watching.next_changes(cx, &self.target)?.into_iter();
            self.noticed.nanos = super::now();
        }
    }
}

pub fn watch(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let path = arguments::path("watch", &args[0])?;
    let target = Target {
        path: path.into(),
        recursive: Options::new("watch", args.get(1))?.flag("recursive", false)?,
    };
    cx.permit(Access::Read(path.as_ref()))?;
    dry_run::describe(cx, &[("source", path)])?;
    let noticed = DateTime { nanos: 0, offset_minutes: 0 };
    Ok(Stream::of(Watch { target, watching: None, changes: Default::default(), noticed }, true))
}
