//! The callables on Strings.

use super::search::{Occurrences, same};
use super::{build_text, excerpt, repeat};
use crate::basics::{int, list, text};
use hhy_core::{Context, Fault, Items, List, Result, Value, fail, ops};
use sha2::{Digest, Sha256};

/// Bytes that are worked through between two check points.
const STRIDE: usize = 1 << 20;
const RECENT_LETTERS: usize = 64;

pub fn upper(cx: &mut Context, value: &Value) -> Result<Value> {
    change_case(cx, text("upper", value)?, str::make_ascii_uppercase, simple_uppercase)
}

pub fn lower(cx: &mut Context, value: &Value) -> Result<Value> {
    // Only U+0130 has a longer lower case, and that begins with its simple one.
    let simple_lowercase = |letter: char| letter.to_lowercase().next().unwrap_or(letter);
    change_case(cx, text("lower", value)?, str::make_ascii_lowercase, simple_lowercase)
}

/// The standard library has the full mapping. Where that is longer, only Greek with an iota has a simple one.
fn simple_uppercase(letter: char) -> char {
    let mut full = letter.to_uppercase();
    let step = match letter {
        _ if full.len() == 1 => return full.next().unwrap_or(letter),
        '\u{1f80}'..='\u{1f87}' | '\u{1f90}'..='\u{1f97}' | '\u{1fa0}'..='\u{1fa7}' => 8,
        '\u{1fb3}' | '\u{1fc3}' | '\u{1ff3}' => 9,
        _ => 0,
    };
    char::from_u32(u32::from(letter) + step).unwrap_or(letter)
}

#[inline(always)]
fn change_case(
    cx: &mut Context,
    source: &hhy_core::Text,
    change_ascii: impl Fn(&mut str),
    change: impl Fn(char) -> char,
) -> Result<Value> {
    build_text(cx, |cx, out| {
        if source.is_known_ascii() {
            source.append_to(out);
        } else {
            // A text has few distinct letters, and looking one up in Unicode's tables is slow.
            let mut recent = [('\0', '\0'); RECENT_LETTERS];
            out.reserve(source.len());
            for letter in source.chars() {
                if letter.is_ascii() {
                    out.push(letter);
                    continue;
                }
                cx.check()?;
                let known = &mut recent[letter as usize % RECENT_LETTERS];
                if known.0 != letter {
                    *known = (letter, change(letter));
                }
                out.push(known.1);
            }
        }
        change_ascii(out);
        Ok(())
    })
}

#[inline]
pub fn trim<const START: bool, const END: bool>(who: &str, value: &Value) -> Result<Value> {
    let source = text(who, value)?;
    let is_space = |byte: &u8| matches!(byte, b' ' | b'\t' | b'\n' | b'\r');
    let start = if START { source.bytes().take_while(is_space).count() } else { 0 };
    let end = source.len() - if END { source[start..].bytes().rev().take_while(is_space).count() } else { 0 };
    Ok(if end - start == source.len() { value.clone() } else { source.cutter().cut(start, end).into() })
}

#[inline]
pub fn starts_with(whole: &Value, part: &Value) -> Result<Value> {
    let (whole, part) = (text("starts_with", whole)?.as_bytes(), text("starts_with", part)?.as_bytes());
    Ok(whole.get(..part.len()).is_some_and(|start| same(start, part)).into())
}

#[inline]
pub fn ends_with(whole: &Value, part: &Value) -> Result<Value> {
    let (whole, part) = (text("ends_with", whole)?.as_bytes(), text("ends_with", part)?.as_bytes());
    Ok(whole.len().checked_sub(part.len()).is_some_and(|start| same(&whole[start..], part)).into())
}

pub fn replace(cx: &mut Context, value: &Value, old: &Value, new: &Value) -> Result<Value> {
    let (source, old, new) = (text("replace", value)?, text("replace", old)?, text("replace", new)?);
    if old.is_empty() {
        return Ok(value.clone());
    }
    let mut starts = Occurrences::new(source.as_bytes(), old.as_bytes());
    let mut found = starts.next();
    if found.is_none() {
        return Ok(value.clone());
    }
    build_text(cx, |cx, out| {
        let (source, mut copied) = (source.cutter(), 0);
        while let Some(start) = found {
            cx.check()?;
            source.append_to(out, copied, start);
            new.append_to(out);
            (copied, found) = (start + old.len(), starts.next());
        }
        source.append_to(out, copied, source.whole().len());
        Ok(())
    })
}

pub fn split(value: &Value, separator: &Value) -> Result<Value> {
    let (source, separator) = (text("split", value)?, text("split", separator)?.as_bytes());
    match *separator {
        [] => fail!(Type, "split needs a separator that is not empty; `s[i]` gives one character"),
        [byte] => return Ok(List::boxed(source.cutter().split(0, source.len(), byte)).into()),
        _ => {}
    }
    let (cutter, mut pieces, mut start) = (source.cutter(), List::with_capacity(4), 0);
    for end in Occurrences::new(source.as_bytes(), separator) {
        pieces.push(cutter.cut(start, end).into());
        start = end + separator.len();
    }
    pieces.push(cutter.cut(start, source.len()).into());
    Ok(pieces.into())
}

pub fn join(cx: &mut Context, parts: &Value, separator: &Value) -> Result<Value> {
    let (parts, separator) = (list("join", parts)?, text("join", separator)?);
    let refuse = |part: &Value| Fault::expected("join", "only Strings in its List (see `to_string`)", part);
    let Items::Values(parts) = parts.items() else {
        return parts.get(0).map_or(Ok("".into()), |part| Err(refuse(&part)));
    };
    build_text(cx, |cx, out| {
        for (index, part) in parts.iter().enumerate() {
            cx.check()?;
            if index > 0 {
                separator.append_to(out);
            }
            part.as_text().ok_or_else(|| refuse(part))?.append_to(out);
        }
        Ok(())
    })
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Start,
    End,
}

pub fn pad(cx: &mut Context, who: &str, args: &[Value], side: Side) -> Result<Value> {
    let (source, width) = (text(who, &args[0])?, int(who, &args[1])?);
    let fill = args.get(2).map_or(Ok(" "), |fill| text(who, fill).map(|fill| fill.as_str()))?;
    if fill.len() != 1 && fill.chars().count() != 1 {
        fail!(Value, "{who} fills with exactly one character, got {}", excerpt(fill));
    }
    let missing = width.saturating_sub(ops::length(source) as i64);
    if missing <= 0 {
        return Ok(args[0].clone());
    }
    build_text(cx, |cx, out| {
        if side == Side::End {
            source.append_to(out);
        }
        repeat(cx, out, fill, missing as u64)?;
        if side == Side::Start {
            source.append_to(out);
        }
        Ok(())
    })
}

#[inline]
pub fn bytes<'a>(who: &str, value: &'a Value) -> Result<&'a [u8]> {
    let bytes = value.as_str().map(str::as_bytes).or_else(|| value.as_buffer());
    bytes.ok_or_else(|| Fault::expected(who, "a String or BytesBuffer", value))
}

pub fn sha256(cx: &mut Context, value: &Value) -> Result<Value> {
    let mut hasher = Sha256::new();
    for chunk in bytes("sha256", value)?.chunks(STRIDE) {
        cx.check()?;
        hasher.update(chunk);
    }
    Ok(format!("{:x}", hasher.finalize()).into())
}
