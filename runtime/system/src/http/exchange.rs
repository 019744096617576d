//! One attempt at a request: its headers, each redirect, and the body.

use super::agents::{Route, agent_for};
use super::request::Request;
use super::socket::{ATTEMPT, Bound, resolve};
use super::url::{Address, endpoint};
use super::{proxy, transport_error};
use crate::{arguments, wait};
use hhy_core::{Code, Context, Fault, Result, fail};
use hhy_policy::Access;
use rustls::CertificateError;
use std::io::{self, ErrorKind, Read};
use ureq::http::{HeaderMap, HeaderName, HeaderValue, Response, header};
use ureq::{Agent, Body, Error, RequestBuilder};

const MAX_REDIRECTS: usize = 10;
/// The most of a redirect's body that is worth reading to keep its connection.
const MAX_SKIPPED_BODY: u64 = 64 << 10;
const READ_BLOCK: u64 = 64 << 10;

/// One request on the way to the final response.
#[derive(Clone)]
struct Hop<'a> {
    method: &'a str,
    address: Address,
    body: Option<&'a str>,
    /// Those that the script gave. An empty one only keeps its default out.
    headers: HeaderMap,
}

impl Hop<'_> {
    fn follow(&mut self, status: u16, location: &[u8]) -> Result<()> {
        let next = self.address.join(location)?;
        let mut dropped = Vec::new();
        if status == 303 || matches!(status, 301 | 302) && self.method == "POST" {
            (self.method, self.body) = ("GET", None);
            dropped.extend([header::CONTENT_TYPE, header::CONTENT_LENGTH, header::TRANSFER_ENCODING]);
        }
        if !next.has_origin_of(&self.address) {
            dropped.extend([
                header::AUTHORIZATION,
                header::PROXY_AUTHORIZATION,
                header::COOKIE,
                header::HOST,
            ]);
        }
        dropped.iter().for_each(|name| _ = self.headers.remove(name));
        self.address = next;
        Ok(())
    }

    fn with_headers<B>(&self, builder: RequestBuilder<B>) -> RequestBuilder<B> {
        let defaults = [
            (header::USER_AGENT, Some(concat!("HHY/", env!("CARGO_PKG_VERSION")))),
            (header::ACCEPT, Some("*/*")),
            (header::CONTENT_TYPE, self.body.map(|_| "application/x-www-form-urlencoded")),
        ];
        let defaults = defaults.into_iter().filter(|(name, _)| !self.headers.contains_key(name));
        let defaults = defaults.filter_map(|(name, value)| Some((name, value?)));
        let builder = defaults.fold(builder, |builder, (name, value)| builder.header(name, value));
        let given = self.headers.iter().filter(|(_, value)| !value.is_empty());
        given.fold(builder, |builder, (name, value)| builder.header(name, value))
    }

    fn call(&self, agent: &Agent) -> std::result::Result<Response<Body>, Error> {
        let uri = &self.address.0;
        let builder = match (self.method, self.body) {
            ("POST", _) => agent.post(uri),
            ("PUT", _) => agent.put(uri),
            ("DELETE", None) => return self.with_headers(agent.delete(uri)).call(),
            ("DELETE", Some(_)) => agent.delete(uri).force_send_body(),
            (_, None) => return self.with_headers(agent.get(uri)).call(),
            (_, Some(_)) => agent.get(uri).force_send_body(),
        };
        self.with_headers(builder).send(self.body.unwrap_or_default().as_bytes())
    }
}

pub struct Exchange<'a> {
    request: &'a Request<'a>,
    first: Hop<'a>,
}

