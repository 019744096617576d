//! Renders diagnostics and uncaught errors for standard error.

use hhy_format::{Mistake, ModuleId, Pos};
use hhy_project::Program;
use hhy_store::{Oversized, Sources, shown_path};
use hhy_syntax::lexer::{BYTE_ORDER_MARK, line_starts};
use hhy_syntax::{Diagnostic, Level};
use std::collections::HashMap;
use std::io::IsTerminal;
use std::sync::LazyLock;
use unicode_width::UnicodeWidthChar;

/// An excerpt shows at most this many bytes on each side of the caret.
const EXCERPT_REACH: usize = 100;

const BOLD: &str = "1";
const RED: &str = "1;31";
const YELLOW: &str = "1;33";
const CYAN: &str = "1;36";
const FAINT: &str = "2";

static USES_COLOUR: LazyLock<bool> = LazyLock::new(|| {
    std::io::stderr().is_terminal()
        && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
});

fn paint(style: &str, text: &str) -> String {
    if *USES_COLOUR { format!("\x1b[{style}m{text}\x1b[0m") } else { text.into() }
}

/// A file that diagnostics point into. An artifact may lack its source.
struct File<'a> {
    path: &'a str,
    source: &'a [u8],
    line_starts: Vec<usize>,
}

impl<'a> File<'a> {
    fn new(path: &'a str, source: Option<&'a [u8]>) -> Self {
        let source = source.unwrap_or_default();
        let source = source.strip_prefix(BYTE_ORDER_MARK.as_bytes()).unwrap_or(source);
        File { path, source, line_starts: if source.is_empty() { Vec::new() } else { line_starts(source) } }
    }

    fn diagnostic(&self, diagnostic: &Diagnostic, help: Option<&String>) -> String {
        let (level, style) = match diagnostic.level {
            Level::Syntax => ("error", RED),
            Level::Check => ("check error", RED),
            Level::Warning => ("warning", YELLOW),
        };
        self.report(diagnostic.pos, (level, style), &diagnostic.message, help.map(String::as_str))
    }

    fn report(&self, pos: Pos, (level, style): (&str, &str), message: &str, help: Option<&str>) -> String {
        let place = paint(BOLD, &format!("{}:{}:{}:", self.path, pos.line, pos.column));
        let mut text = format!("{place} {} {message}\n", paint(style, &format!("{level}:")));
        if let Some((line, margin)) = self.excerpt(pos) {
            text += &format!("  {line}\n  {margin}{}\n", paint(style, "^"));
        }
        if let Some(help) = help {
            text += &format!("  {} {help}\n", paint(CYAN, "help:"));
        }
        text
    }

    /// The line at `pos`, and the blanks that put a caret under it.
    fn excerpt(&self, pos: Pos) -> Option<(String, String)> {
        let index = (pos.line as usize).checked_sub(1)?;
        let end = self.line_starts.get(index + 1).copied().unwrap_or(self.source.len());
        let line = &self.source[*self.line_starts.get(index)?..end];
        let (before, rest) = line.split_at((pos.column as usize).saturating_sub(1).min(line.len()));
        let continues_character = |byte: &u8| byte & 0xc0 == 0x80;
        // Each byte of a stray character has an error, and the first has shown it.
        if rest.first().is_some_and(continues_character) && before.last().is_some_and(|byte| !byte.is_ascii())
        {
            return None;
        }
        let shown_before = visible(&before[before.len().saturating_sub(EXCERPT_REACH)..]);
        let shown_before = match before.len() > EXCERPT_REACH {
            true => format!("...{}", shown_before.trim_start_matches(char::REPLACEMENT_CHARACTER)),
            false => shown_before,
        };
        let shown_rest = match rest.split_at_checked(EXCERPT_REACH) {
            Some((head, tail)) if tail.len() > "...".len() => {
                format!("{}...", visible(head).trim_end_matches(char::REPLACEMENT_CHARACTER))
            }
            _ => visible(rest.trim_ascii_end()),
        };
        let blank = |it: char| if it == '\t' { "\t".into() } else { " ".repeat(it.width().unwrap_or(1)) };
        let margin = shown_before.chars().map(blank).collect();
        Some((format!("{shown_before}{shown_rest}").trim_end().into(), margin))
    }
}

