//! Printing, `exit` and `error`.

use super::{int, text};
use crate::data::{build_text, with_scratch};
use hhy_core::fault::{Reason, error_record};
use hhy_core::{Context, Result, Value, display, fail};

pub fn print(
    cx: &mut Context,
    args: &mut [Value],
    who: &str,
    write: fn(&str) -> Result<()>,
) -> Result<Value> {
    match (args.iter().find_map(Value::as_stream), args.len()) {
        (None, _) => {
            write_line(cx, args, write)?;
            Ok(args.last().cloned().unwrap_or_default())
        }
        (Some(stream), 1) => {
            let mut flow = stream.claim()?;
            while let Some(item) = flow.next(cx)? {
                write_line(cx, &[item], write)?;
            }
            Ok(Value::NULL)
        }
        _ => fail!(Type, "{who} takes a Stream only as its sole argument; `collect` it first"),
    }
}

fn write_line(cx: &mut Context, values: &[Value], write: fn(&str) -> Result<()>) -> Result<()> {
    cx.refuse_if_abandoned()?;
    with_scratch(cx, |cx, line| {
        for (index, value) in values.iter().enumerate() {
            if index > 0 {
                line.push(' ');
            }
            display::write_top_level(line, value, || cx.check())?;
        }
        line.push('\n');
        write(line)
    })
}

pub fn to_string(cx: &mut Context, value: &Value) -> Result<Value> {
    if let Some(int) = value.as_int() {
        return Ok(hhy_core::Text::of_int(int).into());
    } else if value.as_text().is_some() {
        return Ok(value.clone());
    } else if value.as_stream().is_some() {
        fail!(Type, "to_string cannot take a Stream; `collect` it first");
    }
    build_text(cx, |cx, out| display::write_top_level(out, value, || cx.check()))
}

pub fn exit(status: Option<&Value>) -> Result<Value> {
    Err(Reason::Exit(status.map_or(Ok(0), |status| int("exit", status))? as u8).into())
}

/// An Error placed as if this call had failed.
pub fn error(cx: &Context, kind: &Value, message: &Value) -> Result<Value> {
    let (kind, message) = (text("error", kind)?, text("error", message)?);
    let mut probe = hhy_core::Fault::from(Reason::Raised(Value::NULL)).within("error");
    cx.engine.locate(cx, &mut probe);
    let stack = probe.into_details().stack;
    let source = cx.settings.module_path(stack.last().map_or(0, |entry| entry.place.module));
    let stack = stack.iter().map(|entry| entry.render(&cx.settings).into()).collect();
    Ok(error_record(kind, "HHY_USER", message, &source, "error", stack))
}
