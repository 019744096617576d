//! `hhy build`: its options, and the round of building each file that they name.

mod depfile;
mod output;
mod previous;
mod unit;
mod watch;

use crate::artifact::sign::{KEY_HELP, SigningKey};
use crate::commands::{files, files_argument, flag, option, path_option};
use crate::failure::{self, Failure, Status};
use crate::run::{Launch, Request};
use crate::settings::NamedPolicy;
use crate::standalone::{Runtime, own_executable};
use crate::versions::THIS;
use crate::with_compiler_stack;
use clap::{Arg, ArgMatches, Command, value_parser};
use hhy_format::artifact::{ANY_TARGET, Builder};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use unit::Unit;

pub fn define(command: Command) -> Command {
    command
        .about("Check and compile programs into .hhyc artifacts")
        .args([
            path_option("output", "OUT", "The file to write, or the folder to write in [default: beside FILE]").short('o'),
            flag("run", "Run the program once it is built"),
            flag("watch", "Build again whenever one of its inputs changes"),
            flag("check", "Write nothing, and exit 2 if the output is missing or out of date").conflicts_with_all(["run", "watch"]),
            flag("no-check", "Build despite the checker's errors; each is raised when it is reached"),
            flag("strip", "Leave the sources out, which ties the file to this bytecode version"),
            option("target", "TRIPLE", "Let it run only on this platform [default: any]"),
            path_option("policy", "FILE", "Confine the program, wherever it runs, to what this TOML file lists"),
            flag("no-policy", "Replace an output that has a policy by one that has none").conflicts_with("policy"),
            path_option("sign", "KEY", KEY_HELP),
            flag("standalone", "Make one executable that needs no hhy"),
            path_option("runtime", "BIN", "The hhy executable to put in it, for another platform").requires("standalone"),
            path_option("depfile", "FILE", "List the inputs there, for Make and Ninja"),
            files_argument("The entry scripts"),
            Arg::new("args").value_name("ARG").num_args(1..).last(true).requires("run").value_parser(value_parser!(OsString)).help("With --run, the script's arguments"),
        ])
        .after_help("Examples:\n  hhy build app.hhy\n  hhy build --run app.hhy -- input.csv\n  hhy build --standalone --policy policy.toml app.hhy -o tool")
}

/// What the command line asks for. It holds for every round of `--watch`.
struct Order<'a> {
    /// Each entry script, with its output.
    files: Vec<(&'a Path, PathBuf)>,
    /// Where the outputs go, if that is a folder. It is made when the first is ready.
    folder: Option<&'a PathBuf>,
    check_only: bool,
    no_check: bool,
    strip: bool,
    target: String,
    policy: Option<&'a PathBuf>,
    may_drop_policy: bool,
    depfile: Option<&'a PathBuf>,
    runtime: Option<Runtime>,
    /// The files that the options name as inputs.
    settings_files: Vec<&'a PathBuf>,
    key: Option<SigningKey>,
    /// With `--run`, the script's arguments.
    run: Option<Vec<OsString>>,
}

fn is_triple(text: &str) -> bool {
    let is_part = |part: &str| {
        !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.".contains(&byte))
    };
    Builder::is_label(text) && text.contains('-') && text.split('-').all(is_part)
}

/// The runtime of a standalone program, which has to be one for `target`.
fn runtime(matches: &ArgMatches, target: &str) -> Result<Runtime, Failure> {
    let named = matches.get_one::<PathBuf>("runtime");
    let runtime = Runtime::read(&named.cloned().map_or_else(own_executable, Ok)?)?;
    let whose = named.map_or("this hhy".into(), |path| path.to_string_lossy());
    if target != ANY_TARGET && target != runtime.target {
        let found = crate::report::inert(&runtime.target);
        Err(Failure::refused(format!("{whose} is for {found}; name an hhy for {target} with --runtime")))
    } else if matches.get_flag("strip") && !runtime.shares_bytecode {
        Err(Failure::refused(format!(
            "{whose} has another bytecode version, so it needs the sources; leave out --strip"
        )))
    } else {
        Ok(runtime)
    }
}

impl<'a> Order<'a> {
    fn from_matches(matches: &'a ArgMatches) -> Result<Order<'a>, Failure> {
        let path = |name| matches.get_one::<PathBuf>(name);
        let (sources, standalone) = (files(matches, "build")?, matches.get_flag("standalone"));
        let target = matches.get_one::<String>("target").map_or(ANY_TARGET, String::as_str);
        if target != ANY_TARGET && !is_triple(target) {
            return Err(Failure::usage(format!(
                "--target expects {ANY_TARGET}, or a triple such as {}",
                THIS.target
            )));
        }
        if matches.get_flag("run") && sources.len() > 1 {
            return Err(Failure::usage("--run takes one source file; put the script's arguments after `--`"));
        }
        Ok(Order {
            files: output::assign(&sources, path("output"), standalone)?,
            folder: path("output").filter(|path| output::is_folder(path)),
            check_only: matches.get_flag("check"),
            no_check: matches.get_flag("no-check"),
            strip: matches.get_flag("strip"),
            target: target.into(),
            policy: path("policy"),
            may_drop_policy: matches.get_flag("no-policy"),
            depfile: path("depfile"),
            runtime: standalone.then(|| runtime(matches, target)).transpose()?,
            settings_files: ["policy", "sign", "runtime"].into_iter().filter_map(path).collect(),
            key: path("sign").map(|path| SigningKey::read(path)).transpose()?,
            run: matches
                .get_flag("run")
                .then(|| matches.get_many("args").unwrap_or_default().cloned().collect()),
        })
    }

    /// Builds every file, whatever happens to the others, and gives the last failure's status. `units` receives
    /// what was read, even if it did not build.
    fn round(&mut self, units: &mut Vec<Unit>) -> Status {
        let policy = self.policy.map(|path| NamedPolicy::read(path)).transpose()?;
        let mut status = 0;
        for (source, output) in &self.files {
            match Unit::read(source, output, &policy) {
                Ok(unit) => units.push(unit),
                Err(failure) => status = failure::report(Err(failure)),
            }
        }
        output::spare_inputs(self, units)?;
        for unit in units.iter() {
            if let Err(failure) = unit.build(self, &policy) {
                status = failure::report(Err(failure));
            }
        }
        if let Some(path) = self.depfile.filter(|_| status == 0 && !self.check_only) {
            depfile::write(path, units, &self.settings_files)?;
        }
        Ok(status)
    }
}

pub fn execute(matches: &ArgMatches) -> Status {
    let mut order = Order::from_matches(matches)?;
    if matches.get_flag("watch") {
        return with_compiler_stack(|| watch::forever(&mut order));
    }
    match (with_compiler_stack(|| order.round(&mut Vec::new()))?, order.run) {
        (0, Some(args)) => {
            Ok(Launch::prepare(Request { file: order.files.remove(0).1, args, ..Request::default() })?.run())
        }
        (status, _) => Ok(status),
    }
}
