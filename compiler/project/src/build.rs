//! Compiles a program, alone or into an artifact.

use crate::program::{Program, threads_for};
use hhy_codegen::workers;
use hhy_format::artifact::{Stamp, pack_source};
use hhy_format::{ModuleId, Pos};
use hhy_syntax::Diagnostic;

/// A diagnostic, with the module that it is about.
pub type Finding = (ModuleId, Diagnostic);

#[derive(Clone, Copy, Debug)]
pub struct BuildOptions<'a> {
    pub stamp: Stamp<'a>,
    pub check: bool,
    pub strip: bool,
}

pub struct Built {
    pub artifact: Vec<u8>,
    pub warnings: Vec<Finding>,
}

impl Program {
    /// No engine can start if the entry script does not parse. Other modules fail when they are reached.
    pub fn check_entry(&self) -> Result<(), Vec<Finding>> {
        match &self.project.modules[0].syntax {
            Ok(_) => Ok(()),
            Err(errors) => Err(errors.iter().map(|error| (0, error.clone())).collect()),
        }
    }

    /// The code image. The checker is not run.
    pub fn compile(&self) -> Result<Vec<u8>, Vec<Finding>> {
        self.check_entry()?;
        hhy_codegen::compile(&self.project).map_err(|finding| vec![finding])
    }

    /// Checking, hashing and packing need nothing from the compiler, so they go on beside it.
    pub fn build(&self, options: BuildOptions<'_>) -> Result<Built, Vec<Finding>> {
        self.check_entry()?;
        let threads = threads_for(self.sources.files().map(|(_, file)| file.bytes()));
        let check = || if options.check { hhy_syntax::check(&self.project) } else { Vec::new() };
        let pack = || {
            self.sources.files().for_each(|(_, file)| _ = file.digest());
            let modules = self.sources.modules.iter();
            (!options.strip).then(|| {
                modules
                    .map(|module| pack_source(&hhy_syntax::strip_comments(module.bytes())))
                    .collect::<Vec<_>>()
            })
        };
        let (code, (findings, packed)) =
            workers::join(threads, || self.compile(), || workers::join(threads, check, pack));
        if findings.iter().any(|(_, diagnostic)| diagnostic.is_error()) {
            return Err(findings);
        }
        match self.sources.to_artifact(options.stamp, &code?, packed.as_deref()) {
            Ok(artifact) => Ok(Built { artifact, warnings: findings }),
            Err(error) => Err(vec![(
                0,
                Diagnostic::syntax(Pos::default(), format!("no artifact can hold the program: {error}")),
            )]),
        }
    }
}
