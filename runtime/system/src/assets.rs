//! `asset` and `asset_bytes`. The engines replace the literal with the asset's index.

use hhy_core::{Code, Context, Fault, Result, Text, Value, fail};

fn content(cx: &Context, who: &str, index: &Value) -> Result<&'static [u8]> {
    let index = index.as_int().and_then(|index| usize::try_from(index).ok());
    index.and_then(|index| cx.settings.assets.get(index).copied()).ok_or_else(|| {
        Fault::new(Code::Check, format!("{who} must be called directly, with a String literal"))
    })
}

pub fn asset(cx: &Context, index: &Value) -> Result<Value> {
    match simdutf8::basic::from_utf8(content(cx, "asset", index)?) {
        Ok(text) => Ok(Text::from_static(text).into()),
        Err(_) => fail!(Utf8, "this asset is not UTF-8; read it with asset_bytes"),
    }
}

pub fn asset_bytes(cx: &Context, index: &Value) -> Result<Value> {
    content(cx, "asset_bytes", index).map(Value::buffer)
}