impl<'a> Exchange<'a> {
    pub fn new(request: &'a Request<'a>) -> Result<Exchange<'a>> {
        let mut headers = HeaderMap::new();
        for (name, value) in request.headers.into_iter().flat_map(|headers| headers.iter()) {
            let value = arguments::text("each entry of `headers`", value)?.trim_matches([' ', '\t']);
            let Ok(name) = HeaderName::from_bytes(name.as_bytes()) else {
                fail!(Value, "a header's name may hold only letters, digits and marks such as `-`");
            };
            let Ok(value) = HeaderValue::from_bytes(value.as_bytes()) else {
                fail!(Value, "the header {name} holds a line break or another control character");
            };
            if headers.try_append(name, value).is_err() {
                fail!(Value, "the request has too many headers");
            }
        }
        let first = Hop {
            method: request.method,
            address: Address::parse(request.url)?,
            body: request.body,
            headers,
        };
        Ok(Exchange { request, first })
    }

    /// Gives each piece of the final body to `receive`, with the status, which it then returns.
    pub fn attempt(
        &self,
        cx: &mut Context,
        mut receive: impl FnMut(&mut Context, u16, &[u8]) -> Result<()>,
    ) -> Result<u16> {
        let _bound = Bound::new(cx, self.request.timeout());
        let response = self.final_response(cx)?;
        let (status, announced) = (response.status().as_u16(), response.body().content_length());
        self.require_within_limit(announced.unwrap_or_default())?;
        let mut block = vec![0; announced.map_or(READ_BLOCK, |length| length.clamp(1, READ_BLOCK)) as usize];
        let (mut reader, mut total) = (response.into_body().into_reader(), 0);
        while let count @ 1.. = reader.read(&mut block).map_err(|error| self.failure(cx, error.into()))? {
            total += count as u64;
            self.require_within_limit(total)?;
            receive(cx, status, &block[..count])?;
        }
        Ok(status)
    }

    fn require_within_limit(&self, size: u64) -> Result<()> {
        let limit = self.request.max_body;
        if size > limit {
            fail!(HttpBodyLimit, "the response is longer than {limit} bytes (max_body, or max_http_body)");
        }
        Ok(())
    }

    fn final_response(&self, cx: &mut Context) -> Result<Response<Body>> {
        let mut hop = self.first.clone();
        for _ in 0..=MAX_REDIRECTS {
            let response = self.perform(cx, &hop)?;
            let status = response.status().as_u16();
            let is_followed = self.request.follow_redirects && matches!(status, 300..=303 | 307 | 308);
            match response
                .headers()
                .get(header::LOCATION)
                .filter(|location| is_followed && !location.is_empty())
            {
                Some(location) => hop.follow(status, location.as_bytes())?,
                None => return Ok(response),
            }
            _ = io::copy(&mut response.into_body().into_reader().take(MAX_SKIPPED_BODY), &mut io::sink());
        }
        Err(transport_error(format_args!("it was redirected more than {MAX_REDIRECTS} times")))
    }

    fn perform(&self, cx: &mut Context, hop: &Hop<'_>) -> Result<Response<Body>> {
        wait::prepare(cx)?;
        hop.address.permit(cx)?;
        let (proxy, is_guarded) = (proxy::choose(cx, self.request, &hop.address)?, self.request.is_guarded);
        if let Some(proxy) = &proxy {
            cx.permit(Access::Net { host: endpoint(proxy.uri()).0, port: proxy.port() })?;
            if is_guarded {
                let (host, port) = endpoint(&hop.address.0);
                resolve(host, port, true).map_err(|error| {
                    self.failure(cx, error.into()).with_help("the guard checks the host behind the proxy too")
                })?;
            }
        }
        let agent = agent_for(&Route { proxy, is_guarded, is_tls: hop.address.is_tls() })?;
        loop {
            ATTEMPT.with_borrow_mut(|attempt| attempt.made_contact = false);
            match hop.call(&agent) {
                // The server closed a kept connection just as it was reused. That one is now gone from the pool.
                Err(Error::Io(error))
                    if is_disconnection(&error)
                        && hop.method != "POST"
                        && !ATTEMPT.with_borrow(|it| it.made_contact) => {}
                outcome => return outcome.map_err(|error| self.failure(cx, error)),
            }
        }
    }

    fn failure(&self, cx: &Context, error: Error) -> Fault {
        if let Some(fault) = cx.cancellation() {
            return fault;
        } else if ATTEMPT.with_borrow(|attempt| attempt.met_private_address) {
            let message = "the request leads to a private network, and allow_private_networks is false";
            return Fault::new(Code::HttpPrivateNetwork, message);
        }
        match error {
            Error::Io(error) if error.kind() == ErrorKind::TimedOut => {
                transport_error(format_args!("it timed out after {:?}", self.request.timeout()))
                    .with_help("allow longer with `|> timeout(60s)`")
            }
            Error::Io(error) if is_disconnection(&error) => {
                transport_error("the connection closed before the response was complete")
            }
            Error::Io(error) => match error.get_ref().and_then(|cause| cause.downcast_ref()) {
                Some(rustls::Error::InvalidCertificate(fault)) => bad_certificate(fault),
                _ => transport_error(error),
            },
            Error::BadUri(_) | Error::Http(_) => transport_error("the URL is malformed"),
            other => transport_error(other),
        }
    }
}

fn bad_certificate(fault: &CertificateError) -> Fault {
    match fault {
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
            transport_error("the server's certificate is for another host")
        }
        _ => transport_error(format_args!("the server's certificate is not trusted ({fault})"))
            .with_help("to trust a private authority, name its PEM file in SSL_CERT_FILE"),
    }
}

fn is_disconnection(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::UnexpectedEof | ErrorKind::ConnectionReset | ErrorKind::BrokenPipe)
}
