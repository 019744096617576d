//! One program's way through the cache: looking it up, and compiling it on a miss.

use super::fresh::{Cost, Fresh, cpu_time};
use crate::artifact::Opened;
use crate::failure::Failure;
use crate::findings::{self, Texts};
use crate::settings::NamedPolicy;
use crate::{versions, with_compiler_stack};
use hhy_format::artifact::Stamp;
use hhy_project::Program;
use hhy_store::cache::{Cache, Hit, Miss, Subject};
use hhy_store::{Input, Resolver, Script};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

enum Material {
    Script(Box<Resolver>),
    Foreign(Box<Opened>),
}

pub struct Job {
    path: PathBuf,
    stamp: Stamp<'static>,
    material: Material,
}

impl Job {
    pub fn script(path: &Path, script: Script, policy: &'static Option<NamedPolicy>) -> Job {
        Job {
            path: path.into(),
            stamp: versions::stamp(NamedPolicy::text(policy)),
            material: Material::Script(Box::new(Resolver::new(script, NamedPolicy::in_force(policy)))),
        }
    }

    /// An artifact of another bytecode version, which has to be compiled again from its sources.
    pub fn foreign_artifact(opened: Opened) -> Result<Job, Failure> {
        opened.check_runnable()?;
        let stamp = Stamp { recompiled_from: Some(opened.digest()), ..versions::stamp(None) };
        Ok(Job { path: opened.path.clone(), stamp, material: Material::Foreign(Box::new(opened)) })
    }

    /// `None` for an artifact that runs as it is, and so never needs the cache.
    pub fn open(path: &Path, policy: &'static Option<NamedPolicy>) -> Result<Option<Job>, Failure> {
        match Input::open(path)? {
            Input::Script(script) => Ok(Some(Job::script(path, script, policy))),
            Input::Artifact(file) => Some(Opened::new(path, file)?)
                .filter(|opened| !opened.is_native())
                .map(Job::foreign_artifact)
                .transpose(),
        }
    }

    /// What errors show before each module's path.
    pub fn prefix(&self) -> &str {
        match &self.material {
            Material::Script(resolver) => &resolver.script().prefix,
            Material::Foreign(_) => "",
        }
    }

    fn ask<T>(&mut self, question: impl FnOnce(&Stamp<'_>, &mut Subject<'_>, &Path) -> T) -> T {
        let name = self.path.to_string_lossy();
        let mut subject = match &mut self.material {
            Material::Script(resolver) => Subject::Script(resolver),
            Material::Foreign(_) => Subject::Artifact(&name),
        };
        question(&self.stamp, &mut subject, &self.path)
    }

    pub fn find(&mut self, cache: &Cache) -> Result<Hit, Miss> {
        self.ask(|stamp, subject, path| cache.find(stamp, subject, path))
    }

    pub fn explain(&mut self, cache: &Cache) -> Result<Hit, Miss> {
        self.ask(|stamp, subject, path| cache.explain(stamp, subject, path))
    }

    /// After a hit: the files that were just hashed, or else the artifact that carries the sources.
    pub fn into_texts(self) -> Texts {
        match self.material {
            Material::Script(mut resolver) => Texts::Read(Box::leak(Box::new(resolver.restart()))),
            Material::Foreign(opened) => Texts::Carried(opened.artifact),
        }
    }

    pub fn compile(mut self) -> Result<Fresh, Failure> {
        let (started, cpu_before) = (Instant::now(), cpu_time());
        let (Program { project, sources }, image, reading) =
            with_compiler_stack(|| match &mut self.material {
                Material::Script(resolver) => {
                    let read_before = resolver.time_reading();
                    let program = Program::from_disk(resolver);
                    let image = program.compile();
                    let image = image.map_err(|errors| {
                        findings::refusal(&resolver.script().prefix, &program.sources, &errors)
                    })?;
                    Ok::<_, Failure>((program, image, resolver.time_reading() - read_before))
                }
                Material::Foreign(opened) => {
                    opened.recompile().map(|(program, image)| (program, image, Duration::ZERO))
                }
            })?;
        drop(project);
        let cost = Cost::measure(started, cpu_before, reading);
        let Job { path, stamp, .. } = self;
        Ok(Fresh { path, stamp, sources: Box::leak(Box::new(sources)), image: image.leak(), cost })
    }
}
