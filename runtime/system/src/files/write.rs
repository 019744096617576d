//! `write_text`, `write_bytes`, `append_text`, `save_text` and `save_lines`.

use super::atomic::{Output, Placement};
use crate::arguments::{self, Options};
use crate::dry_run;
use crate::slots::Slots;
use hhy_core::stream::require_bounded;
use hhy_core::{Context, Fault, Result, Stream, Value};
use hhy_policy::Access;

/// Asks the policy for `target`, and says whether to go on and write it.
pub fn may_write(cx: &Context, target: &str) -> Result<bool> {
    cx.permit(Access::Write(target.as_ref()))?;
    Ok(!dry_run::describe(cx, &[("target", target)])?)
}

fn placement(who: &str, options: Option<&Value>) -> Result<Placement> {
    let options = Options::new(who, options)?;
    Ok(Placement {
        overwrite: options.flag("overwrite", true)?,
        create_parents: options.flag("create_parents", false)?,
        ..Placement::default()
    })
}

fn replace(
    cx: &mut Context,
    who: &str,
    target: &Value,
    bytes: &[u8],
    options: Option<&Value>,
) -> Result<Value> {
    let (name, placement) = (arguments::path(who, target)?, placement(who, options)?);
    if may_write(cx, name)? {
        let _slot = Slots::files(cx, 1)?;
        let mut output = Output::replacing(cx, name, placement)?;
        output.write(cx, bytes, [])?;
        output.finish(cx)?;
    }
    Ok(target.clone())
}

pub fn write_text(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    replace(cx, "write_text", &args[0], arguments::text("write_text", &args[1])?.as_bytes(), args.get(2))
}

pub fn write_bytes(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let bytes =
        args[1].as_buffer().ok_or_else(|| Fault::expected("write_bytes", "a BytesBuffer", &args[1]))?;
    replace(cx, "write_bytes", &args[0], bytes, args.get(2))
}

pub fn append_text(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let (name, text) = (arguments::path("append_text", &args[0])?, arguments::text("append_text", &args[1])?);
    if may_write(cx, name)? {
        let _slot = Slots::files(cx, 1)?;
        // One write, so that what several jobs append is never interleaved.
        Output::appending(cx, name)?.write_now(cx, text.as_bytes())?;
    }
    Ok(args[0].clone())
}

pub fn save_text(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    match args[0].as_str() {
        Some(text) => replace(cx, "save_text", &args[1], text.as_bytes(), args.get(2)),
        None => save(cx, "save_text", args, []),
    }
}

pub fn save_lines(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    save(cx, "save_lines", args, *b"\n")
}

/// Saves a Stream with `end` after each item. A dry run pulls it all, and keeps nothing.
fn save<const N: usize>(cx: &mut Context, who: &str, args: &[Value], end: [u8; N]) -> Result<Value> {
    let stream = Stream::expect(who, &args[0])?;
    let (name, placement) = (arguments::path(who, &args[1])?, placement(who, args.get(2))?);
    require_bounded(who, stream.is_unbounded())?;
    stream.require_fresh()?;
    let _slot = Slots::files(cx, 1)?;
    let mut output = may_write(cx, name)?.then(|| Output::replacing(cx, name, placement)).transpose()?;
    let mut flow = stream.claim()?;
    while let Some(item) = flow.next(cx)? {
        let text = item.as_str().ok_or_else(|| {
            Fault::expected(who, "a Stream of Strings", &item).with_help("put `|> map(to_string)` before it")
        })?;
        if let Some(output) = &mut output {
            output.write(cx, text.as_bytes(), end)?;
        }
    }
    // Ctrl-C also kills the command that feeds a pipe, so the end that was just met may be a false one.
    cx.check()?;
    output.map(|output| output.finish(cx)).transpose()?;
    Ok(args[1].clone())
}
