//! Follows import and asset literals to files. The compiler and the cache share it, so they cannot disagree.

use crate::input::Script;
use crate::read::read_regular;
use crate::sources::{Content, Sources};
use hashbrown::HashMap;
use hhy_format::artifact::{GraphModule, Target};
use hhy_format::limits::{MAX_ASSET_BYTES, MAX_FILES, MAX_PROGRAM_BYTES, MAX_SOURCE_BYTES};
use hhy_policy::{Access, Policy, real_location};
use rustix::io::Errno;
use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Module,
    Asset,
}

/// A file, or the [`Target`] that says why there is none.
type Found = Result<Arc<Content>, Target>;

/// Builds up a program's [`Sources`]. It reads each file once, however often it is restarted.
pub struct Resolver {
    script: Script,
    policy: Policy,
    sources: Sources,
    /// The index of each file of `sources`, by its canonical path.
    indexes: HashMap<(Role, OsString), u32>,
    bytes_taken: usize,
    folders: HashMap<OsString, Result<PathBuf, Target>>,
    files: HashMap<(Role, OsString), Found>,
    time_reading: Duration,
}

fn failure(error: std::io::Error) -> Target {
    match error.kind() {
        ErrorKind::NotFound | ErrorKind::NotADirectory => Target::NotFound,
        _ => Target::Unreadable,
    }
}

impl Resolver {
    pub fn new(script: Script, policy: Policy) -> Resolver {
        let mut resolver = Resolver {
            script,
            policy,
            sources: Sources::default(),
            indexes: HashMap::new(),
            bytes_taken: 0,
            folders: HashMap::new(),
            files: HashMap::new(),
            time_reading: Duration::ZERO,
        };
        resolver.restart();
        resolver
    }

    pub fn script(&self) -> &Script {
        &self.script
    }

    /// What has been resolved since the last restart.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Gives up what has been resolved, and starts again from the entry script.
    pub fn restart(&mut self) -> Sources {
        let Script { name, content, .. } = &self.script;
        let mut fresh = Sources { modules: vec![content.clone()], ..Sources::default() };
        fresh.graph.modules.push(GraphModule { path: name.clone(), ..GraphModule::default() });
        self.indexes.clear();
        self.indexes.extend(content.location().map(|location| ((Role::Module, location.into()), 0)));
        self.bytes_taken = content.bytes().len();
        std::mem::replace(&mut self.sources, fresh)
    }

    /// The time spent on the file system so far.
    pub fn time_reading(&self) -> Duration {
        self.time_reading
    }

    /// Follows one import. A file not met before becomes the next module.
    pub fn import(&mut self, importer: usize, literal: &str) -> Target {
        let target = self.resolve(Role::Module, importer, literal).map_or_else(|why| why, Target::Module);
        self.sources.graph.modules[importer].imports.push((literal.into(), target));
        target
    }

    /// Finds one asset, and gives its index.
    pub fn asset(&mut self, importer: usize, literal: &str) -> Option<u32> {
        let index = self.resolve(Role::Asset, importer, literal).ok();
        self.sources.graph.modules[importer].assets.push((literal.into(), index));
        index
    }

    fn resolve(&mut self, role: Role, importer: usize, literal: &str) -> Result<u32, Target> {
        if literal.contains('\0') {
            return Err(Target::InvalidPath);
        }
        let started = Instant::now();
        let found = self.find(role, &self.script.written_path(&self.sources.modules[importer], literal));
        self.time_reading += started.elapsed();
        let content = found?;
        let location = content.location().ok_or(Target::Unreadable)?;
        let key = (role, location.into());
        if let Some(&index) = self.indexes.get(&key) {
            return Ok(index);
        }
        if self.room(role).is_none_or(|room| content.bytes().len() > room) {
            return Err(Target::Unreadable);
        }
        let path = self.shown_path(importer, literal, location);
        let Sources { graph, modules, assets } = &mut self.sources;
        let files = if role == Role::Module { modules } else { assets };
        match role {
            Role::Module => graph.modules.push(GraphModule { path, ..GraphModule::default() }),
            Role::Asset => graph.assets.push(path),
        }
        self.bytes_taken += content.bytes().len();
        let index = files.len() as u32;
        files.push(content);
        self.indexes.insert(key, index);
        Ok(index)
    }

