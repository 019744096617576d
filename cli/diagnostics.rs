//! Renders diagnostics and uncaught errors.

use hhy_format::Pos;
use hhy_syntax::{Diagnostic, Level};

pub fn render(path: &str, source: Option<&[u8]>, diagnostic: &Diagnostic) -> String {
    let level = match diagnostic.level {
        Level::Syntax => "error",
        Level::Check => "check error",
        Level::Warning => "warning",
    };
    layout(path, source, diagnostic.pos, level, &diagnostic.message, diagnostic.help.as_deref())
}

pub fn render_uncaught(
    path: &str,
    source: Option<&[u8]>,
    pos: Pos,
    payload: &str,
    help: Option<&str>,
    stack: &[String],
) -> String {
    let calls: String = stack.iter().map(|entry| format!("  at {entry}\n")).collect();
    layout(path, source, pos, "runtime error", payload, help) + &calls
}

fn layout(
    path: &str,
    source: Option<&[u8]>,
    pos: Pos,
    level: &str,
    message: &str,
    help: Option<&str>,
) -> String {
    let mut text = format!("{path}:{}:{}: {level}: {message}\n", pos.line, pos.column);
    let index = (pos.line as usize).checked_sub(1);
    if let Some(line) =
        source.zip(index).and_then(|(source, index)| source.split(|&byte| byte == b'\n').nth(index))
    {
        let indent = " ".repeat((pos.column as usize).saturating_sub(1).min(line.len()));
        text += &format!("  {}\n  {indent}^\n", String::from_utf8_lossy(line).trim_end());
    }
    text + &help.map_or_else(String::new, |help| format!("  help: {help}\n"))
}
