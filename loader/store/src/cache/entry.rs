//! One entry: where it belongs, and whether it fits a run.

use super::{Miss, is_own_name, short_name};
use crate::change::Change;
use crate::resolver::Resolver;
use hhy_format::artifact::{Artifact, Digest, Graph, Manifest, Stamp};
use std::fmt;

pub(super) const ENTRY_SUFFIX: &str = ".hhyc";

/// An entry's path below the cache's folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EntryName {
    pub(super) bucket: String,
    pub(super) file: String,
}

impl EntryName {
    pub(super) fn new(bucket: &str, file: &str) -> Option<EntryName> {
        (is_own_name(bucket, "") && is_own_name(file, ENTRY_SUFFIX))
            .then(|| EntryName { bucket: bucket.into(), file: file.into() })
    }
}

impl fmt::Display for EntryName {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.bucket, self.file)
    }
}

/// What is to be compiled.
pub enum Subject<'a> {
    Script(&'a mut Resolver),
    /// An artifact of another bytecode version, by its file name. Its digest is in the stamp.
    Artifact(&'a str),
}

impl Subject<'_> {
    pub(super) fn key(&self, stamp: &Stamp<'_>) -> Digest {
        match self {
            Subject::Script(resolver) => {
                stamp.key(Some((&resolver.script().name, &resolver.script().content.digest())))
            }
            Subject::Artifact(_) => stamp.key(None),
        }
    }
}

/// An entry that this build of `hhy` wrote. Its code is not verified yet.
pub struct Entry<'a> {
    pub artifact: Artifact<'a>,
    pub manifest: Manifest,
    pub graph: Graph,
}

impl<'a> Entry<'a> {
    /// Compares the builder and the compiler with those of `own`.
    pub fn parse(bytes: &'a [u8], own: &Stamp<'_>) -> Result<Entry<'a>, Miss> {
        let artifact = Artifact::parse(bytes)?;
        if artifact.builder.target != own.builder.target {
            return Err(Miss::Target(artifact.builder.target.into()));
        } else if artifact.builder.kernel != own.builder.kernel {
            return Err(Miss::Kernel);
        } else if artifact.builder != own.builder {
            return Err(Miss::Compiler);
        }
        let manifest = artifact.manifest()?;
        if manifest.compiler != own.compiler {
            return Err(Miss::Compiler);
        }
        Ok(Entry { graph: artifact.graph()?, manifest, artifact })
    }

    pub fn stamp(&self) -> Stamp<'_> {
        let Entry { artifact, manifest, .. } = self;
        Stamp {
            builder: artifact.builder,
            compiler: &manifest.compiler,
            policy: artifact.policy,
            recompiled_from: manifest.recompiled_from,
        }
    }

    /// Where its content says that it belongs.
    pub(super) fn name(&self) -> EntryName {
        let script = (self.graph.modules[0].path.as_str(), &self.manifest.modules[0]);
        let key = self.stamp().key(self.manifest.recompiled_from.is_none().then_some(script));
        EntryName { bucket: short_name(&key), file: short_name(&self.artifact.identity()) + ENTRY_SUFFIX }
    }

    pub fn check_name(&self, name: &EntryName) -> Result<(), Miss> {
        if self.name() == *name {
            return Ok(());
        }
        Err(Miss::Damaged(format!(
            "it is an entry for {:?}, under another entry's name",
            self.graph.modules[0].path
        )))
    }

    /// Whether it was compiled from `subject` as that is now, under the policy of `stamp`.
    pub fn fits(&self, stamp: &Stamp<'_>, subject: &mut Subject<'_>) -> Result<(), Miss> {
        let changed = |name: &str| {
            Miss::Changed(Change { is_entry_script: true, path: name.into(), what: "has changed" })
        };
        if self.artifact.policy != stamp.policy {
            return Err(Miss::Policy);
        }
        match (subject, self.manifest.recompiled_from == stamp.recompiled_from) {
            (Subject::Script(resolver), true) => {
                resolver.replay(&self.graph, &self.manifest).map_err(Miss::Changed)
            }
            (Subject::Script(resolver), false) => Err(changed(&resolver.script().name)),
            (Subject::Artifact(_), true) => Ok(()),
            (Subject::Artifact(name), false) => Err(changed(name)),
        }
    }
}
