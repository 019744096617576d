//! `watch`. Events are differences between snapshots; a notification only says when to take the next one.

use super::snapshot::{Change, Snapshot};
use super::subscription::{SETTLE, Subscription};
use crate::arguments::{self, Options};
use crate::files::failure;
use crate::slots::Slots;
use crate::{dry_run, wait};
use hhy_core::{Code, Context, DateTime, Result, Source, Stream, Value, shape};
use hhy_policy::Access;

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
        let subscription = Subscription::new(&snapshot.places, Code::WatchOpen)?;
        Ok(Watching { is_directory: metadata.is_dir(), snapshot, subscription, has_gap: true, _slot })
    }

    fn next_changes(&mut self, cx: &mut Context, target: &Target) -> Result<Vec<Change>> {
        if self.has_gap { wait::sleep(cx, SETTLE) } else { self.subscription.wait(cx) }?;
        let next = target.snapshot(cx, self.is_directory)?;
        self.has_gap = self.subscription.is_stale() || next.places != self.snapshot.places;
        if self.has_gap {
            self.subscription = Subscription::new(&next.places, Code::WatchRebuild)?;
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
