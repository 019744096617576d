//! `path` and `path_join`, which work on text alone.

use crate::arguments;
use hhy_core::{Fault, Result, Value};

pub fn normalize(text: &str) -> String {
    let mut path = String::with_capacity(text.len());
    let root = usize::from(text.starts_with('/'));
    path.push_str(&text[..root]);
    // What lies before this is the root or leading `..`s, which nothing removes.
    let mut fixed = root;
    for segment in text.split('/') {
        match segment {
            "" | "." => {}
            ".." if path.len() > fixed => path.truncate(path.rfind('/').unwrap_or(0).max(fixed)),
            ".." if root == 1 => {}
            _ => {
                if path.len() > root {
                    path.push('/');
                }
                path.push_str(segment);
                if segment == ".." {
                    fixed = path.len();
                }
            }
        }
    }
    if path.is_empty() { ".".into() } else { path }
}

fn checked(text: &str) -> Result<Value> {
    Ok(Value::path(&normalize(arguments::without_nul("a Path", text)?)))
}

pub fn path(text: &Value) -> Result<Value> {
    checked(arguments::text("path", text)?)
}

pub fn path_join(base: &Value, part: &Value) -> Result<Value> {
    let base = arguments::path("path_join", base)?;
    let text = part.as_str().or_else(|| part.as_path());
    let text = text.ok_or_else(|| Fault::expected("path_join", "a String or a Path to add", part))?;
    checked(&[base, "/", text].concat())
}

#[cfg(test)]
mod tests {
    use super::normalize;

    #[test]
    fn dots_and_slashes_are_resolved_by_text() {
        let cases = [
            ("", "."),
            ("//", "/"),
            ("a/..", "."),
            ("/a/../..", "/"),
            ("/../a/./b//", "/a/b"),
            ("../../a/..", "../.."),
            ("a/../../b/../c", "../c"),
            ("a/b/../.../~", "a/.../~"),
        ];
        for (text, expected) in cases {
            assert_eq!(normalize(text), expected, "{text}");
        }
    }
}
