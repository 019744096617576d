//! `hhy cache audit`: checks every entry against the files that it was compiled from.

use super::required_cache;
use crate::commands::flag;
use crate::failure::{REFUSED, Status};
use crate::report::{self, Progress, counted, inert, wants_json};
use crate::{versions, with_compiler_stack};
use clap::{ArgMatches, Command};
use hhy_format::artifact::{Artifact, Target};
use hhy_policy::{Origin, Policy, PolicyFile};
use hhy_project::Program;
use hhy_store::cache::{Cache, Entry, EntryName, Miss};
use hhy_store::{Change, Input, Resolver, Sources};
use serde_json::json;
use std::path::{Path, PathBuf};

pub fn define(command: Command) -> Command {
    command
        .about("Class each entry as sound, stale or damaged")
        .arg(flag("rebuild", "Also compile each current entry's sources, and compare"))
        .after_help("Exits 2 if an entry is damaged or wrong.\n\nExample:\n  hhy cache audit --rebuild")
}

enum Verdict {
    /// With what could not be checked.
    Sound(Option<&'static str>),
    Unusable(Miss),
    Wrong,
}

const CLASSES: [&str; 4] = ["sound", "stale", "damaged", "wrong"];

struct Row {
    name: EntryName,
    script: Option<PathBuf>,
    verdict: Verdict,
}

impl Row {
    fn class(&self) -> &'static str {
        match self.verdict {
            Verdict::Sound(_) => "sound",
            Verdict::Unusable(Miss::Damaged(_)) => "damaged",
            Verdict::Unusable(_) => "stale",
            Verdict::Wrong => "wrong",
        }
    }

    /// The reason's word, the file that is the cause, and a sentence.
    fn cause(&self) -> (&'static str, Option<String>, Option<String>) {
        let folder =
            self.script.as_deref().and_then(Path::parent).filter(|folder| folder.file_name().is_some());
        let prefix = folder.map_or_else(String::new, |folder| format!("{}/", folder.display()));
        match &self.verdict {
            Verdict::Sound(note) => ("none", None, note.map(String::from)),
            Verdict::Unusable(miss) => (miss.reason(), miss.path(&prefix), Some(miss.describe(&prefix))),
            Verdict::Wrong => (
                "wrong",
                None,
                Some("its sources compile to something else; `hhy cache warm` replaces it".into()),
            ),
        }
    }
}

/// What the file at `script` holds now, if the entry was compiled from just that.
fn current_sources(entry: &Entry<'_>, script: &Path) -> Result<Sources, Miss> {
    let changed = |what| {
        let path = script.file_name().unwrap_or_default().to_string_lossy().into();
        Miss::Changed(Change { is_entry_script: true, path, what })
    };
    let input = script.is_file().then(|| Input::open(script).ok()).flatten();
    match (input.ok_or_else(|| changed("is gone, or can no longer be read"))?, entry.manifest.recompiled_from)
    {
        (Input::Script(found), None) => {
            let mut resolver = Resolver::new(found, policy_for_imports(entry));
            resolver.replay(&entry.graph, &entry.manifest).map_err(Miss::Changed)?;
            Ok(resolver.restart())
        }
        (Input::Artifact(file), Some(digest)) if blake3::hash(&file.bytes) == digest => {
            Artifact::parse(&file.bytes)
                .and_then(|artifact| Sources::carried_by(&artifact))
                .map_err(|_| changed("has changed"))
        }
        _ => Err(changed("has changed")),
    }
}

/// Relative grants meant the run's working directory, so the policy is applied only if it denied something.
fn policy_for_imports(entry: &Entry<'_>) -> Policy {
    let mut policy = Policy::default();
    let denied =
        entry.graph.modules.iter().flat_map(|module| &module.imports).any(|link| link.1 == Target::Denied);
    if let Some(Ok(file)) =
        entry.artifact.policy.filter(|_| denied).map(|text| PolicyFile::parse(text.as_bytes()))
    {
        policy.narrow(&file, Origin::Artifact);
    }
    policy
}

