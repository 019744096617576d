//! `hhy check`.

use super::{last_failure, sources_at};
use crate::commands::files;
use crate::failure::{self, Failure, REFUSED, Status, tell};
use crate::{diagnostics, report, with_compiler_stack};
use clap::ArgMatches;
use hhy_format::{ModuleId, Pos};
use hhy_project::Program;
use hhy_store::{Script, Sources, shown_path};
use hhy_syntax::{Diagnostic, Level};
use serde_json::{Value, json};
use std::collections::HashSet;
use std::path::{Path, PathBuf};

pub fn execute(matches: &ArgMatches) -> Status {
    let wants_json = report::wants_json(matches)?;
    let programs = files(matches, "check")?.into_iter().flat_map(programs_at);
    if !wants_json {
        return Ok(last_failure(programs.map(|(path, checked)| failure::report(as_text(&path, checked)))));
    }
    let mut items = Vec::new();
    let status = last_failure(programs.map(|(path, checked)| as_json(&path, checked, &mut items)));
    report::print_json(json!({ "diagnostics": items })).map(|()| status)
}

struct Checked {
    prefix: String,
    sources: Sources,
    findings: Vec<(ModuleId, Diagnostic)>,
    has_errors: bool,
}

impl Checked {
    fn file(path: &Path) -> Result<Checked, Failure> {
        let script = Script::open(path)?;
        let prefix = script.prefix.clone();
        with_compiler_stack(|| {
            let Program { project, sources } = Program::from_script(script);
            let findings = hhy_syntax::check(&project);
            let has_errors = findings.iter().any(|(_, found)| found.is_error());
            Ok(Checked { prefix, sources, findings, has_errors })
        })
    }

    fn status(&self) -> u8 {
        if self.has_errors { REFUSED } else { 0 }
    }
}

/// A file in a folder that another imports is checked only as its module: the entry script decides where assets may lie.
fn programs_at(given: &Path) -> Vec<(PathBuf, Result<Checked, Failure>)> {
    let (mut programs, mut imported) = (Vec::new(), HashSet::new());
    let is_among =
        |path: &Path, files: &HashSet<PathBuf>| path.canonicalize().is_ok_and(|it| files.contains(&it));
    for source in sources_at(given) {
        match source {
            Ok(path) if is_among(&path, &imported) => {}
            Ok(path) => {
                let checked = Checked::file(&path);
                let modules = checked.iter().flat_map(|checked| &checked.sources.modules[1..]);
                imported.extend(modules.filter_map(|module| module.location()).map(PathBuf::from));
                programs.push((path, checked));
            }
            Err(failure) => programs.push((given.into(), Err(failure))),
        }
    }
    programs.retain(|(path, _)| !is_among(path, &imported));
    // What is wrong in a module that several programs share is said once.
    let mut said = HashSet::new();
    for Checked { sources, findings, .. } in programs.iter_mut().flat_map(|(_, checked)| checked) {
        findings.retain(|(module, found)| {
            let file = sources.modules[*module as usize].location().map(PathBuf::from);
            file.is_none() || said.insert((file, found.pos, found.message.clone()))
        });
    }
    programs
}

fn as_text(path: &Path, checked: Result<Checked, Failure>) -> Status {
    let checked = checked?;
    tell(&diagnostics::render_findings(&checked.prefix, &checked.sources, &checked.findings));
    if checked.status() == 0 {
        report::print(format!("ok  {}\n", path.display()))?;
    }
    Ok(checked.status())
}

fn as_json(path: &Path, checked: Result<Checked, Failure>, items: &mut Vec<Value>) -> u8 {
    let checked = match checked {
        Ok(checked) => checked,
        Err(Failure { status, text }) => {
            items.push(item(
                ("HHY_IO", "error", 1),
                &path.to_string_lossy(),
                Pos::default(),
                text.trim_end(),
            ));
            return status;
        }
    };
    for (module, found) in &checked.findings {
        let class = match found.level {
            Level::Syntax => ("HHY_SYNTAX", "error", 2),
            Level::Warning => ("HHY_CHECK_WARNING", "warning", 2),
            Level::Check => ("HHY_CHECK", "error", 3),
        };
        let path = shown_path(&checked.prefix, &checked.sources.graph.modules[*module as usize].path);
        items.push(item(class, &path, found.pos, &found.message));
    }
    checked.status()
}

fn item((code, severity, stage): (&str, &str, u8), path: &str, pos: Pos, message: &str) -> Value {
    let (line, character) = (pos.line.saturating_sub(1), pos.column.saturating_sub(1));
    json!({
        "code": code,
        "end": { "character": character + 1, "line": line },
        "message": message,
        "path": path,
        "severity": severity,
        "stage": stage,
        "start": { "character": character, "line": line },
    })
}
