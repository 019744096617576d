//! `hhy verify`: every check of loading, and some that a run has no time for.

use super::Opened;
use crate::commands::{files, files_argument, flag, path_option};
use crate::failure::{Failure, Status, tell};
use crate::report::{self, format_option, inert, wants_json};
use crate::{settings, with_compiler_stack};
use clap::{ArgMatches, Command};
use hhy_format::artifact::{Digest, Graph};
use hhy_project::Program;
use hhy_store::signature::{Distrust, Key, Trust, signer_of};
use hhy_store::{Content, Script, Sources};
use serde_json::json;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

pub fn define(command: Command) -> Command {
    command
        .about("Check artifacts without running them")
        .args([
            path_option("sources", "DIR", "Name each file that differs from the sources in this folder"),
            flag("rebuild", "Prove that the code is what its sources compile to"),
            settings::trust_option(),
            format_option(),
            files_argument("Artifacts or standalone programs"),
        ])
        .after_help("Example:\n  hhy verify --trust team.pub --sources . --rebuild app.hhyc")
}

struct Checks<'a> {
    trust: Option<Trust>,
    folder: Option<&'a PathBuf>,
    rebuild: bool,
}

#[derive(Default)]
struct Findings {
    passed: Vec<&'static str>,
    signer: Option<Key>,
    /// Each file's path, and how it differs.
    differences: Vec<(String, &'static str)>,
}

impl Checks<'_> {
    fn apply(&self, path: &Path, findings: &mut Findings) -> Result<(), Failure> {
        let opened = Opened::open(path)?;
        findings.passed.push("checksum");
        let envelope = &opened.artifact.envelope;
        findings.signer =
            match self.trust.as_ref().map_or_else(|| signer_of(envelope), |trust| trust.check(envelope)) {
                Err(Distrust::Unsigned) if self.trust.is_none() => None,
                signer => Some(signer.map_err(|why| opened.refusal(format_args!("is refused: {why}")))?),
            };
        findings.passed.extend(
            findings.signer.map(|_| if self.trust.is_some() { "trusted signature" } else { "signature" }),
        );
        opened.examine()?;
        findings.passed.push(if opened.is_native() { "code" } else { "recompiled code" });
        let on_disk = self.folder.map(|folder| compare_sources(&opened, folder, findings)).transpose()?;
        if self.rebuild {
            let inside = opened.artifact.has_sources() || on_disk.is_none();
            let inside = inside.then(|| opened.carried_program("--rebuild without --sources")).transpose()?;
            inside.iter().chain(&on_disk).try_for_each(|program| opened.prove_compiled_from(program))?;
            findings.passed.push("rebuild");
        }
        // A standalone program brings the runtime for its target along.
        if opened.runtime_bytes.is_none() { opened.check_target() } else { Ok(()) }
    }
}

/// Gives the program in `folder`, if it is the artifact's.
fn compare_sources(opened: &Opened, folder: &Path, findings: &mut Findings) -> Result<Program, Failure> {
    fs_err::read_dir(folder).map_err(Failure::io)?;
    let graph = opened.artifact.graph().map_err(|error| opened.damaged(error))?;
    let entry = folder.join(Path::new(&graph.modules[0].path).file_name().unwrap_or_default());
    let program = entry.is_file().then(|| Script::open(&entry)).transpose()?.map(Program::from_script);
    findings.differences = match &program {
        Some(program) => differences(opened, &graph, &program.sources)?,
        None => vec![(graph.modules[0].path.clone(), "is missing")],
    };
    if let Some(program) = program.filter(|_| findings.differences.is_empty()) {
        findings.passed.push("sources");
        return Ok(program);
    }
    let lines: String =
        findings.differences.iter().map(|(path, how)| format!("\n  {} {how}", inert(path))).collect();
    Err(opened.refusal(format_args!("was not built from the sources in {}:{lines}", folder.display())))
}

fn differences(
    opened: &Opened,
    graph: &Graph,
    found: &Sources,
) -> Result<Vec<(String, &'static str)>, Failure> {
    let digests: Vec<Digest> =
        opened.manifest()?.map_or_else(Vec::new, |manifest| [manifest.modules, manifest.assets].concat());
    // A manifest only claims what the sources were, so the text inside is compared too.
    let carried = opened.artifact.has_sources().then(|| Sources::carried_by(&opened.artifact)).transpose();
    let carried = carried.map_err(|error| opened.damaged(error))?;
    let carried: Vec<_> = carried.iter().flat_map(Sources::files).map(|(_, file)| file.bytes()).collect();
    let is_same = |index: usize, file: &Content| {
        let as_carried = |inside: &&[u8]| match index < graph.modules.len() {
            true => *inside == hhy_syntax::strip_comments(file.bytes()),
            false => *inside == file.bytes(),
        };
        digests.get(index).is_none_or(|digest| *digest == file.digest())
            && carried.get(index).is_none_or(as_carried)
    };
    let on_disk: HashMap<_, _> = found.files().collect();
    let paths = graph.modules.iter().map(|module| &module.path).chain(&graph.assets);
    let mut differences: Vec<_> = (paths.enumerate())
        .filter_map(|(index, path)| match on_disk.get(path.as_str()) {
            Some(file) if is_same(index, file) => None,
            Some(_) => Some((path.clone(), "differs")),
            None => Some((path.clone(), "is missing, or no longer used")),
        })
        .collect();
    if differences.is_empty() {
        let rewired = graph.modules.iter().zip(&found.graph.modules).filter(|(then, now)| then != now);
        differences.extend(
            rewired.take(1).map(|(module, _)| (module.path.clone(), "has an import that leads elsewhere")),
        );
    }
    Ok(differences)
}

pub fn execute(matches: &ArgMatches) -> Status {
    let (json, paths) = (wants_json(matches)?, files(matches, "verify")?);
    let trust = settings::read_trust(&settings::trust_names(&settings::given_trust(matches)))?;
    let checks = Checks { trust, folder: matches.get_one("sources"), rebuild: matches.get_flag("rebuild") };
    let (mut status, mut rows) = (0, Vec::new());
    for path in paths {
        let mut findings = Findings::default();
        let failure = with_compiler_stack(|| checks.apply(path, &mut findings)).err();
        let Findings { passed, signer, differences } = findings;
        match &failure {
            _ if json => {}
            Some(failure) => tell(&failure.text),
            None => {
                let signer = signer.map_or("not signed".into(), |key| format!("signed by {key}"));
                report::print(format!("ok  {} ({}; {signer})\n", path.display(), passed.join(", ")))?;
            }
        }
        status = failure.as_ref().map_or(status, |failure| failure.status);
        rows.push(json!({
            "path": path.to_string_lossy(),
            "ok": failure.is_none(),
            "passed": passed,
            "signer": signer.map(|key| key.to_string()),
            "differences": differences.iter().map(|(path, how)| json!({ "path": path, "detail": how })).collect::<Vec<_>>(),
            "error": failure.as_ref().map(|failure| failure.text.trim_start_matches("hhy: ").trim_end()),
        }));
    }
    if json {
        report::print_json(json!({ "ok": status == 0, "artifacts": rows }))?;
    }
    Ok(status)
}
