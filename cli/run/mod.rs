//! `hhy run`: what the command line and the environment ask of a run.

mod launch;
mod load;

pub use launch::{Code, Launch};

use crate::commands::{flag, no_file, option};
use crate::failure::{Failure, Status};
use crate::settings::{self, CacheMode};
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use hhy_format::ChosenLimits;
use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    Ast,
    #[default]
    Bytecode,
}

impl Engine {
    fn parse(word: &OsStr, given_by: &str) -> Result<Engine, Failure> {
        match word.to_str() {
            Some("ast") => Ok(Engine::Ast),
            Some("bytecode") => Ok(Engine::Bytecode),
            _ => Err(Failure::usage(format!("{given_by} expects ast or bytecode"))),
        }
    }
}

#[derive(Debug, Default)]
pub struct Request {
    pub file: PathBuf,
    pub args: Vec<OsString>,
    pub engine: Engine,
    pub limits: ChosenLimits,
    pub dry_run: bool,
    pub no_jit: bool,
    /// Where these three are not given, the environment decides.
    pub cache: Option<CacheMode>,
    pub policy: Option<PathBuf>,
    pub trust: Vec<PathBuf>,
}

pub fn define(command: Command) -> Command {
    arguments(command)
        .about("Run a source file or an artifact")
        .after_help("Examples:\n  hhy run app.hhyc input.csv\n  hhy run --limit max_runtime=30s app.hhy\n  hhy run --trust team.pub --policy policy.toml app.hhyc")
}

/// The options, the file and the script's arguments, which `profile` takes too.
pub fn arguments(command: Command) -> Command {
    command.args([
        option("engine", "ENGINE", "bytecode (the default) or ast [env: HHY_ENGINE]"),
        option("limit", "NAME=VALUE", "Set a limit, such as max_memory=1gib; repeatable")
            .action(ArgAction::Append),
        flag("dry-run", "Show the external actions instead of taking them"),
        flag("no-jit", "Interpret the bytecode, and make no native code"),
        settings::cache_option(),
        settings::policy_option(),
        settings::trust_option(),
        Arg::new("words")
            .value_names(["FILE", "ARG"])
            .num_args(1..)
            .trailing_var_arg(true)
            .value_parser(value_parser!(OsString))
            .help("The program, then its arguments"),
    ])
}

impl Request {
    /// `words` are the file and the script's arguments. The environment supplies the rest.
    pub fn new(mut words: Vec<OsString>) -> Result<Request, Failure> {
        let file = words.remove(0).into();
        if words.first().is_some_and(|word| word == "--") {
            words.remove(0);
        }
        let engine =
            std::env::var_os("HHY_ENGINE").map(|word| Engine::parse(&word, "HHY_ENGINE")).transpose()?;
        Ok(Request { file, args: words, engine: engine.unwrap_or_default(), ..Request::default() })
    }

    /// Reads what [`arguments`] declares.
    pub fn from_matches(matches: &ArgMatches, command: &str) -> Result<Request, Failure> {
        let mut request =
            Request::new(matches.get_many("words").ok_or_else(|| no_file(command))?.cloned().collect())?;
        if let Some(word) = matches.get_one::<String>("engine") {
            request.engine = Engine::parse(word.as_ref(), "--engine")?;
        }
        for setting in matches.get_many::<String>("limit").unwrap_or_default() {
            let (name, value) = setting.split_once('=').unwrap_or((setting, ""));
            let set = request.limits.set(name, value);
            set.map_err(|why| Failure::usage(format!("--limit expects a valid NAME=VALUE: {why}")))?;
        }
        request.cache = CacheMode::given(matches)?;
        request.policy = matches.get_one("policy").cloned();
        request.trust = settings::given_trust(matches);
        Ok(Request { dry_run: matches.get_flag("dry-run"), no_jit: matches.get_flag("no-jit"), ..request })
    }
}

pub fn execute(matches: &ArgMatches) -> Status {
    Ok(Launch::prepare(Request::from_matches(matches, "run")?)?.run())
}

/// A run with no options. `words` are the file and the script's arguments.
pub fn plain(words: Vec<OsString>) -> Status {
    Ok(Launch::prepare(Request::new(words)?)?.run())
}
