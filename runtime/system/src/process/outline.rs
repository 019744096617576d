//! A command's arguments as `--dry-run` shows them. Any String may be a secret, so only what has a harmless
//! form is shown: Paths, the names of options, and URLs as they are for a request.

use hhy_core::Value;
use hhy_core::display::redact_url;

const HIDDEN: &str = "<redacted>";
/// A longer run of short options may be one option with its value, as in `-psecret`.
const MAX_SHORT_OPTIONS: usize = 3;

pub fn of_arguments(arguments: &[Value]) -> String {
    let shown = |it: &Value| it.as_path().map_or_else(|| word(it.as_str().unwrap_or_default()), String::from);
    arguments.iter().map(shown).collect::<Vec<_>>().join(" ")
}

/// The arguments of the shell: the first program that `command` names, and the outline of the rest.
pub fn of_shell_command(command: &str) -> String {
    let mut words = command.split_whitespace().peekable();
    let program =
        words.next_if(|it| it.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"./_-".contains(&byte)));
    let mut shown: Vec<_> =
        ["-c"].into_iter().chain(program).map(String::from).chain(words.map(word)).collect();
    // Their count would tell the words in a quoted secret.
    shown.dedup_by(|next, last| next == HIDDEN && last == HIDDEN);
    shown.join(" ")
}

fn word(text: &str) -> String {
    let is_option = |name: &str| match name.as_bytes() {
        [b'-', b'-', long @ ..] => long.iter().all(|byte| byte.is_ascii_lowercase() || *byte == b'-'),
        [b'-', short @ ..] => short.len() <= MAX_SHORT_OPTIONS && short.iter().all(u8::is_ascii_alphabetic),
        _ => false,
    };
    match text.split_once('=') {
        _ if text.starts_with("http://") || text.starts_with("https://") => redact_url(text),
        Some((name, _)) if is_option(name) => format!("{name}={HIDDEN}"),
        None if is_option(text) => text.into(),
        _ => HIDDEN.into(),
    }
}
