//! Text, regex, URL, JSON, CSV, date and time.

mod csv;
mod datetime;
mod json;
mod number;
mod regex;
pub(crate) mod search;
mod text;
mod url;

use crate::basics::map;
use hhy_core::fault::Reason;
use hhy_core::{Callable, Context, Fault, Result, Value};
use hhy_format::Builtin;

/// A larger scratch buffer is given back to the system after use.
const MAX_KEPT_SCRATCH: usize = 256 << 10;
/// Characters of a user's text that an error message repeats.
const MAX_EXCERPT: usize = 60;

pub fn callable(builtin: Builtin) -> Option<Callable> {
    Some(match builtin {
        Builtin::Upper => |cx, args| text::upper(cx, &args[0]),
        Builtin::Lower => |cx, args| text::lower(cx, &args[0]),
        Builtin::Trim => |_, args| text::trim::<true, true>("trim", &args[0]),
        Builtin::TrimStart => |_, args| text::trim::<true, false>("trim_start", &args[0]),
        Builtin::TrimEnd => |_, args| text::trim::<false, true>("trim_end", &args[0]),
        Builtin::StartsWith => |_, args| text::starts_with(&args[0], &args[1]),
        Builtin::EndsWith => |_, args| text::ends_with(&args[0], &args[1]),
        Builtin::Replace => |cx, args| text::replace(cx, &args[0], &args[1], &args[2]),
        Builtin::Split => |_, args| text::split(&args[0], &args[1]),
        Builtin::Join => |cx, args| text::join(cx, &args[0], &args[1]),
        Builtin::PadStart => |cx, args| text::pad(cx, "pad_start", args, text::Side::Start),
        Builtin::PadEnd => |cx, args| text::pad(cx, "pad_end", args, text::Side::End),
        Builtin::ByteLength => |_, args| Ok((text::bytes("byte_length", &args[0])?.len() as i64).into()),
        Builtin::Sha256 => |cx, args| text::sha256(cx, &args[0]),

        Builtin::ToInt => |_, args| number::to_int(&args[0]),
        Builtin::ToFloat => |_, args| number::to_float(&args[0]),
        Builtin::FormatNumber => |cx, args| number::format_number(cx, &args[0], &args[1]),

        Builtin::RegexMatch => |cx, args| regex::is_match(cx, args),
        Builtin::RegexCaptures => |cx, args| regex::captures(cx, args),
        Builtin::RegexFindAll => |cx, args| regex::find_all(cx, args),
        Builtin::RegexReplace => |cx, args| regex::replace(cx, args),

        Builtin::UrlResolve => |_, args| url::resolve(&args[0], args.get(1)),
        Builtin::ParseJson => |cx, args| json::parse(cx, &args[0]),
        Builtin::EncodeJson => |cx, args| json::encode(cx, &args[0], args.get(1)),
        Builtin::ParseCsv => |_, args| csv::parse(&args[0], args.get(1)),
        Builtin::EncodeCsv => |_, args| csv::encode(&args[0], args.get(1)),

        Builtin::Now => |_, _| datetime::now(),
        Builtin::DatetimeParse => |_, args| datetime::parse(&args[0], &args[1], &args[2]),
        Builtin::DatetimeFormat => |cx, args| datetime::format(cx, &args[0], &args[1]),
        _ => return None,
    })
}

/// The String that `write` puts together in the thread's scratch buffer.
#[inline(always)]
pub(crate) fn build_text(
    cx: &mut Context,
    write: impl FnOnce(&mut Context, &mut String) -> Result<()>,
) -> Result<Value> {
    with_scratch(cx, |cx, out| write(cx, out).map(|()| out.as_str().into()))
}

/// Lends the thread's scratch buffer, empty. It is kept for the next call unless it has grown large.
#[inline(always)]
pub(crate) fn with_scratch<T>(
    cx: &mut Context,
    work: impl FnOnce(&mut Context, &mut String) -> Result<T>,
) -> Result<T> {
    let mut out = std::mem::take(&mut cx.scratch);
    out.clear();
    let result = work(cx, &mut out)?;
    if out.capacity() <= MAX_KEPT_SCRATCH {
        cx.scratch = out;
    }
    Ok(result)
}

/// Appends `count` copies of `fill`, where the script chose the count.
fn repeat(cx: &Context, out: &mut String, fill: &str, count: u64) -> Result<()> {
    let bytes = count.saturating_mul(fill.len() as u64);
    if bytes > cx.settings.limits.max_memory.min(u32::MAX.into()) {
        return Err(Reason::OutOfMemory.into());
    }
    let (start, bytes) = (out.len(), bytes as usize);
    out.reserve(bytes);
    out.push_str(if count > 0 { fill } else { "" });
    while out.len() - start < bytes {
        let written = out.len() - start;
        out.extend_from_within(start..start + written.min(bytes - written));
    }
    Ok(())
}

/// The options Map of one call, which may have been left out.
#[derive(Clone, Copy)]
struct Options<'a> {
    who: &'static str,
    given: Option<&'a hhy_core::Map>,
}

impl<'a> Options<'a> {
    #[inline]
    fn new(who: &'static str, argument: Option<&'a Value>) -> Result<Self> {
        Ok(Options { who, given: argument.map(|options| map(who, options)).transpose()? })
    }

    #[inline]
    fn get(self, key: &str) -> Option<&'a Value> {
        self.given?.field(key)
    }

    #[inline]
    fn flag(self, key: &str, default: bool) -> Result<bool> {
        let Some(value) = self.get(key) else { return Ok(default) };
        value.as_bool().ok_or_else(|| Fault::expected(self.who, &format!("a Bool for `{key}`"), value))
    }
}

/// The start of `text` in quotes, for a message.
#[cold]
fn excerpt(text: &str) -> String {
    let end = text.char_indices().nth(MAX_EXCERPT).map_or(text.len(), |(end, _)| end);
    let mut quoted = String::new();
    hhy_core::display::write_quoted(&mut quoted, &text[..end]);
    quoted + if end < text.len() { "..." } else { "" }
}

/// C's `isspace`, which unlike `is_ascii_whitespace` includes the vertical tab.
#[inline(always)]
fn is_c_space(character: char) -> bool {
    matches!(character, ' ' | '\t'..='\r')
}
