//! Shows the compiler's findings against the sources that they are about.

use crate::diagnostics;
use crate::failure::{Failure, REFUSED};
use hhy_format::ModuleId;
use hhy_format::artifact::Artifact;
use hhy_project::Finding;
use hhy_store::Sources;
use std::borrow::Cow;

/// Where the excerpts of errors come from.
pub enum Texts {
    Read(&'static Sources),
    Carried(Artifact<'static>),
}

impl Texts {
    pub fn of(&self, module: ModuleId) -> Option<Cow<'static, [u8]>> {
        match self {
            Texts::Read(sources) => sources.modules.get(module as usize).map(|file| file.bytes().into()),
            Texts::Carried(artifact) => artifact.source(module as usize).map(Cow::Owned),
        }
    }

    /// `None` for a stripped artifact.
    pub fn sources(&self) -> Option<Cow<'static, Sources>> {
        match self {
            Texts::Read(sources) => Some(Cow::Borrowed(sources)),
            Texts::Carried(artifact) if artifact.has_sources() => {
                Sources::carried_by(artifact).ok().map(Cow::Owned)
            }
            Texts::Carried(_) => None,
        }
    }
}

pub fn refusal(prefix: &str, sources: &Sources, findings: &[Finding]) -> Failure {
    Failure { status: REFUSED, text: diagnostics::render_findings(prefix, sources, findings) }
}
