//! Help for mistakes that come from the habits of other languages.

/// Help for a character that starts no token. `rest` starts with it.
pub(crate) fn for_stray_character(before: &str, rest: &str) -> Option<String> {
    let character = rest.chars().next()?;
    let advice = match character {
        '&' | '|' if before.ends_with(character) => return None,
        '&' => "write `and`",
        '|' if rest.starts_with("||") => "write `or`",
        '|' => "the pipe is written `|>`",
        '!' => "write `not`, as in `not done` or `not (a == b)`",
        '?' if rest.starts_with("?.") => {
            "there is no `?.`; `get(map, \"key\")` yields null for a missing key"
        }
        '?' => "there is no `a ? b : c`; use `if`, or `a ?? b` for a default",
        '\'' | '`' => "a string is written in double quotes",
        '“' | '”' | '‘' | '’' => {
            "this is a typographic quote; a string is written in plain `\"` quotes"
        }
        '$' => "a variable is written without `$`; an environment variable is `env.NAME`",
        '^' => "there are no bit operators; for a power, write `pow(a, b)`",
        '\\' => "to continue a line, end it with an operator or start the next with `|>`",
        '\0' => "this looks like a binary or UTF-16 file; source must be UTF-8 text",
        _ if character.is_ascii() => return None,
        _ => {
            let code = u32::from(character);
            return Some(format!(
                "U+{code:04X} is not ASCII, so it may stand only in a string, regex or comment"
            ));
        }
    };
    Some(advice.into())
}
