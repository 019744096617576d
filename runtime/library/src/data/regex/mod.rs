//! The callables that search with a Regex.

mod ascii_mode;
mod pattern;
mod pcre;
mod template;
mod words;

use super::build_text;
use crate::basics::text;
use hhy_core::value::Cutter;
use hhy_core::{Context, Fault, List, Result, Value, shape};
use pattern::{Search, with_search};
use template::Template;

/// Runs `work` on the search for the Regex `args[1]` in the String `args[0]`.
#[inline(always)]
fn searching(
    cx: &mut Context,
    who: &str,
    args: &[Value],
    work: impl FnOnce(&mut Context, &mut Search<'_>, Cutter<'_>) -> Result<Value>,
) -> Result<Value> {
    let subject = text(who, &args[0])?;
    let regex = args[1].as_regex().ok_or_else(|| Fault::expected(who, "a Regex such as /a+/", &args[1]))?;
    with_search(cx, regex, subject, |cx, search| work(cx, search, subject.cutter()))
}

pub fn is_match(cx: &mut Context, args: &[Value]) -> Result<Value> {
    searching(cx, "regex_match", args, |cx, search, _| Ok(search.has_match(cx)?.into()))
}

pub fn captures(cx: &mut Context, args: &[Value]) -> Result<Value> {
    searching(cx, "regex_captures", args, |cx, search, subject| {
        Ok(search.advance(cx)?.map(|whole| describe(search, subject, whole)).into())
    })
}

pub fn find_all(cx: &mut Context, args: &[Value]) -> Result<Value> {
    searching(cx, "regex_find_all", args, |cx, search, subject| {
        let mut matches = List::new();
        while let Some(whole) = search.advance(cx)? {
            matches.push(describe(search, subject, whole));
        }
        Ok(matches.into())
    })
}

pub fn replace(cx: &mut Context, args: &[Value]) -> Result<Value> {
    let template = text("regex_replace", &args[2])?;
    searching(cx, "regex_replace", args, |cx, search, subject| {
        let template = Template::new(template, search.groups())?;
        let Some(first) = search.advance(cx)? else { return Ok(args[0].clone()) };
        build_text(cx, |cx, out| {
            let (mut copied, mut found) = (0, Some(first));
            while let Some((start, end)) = found {
                subject.append_to(out, copied, start);
                for (literal, groups) in template.pieces() {
                    literal.append_to(out);
                    if let Some((start, end)) = groups.iter().find_map(|&group| search.span(group)) {
                        subject.append_to(out, start, end);
                    }
                }
                (copied, found) = (end, search.advance(cx)?);
            }
            subject.append_to(out, copied, subject.whole().len());
            Ok(())
        })
    })
}

/// The Map for the current match.
#[inline(always)]
fn describe(search: &Search<'_>, subject: Cutter<'_>, whole: (usize, usize)) -> Value {
    let plain = shape!(Map: "match", "start", "end");
    let fields =
        |(start, end)| [subject.cut(start, end).into(), Value::int(start as i64), Value::int(end as i64)];
    let groups = search.groups();
    if groups.count == 0 {
        return plain.build(fields(whole));
    }
    let mut entries = List::with_capacity(groups.count);
    for group in 1..groups.count + 1 {
        entries.push(search.span(group).map(|span| plain.build(fields(span))).into());
    }
    let [text, start, end] = fields(whole);
    let Some(names) = groups.names else {
        return shape!(Map: "match", "start", "end", "groups").build([text, start, end, entries.into()]);
    };
    let first_set = |namesakes: &Vec<usize>| {
        namesakes.iter().find_map(|&group| entries.get(group - 1).filter(|entry| !entry.is_null())).into()
    };
    let named = names.build(groups.namesakes.iter().map(first_set));
    shape!(Map: "match", "start", "end", "groups", "named").build([text, start, end, entries.into(), named])
}
