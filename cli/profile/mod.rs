//! `hhy profile`.

mod flamegraph;
mod json;
mod pipelines;
mod text;

use crate::failure::{Failure, Status, tell};
use crate::run::{Code, Launch, Request};
use crate::settings;
use clap::ArgMatches;
use hhy_format::phase::Phase;
use hhy_host::profile::{Place, Profile, Wanted, arm_ast, arm_bytecode};
use hhy_store::shown_path;
use pipelines::Pipelines;
use std::ffi::OsString;
use std::fs::File;
use std::io::Write;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

/// With fewer samples than this, a report warns.
const USABLE_SAMPLES: u64 = 10;
const TOO_FEW_SAMPLES: &str = "fewer than 10 CPU samples; use a larger workload for stable results";

struct Report {
    /// The program's path, as it was typed.
    source: String,
    code: Code,
    prefix: String,
    wanted: Wanted,
    profile: Profile,
    pipelines: Pipelines,
}

pub fn execute(matches: &ArgMatches) -> Status {
    let format = matches.get_one::<String>("format").map_or("text", String::as_str);
    let render = match format {
        "text" => text::render,
        "json" => json::render,
        "flamegraph" => flamegraph::render,
        _ => return Err(Failure::usage("--format expects text or json, or else flamegraph")),
    };
    let (cpu, heap, stacks) = (matches.get_flag("cpu"), matches.get_flag("heap"), format == "flamegraph");
    if stacks && heap {
        return Err(Failure::usage("a flame graph shows CPU time only; leave out --heap"));
    }
    let wanted = Wanted { cpu: cpu || !heap, heap: heap || !(cpu || stacks), stacks };
    let request = Request::from_matches(matches, "profile")?;
    let Some(path) = matches.get_one::<PathBuf>("output") else { return to_stderr(request, wanted, render) };
    let mut file = create(path, &request)?;
    let (status, report) = run(request, wanted)?;
    // Only a regular file can be emptied.
    _ = file.set_len(0);
    file.write_all(render(&report).as_bytes())
        .map(|()| status)
        .map_err(|why| Failure::cannot_write(path, why))
}

/// A profile with no options. `words` are the file and the script's arguments.
pub fn plain(words: Vec<OsString>) -> Status {
    to_stderr(Request::new(words)?, Wanted { cpu: true, heap: true, stacks: false }, text::render)
}

fn create(path: &Path, request: &Request) -> Result<File, Failure> {
    let identity =
        |path: &Path| path.metadata().ok().filter(|it| it.is_file()).map(|it| (it.dev(), it.ino()));
    if let Some(existing) = identity(path) {
        let refuse = |what, file: &Path| {
            Err(Failure::usage(format!("--output would overwrite {what} {}", file.display())))
        };
        let mut settings =
            request.policy.iter().chain(&request.trust).cloned().chain(settings::standing_files());
        if identity(&request.file) == Some(existing) {
            return refuse("the program", &request.file);
        } else if let Some(file) = settings.find(|file| identity(file) == Some(existing)) {
            return refuse("the settings in", &file);
        } else if path.canonicalize().is_ok_and(|file| file.extension().is_some_and(|end| end == "hhy")) {
            // The imports are not known yet.
            return refuse("the source file", path);
        }
    }
    File::options()
        .write(true)
        .create(true)
        .truncate(false)
        .open(path)
        .map_err(|why| Failure::io(format!("cannot open profile output {}: {why}", path.display())))
}

fn to_stderr(request: Request, wanted: Wanted, render: fn(&Report) -> String) -> Status {
    let (status, report) = run(request, wanted)?;
    tell(&render(&report));
    Ok(status)
}

fn run(request: Request, wanted: Wanted) -> Result<(u8, Report), Failure> {
    Phase::start_timing();
    let source = request.file.to_string_lossy().into_owned();
    let launch = Launch::prepare(request)?;
    let (code, prefix) = (launch.code, launch.options.path_prefix.clone());
    let finish: Box<dyn FnOnce() -> Profile> = match code {
        Code::Tree(project) => Box::new(arm_ast(project, wanted)),
        Code::Bytecode(program) => Box::new(arm_bytecode(program, wanted)),
    };
    let status = launch.run();
    Phase::stop_timing();
    Ok((status, Report { source, code, prefix, wanted, profile: finish(), pipelines: Pipelines::of(code) }))
}

impl Report {
    fn engine(&self) -> &'static str {
        if matches!(self.code, Code::Tree(_)) { "ast" } else { "bytecode" }
    }

    fn path(&self, place: Place) -> String {
        shown_path(&self.prefix, self.code.module_path(place.module))
    }

    fn has_few_samples(&self) -> bool {
        self.profile.total.samples < USABLE_SAMPLES
    }
}
