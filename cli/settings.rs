//! The policy, the trusted keys and the cache, as the options and the environment name them.

use crate::commands::{option, path_option};
use crate::failure::Failure;
use clap::{Arg, ArgAction, ArgMatches};
use hhy_policy::{Origin, Policy, PolicyFile};
use hhy_store::cache::{Cache, DEFAULT_MAX_SIZE};
use hhy_store::read_small;
use hhy_store::signature::Trust;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

/// An empty variable counts as unset.
fn variable(name: &str) -> Option<OsString> {
    std::env::var_os(name).filter(|value| !value.is_empty())
}

pub fn policy_option() -> Arg {
    path_option("policy", "FILE", "Allow only what this TOML file lists [env: HHY_POLICY]")
}

/// A policy that the user named.
#[derive(Clone, Debug)]
pub struct NamedPolicy {
    pub path: PathBuf,
    pub file: PolicyFile,
}

impl NamedPolicy {
    pub fn read(path: &Path) -> Result<NamedPolicy, Failure> {
        let file = PolicyFile::parse(&read_small(path).map_err(Failure::io)?);
        let file =
            file.map_err(|why| Failure::refused(format!("{} is not a valid policy: {why}", path.display())))?;
        Ok(NamedPolicy { path: path.into(), file })
    }

    /// The policy of a run: the one given, or else the environment's.
    pub fn of_run(given: Option<&PathBuf>) -> Result<Option<NamedPolicy>, Failure> {
        let path = given.cloned().or_else(|| variable("HHY_POLICY").map(PathBuf::from));
        path.as_deref().map(NamedPolicy::read).transpose()
    }

    pub fn text(named: &Option<NamedPolicy>) -> Option<&str> {
        named.as_ref().map(|named| named.file.text())
    }

    pub fn in_force(named: &Option<NamedPolicy>) -> Policy {
        let mut policy = Policy::default();
        if let Some(NamedPolicy { path, file }) = named {
            policy.narrow(file, Origin::File(path.clone()));
            policy.protect(path);
        }
        policy
    }
}

pub fn trust_option() -> Arg {
    path_option(
        "trust",
        "KEY.pub",
        "Accept only what this key, or one in this file, has signed; repeatable [env: HHY_TRUST]",
    )
    .action(ArgAction::Append)
}

/// The files or keys that were given, or else the environment's.
pub fn trust_names(given: &[PathBuf]) -> Vec<PathBuf> {
    if given.is_empty() {
        variable("HHY_TRUST").map(PathBuf::from).into_iter().collect()
    } else {
        given.into()
    }
}

pub fn given_trust(matches: &ArgMatches) -> Vec<PathBuf> {
    matches.get_many("trust").unwrap_or_default().cloned().collect()
}

/// `None` if no signature is asked for.
pub fn read_trust(names: &[PathBuf]) -> Result<Option<Trust>, Failure> {
    let mut trust = Trust::default();
    for name in names {
        let text = match name.to_str().filter(|text| text.starts_with("ssh-ed25519 ")) {
            Some(key) => key.into(),
            None => read_small(name).map_err(Failure::io)?,
        };
        trust
            .add(&text)
            .map_err(|why| Failure::refused(format!("cannot trust {}: {why}", name.display())))?;
    }
    Ok((!names.is_empty()).then_some(trust))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CacheMode {
    Auto,
    Always,
    Off,
}

pub fn cache_option() -> Arg {
    option("cache", "MODE", "auto (the default), always or off [env: HHY_CACHE]")
}

impl CacheMode {
    fn parse(word: &str, given_by: &str) -> Result<CacheMode, Failure> {
        match word {
            "auto" => Ok(CacheMode::Auto),
            "always" => Ok(CacheMode::Always),
            "off" => Ok(CacheMode::Off),
            _ => Err(Failure::usage(format!("{given_by} expects auto, always or off"))),
        }
    }

    pub fn given(matches: &ArgMatches) -> Result<Option<CacheMode>, Failure> {
        matches.get_one::<String>("cache").map(|word| CacheMode::parse(word, "--cache")).transpose()
    }

    /// The mode that was given, or else the environment's.
    pub fn of_run(given: Option<CacheMode>) -> Result<CacheMode, Failure> {
        match (given, variable("HHY_CACHE")) {
            (Some(mode), _) => Ok(mode),
            (None, Some(word)) => CacheMode::parse(&word.to_string_lossy(), "HHY_CACHE"),
            (None, None) => Ok(CacheMode::Auto),
        }
    }
}

/// The variable that asks for scripts to be confined or signed, if one is set.
pub fn standing_restriction() -> Option<&'static str> {
    ["HHY_POLICY", "HHY_TRUST"].into_iter().find(|name| variable(name).is_some())
}

pub const NO_CACHE_FOLDER: &str = "there is no cache folder; set HHY_CACHE_DIR or HOME";

pub fn cache() -> Result<Option<Cache>, Failure> {
    let parse = |text: OsString| {
        let text = text.to_string_lossy().to_lowercase();
        let size = text.parse().or_else(|_| hhy_format::parse_size(&text));
        size.map_err(|wanted| Failure::usage(format!("HHY_CACHE_MAX_SIZE expects {wanted}")))
    };
    let max_size = variable("HHY_CACHE_MAX_SIZE").map_or(Ok(DEFAULT_MAX_SIZE), parse)?;
    Ok(variable("HHY_CACHE_DIR")
        .map(|folder| Cache::at(folder.into(), max_size))
        .or_else(|| Cache::per_user(max_size)))
}

/// What a confined script must not write even when this run does not use it: a later run may.
pub fn standing_files() -> impl Iterator<Item = PathBuf> {
    let named =
        ["HHY_CACHE_DIR", "HHY_POLICY", "HHY_TRUST"].into_iter().filter_map(variable).map(PathBuf::from);
    named.chain(Cache::per_user(DEFAULT_MAX_SIZE).map(|cache| cache.folder().into()))
}
