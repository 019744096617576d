//! `copy`, `move`, `remove`, `exists` and `make_dir`.

use super::atomic::{Output, Placement, already_exists, sync_name};
use super::failure;
use super::input::Input;
use super::write::may_write;
use crate::arguments::{self, Options};
use crate::dry_run;
use crate::slots::Slots;
use hhy_core::{Context, Result, Value};
use hhy_policy::Access;
use rustix::fs::{CWD, RenameFlags};
use rustix::io::Errno;
use std::fs;
use std::io::{self, ErrorKind};
use std::os::unix::fs::MetadataExt;

/// The arguments of `copy` and `move`.
struct Transfer<'a> {
    source: &'a str,
    target: &'a str,
    options: Options<'a>,
}

impl<'a> Transfer<'a> {
    fn new(who: &'a str, args: &'a [Value]) -> Result<Transfer<'a>> {
        let (source, target) = (arguments::path(who, &args[0])?, arguments::path(who, &args[1])?);
        Ok(Transfer { source, target, options: Options::new(who, args.get(2))? })
    }

    /// The `overwrite` option, or `None` in a dry run.
    fn plan(&self, cx: &Context) -> Result<Option<bool>> {
        cx.permit(Access::Read(self.source.as_ref()))?;
        cx.permit(Access::Write(self.target.as_ref()))?;
        let is_dry = dry_run::describe(cx, &[("source", self.source), ("target", self.target)])?;
        (!is_dry).then(|| self.options.flag("overwrite", false)).transpose()
    }

    /// The copy that stands for a move is made as a rename would leave it.
    fn copy(&self, cx: &mut Context, overwrite: bool, is_move: bool) -> Result<()> {
        let _slots = Slots::files(cx, 2)?;
        let input = Input::open(cx, self.source)?;
        let metadata = input.regular().map(|(_, metadata)| metadata);
        let mode = metadata.map(|it| it.mode());
        let placement = Placement { overwrite, create_parents: false, mode, replaces_link: is_move };
        let mut output = Output::replacing(cx, self.target, placement)?;
        let mut block = input.buffer();
        while let count @ 1.. = input.read(cx, &mut block)? {
            cx.check()?;
            output.write_now(cx, &block[..count])?;
        }
        if let Some(time) = metadata.filter(|_| is_move).and_then(|it| it.modified().ok()) {
            output.set_modified(time);
        }
        output.finish(cx)
    }

    fn move_across_mounts(&self, cx: &mut Context, overwrite: bool) -> Result<()> {
        let Transfer { source, target, .. } = *self;
        let identity = |path| fs::symlink_metadata(path).ok().map(|it| (it.dev(), it.ino()));
        // Two mounts of one folder: removing the source would remove the copy. A rename does nothing here either.
        if overwrite && identity(source) == identity(target) {
            return Ok(());
        }
        self.copy(cx, overwrite, true)?;
        sync_name(target.as_ref()).map_err(|error| failure("write", target, error))?;
        fs::remove_file(source).map_err(|error| failure("remove", source, error))
    }

    fn rename(&self, overwrite: bool) -> io::Result<()> {
        if !overwrite {
            match rustix::fs::renameat_with(CWD, self.source, CWD, self.target, RenameFlags::NOREPLACE) {
                // Network file systems lack the flag.
                Err(Errno::INVAL | Errno::NOTSUP | Errno::NOSYS) => {}
                outcome => return Ok(outcome?),
            }
            if fs::symlink_metadata(self.target).is_ok() {
                return Err(ErrorKind::AlreadyExists.into());
            }
        }
        fs::rename(self.source, self.target)
    }
}

pub fn copy(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let transfer = Transfer::new("copy", args)?;
    if let Some(overwrite) = transfer.plan(cx)? {
        transfer.copy(cx, overwrite, false)?;
    }
    Ok(args[1].clone())
}

pub fn rename(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let transfer @ Transfer { source, target, .. } = Transfer::new("move", args)?;
    cx.permit(Access::Write(source.as_ref()))?;
    if let Some(overwrite) = transfer.plan(cx)? {
        match transfer.rename(overwrite) {
            Ok(()) => {}
            Err(error) if error.kind() == ErrorKind::AlreadyExists && !overwrite => {
                return Err(already_exists(target));
            }
            Err(error) if error.kind() == ErrorKind::CrossesDevices && is_file_or_link_to_one(source) => {
                transfer.move_across_mounts(cx, overwrite)?;
            }
            Err(error) => return Err(failure("move", &format!("{source} to {target}"), error)),
        }
    }
    Ok(args[1].clone())
}

fn is_file_or_link_to_one(path: &str) -> bool {
    fs::metadata(path).is_ok_and(|metadata| metadata.is_file())
}

pub fn remove(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let path = arguments::path("remove", &args[0])?;
    if may_write(cx, path)? {
        let is_directory = fs::symlink_metadata(path).is_ok_and(|metadata| metadata.is_dir());
        let removed = if is_directory { fs::remove_dir(path) } else { fs::remove_file(path) };
        removed.map_err(|error| failure("remove", path, error))?;
    }
    Ok(args[0].clone())
}

pub fn exists(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let path = arguments::path("exists", &args[0])?;
    cx.permit(Access::Read(path.as_ref()))?;
    dry_run::describe(cx, &[("source", path)])?;
    match rustix::fs::stat(path) {
        Ok(_) => Ok(true.into()),
        Err(Errno::NOENT | Errno::NOTDIR | Errno::LOOP | Errno::NAMETOOLONG) => Ok(false.into()),
        Err(error) => Err(failure("look for", path, error)),
    }
}

pub fn make_dir(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let path = arguments::path("make_dir", &args[0])?;
    if may_write(cx, path)? {
        fs::create_dir_all(path).map_err(|error| failure("make the folder", path, error))?;
    }
    Ok(args[0].clone())
}