    /// The most bytes that one more file may have, if there may be one more.
    fn room(&self, role: Role) -> Option<usize> {
        let (files, most) = match role {
            Role::Module => (&self.sources.modules, MAX_SOURCE_BYTES),
            Role::Asset => (&self.sources.assets, MAX_ASSET_BYTES),
        };
        (files.len() < MAX_FILES).then(|| most.min(MAX_PROGRAM_BYTES.saturating_sub(self.bytes_taken)))
    }

    fn find(&mut self, role: Role, written: &Path) -> Found {
        let names_folder = |path: &Path| {
            [&b"/"[..], b"/."].iter().any(|end| path.as_os_str().as_encoded_bytes().ends_with(end))
        };
        let Some((folder, name)) =
            written.parent().zip(written.file_name()).filter(|_| !names_folder(written))
        else {
            return Err(self.missing(
                role,
                written,
                written.metadata().map_or_else(failure, |_| Target::Unreadable),
            ));
        };
        // Modules share few folders, so each is made canonical once.
        let folder = self
            .folders
            .entry_ref(folder.as_os_str())
            .or_insert_with(|| folder.canonicalize().map_err(failure));
        match folder {
            Ok(folder) => {
                let path = folder.join(name);
                self.read(role, path)
            }
            &mut Err(why) => Err(self.missing(role, written, why)),
        }
    }

    /// Only the last part of `path` can be a link.
    fn read(&mut self, role: Role, path: PathBuf) -> Found {
        if role == Role::Module && self.script.content.location() == Some(&path) {
            return Ok(self.script.content.clone());
        }
        let key = (role, path.into_os_string());
        if let Some(found) = self.files.get(&key) {
            return found.clone();
        }
        let path = Path::new(&key.1);
        let limit = self.room(role).unwrap_or(0);
        let found = match self.may_read(role, path).then(|| read_regular(path, limit)) {
            Some(Ok(bytes)) => Ok(Content::new(bytes, Some(path.into()))),
            Some(Err(error)) if Errno::from_io_error(&error) != Some(Errno::LOOP) => Err(failure(error)),
            None if !path.is_symlink() => Err(Target::Denied),
            _ => match path.canonicalize() {
                Ok(target) => self.read(role, target),
                Err(error) => Err(self.missing(role, path, failure(error))),
            },
        };
        // After a restart, there may be room for it.
        if !matches!(found, Err(Target::Unreadable)) {
            self.files.insert(key, found.clone());
        }
        found
    }

    fn may_read(&self, role: Role, path: &Path) -> bool {
        path.starts_with(&self.script.folder)
            || role == Role::Module && self.policy.permit(Access::Read(path)).is_ok()
    }

    /// A confined program does not learn which of the files that it may not read exist.
    fn missing(&self, role: Role, path: &Path, why: Target) -> Target {
        let allowed = || real_location(path).is_some_and(|place| self.may_read(role, &place));
        if !self.policy.is_confined() || allowed() { why } else { Target::Denied }
    }

    /// A file outside the script's folder keeps the name that it was imported by, where that is true, so that
    /// the layout of the builder's disk stays out of the artifact.
    fn shown_path(&self, importer: usize, literal: &str, location: &Path) -> String {
        let root = &self.script.folder;
        if let Ok(inside) = location.strip_prefix(root) {
            return inside.to_string_lossy().into();
        }
        let named = tidied(&Path::new(&self.sources.graph.modules[importer].path).with_file_name(literal));
        if root.join(&named).canonicalize().is_ok_and(|found| found == location) {
            return named.to_string_lossy().into();
        }
        let shared = root.components().zip(location.components()).take_while(|(a, b)| a == b).count();
        let up = root.components().skip(shared).map(|_| Component::ParentDir);
        up.chain(location.components().skip(shared)).collect::<PathBuf>().to_string_lossy().into()
    }
}

/// Drops each `.`, and each `..` with the name before it.
fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            _ => tidy.push(component),
        }
    }
    tidy
}
