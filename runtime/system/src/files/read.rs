//! `read_text` and `read_bytes`.

use super::decode::{Progress, TextInput, encoding};
use super::input::{BLOCK, Input};
use crate::slots::Slots;
use crate::{arguments, dry_run};
use hhy_core::{Context, Result, Text, Value, fail};

const MAX_BYTES: u64 = 256 << 20;

/// A small file is read by straight-line code, which a handler may still run after a cancellation.
fn check_if_long(cx: &mut Context, bytes_so_far: usize) -> Result<()> {
    if bytes_so_far > 16 * BLOCK { cx.check() } else { Ok(()) }
}

pub fn read_text(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let path = arguments::path("read_text", &args[0])?;
    let encoding = encoding("read_text", args.get(1))?;
    dry_run::describe(cx, &[("source", path)])?;
    let _slot = Slots::files(cx, 1)?;
    let mut source = TextInput::new(Input::open(cx, path)?, encoding);
    let size = source.input.expected_size() as usize;
    let (mut text, mut block) = (Text::new(""), String::new());
    loop {
        block.clear();
        let progress = source.fill(cx, &mut block)?;
        if text.is_empty() {
            text = Text::with_room(&block, size.saturating_sub(block.len()));
        } else if !block.is_empty() {
            text = text.concat(&Text::new(&block));
        }
        match progress {
            Progress::More => check_if_long(cx, text.len())?,
            Progress::Ended => return Ok(text.into()),
            Progress::Malformed => {
                return Err(source.malformed(memchr::memchr_iter(b'\n', text.as_bytes()).count() as u64 + 1));
            }
        }
    }
}

pub fn read_bytes(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let path = arguments::path("read_bytes", &args[0])?;
    dry_run::describe(cx, &[("source", path)])?;
    let _slot = Slots::files(cx, 1)?;
    let input = Input::open(cx, path)?;
    let require_within_limit = |size: u64| {
        if size > MAX_BYTES {
            fail!(FileSize, "{path} is larger than the 256 MiB that read_bytes can hold");
        }
        Ok(())
    };
    require_within_limit(input.expected_size())?;
    let (mut bytes, mut block) = (Vec::with_capacity(input.expected_size() as usize), input.buffer());
    while let count @ 1.. = input.read(cx, &mut block)? {
        require_within_limit((bytes.len() + count) as u64)?;
        bytes.extend_from_slice(&block[..count]);
        check_if_long(cx, bytes.len())?;
    }
    Ok(Value::buffer(&bytes))
}
