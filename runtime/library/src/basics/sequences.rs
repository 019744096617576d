//! The callables on Lists, and those that treat a String as a sequence too.

use super::{int, list, text};
use crate::data::search;
use hhy_core::equality::equal;
use hhy_core::scan::Block;
use hhy_core::{Fault, Items, Result, Value, fail, ops};

#[inline]
pub fn length(value: &Value) -> Result<Value> {
    let length = if let Some(list) = value.as_list() {
        list.len()
    } else if let Some(text) = value.as_text() {
        ops::length(text)
    } else {
        value.as_map().ok_or_else(|| Fault::expected("length", "a String, List or Map", value))?.len()
    };
    Ok((length as i64).into())
}

/// Where `wanted` first is: an item's position in a List, or a byte offset in a String.
#[inline(always)]
fn find(who: &str, within: &Value, wanted: &Value) -> Result<Option<usize>> {
    if let Some(within) = within.as_text() {
        let wanted = text(who, wanted)?;
        return Ok(match wanted.inline_bytes().filter(|_| wanted.len() == 1) {
            Some(byte) => within.position_of(|block: Block| block.equal(byte as u8)),
            None => search::find(within.as_bytes(), wanted.as_bytes()),
        });
    }
    let list = within.as_list().ok_or_else(|| Fault::expected(who, "a String or List", within))?;
    Ok(match (list.items(), wanted.as_int()) {
        (Items::Values(items), _) => items.iter().position(|item| equal(item, wanted)),
        (Items::Ints(items), Some(wanted)) => items.iter().position(|&item| item == wanted),
        _ => list.iter().position(|item| equal(&item, wanted)),
    })
}

pub fn contains(within: &Value, wanted: &Value) -> Result<Value> {
    Ok(find("contains", within, wanted)?.is_some().into())
}

pub fn index_of(within: &Value, wanted: &Value) -> Result<Value> {
    let position = find("index_of", within, wanted)?.map(|found| match within.as_text() {
        Some(text) if !text.is_known_ascii() => text[..found].chars().count(),
        _ => found,
    });
    Ok(position.map(|position| position as i64).into())
}

pub fn slice(args: &mut [Value]) -> Result<Value> {
    let (whole, start, end) = (&args[0], &args[1], args.get(2));
    let bounds = |len: usize| {
        let clamp = |position: i64| {
            (if position < 0 { position + len as i64 } else { position }).clamp(0, len as i64) as usize
        };
        let start = clamp(int("slice", start)?);
        Ok(start..end.map_or(Ok(len), |end| int("slice", end).map(clamp))?.max(start))
    };
    if let Some(text) = whole.as_text() {
        let range: Result<_> = bounds(ops::length(text));
        let range = range?;
        let offset = |position| ops::byte_offset(text, position).unwrap_or(text.len());
        return Ok(text.part(&text[offset(range.start)..offset(range.end)]).into());
    }
    let list = whole.as_list().ok_or_else(|| Fault::expected("slice", "a String or List", whole))?;
    let range = bounds(list.len())?;
    let mut part = args[0].take().into_list().unwrap_or_default();
    part.keep(range);
    Ok(part.into())
}

pub fn concat(args: &mut [Value]) -> Result<Value> {
    list("concat", &args[0])?;
    let tail = list("concat", &args[1])?.clone();
    let mut head = args[0].take().into_list().unwrap_or_default();
    head.extend_from(&tail, 0..tail.len());
    Ok(head.into())
}

pub fn remove_at(args: &mut [Value]) -> Result<Value> {
    let position = args[1].as_int();
    match (args[0].as_list_mut(), position) {
        (Some(list), Some(position)) if (position as usize) < list.len() => list.remove(position as usize),
        (Some(list), Some(position)) => return Err(ops::outside(position, "List", list.len())),
        _ => fail!(Index, "remove_at expects a List and an Int position in it"),
    }
    Ok(args[0].take())
}