fn rebuilds_to(entry: &Entry<'_>, sources: Sources) -> bool {
    let program = Program::from_sources(sources);
    let rebuilt =
        program.compile().ok().and_then(|code| program.sources.to_artifact(entry.stamp(), &code, None).ok());
    rebuilt.is_some_and(|bytes| bytes == entry.artifact.envelope.bytes())
}

fn audit(cache: &Cache, name: EntryName, scripts: &[PathBuf], rebuild: bool) -> Row {
    let mut script = scripts.first().cloned();
    let mut judge = || {
        let bytes = cache.read(&name)?;
        let entry = Entry::parse(&bytes, &versions::stamp(None))?;
        script.get_or_insert_with(|| entry.graph.modules[0].path.clone().into());
        entry.check_name(&name)?;
        hhy_store::examine_code(entry.artifact.code()?)?;
        let mut verdict =
            Verdict::Sound(Some("where its sources are is not recorded, so they were not compared"));
        for candidate in scripts {
            script = Some(candidate.clone());
            match current_sources(&entry, candidate).map(|sources| !rebuild || rebuilds_to(&entry, sources)) {
                Ok(true) => return Ok(Verdict::Sound(None)),
                Ok(false) => return Ok(Verdict::Wrong),
                Err(miss) => verdict = Verdict::Unusable(miss),
            }
        }
        Ok(verdict)
    };
    Row { verdict: judge().unwrap_or_else(Verdict::Unusable), name, script }
}

pub fn execute(matches: &ArgMatches) -> Status {
    let (json, cache) = (wants_json(matches)?, required_cache()?);
    let (entries, progress) = (cache.entries(), Progress::start());
    let total = entries.len();
    let rows = entries.into_iter().enumerate().map(|(done, (name, scripts))| {
        progress.show(format_args!("auditing entry {} of {total}", done + 1));
        audit(&cache, name, &scripts, matches.get_flag("rebuild"))
    });
    let mut rows: Vec<_> = with_compiler_stack(|| rows.collect());
    drop(progress);
    // An entry that was evicted meanwhile is no finding.
    rows.retain(|row| !matches!(row.verdict, Verdict::Unusable(Miss::Absent)));
    rows.sort_by(|one, other| one.script.cmp(&other.script));
    let counts = CLASSES.map(|class| (class, rows.iter().filter(|row| row.class() == class).count()));
    if json {
        report::print_json(as_json(&cache, &rows, &counts))
    } else {
        report::print(as_text(&rows, &counts))
    }?;
    Ok(if rows.iter().any(|row| matches!(row.class(), "damaged" | "wrong")) { REFUSED } else { 0 })
}

fn as_json(cache: &Cache, rows: &[Row], counts: &[(&str, usize)]) -> serde_json::Value {
    let entry = |row: &Row| {
        let (reason, path, detail) = row.cause();
        json!({
            "entry": cache.folder().join(row.name.to_string()).to_string_lossy(),
            "script": row.script.as_deref().map(Path::to_string_lossy),
            "status": row.class(), "reason": reason, "path": path, "detail": detail,
        })
    };
    let mut document = json!({ "entries": rows.iter().map(entry).collect::<Vec<_>>() });
    counts.iter().for_each(|&(class, count)| document[class] = count.into());
    document
}

fn as_text(rows: &[Row], counts: &[(&str, usize)]) -> String {
    let line = |row: &Row| {
        let mut line =
            format!("{:8} {}", row.class(), row.script.as_deref().unwrap_or("?".as_ref()).display());
        line.extend(row.cause().2.map(|detail| format!(": {detail}")));
        if matches!(row.class(), "damaged" | "wrong") {
            line += &format!(" ({})", row.name);
        }
        inert(&line) + "\n"
    };
    let found = counts.iter().filter(|count| count.1 > 0).map(|(class, count)| format!(", {count} {class}"));
    rows.iter()
        .map(line)
        .chain([counted(rows.len(), "entry", "entries")])
        .chain(found)
        .chain(["\n".into()])
        .collect()
}
