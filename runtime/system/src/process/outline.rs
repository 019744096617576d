//! A command's arguments as `--dry-run` shows them. Any String may be a secret, so only what has a harmless
//! form is shown: Paths, and the names of options.

use hhy_core::Value;

pub const HIDDEN: &str = "<redacted>";
/// A longer run of short options may be one option with its value, as in `-psecret`.
const MAX_SHORT_OPTIONS: usize = 3;

pub fn of_arguments(arguments: &[Value]) -> String {
    let shown = |it: &Value| it.as_path().map_or_else(|| word(it.as_str().unwrap_or_default()), String::from);
    arguments.iter().map(shown).collect::<Vec<_>>().join(" ")
}

fn word(text: &str) -> String {
    let is_option = |name: &str| match name.as_bytes() {
        [b'-', b'-', long @ ..] => long.iter().all(|byte| byte.is_ascii_lowercase() || *byte == b'-'),
        [b'-', short @ ..] => short.len() <= MAX_SHORT_OPTIONS && short.iter().all(u8::is_ascii_alphabetic),
        _ => false,
    };
    match text.split_once('=') {
        Some((name, _)) if is_option(name) => format!("{name}={HIDDEN}"),
        None if is_option(text) => text.into(),
        _ => HIDDEN.into(),
    }
}
