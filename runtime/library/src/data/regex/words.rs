//! Patterns such as `ERROR|WARN`, for which substring searches answer `regex_match` sooner than PCRE2 does.

use hhy_core::Regex;
use hhy_format::regex_flag;

/// Each word costs one pass over the subject.
const MAX_WORDS: usize = 8;

/// The words of a valid pattern that matches exactly where one of them occurs.
pub fn alternatives(Regex { pattern, flags }: Regex) -> Option<Vec<String>> {
    let grouped = pattern.strip_prefix("(?:").or_else(|| pattern.strip_prefix('('));
    let mut characters = grouped.map_or(Some(pattern), |grouped| grouped.strip_suffix(')'))?.chars();
    let (mut words, mut word) = (Vec::new(), String::new());
    while let Some(character) = characters.next() {
        match character {
            '|' => words.push(std::mem::take(&mut word)),
            '\\' => word.push(characters.next().filter(char::is_ascii_punctuation)?),
            '^' | '$' | '.' | '[' | '(' | ')' | '?' | '*' | '+' | '{' => return None,
            _ => word.push(character),
        }
    }
    words.push(word);
    (flags & regex_flag::IGNORE_CASE == 0 && words.len() <= MAX_WORDS).then_some(words)
}
