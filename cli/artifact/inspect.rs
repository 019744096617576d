//! `hhy inspect`: what an artifact is, who built it, and what it can touch.

use super::Opened;
use crate::commands::{files_argument, one_file};
use crate::failure::{Failure, Status};
use crate::report::{self, format_option, inert, size, wants_json};
use crate::versions;
use clap::{ArgMatches, Command};
use hhy_format::Capabilities;
use hhy_format::artifact::{Builder, Digest, ENVELOPE_VERSION, Graph, Manifest, Section, hex};
use hhy_store::signature::{Distrust, Key, signer_of};
use serde_json::json;

const UNCONFINED_COMMANDS: &str = "a command that the program runs is not itself confined by any policy";

pub fn define(command: Command) -> Command {
    command
        .about("Show what an artifact holds, who signed it, and what it can touch")
        .args([format_option(), files_argument("An artifact or a standalone program")])
        .after_help("Example:\n  hhy inspect --format json app.hhyc")
}

struct Inspection {
    opened: Opened,
    manifest: Option<Manifest>,
    graph: Graph,
    /// Unknown if this `hhy` has nothing that it could run.
    capabilities: Option<Capabilities>,
    signer: Result<Key, Distrust>,
}

pub fn execute(matches: &ArgMatches) -> Status {
    let json = wants_json(matches)?;
    let inspection = Inspection::of(Opened::open(one_file(matches, "inspect")?)?)?;
    if json { report::print_json(inspection.as_json()) } else { report::print(inspection.as_text()) }?;
    Ok(0)
}

impl Inspection {
    fn of(opened: Opened) -> Result<Inspection, Failure> {
        Ok(Inspection {
            capabilities: opened.check_runnable().is_ok().then(|| opened.examine()).transpose()?,
            manifest: opened.manifest()?,
            graph: opened.artifact.graph().map_err(|error| opened.damaged(error))?,
            signer: signer_of(&opened.artifact.envelope),
            opened,
        })
    }

    /// The modules and the assets, each with its digest where the manifest can be read.
    fn files(&self) -> [Vec<(&str, Option<String>)>; 2] {
        let digest = |digests: Option<&Vec<Digest>>, index: usize| digests?.get(index).map(hex);
        let (modules, assets) =
            self.manifest.as_ref().map(|manifest| (&manifest.modules, &manifest.assets)).unzip();
        [
            self.graph
                .modules
                .iter()
                .enumerate()
                .map(|(id, module)| (module.path.as_str(), digest(modules, id)))
                .collect(),
            self.graph
                .assets
                .iter()
                .enumerate()
                .map(|(index, path)| (path.as_str(), digest(assets, index)))
                .collect(),
        ]
    }

    fn sections(&self) -> impl Iterator<Item = (String, usize)> {
        let name = |kind| {
            Section::ALL
                .into_iter()
                .find(|&known| known as u32 == kind)
                .map_or(format!("kind {kind}"), Section::name)
        };
        self.opened.artifact.envelope.sections().iter().map(move |&(kind, bytes)| (name(kind), bytes.len()))
    }

    /// Which of its two programs this `hhy` would run: a word, and a sentence.
    fn runs(&self) -> (&'static str, &'static str) {
        match (self.opened.is_native(), self.capabilities) {
            _ if self.opened.check_target().is_err() => {
                ("nothing", "not here: it is built for another target")
            }
            (true, _) => ("code", "its own code, which passes the verifier"),
            (false, Some(_)) => {
                ("sources", "its sources, compiled again, since its bytecode is of another version")
            }
            (false, None) => ("nothing", "not here: it is stripped, and its bytecode is of another version"),
        }
    }

    fn notes(&self) -> Option<&'static str> {
        self.capabilities
            .filter(|reachable| reachable.contains(Capabilities::RUN))
            .map(|_| UNCONFINED_COMMANDS)
    }

    fn as_json(&self) -> serde_json::Value {
        let artifact = &self.opened.artifact;
        let Builder { version, language, bytecode, kernel, target } = artifact.builder;
        let [modules, assets] = self.files().map(|files| {
            files
                .into_iter()
                .map(|(path, digest)| json!({ "path": path, "digest": digest }))
                .collect::<Vec<_>>()
        });
        json!({
            "path": self.opened.path.to_string_lossy(),
            "bytes": artifact.envelope.bytes().len(),
            "standalone": self.opened.runtime_bytes.is_some(),
            "identity": {
                "digest": hex(&artifact.identity()), "hhy": version, "envelope": ENVELOPE_VERSION, "language": language,
                "bytecode": bytecode, "kernel": kernel, "target": target,
                "compiler": self.manifest.as_ref().map(|manifest| &manifest.compiler),
            },
            "runs": self.runs().0,
            "sources": artifact.has_sources(),
            "modules": modules,
            "assets": assets,
            "sections": self.sections().map(|(name, bytes)| json!({ "name": name, "bytes": bytes })).collect::<Vec<_>>(),
            "capabilities": self.capabilities.map(|reachable| reachable.names().collect::<Vec<_>>()),
            "policy": artifact.policy,
            "signature": match self.signer { Ok(_) => "valid", Err(Distrust::Unsigned) => "none", Err(_) => "invalid" },
            "signer": self.signer.ok().map(|key| json!({ "fingerprint": key.to_string(), "key": key.to_openssh() })),
            "notes": self.notes().as_slice(),
        })
    }

    fn as_text(&self) -> String {
        let artifact = &self.opened.artifact;
        let mut text = String::new();
        let mut field = |label: &str, lines: Vec<String>| {
            for (index, line) in lines.iter().enumerate() {
                text += format!("{:14}{}", if index == 0 { label } else { "" }, inert(line)).trim_end();
                text.push('\n');
            }
        };
        let runtime = self
            .opened
            .runtime_bytes
            .map(|bytes| format!(", in a standalone program with a runtime of {}", size(bytes)));
        let bytes = size(artifact.envelope.bytes().len() as u64);
        field(
            "artifact",
            vec![format!("{} ({bytes}{})", self.opened.path.display(), runtime.unwrap_or_default())],
        );
        field("identity", vec![hex(&artifact.identity())]);
        field("built by", vec![versions::describe(&artifact.builder)]);
        field("compiler", self.manifest.iter().map(|manifest| manifest.compiler.clone()).collect());
        field("target", vec![artifact.builder.target.into()]);
        field("runs", vec![self.runs().1.into()]);
        field(
            "sources",
            vec![if artifact.has_sources() { "inside, without comments" } else { "stripped" }.into()],
        );
        let reachable =
            self.capabilities.map_or("unknown".into(), |set| set.names().collect::<Vec<_>>().join(", "));
        field("capabilities", vec![if reachable.is_empty() { "none".into() } else { reachable }]);
        field("note", self.notes().map(String::from).into_iter().collect());
        let policy = artifact
            .policy
            .map_or("none", |text| if text.trim().is_empty() { "allows nothing" } else { text.trim() });
        field("policy", policy.lines().map(String::from).collect());
        field(
            "signer",
            vec![match self.signer {
                Ok(key) => key.to_string(),
                Err(Distrust::Unsigned) => "none".into(),
                Err(why) => format!("INVALID: {why}"),
            }],
        );
        for (label, files) in ["modules", "assets"].into_iter().zip(self.files()) {
            let line = |(path, digest): (&str, Option<String>)| {
                digest.map_or(path.into(), |digest| format!("{digest}  {path}"))
            };
            field(label, files.into_iter().map(line).collect());
        }
        field("sections", self.sections().map(|(name, bytes)| format!("{name:10}{bytes:>10} B")).collect());
        text
    }
}
