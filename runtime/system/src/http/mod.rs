//! HTTP: building requests, sending them, and reading responses.

mod agents;
mod exchange;
mod guard;
mod hop;
mod proxy;
pub mod request;
mod socket;
mod socks;
mod url;

use crate::files::atomic::{Output, Placement};
use crate::slots::Slots;
use crate::{arguments, dry_run, wait};
use exchange::Exchange;
use hhy_core::display::redact_url;
use hhy_core::fault::Reason;
use hhy_core::{Code, Context, Fault, RecordKind, Result, Value, fail, shape};
use hhy_format::Unit;
use hhy_policy::Access;
use request::Request;

/// Errors of this kind never carry a URL, a header or a body: any of them may hold a secret.
fn transport_error(cause: impl std::fmt::Display) -> Fault {
    Fault::new(Code::HttpTransport, format!("the request failed: {cause}"))
}

fn is_success(status: u16) -> bool {
    (200..300).contains(&status)
}

/// Makes attempts until one need not be repeated. Each gives its status, and what it did with the body.
fn with_retries<T>(
    cx: &mut Context,
    request: &Request<'_>,
    mut attempt: impl FnMut(&mut Context, &Exchange<'_>) -> Result<(u16, T)>,
) -> Result<(u16, T)> {
    let exchange = Exchange::new(request)?;
    for _ in 0..request.retry_count {
        match attempt(cx, &exchange) {
            Ok((429 | 500.., _)) => {}
            Err(fault)
                if matches!(
                    fault.details().reason,
                    Reason::Error(Code::HttpTransport | Code::HttpBodyLimit, _)
                ) => {}
            outcome => return outcome,
        }
        wait::sleep(cx, request.backoff)?;
    }
    attempt(cx, &exchange)
}

/// The response of a dry run, if this is one.
fn planned(cx: &Context, request: &Request<'_>, target: Option<&str>) -> Result<Option<Value>> {
    if !cx.settings.dry_run {
        return Ok(None);
    }
    if let Ok(address) = url::Address::parse(request.url) {
        address.permit(cx)?;
    }
    let url = redact_url(request.url);
    let mut subjects = vec![("method", request.method), ("url", &url)];
    subjects.extend(target.map(|target| ("target", target)));
    dry_run::describe(cx, &subjects)?;
    let layout = match target {
        Some(_) => {
            shape!(HttpResponse: "status", "bytes", "ok", "dry_run", "method", "url", "timeout", "retry_count", "path", "size")
        }
        None => {
            shape!(HttpResponse: "status", "bytes", "ok", "dry_run", "method", "url", "timeout", "retry_count")
        }
    };
    Ok(Some(layout.build([
        0.into(),
        Value::buffer(&[]),
        true.into(),
        true.into(),
        request.method.into(),
        url.into(),
        Value::unit(Unit::Duration, request.timeout_nanos),
        request.retry_count.into(),
        target.map(Value::path).into(),
        0.into(),
    ])))
}

pub fn send(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let request = Request::read("send", &args[0])?;
    if let Some(response) = planned(cx, &request, None)? {
        return Ok(response);
    }
    let (status, body) = with_retries(cx, &request, |cx, exchange| {
        let mut body = Vec::new();
        let status = exchange.attempt(cx, |cx, _, bytes| {
            body.extend_from_slice(bytes);
            cx.check()
        })?;
        Ok((status, body))
    })?;
    let fields = [i64::from(status).into(), Value::buffer(&body), is_success(status).into()];
    Ok(shape!(HttpResponse: "status", "bytes", "ok").build(fields))
}

pub fn send_to(cx: &mut Context, args: &mut [Value]) -> Result<Value> {
    let (request, target) = (Request::read("send_to", &args[0])?, arguments::path("send_to", &args[1])?);
    cx.permit(Access::Write(target.as_ref()))?;
    if let Some(response) = planned(cx, &request, Some(target))? {
        return Ok(response);
    }
    let _slot = Slots::files(cx, 1)?;
    let (status, size) = with_retries(cx, &request, |cx, exchange| {
        let placement = Placement { overwrite: true, create_parents: true, ..Placement::default() };
        let mut output = Output::replacing(cx, target, placement)?;
        let mut size = 0;
        let status = exchange.attempt(cx, |cx, status, bytes| {
            let kept = if is_success(status) { bytes } else { &[] };
            size += kept.len() as i64;
            output.write(cx, kept, [])
        })?;
        if is_success(status) {
            output.finish(cx)?;
        }
        Ok((status, size))
    })?;
    let fields = [
        i64::from(status).into(),
        Value::buffer(&[]),
        is_success(status).into(),
        args[1].clone(),
        size.into(),
    ];
    Ok(shape!(HttpResponse: "status", "bytes", "ok", "path", "size").build(fields))
}

fn successful_bytes(who: &str, response: &Value) -> Result<Value> {
    let response = arguments::record(who, RecordKind::HttpResponse, response)?;
    if response.field("ok").and_then(Value::as_bool) != Some(true) {
        let status = response.field("status").and_then(Value::as_int).unwrap_or_default();
        return Err(Fault::new(Code::HttpStatus, format!("the server answered with status {status}"))
            .with_help("test `.ok` first; `.bytes` holds the body whatever the status"));
    }
    Ok(response.field("bytes").cloned().unwrap_or_default())
}

pub fn response_bytes(response: &Value) -> Result<Value> {
    successful_bytes("response_bytes", response)
}

pub fn response_body(response: &Value) -> Result<Value> {
    match simdutf8::basic::from_utf8(
        successful_bytes("response_body", response)?.as_buffer().unwrap_or_default(),
    ) {
        Ok(text) => Ok(text.into()),
        Err(_) => fail!(HttpUtf8, "the response is not UTF-8; use response_bytes"),
    }
}
