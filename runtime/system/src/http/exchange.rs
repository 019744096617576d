//! One attempt at a request: each redirect, and the body.

use super::agents::{Route, agent_for};
use super::hop::{Hop, Reuse};
use super::request::Request;
use super::socket::{ATTEMPT, Bound, is_disconnection, resolve};
use super::url::endpoint;
use super::{proxy, transport_error};
use crate::wait;
use hhy_core::{Code, Context, Fault, Result, fail};
use hhy_policy::Access;
use rustls::CertificateError;
use std::io::{self, ErrorKind, Read};
use ureq::http::{Response, header};
use ureq::{Body, Error};

const MAX_REDIRECTS: usize = 10;
/// The most of a redirect's body that is worth reading to keep its connection.
const MAX_SKIPPED_BODY: u64 = 64 << 10;
const READ_BLOCK: u64 = 64 << 10;

pub struct Exchange<'a> {
    request: &'a Request<'a>,
    first: Hop<'a>,
}

impl<'a> Exchange<'a> {
    pub fn new(request: &'a Request<'a>) -> Result<Exchange<'a>> {
        Ok(Exchange { request, first: Hop::first(request)? })
    }

    /// Gives each piece of the final body to `receive`, with the status, which it then returns.
    pub fn attempt(
        &self,
        cx: &mut Context,
        mut receive: impl FnMut(&mut Context, u16, &[u8]) -> Result<()>,
    ) -> Result<u16> {
        let _bound = Bound::new(cx, self.request.timeout());
        let response = self.follow_redirects(|hop| self.perform(cx, hop))?;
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

    fn follow_redirects(
        &self,
        mut perform: impl FnMut(&Hop<'_>) -> Result<Response<Body>>,
    ) -> Result<Response<Body>> {
        let mut hop = self.first.clone();
        for _ in 0..=MAX_REDIRECTS {
            let response = perform(&hop)?;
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
        ATTEMPT.with_borrow_mut(|attempt| attempt.has_dialed = false);
        let outcome = match hop.call(&agent, Reuse::KeptOrNew) {
            // The server may have closed a kept connection just as it was reused.
            Err(Error::Io(error))
                if is_disconnection(&error)
                    && hop.method != "POST"
                    && !ATTEMPT.with_borrow(|it| it.has_dialed) =>
            {
                hop.call(&agent, Reuse::NewOnly)
            }
            outcome => outcome,
        };
        outcome.map_err(|error| self.failure(cx, error))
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
            // Its text would repeat the URL.
            Error::BadUri(_) => transport_error("the URL is malformed"),
            other => transport_error(other),
        }
    }
}

fn bad_certificate(fault: &CertificateError) -> Fault {
    match fault {
        CertificateError::NotValidForName | CertificateError::NotValidForNameContext { .. } => {
            transport_error("the server's certificate is for another host")
        }
        CertificateError::Expired
        | CertificateError::ExpiredContext { .. }
        | CertificateError::NotValidYet
        | CertificateError::NotValidYetContext { .. } => {
            transport_error("the server's certificate has expired, or is not valid yet")
                .with_help("renew it, or correct this machine's clock")
        }
        _ => transport_error(format_args!("the server's certificate is not trusted ({fault})"))
            .with_help("to trust a private authority, name its PEM file in SSL_CERT_FILE"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::http::request;
    use hhy_core::fault::Reason;
    use hhy_core::{Settings, shape};
    use std::net::TcpListener;

    fn context() -> Context {
        let settings = Settings {
            limits: Default::default(),
            dry_run: false,
            policy: Default::default(),
            args: Vec::new(),
            assets: Vec::new(),
            path_prefix: String::new(),
            module_paths: Vec::new(),
            callables: Vec::new(),
            core_value: crate::core_value,
        };
        hhy_oracle::Session::new(settings.into()).cx
    }

    /// The guard refuses every server that a test can start, so the hops before the last are answered here.
    #[test]
    fn the_guard_refuses_a_private_address_at_a_later_redirect() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let (mut cx, private) = (context(), format!("http://{}/", listener.local_addr().unwrap()));
        let options = shape!(Map: "allow_private_networks").build([false.into()]);
        let built =
            request::build(&cx, "http.get", "GET", &["http://first.invalid/".into(), options]).unwrap();
        let request = Request::read("send", &built).unwrap();
        let (exchange, _bound) = (Exchange::new(&request).unwrap(), Bound::new(&cx, request.timeout()));
        let mut locations = ["http://second.invalid/", &private].into_iter();
        let outcome = exchange.follow_redirects(|hop| match locations.next() {
            Some(location) => {
                let redirect = Response::builder().status(302).header(header::LOCATION, location);
                Ok(redirect.body(Body::builder().data("")).unwrap())
            }
            None => {
                assert_eq!(hop.address.0.to_string(), private);
                exchange.perform(&mut cx, hop)
            }
        });
        assert!(matches!(outcome.unwrap_err().details().reason, Reason::Error(Code::HttpPrivateNetwork, _)));
        assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
    }
}
