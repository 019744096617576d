//! Takes a request to a program that is ready to run, runs it, and shows how it ended.

use super::Request;
use super::load::{Loaded, Loader};
use crate::artifact::Opened;
use crate::cache::Fresh;
use crate::failure::{Failure, REFUSED, tell};
use crate::findings::Texts;
use crate::settings::{self, NamedPolicy};
use crate::{diagnostics, standalone};
use hhy_format::phase::Phase;
use hhy_format::{ChosenLimits, Limit, ModuleId};
use hhy_host::{Outcome, RunOptions};
use hhy_policy::{Origin, Policy};
use hhy_store::cache::Cache;
use hhy_store::{Input, shown_path};
use hhy_syntax::Project;
use hhy_verify::Verified;

#[derive(Clone, Copy)]
pub enum Code {
    Tree(&'static Project),
    Bytecode(&'static Verified),
}

impl Code {
    pub fn module_path(self, module: ModuleId) -> &'static str {
        match self {
            Code::Tree(project) => project.modules.get(module as usize).map_or("", |module| &module.path),
            Code::Bytecode(program) => {
                program.module_paths().get(module as usize).copied().unwrap_or_default()
            }
        }
    }
}

pub struct Launch {
    pub code: Code,
    pub options: RunOptions,
    limits: ChosenLimits,
    texts: Texts,
    /// What the cache will store if this run shows that it is worth it.
    candidate: Option<(Cache, Fresh)>,
}

impl Launch {
    pub fn prepare(request: Request) -> Result<Launch, Failure> {
        let input = Phase::Read.run(|| Input::open(&request.file))?;
        Launch::prepare_opened(request, input)
    }

    pub fn prepare_opened(request: Request, input: Input) -> Result<Launch, Failure> {
        let refuse = |why: &dyn std::fmt::Display| {
            Failure::refused(format!("{} is refused: {why}", request.file.display()))
        };
        let trust_names = settings::trust_names(&request.trust);
        let trust = settings::read_trust(&trust_names)?;
        let named = NamedPolicy::of_run(request.policy.as_ref())?;
        let mut policy = NamedPolicy::in_force(&named);
        // Under the receiver's policy, an artifact's own cannot raise a default.
        let chosen =
            if named.is_some() { policy.bound(request.limits).with_defaults() } else { request.limits };
        let Loaded { code, capabilities, assets, texts, prefix, candidate } = match input {
            Input::Script(_) if trust.is_some() => {
                return Err(refuse(&"a source file is not signed; build it with `hhy build --sign KEY`"));
            }
            Input::Script(script) => Loader { request: &request, policy: &policy }.script(script, named)?,
            Input::Artifact(file) => {
                let opened = Phase::Checksum.run(|| Opened::new(&request.file, file))?;
                if let Some(trust) = trust {
                    trust.check(&opened.artifact.envelope).map_err(|why| refuse(&why))?;
                }
                opened.check_target()?;
                if let Some(own) = opened.policy()? {
                    policy.narrow(&own, Origin::Artifact);
                }
                Loader { request: &request, policy: &policy }.artifact(opened)?
            }
        };
        if policy.is_confined() {
            policy.admit(capabilities).map_err(|denial| refuse(&denial))?;
            settings::standing_files().chain(trust_names).for_each(|path| policy.protect(&path));
        }
        let limits = policy.bound(chosen);
        let options = RunOptions {
            args: request.args,
            limits: limits.resolve(),
            dry_run: request.dry_run,
            jit: !request.no_jit,
            policy,
            path_prefix: prefix,
            assets,
        };
        Ok(Launch { code, options, limits, texts, candidate })
    }

    /// Runs the program, shows any uncaught error, and gives the exit status.
    pub fn run(self) -> u8 {
        let Launch { code, options, limits, texts, candidate } = self;
        let prefix = options.path_prefix.clone();
        let policy = options.policy.clone();
        let file = |module| (shown_path(&prefix, code.module_path(module)), texts.of(module));
        let outcome = match code {
            Code::Tree(project) => hhy_host::run_ast(project, options),
            Code::Bytecode(program) => hhy_host::run_verified(program, options),
        };
        let status = match outcome {
            Outcome::Exit(status) => status,
            Outcome::Uncaught { status, module, pos, payload, help, stack } => {
                let (path, source) = file(module);
                let help = Limit::reported_by(&payload)
                    .and_then(|limit| advice_to_raise(limit, limits, &policy))
                    .or(help)
                    .or_else(|| diagnostics::explain(&*texts.sources()?, module, pos, &payload, &[]));
                tell(&diagnostics::render_uncaught(
                    &path,
                    source.as_deref(),
                    pos,
                    &payload,
                    help.as_deref(),
                    &stack,
                ));
                status
            }
            Outcome::ModuleSyntax { module, errors } => {
                let (path, source) = file(module);
                tell(&diagnostics::render_module_syntax(&path, source.as_deref(), errors));
                REFUSED
            }
        };
        if let Some((cache, fresh)) = candidate {
            fresh.store_if_worthwhile(&cache);
        }
        status
    }
}

/// How to raise `limit` where `--limit`, which the runtime advises, would not.
fn advice_to_raise(limit: Limit, in_force: ChosenLimits, policy: &Policy) -> Option<String> {
    policy.advice_to_raise(limit, in_force).or_else(|| {
        let name = limit.name();
        standalone::is_standalone().then(|| {
            format!("set `{name}` under [limits] in each policy that it runs under, or build it with one")
        })
    })
}
