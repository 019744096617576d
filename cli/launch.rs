//! Takes a request to a program that is ready to run, runs it, and shows how it ended.

use crate::diagnostics;
use crate::failure::{Failure, REFUSED, tell};
use crate::run::{Engine, Request};
use crate::with_compiler_stack;
use hhy_format::ModuleId;
use hhy_host::{Outcome, RunOptions};
use hhy_project::Program;
use hhy_store::{Script, Sources};
use hhy_syntax::{Diagnostic, Project};
use hhy_verify::Verified;

#[derive(Clone, Copy)]
pub enum Code {
    Tree(&'static Project),
    Bytecode(&'static Verified),
}

pub struct Launch {
    pub code: Code,
    pub options: RunOptions,
    sources: &'static Sources,
}

impl Launch {
    pub fn prepare(request: Request) -> Result<Launch, Failure> {
        let script = Script::open(&request.file)?;
        let prefix = script.prefix.clone();
        with_compiler_stack(|| {
            let Program { project, sources } = &*Box::leak(Box::new(Program::from_script(script)));
            let refuse = |module, errors: &[Diagnostic]| Failure {
                status: REFUSED,
                text: render(&prefix, sources, module, errors),
            };
            if let Err(errors) = &project.modules[0].syntax {
                return Err(refuse(0, errors));
            }
            let code = match request.engine {
                Engine::Ast => Code::Tree(project),
                Engine::Bytecode => {
                    let image =
                        hhy_codegen::compile(project).map_err(|(module, error)| refuse(module, &[error]))?;
                    Code::Bytecode(Box::leak(Box::new(
                        hhy_verify::verify(image.leak()).map_err(Failure::refused)?,
                    )))
                }
            };
            let options = RunOptions {
                args: request.args,
                limits: request.limits.resolve(),
                dry_run: request.dry_run,
                jit: !request.no_jit,
                policy: Default::default(),
                path_prefix: prefix,
                assets: sources.assets.iter().map(|asset| asset.bytes()).collect(),
            };
            Ok(Launch { code, options, sources })
        })
    }

    /// Runs the program, shows any uncaught error, and gives the exit status.
    pub fn run(self) -> u8 {
        let prefix = self.options.path_prefix.clone();
        let outcome = match self.code {
            Code::Tree(project) => hhy_host::run_ast(project, self.options),
            Code::Bytecode(program) => hhy_host::run_verified(program, self.options),
        };
        match outcome {
            Outcome::Exit(status) => status,
            Outcome::Uncaught { status, module, pos, payload, help, stack } => {
                let (path, source) = file(&prefix, self.sources, module);
                tell(&diagnostics::render_uncaught(
                    &path,
                    Some(source),
                    pos,
                    &payload,
                    help.as_deref(),
                    &stack,
                ));
                status
            }
            Outcome::ModuleSyntax { module, errors } => {
                let errors: Vec<_> =
                    errors.into_iter().map(|(pos, text)| Diagnostic::syntax(pos, text)).collect();
                tell(&render(&prefix, self.sources, module, &errors));
                REFUSED
            }
        }
    }
}

fn file<'a>(prefix: &str, sources: &'a Sources, module: ModuleId) -> (String, &'a [u8]) {
    let path = &sources.graph.modules[module as usize].path;
    (
        if path.starts_with('/') { path.clone() } else { format!("{prefix}{path}") },
        sources.modules[module as usize].bytes(),
    )
}

fn render(prefix: &str, sources: &Sources, module: ModuleId, errors: &[Diagnostic]) -> String {
    let (path, source) = file(prefix, sources, module);
    errors.iter().map(|error| diagnostics::render(&path, Some(source), error)).collect()
}
