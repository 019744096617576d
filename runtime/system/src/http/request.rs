//! The HttpRequest record: making one, changing a copy, and reading it back.

use crate::arguments::{self, Options, without_nul};
use hhy_core::{Context, Fault, Map, RecordKind, Result, Shape, Value, View, display, fail, shape};
use hhy_format::Unit;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use std::time::Duration;

const DEFAULT_TIMEOUT_NANOS: f64 = 30e9;
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

fn layout() -> &'static Shape {
    shape!(HttpRequest: "method", "url", "body", "headers", "timeout_ns", "retry_count", "retry_backoff_ns",
        "follow_redirects", "proxy", "max_body", "allow_private_networks")
}

pub struct Request<'a> {
    pub method: &'a str,
    pub url: &'a str,
    pub body: Option<&'a str>,
    pub headers: Option<&'a Map>,
    pub timeout_nanos: f64,
    pub retry_count: i64,
    pub backoff: Duration,
    pub follow_redirects: bool,
    pub proxy: Option<&'a str>,
    pub max_body: u64,
    pub is_guarded: bool,
}

impl<'a> Request<'a> {
    pub fn read(who: &str, value: &'a Value) -> Result<Request<'a>> {
        let fields = arguments::record(who, RecordKind::HttpRequest, value)?;
        let text = |key| fields.field(key).and_then(Value::as_str);
        let flag = |key| fields.field(key).and_then(Value::as_bool).unwrap_or_default();
        let amount = |key, unit| fields.field(key).and_then(|it| it.as_unit(unit)).unwrap_or_default();
        Ok(Request {
            method: text("method").unwrap_or_default(),
            url: text("url").unwrap_or_default(),
            body: text("body"),
            headers: fields.field("headers").and_then(Value::as_map),
            timeout_nanos: amount("timeout_ns", Unit::Duration),
            retry_count: fields.field("retry_count").and_then(Value::as_int).unwrap_or_default(),
            backoff: fields.field("retry_backoff_ns").and_then(arguments::duration).unwrap_or_default(),
            follow_redirects: flag("follow_redirects"),
            proxy: text("proxy"),
            max_body: amount("max_body", Unit::Bytes) as u64,
            is_guarded: !flag("allow_private_networks"),
        })
    }

    pub fn timeout(&self) -> Duration {
        Duration::from_millis(((self.timeout_nanos / 1e6) as u64).max(1))
    }
}

pub fn build(cx: &Context, who: &str, method: &str, args: &[Value]) -> Result<Value> {
    let address = without_nul("a URL", arguments::text(who, &args[0])?)?;
    if !address.starts_with("http://") && !address.starts_with("https://") {
        fail!(Value, "{who} expects a URL that begins with http:// or https://");
    }
    let bare_body = args.get(1).filter(|second| second.as_str().is_some());
    let options = Options::new(who, args.get(1).filter(|_| bare_body.is_none()))?;
    let body = options.typed("body", "a String", |body| body.as_str().map(|_| body))?.or(bare_body);
    let headers = options.typed("headers", "a Map", Value::as_map)?;
    let follow_redirects = options.flag("follow_redirects", true)?;
    let proxy = options.typed("proxy", "a String", Value::as_str)?;
    let proxy = proxy.map(|proxy| without_nul("`proxy`", proxy)).transpose()?;
    let most = cx.settings.limits.max_http_body;
    let max_body = options
        .size("max_body", most)
        .map_err(|fault| fault.with_help("for a larger body, raise `--limit max_http_body=SIZE`"))?;
    let allow_private_networks = options.flag("allow_private_networks", true)?;
    let query = options.typed("query", "a Map", Value::as_map)?;
    Ok(layout().build([
        method.into(),
        query.map_or_else(|| Ok(args[0].clone()), |query| with_query(who, address, query))?,
        body.cloned().into(),
        headers.cloned().into(),
        Value::unit(Unit::Duration, DEFAULT_TIMEOUT_NANOS),
        0.into(),
        Value::unit(Unit::Duration, 0.0),
        follow_redirects.into(),
        proxy.into(),
        Value::unit(Unit::Bytes, max_body.unwrap_or(most) as f64),
        allow_private_networks.into(),
    ]))
}

fn with_query(who: &str, address: &str, query: &Map) -> Result<Value> {
    let (head, fragment) = address.split_at(address.find('#').unwrap_or(address.len()));
    let mut full = [head, if head.contains('?') { "&" } else { "?" }].concat();
    for (index, (key, value)) in query.iter().enumerate() {
        let text = match value.view() {
            View::Null => String::new(),
            View::Str(_) | View::Int(_) | View::Float(_) | View::Bool(_) => display::to_string(value),
            _ => return Err(Fault::expected(who, "Strings, numbers, Bools or null in `query`", value)),
        };
        full.extend((index > 0).then_some('&'));
        full.extend(utf8_percent_encode(key, RESERVED));
        full.push('=');
        full.extend(utf8_percent_encode(&text, RESERVED));
    }
    Ok((full + fragment).into())
}

/// A copy of `request` with the fields that `changes` give.
fn changed(request: &Value, changes: &[(&str, Option<&Value>)]) -> Value {
    layout().build(request.as_fields().into_iter().flat_map(|fields| fields.iter()).map(|(key, old)| {
        changes
            .iter()
            .find(|(name, _)| *name == key.as_str())
            .and_then(|(_, new)| *new)
            .unwrap_or(old)
            .clone()
    }))
}

pub fn timeout(request: &Value, limit: &Value) -> Result<Value> {
    Request::read("timeout", request)?;
    limit.as_unit(Unit::Duration).ok_or_else(|| Fault::expected("timeout", "a Duration", limit))?;
    Ok(changed(request, &[("timeout_ns", Some(limit))]))
}

pub fn retry(request: &Value, options: &Value) -> Result<Value> {
    let (method, options) = (Request::read("retry", request)?.method, Options::new("retry", Some(options))?);
    let Some(count @ 0..) = options.get("count").and_then(Value::as_int) else {
        fail!(Value, "retry expects `count` to be an Int of 0 or more: the number of extra attempts");
    };
    options.valid("backoff", "a Duration that is not negative", arguments::duration)?;
    if method == "POST" && count > 0 {
        fail!(Value, "a POST cannot be retried, since the server might act on it twice");
    }
    Ok(changed(
        request,
        &[("retry_count", options.get("count")), ("retry_backoff_ns", options.get("backoff"))],
    ))
}
