//! The values of the core scope, and `require_env`.

use crate::{arguments, os};
use hhy_core::{Code, Context, Fault, List, Map, Result, Text, Value, fail, shape};
use hhy_format::{Builtin, CoreName, Unit};
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;

pub fn core_value(cx: &Context, name: CoreName) -> Result<Value> {
    Ok(match name {
        CoreName::Args => cx.settings.args.iter().map(|arg| arg.as_str().into()).collect::<List>().into(),
        CoreName::Env => {
            let entry = |(name, value): (OsString, OsString)| {
                Some((Text::new(name.to_str()?), Value::from(value.to_str()?)))
            };
            variables(cx).filter_map(entry).collect::<Map>().into()
        }
        CoreName::System => system()?,
        CoreName::Http | CoreName::Datetime => {
            let member = |&builtin: &Builtin| {
                let member = builtin.name().strip_prefix(name.name())?.strip_prefix('.')?;
                Some((Text::new(member), Value::builtin(builtin)))
            };
            Builtin::ALL.iter().filter_map(member).collect::<Map>().into()
        }
    })
}

fn is_visible(cx: &Context, name: &OsStr) -> bool {
    cx.settings.policy.shows_env(&name.to_string_lossy())
}

/// The variables that the policy lets a script and its children see.
pub fn variables(cx: &Context) -> impl Iterator<Item = (OsString, OsString)> {
    std::env::vars_os().filter(|(name, _)| is_visible(cx, name))
}

pub fn variable(cx: &Context, name: &str) -> Option<OsString> {
    // The C library would take `A=b` for a prefix of the entry `A=b=c`.
    std::env::var_os(name).filter(|_| !name.contains('=') && is_visible(cx, name.as_ref()))
}

pub fn require_env(cx: &Context, name: &Value) -> Result<Value> {
    let name = arguments::without_nul("a variable's name", arguments::text("require_env", name)?)?;
    match variable(cx, name).map(OsString::into_string) {
        Some(Ok(value)) => Ok(value.into()),
        Some(Err(_)) => fail!(EnvUtf8, "the environment variable {name} is not UTF-8"),
        None => fail!(EnvKey, "the environment variable {name} is not set"),
    }
}

fn system() -> Result<Value> {
    fn utf8<'a>(what: &str, bytes: &'a [u8]) -> Result<&'a str> {
        str::from_utf8(bytes).map_err(|_| Fault::new(Code::SystemUtf8, format!("{what} is not UTF-8")))
    }
    let cwd = std::env::current_dir()
        .map_err(|error| Fault::new(Code::Io, format!("cannot find the working directory: {error}")))?;
    let temp = std::env::var_os("TMPDIR").filter(|folder| !folder.is_empty());
    let kernel = rustix::system::uname();
    let cpus = Value::int(os::online_cpus());
    Ok(shape!(Map: "cwd", "os", "arch", "hostname", "cpu", "cpu_count", "memory", "temp").build([
        Value::path(utf8("the working directory", cwd.as_os_str().as_bytes())?),
        utf8("the kernel's name", kernel.sysname().to_bytes())?.into(),
        utf8("the machine's name", kernel.machine().to_bytes())?.into(),
        utf8("the host name", kernel.nodename().to_bytes())?.into(),
        cpus.clone(),
        cpus,
        Value::unit(Unit::Bytes, os::physical_memory() as f64),
        Value::path(utf8("TMPDIR", temp.as_ref().map_or(b"/tmp", |folder| folder.as_bytes()))?),
    ]))
}