/// Source text in which nothing can act on a terminal.
fn visible(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).replace(|it: char| it.is_control() && it != '\t', "\u{fffd}")
}

/// The diagnostics of one file.
pub fn render_all<'a>(
    path: &str,
    source: Option<&[u8]>,
    diagnostics: impl IntoIterator<Item = &'a Diagnostic>,
) -> String {
    let file = File::new(path, source);
    diagnostics.into_iter().map(|diagnostic| file.diagnostic(diagnostic, diagnostic.help.as_ref())).collect()
}

/// The syntax errors of a module that an `import` has reached. Compiled code keeps them without their advice.
pub fn render_module_syntax(path: &str, source: Option<&[u8]>, errors: Vec<(Pos, String)>) -> String {
    let advised = source.and_then(|source| crate::with_compiler_stack(|| hhy_syntax::parse(source).err()));
    let bare = || errors.into_iter().map(|(pos, message)| Diagnostic::syntax(pos, message)).collect();
    render_all(path, source, &advised.unwrap_or_else(bare))
}

/// What [`hhy_syntax::check`] found. `prefix` is the entry script's folder as typed.
pub fn render_findings(prefix: &str, sources: &Sources, findings: &[(ModuleId, Diagnostic)]) -> String {
    let oversized = if findings.is_empty() { Vec::new() } else { sources.oversized() };
    let oversized: HashMap<_, _> =
        oversized.into_iter().map(|it| ((it.importer, it.literal), it.advice)).collect();
    let of_module = |findings: &[(ModuleId, Diagnostic)]| {
        let module = findings[0].0;
        let path = shown_path(prefix, &sources.graph.modules[module as usize].path);
        let file = File::new(&path, Some(sources.modules[module as usize].bytes()));
        let render = |(_, found): &(ModuleId, Diagnostic)| {
            let advice = string_named_by(found).and_then(|literal| oversized.get(&(module, literal)));
            file.diagnostic(found, advice.or(found.help.as_ref()))
        };
        findings.iter().map(render).collect::<String>()
    };
    findings.chunk_by(|one, next| one.0 == next.0).map(of_module).collect()
}

/// The checker's messages end with the token that they are about, in backquotes.
fn string_named_by(found: &Diagnostic) -> Option<&str> {
    Some(found.message.strip_suffix("\"`")?.split_once("`\"")?.1)
}

/// `stack` is an Error's: the calls, outermost first, and last the construct at `pos`.
pub fn render_uncaught(
    path: &str,
    source: Option<&[u8]>,
    pos: Pos,
    payload: &str,
    help: Option<&str>,
    stack: &[String],
) -> String {
    let mut text = File::new(path, source).report(pos, ("runtime error", RED), payload, help);
    let calls = stack.split_last().map_or(stack, |(_, calls)| calls);
    if calls.len() == hhy_host::MAX_STACK_ENTRIES {
        text += &format!("  {}\n", paint(FAINT, "(any deeper calls are left out)"));
    }
    for repeats in calls.chunk_by(|one, next| one == next).rev() {
        let times = if repeats.len() > 1 { format!(" ({} times)", repeats.len()) } else { String::new() };
        text += &format!("  {}\n", paint(FAINT, &format!("at {}{times}", repeats[0])));
    }
    text
}

/// Advice for an uncaught error whose cause the sources show, such as a misspelt name.
/// `outer_names` are variables that are declared outside them.
pub fn explain(
    sources: &Sources,
    module: ModuleId,
    pos: Pos,
    payload: &str,
    outer_names: &[&str],
) -> Option<String> {
    let is_cause = |file: &Oversized| {
        let mistakes = [Mistake::ModuleUnreadable(file.literal), Mistake::AssetNotFound(file.literal)];
        file.importer == module && mistakes.iter().any(|mistake| payload.ends_with(&mistake.describe().1))
    };
    sources.oversized().into_iter().find(is_cause).map(|file| file.advice).or_else(|| {
        crate::with_compiler_stack(|| {
            hhy_syntax::explain(&Program::from_sources(sources.clone()).project, module, pos, outer_names)
        })
    })
}
