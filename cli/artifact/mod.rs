//! An artifact that the user named, and the commands that work on one.

pub mod inspect;
pub mod sign;
pub mod verify;

use crate::failure::Failure;
use crate::versions::{self, THIS};
use crate::with_compiler_stack;
use hhy_format::Capabilities;
use hhy_format::artifact::{ANY_TARGET, Artifact, Digest, ENVELOPE_VERSION, FormatError, Manifest, Section};
use hhy_policy::PolicyFile;
use hhy_project::Program;
use hhy_store::{ArtifactFile, Sources};
use std::fmt::Display;
use std::path::{Path, PathBuf};

/// Its checksum holds.
pub struct Opened {
    pub path: PathBuf,
    pub artifact: Artifact<'static>,
    /// In a standalone program, the length of the executable before it.
    pub runtime_bytes: Option<u64>,
}

impl Opened {
    pub fn open(path: &Path) -> Result<Opened, Failure> {
        Opened::new(path, ArtifactFile::open(path)?)
    }

    pub fn new(path: &Path, file: ArtifactFile) -> Result<Opened, Failure> {
        match Artifact::parse(file.bytes.leak()) {
            Ok(artifact) => Ok(Opened { path: path.into(), artifact, runtime_bytes: file.runtime_bytes }),
            Err(FormatError::UnknownEnvelope { version, builder }) => Err(Failure::refused(format!(
                "{} was built by {} with envelope version {version}, and this is hhy {}, which reads version \
                 {ENVELOPE_VERSION}; upgrade hhy, or build it again with this one",
                path.display(),
                builder.map_or("another hhy".into(), |version| format!("hhy {version}")),
                THIS.version,
            ))),
            Err(error) => Err(Failure::damaged(path, error)),
        }
    }

    /// `what` follows the file's path.
    pub fn refusal(&self, what: impl Display) -> Failure {
        Failure::refused(format!("{} {what}", self.path.display()))
    }

    pub fn damaged(&self, why: impl Display) -> Failure {
        Failure::damaged(&self.path, why)
    }

    /// Whether its code is of this build's bytecode version. If not, the program is its sources.
    pub fn is_native(&self) -> bool {
        self.artifact.builder.shares_bytecode(&THIS)
    }

    pub fn digest(&self) -> Digest {
        blake3::hash(self.artifact.envelope.bytes()).into()
    }

    pub fn check_target(&self) -> Result<(), Failure> {
        match self.artifact.builder.target {
            target if target == ANY_TARGET || target == THIS.target => Ok(()),
            target => Err(self.refusal(format_args!(
                "was built for {target}, and this hhy runs on {}; build it again without --target",
                THIS.target
            ))),
        }
    }

    /// Whether it has code or sources that this `hhy` can use.
    pub fn check_runnable(&self) -> Result<(), Failure> {
        if self.is_native() || self.artifact.has_sources() {
            return Ok(());
        }
        Err(self.refusal(format_args!(
            "was built by {} with --strip, and this is {}; build it again with this hhy, or run it with that one",
            versions::describe(&self.artifact.builder),
            versions::describe(&THIS),
        )))
    }

    pub fn policy(&self) -> Result<Option<PolicyFile>, Failure> {
        let file = self.artifact.policy.map(|text| PolicyFile::parse(text.as_bytes())).transpose();
        file.map_err(|why| {
            let why = crate::report::inert(why.lines().last().unwrap_or_default());
            self.refusal(format_args!("has a policy that this hhy cannot enforce ({why}); upgrade hhy"))
        })
    }

    /// `None` for an artifact of another bytecode version, whose manifest cannot be read.
    pub fn manifest(&self) -> Result<Option<Manifest>, Failure> {
        self.is_native().then(|| self.artifact.manifest()).transpose().map_err(|error| self.damaged(error))
    }

    /// Parses the sources inside, which `purpose` needs.
    pub fn carried_program(&self, purpose: &str) -> Result<Program, Failure> {
        self.check_runnable()?;
        if !self.artifact.has_sources() {
            return Err(self.refusal(format_args!("was built with --strip, and {purpose} needs its sources")));
        }
        Ok(Program::from_sources(Sources::carried_by(&self.artifact).map_err(|error| self.damaged(error))?))
    }

    /// The sources inside, and the code that they compile to here.
    pub fn recompile(&self) -> Result<(Program, Vec<u8>), Failure> {
        let program = self.carried_program("compiling it again")?;
        let code = program.compile().map_err(|errors| {
            let builder = versions::describe(&self.artifact.builder);
            let mut failure = self.refusal(format_args!(
                "was built by {builder}, and its sources do not compile here; run it with that hhy"
            ));
            failure.text += &crate::diagnostics::render_findings("", &program.sources, &errors);
            failure
        })?;
        Ok((program, code))
    }

    /// Proves that what would run is what `program` compiles to.
    pub fn prove_compiled_from(&self, program: &Program) -> Result<(), Failure> {
        let Some(manifest) = self.manifest()? else { return Ok(()) };
        if program.compile().is_ok_and(|code| self.artifact.code() == Ok(&code)) {
            Ok(())
        } else if manifest.compiler == versions::COMPILER {
            Err(self.refusal("holds code that is not what its sources compile to; do not trust it"))
        } else {
            Err(self.refusal(format_args!(
                "holds code that is not what its sources compile to here; it says that compiler {} built it, so check it with that hhy",
                manifest.compiler
            )))
        }
    }

    /// Checks every section, and gives what the program that this `hhy` would run can reach.
    pub fn examine(&self) -> Result<Capabilities, Failure> {
        self.policy()?;
        let Some(manifest) = self.manifest()? else {
            let code = with_compiler_stack(|| self.recompile())?.1;
            return hhy_store::examine_code(&code).map_err(Failure::compiler_fault);
        };
        self.check_sections(&manifest).map_err(|error| self.damaged(error))?;
        hhy_store::examine_code(self.artifact.code().map_err(|error| self.damaged(error))?)
            .map_err(|error| self.damaged(error))
    }

    /// Whether the lasting sections are the ones that the manifest describes.
    fn check_sections(&self, manifest: &Manifest) -> Result<(), FormatError> {
        let (artifact, digest) = (&self.artifact, |bytes| Digest::from(blake3::hash(bytes)));
        let graph = artifact.graph()?;
        let agrees = [
            (
                Section::Imports,
                (graph.modules.len(), graph.assets.len()) == (manifest.modules.len(), manifest.assets.len()),
            ),
            (Section::Assets, artifact.assets()?.into_iter().map(digest).eq(manifest.assets.iter().copied())),
            (
                Section::Sources,
                artifact.envelope.section(Section::Sources).map(digest) == manifest.embedded_sources,
            ),
        ];
        agrees
            .into_iter()
            .try_for_each(|(section, agrees)| agrees.then_some(()).ok_or(FormatError::Section(section)))?;
        artifact.has_sources().then(|| Sources::carried_by(artifact)).transpose().map(drop)
    }
}
