//! Builds one program.

use super::Order;
use super::previous::Previous;
use crate::failure::{Failure, tell};
use crate::report::{counted, size};
use crate::settings::NamedPolicy;
use crate::{findings, versions};
use hhy_format::artifact::{Artifact, Envelope};
use hhy_project::{BuildOptions, Built, Program};
use hhy_store::signature::Key;
use hhy_store::{Permissions, Resolver, Script, standalone, write_output};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

pub struct Unit {
    pub script: Script,
    pub program: Program,
    pub output: PathBuf,
}

impl Unit {
    pub fn read(source: &Path, output: &Path, policy: &Option<NamedPolicy>) -> Result<Unit, Failure> {
        let script = Script::open(source)?;
        let program = Program::from_disk(&mut Resolver::new(script.clone(), NamedPolicy::in_force(policy)));
        Ok(Unit { script, program, output: output.into() })
    }

    pub(super) fn build(&self, order: &mut Order<'_>, policy: &Option<NamedPolicy>) -> Result<(), Failure> {
        let (artifact, previous) = (self.compile(order, policy)?, Previous::at(&self.output));
        if order.check_only {
            return self.check_output(order, artifact, &previous);
        }
        let shown = self.output.display();
        if previous.has_policy && policy.is_none() && !order.may_drop_policy {
            return Err(Failure::usage(format!(
                "will not overwrite {shown}: it has a policy, and this build has none; give --policy FILE again, or --no-policy"
            )));
        }
        let (artifact, signer) = match &mut order.key {
            Some(key) => {
                (key.sign(&Envelope::parse(&artifact).map_err(Failure::compiler_fault)?)?, Some(key.public()))
            }
            None => previous.signed(&artifact).map_or((artifact, None), |signed| (signed, previous.signer())),
        };
        let bytes = whole_file(order, artifact);
        let permissions = Permissions::Masked(if order.runtime.is_some() { 0o777 } else { 0o666 });
        let write = || -> std::io::Result<bool> {
            order.folder.map_or(Ok(()), fs_err::create_dir_all)?;
            let written = write_output(&self.output, &bytes, permissions)?;
            // Make would otherwise find it out of date for ever.
            if !written && order.depfile.is_some() {
                std::fs::File::open(&self.output)?.set_modified(SystemTime::now())?;
            }
            Ok(written)
        };
        let written = write().map_err(|error| Failure::cannot_write(&self.output, error))?;
        tell(&self.summary(order, if written { "built" } else { "unchanged" }, bytes.len(), signer));
        // That is no reason to refuse: the builder need not hold the key, and `--trust` runs nothing unsigned.
        if let (Some(former), None) = (previous.signer(), signer) {
            tell(&format!(
                "hhy: warning: {shown} is no longer signed by {former}; give --sign KEY, or use `hhy sign`\n"
            ));
        }
        Ok(())
    }

    fn compile(&self, order: &Order<'_>, policy: &Option<NamedPolicy>) -> Result<Vec<u8>, Failure> {
        let (prefix, sources) = (&self.script.prefix, &self.program.sources);
        let mut stamp = versions::stamp(NamedPolicy::text(policy));
        stamp.builder.target = &order.target;
        let built = self.program.build(BuildOptions { stamp, check: !order.no_check, strip: order.strip });
        let Built { artifact, warnings } =
            built.map_err(|errors| findings::refusal(prefix, sources, &errors))?;
        tell(&crate::diagnostics::render_findings(prefix, sources, &warnings));
        let code =
            Artifact::parse(&artifact).and_then(|parsed| parsed.code()).map_err(Failure::compiler_fault)?;
        let reachable = hhy_store::examine_code(code).map_err(Failure::compiler_fault)?;
        if let Err(denial) = NamedPolicy::in_force(policy).admit(reachable) {
            tell(&format!("hhy: warning: {} will refuse to start: {denial}\n", self.output.display()));
        }
        Ok(artifact)
    }

    fn check_output(&self, order: &Order<'_>, artifact: Vec<u8>, previous: &Previous) -> Result<(), Failure> {
        let stale = |how| {
            Failure::refused(format!("{} is {how}; run `hhy build` without --check", self.output.display()))
        };
        if !self.output.is_file() {
            return Err(stale("missing"));
        }
        let found = fs_err::read(&self.output).map_err(Failure::io)?;
        if whole_file(order, previous.signed(&artifact).unwrap_or(artifact)) != found
            || order.key.as_ref().is_some_and(|key| Some(key.public()) != previous.signer())
        {
            return Err(stale("out of date"));
        }
        tell(&format!("{} is up to date\n", self.output.display()));
        Ok(())
    }

    fn summary(&self, order: &Order<'_>, verb: &str, bytes: usize, signer: Option<Key>) -> String {
        let sources = &self.program.sources;
        let facts = [
            Some(counted(sources.modules.len(), "module", "modules")),
            (!sources.assets.is_empty()).then(|| counted(sources.assets.len(), "asset", "assets")),
            Some(size(bytes as u64)),
            Some(if order.strip { "sources stripped" } else { "sources inside" }.into()),
            order
                .runtime
                .as_ref()
                .map(|runtime| format!("standalone for {}", crate::report::inert(&runtime.target))),
            order.policy.map(|path| format!("policy {}", path.display())),
            signer.map(|key| format!("signed by {key}")),
        ];
        format!(
            "{verb} {}: {}\n",
            self.output.display(),
            facts.into_iter().flatten().collect::<Vec<_>>().join(", ")
        )
    }
}

fn whole_file(order: &Order<'_>, artifact: Vec<u8>) -> Vec<u8> {
    match &order.runtime {
        Some(runtime) => standalone::join(runtime.bytes.clone(), &artifact),
        None => artifact,
    }
}
