//! `run`, `shell`, `stdout_lines` and `processes`.

mod child;
mod launch;
mod outline;
pub mod table;

use crate::arguments::{self, Options, without_nul};
use crate::dry_run;
use crate::slots::Slots;
use child::Finished;
use hhy_core::{Context, Fault, RecordKind, Result, Source, Stream, Text, Value, fail, output, shape};
use hhy_format::Unit;
use hhy_policy::Access;
use std::time::{Duration, Instant};

const SHELL: &str = "/bin/sh";
const DEFAULT_MAX_OUTPUT: u64 = 16 << 20;
const MOST_OUTPUT: u64 = 256 << 20;

/// A command, with its arguments and options checked.
struct Invocation<'a> {
    program: &'a str,
    arguments: &'a [&'a str],
    cwd: Option<&'a str>,
    stdin: Option<&'a str>,
    timeout: Option<Duration>,
    max_output: u64,
    env: Vec<(&'a str, &'a str)>,
}

fn text_or_path(value: &Value) -> Option<&str> {
    value.as_str().or_else(|| value.as_path())
}

impl<'a> Invocation<'a> {
    fn new(program: &'a str, arguments: &'a [&'a str], options: Options<'a>) -> Result<Invocation<'a>> {
        let cwd = options.typed("cwd", "a Path or a String", text_or_path)?;
        let cwd = cwd.map(|cwd| without_nul("`cwd`", cwd)).transpose()?;
        let stdin = options.typed("stdin", "a String", Value::as_str)?;
        let timeout = options.valid("timeout", "a Duration above zero", arguments::positive_duration)?;
        let max_output = options.size("max_output", MOST_OUTPUT)?.unwrap_or(DEFAULT_MAX_OUTPUT);
        let variables = options.typed("env", "a Map", Value::as_map)?;
        let env = variables.into_iter().flat_map(|map| map.iter()).map(|(name, value)| {
            let value = arguments::text("each entry of `env`", value)?;
            Ok((without_nul("`env`", name)?, without_nul("`env`", value)?))
        });
        Ok(Invocation {
            program,
            arguments,
            cwd,
            stdin,
            timeout,
            max_output,
            env: env.collect::<Result<_>>()?,
        })
    }

    /// Runs it, if the policy allows the command `name`. A dry run shows the `outline` of its arguments instead.
    fn perform(&self, cx: &mut Context, name: &str, outline: impl FnOnce() -> String) -> Result<Value> {
        cx.permit(Access::Run(name))?;
        self.env.iter().try_for_each(|(name, _)| cx.permit(Access::SetEnv(name)))?;
        if cx.settings.dry_run {
            let outline = outline();
            let mut subjects = vec![("program", self.program)];
            subjects.extend((!self.arguments.is_empty()).then_some(("arguments", outline.as_str())));
            subjects.extend(self.cwd.map(|cwd| ("cwd", cwd)));
            dry_run::describe(cx, &subjects)?;
            let fields = [0.into(), "".into(), "".into(), Value::unit(Unit::Duration, 0.0), true.into()];
            return Ok(
                shape!(CommandResult: "exit_code", "stdout", "stderr", "duration", "dry_run").build(fields)
            );
        }
        let _slots = Slots::files(cx, 2 + u64::from(self.stdin.is_some()))?;
        output::flush()?;
        cx.check()?;
        let start = Instant::now();
        let Finished { exit_code, output: [stdout, stderr] } = match launch::start(cx, self)? {
            Ok(child) => child.finish(cx, self)?,
            Err(refusal) => refusal,
        };
        let text = |stream: &str, bytes: Vec<u8>| match simdutf8::basic::from_utf8(&bytes) {
            Ok(text) => Ok(Value::from(text)),
            Err(_) => fail!(ProcessUtf8, "the {stream} of {} is not UTF-8; send it to a file", self.program),
        };
        let duration = Value::unit(Unit::Duration, start.elapsed().as_nanos() as f64);
        let fields =
            [i64::from(exit_code).into(), text("stdout", stdout)?, text("stderr", stderr)?, duration];
        Ok(shape!(CommandResult: "exit_code", "stdout", "stderr", "duration").build(fields))
    }
}

pub fn run(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let items: Vec<Value> = match args[0].as_list() {
        Some(list) => list.iter().collect(),
        None => return Err(Fault::expected("run", "a List, such as [\"ls\", \"-l\"]", &args[0])),
    };
    let argv = items.iter().map(|item| {
        let text = text_or_path(item).ok_or_else(|| Fault::expected("run", "Strings and Paths", item))?;
        without_nul("an argument", text)
    });
    let argv = argv.collect::<Result<Vec<&str>>>()?;
    let Some((program, arguments)) = argv.split_first() else {
        fail!(Type, "run expects a List that begins with a program, got an empty one");
    };
    // A Path names a file, and `path("./tool")` has lost the `./` that would keep it from being searched for.
    let is_bare_path = items[0].as_path().is_some_and(|path| !path.contains('/'));
    let program = &[if is_bare_path { "./" } else { "" }, program].concat();
    Invocation::new(program, arguments, Options::new("run", args.get(1))?)?
        .perform(cx, program, || outline::of_arguments(&items[1..]))
}

pub fn shell(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let command = without_nul("a command", arguments::text("shell", &args[0])?)?;
    Invocation::new(SHELL, &["-c", command], Options::new("shell", args.get(1))?)?
        .perform(cx, "sh", || format!("-c {}", outline::HIDDEN))
}

struct OutputLines {
    text: Text,
    start: usize,
}

impl Source for OutputLines {
    fn next(&mut self, _: &mut Context) -> Result<Option<Value>> {
        let Some(rest) = self.text.get(self.start..).filter(|rest| !rest.is_empty()) else { return Ok(None) };
        let line = &rest[..memchr::memchr(b'\n', rest.as_bytes()).unwrap_or(rest.len())];
        self.start += line.len() + 1;
        Ok(Some(self.text.part(line.strip_suffix('\r').unwrap_or(line)).into()))
    }
}

pub fn stdout_lines(result: &Value) -> Result<Value> {
    let stdout = arguments::record("stdout_lines", RecordKind::CommandResult, result)?.field("stdout");
    let text = stdout.and_then(Value::as_text).cloned().unwrap_or_else(|| Text::new(""));
    Ok(Stream::of(OutputLines { text, start: 0 }, false))
}
