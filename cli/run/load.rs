//! Gets the code of a script or an artifact: as it lies, from the cache, or from the compiler.

use super::{Code, Engine, Request};
use crate::artifact::Opened;
use crate::cache::{Fresh, Job};
use crate::failure::Failure;
use crate::findings::{self, Texts};
use crate::settings::{self, CacheMode, NamedPolicy};
use crate::with_compiler_stack;
use hhy_format::Capabilities;
use hhy_format::phase::Phase;
use hhy_policy::Policy;
use hhy_project::Program;
use hhy_store::cache::Cache;
use hhy_store::{Resolver, Script};
use hhy_verify::Verified;

pub struct Loaded {
    pub code: Code,
    /// For a tree, it is worked out only under a policy.
    pub capabilities: Capabilities,
    pub assets: Vec<&'static [u8]>,
    pub texts: Texts,
    pub prefix: String,
    pub candidate: Option<(Cache, Fresh)>,
}

pub struct Loader<'a> {
    pub request: &'a Request,
    pub policy: &'a Policy,
}

/// What runs lives until the process ends.
fn keep<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

impl Loaded {
    fn new(code: Code, capabilities: Capabilities, texts: Texts) -> Loaded {
        let assets = match texts {
            Texts::Read(sources) => sources.assets.iter().map(|asset| asset.bytes()).collect(),
            Texts::Carried(_) => Vec::new(),
        };
        Loaded { code, capabilities, assets, texts, prefix: String::new(), candidate: None }
    }

    fn verified(program: Verified, texts: Texts) -> Loaded {
        let program = keep(program);
        Loaded::new(Code::Bytecode(program), program.capabilities(), texts)
    }
}

impl Loader<'_> {
    pub fn script(&self, script: Script, named: Option<NamedPolicy>) -> Result<Loaded, Failure> {
        let prefix = script.prefix.clone();
        let loaded = match self.request.engine {
            Engine::Bytecode => self.through_cache(Job::script(&self.request.file, script, keep(named)))?,
            Engine::Ast => with_compiler_stack(|| {
                let program = Phase::Compile
                    .run(|| Program::from_disk(&mut Resolver::new(script, self.policy.clone())));
                self.tree(keep(program), &prefix)
            })?,
        };
        Ok(Loaded { prefix, ..loaded })
    }

    pub fn artifact(&self, opened: Opened) -> Result<Loaded, Failure> {
        if self.request.engine == Engine::Ast {
            return with_compiler_stack(|| {
                let program = keep(Phase::Compile.run(|| opened.carried_program("--engine ast"))?);
                Phase::Verify.run(|| opened.prove_compiled_from(program))?;
                self.tree(program, "")
            });
        }
        let assets = opened.artifact.assets().map_err(|error| opened.damaged(error))?;
        let loaded = match opened.is_native() {
            true => {
                let program =
                    hhy_store::load_code(&opened.artifact).map_err(|error| opened.damaged(error))?;
                Loaded::verified(program, Texts::Carried(opened.artifact))
            }
            false => self.through_cache(Job::foreign_artifact(opened)?)?,
        };
        Ok(Loaded { assets, ..loaded })
    }

    fn tree(&self, program: &'static Program, prefix: &str) -> Result<Loaded, Failure> {
        let refuse = |errors: Vec<_>| findings::refusal(prefix, &program.sources, &errors);
        program.check_entry().map_err(refuse)?;
        // The engine must not decide whether a policy admits the program.
        let capabilities = match self.policy.is_confined() {
            true => hhy_store::examine_code(&program.compile().map_err(refuse)?)
                .map_err(Failure::compiler_fault)?,
            false => Capabilities::NONE,
        };
        Ok(Loaded::new(Code::Tree(&program.project), capabilities, Texts::Read(&program.sources)))
    }

    fn through_cache(&self, mut job: Job) -> Result<Loaded, Failure> {
        let mode = CacheMode::of_run(self.request.cache)?;
        let cache = if mode == CacheMode::Off { None } else { settings::cache()? };
        if let Some(cache) = &cache
            && let Ok(hit) = Phase::Checksum.run(|| job.find(cache))
        {
            cache.note_hit(&hit, &self.request.file);
            return Ok(Loaded::verified(hit.program, job.into_texts()));
        }
        let fresh = Phase::Compile.run(|| job.compile())?;
        let mut loaded = Loaded::verified(fresh.verify()?, Texts::Read(fresh.sources));
        match cache {
            // Trouble with the cache is never the user's error.
            Some(cache) if mode == CacheMode::Always => _ = fresh.store(&cache),
            Some(cache) => loaded.candidate = Some((cache, fresh)),
            None => {}
        }
        Ok(loaded)
    }
}
