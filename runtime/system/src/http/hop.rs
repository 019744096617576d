//! One request on the way to the final response: its headers, and what a redirect makes of it.

use super::request::Request;
use super::transport_error;
use super::url::Address;
use crate::arguments;
use hhy_core::{Result, fail};
use std::time::Duration;
use ureq::http::{HeaderName, HeaderValue, Response};
use ureq::{Agent, Body, Error, RequestBuilder};

/// Which connection a request may take.
#[derive(Clone, Copy)]
pub enum Reuse {
    KeptOrNew,
    NewOnly,
}

#[derive(Clone)]
pub struct Hop<'a> {
    pub method: &'a str,
    pub address: Address,
    body: Option<&'a str>,
    /// Those that the script gave. An empty one only keeps its default out.
    headers: Vec<(&'a str, &'a str)>,
}

impl<'a> Hop<'a> {
    pub fn first(request: &Request<'a>) -> Result<Hop<'a>> {
        let mut headers = Vec::new();
        for (name, value) in request.headers.into_iter().flat_map(|headers| headers.iter()) {
            let value = arguments::text("each entry of `headers`", value)?.trim_matches([' ', '\t']);
            let name = name.as_str();
            if HeaderName::from_bytes(name.as_bytes()).is_err() {
                fail!(Value, "a header's name may hold only letters, digits and marks such as `-`");
            } else if HeaderValue::from_bytes(value.as_bytes()).is_err() {
                fail!(Value, "the header {name} holds a line break or another control character");
            }
            headers.push((name, value));
        }
        let address = Address::parse(request.url)?;
        let hop = Hop { method: request.method, address, body: request.body, headers };
        let length = hop.body.map_or(0, str::len);
        if hop.given("Content-Length").is_some_and(|given| !given.is_empty() && given.parse() != Ok(length)) {
            return Err(transport_error("its Content-Length header is not the count of bytes in its body")
                .with_help("leave the header out, and it is set for you"));
        }
        Ok(hop)
    }

    fn given(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(given, _)| given.eq_ignore_ascii_case(name)).map(|(_, value)| *value)
    }

    fn remove_headers(&mut self, names: &[&str]) {
        self.headers.retain(|(given, _)| !names.iter().any(|name| given.eq_ignore_ascii_case(name)));
    }

    pub fn follow(&mut self, status: u16, location: &[u8]) -> Result<()> {
        let next = self.address.join(location)?;
        if status == 303 || matches!(status, 301 | 302) && self.method == "POST" {
            (self.method, self.body) = ("GET", None);
            self.remove_headers(&["Content-Type", "Content-Length", "Transfer-Encoding"]);
        }
        if next.has_origin_of(&self.address) {
            self.address = next.with_credentials_of(&self.address)?;
        } else {
            self.remove_headers(&["Authorization", "Proxy-Authorization", "Cookie", "Host"]);
            self.address = next;
        }
        Ok(())
    }

    pub fn call(&self, agent: &Agent, reuse: Reuse) -> std::result::Result<Response<Body>, Error> {
        let uri = &self.address.0;
        let builder = match (self.method, self.body) {
            ("POST", _) => agent.post(uri),
            ("PUT", _) => agent.put(uri),
            ("DELETE", None) => return self.prepare(agent.delete(uri), None, reuse).call(),
            ("DELETE", Some(_)) => agent.delete(uri).force_send_body(),
            (_, None) => return self.prepare(agent.get(uri), None, reuse).call(),
            (_, Some(_)) => agent.get(uri).force_send_body(),
        };
        let body = self.body.unwrap_or_default();
        self.prepare(builder, Some(body), reuse).send(body.as_bytes())
    }

    fn prepare<B>(
        &self,
        mut builder: RequestBuilder<B>,
        body: Option<&str>,
        reuse: Reuse,
    ) -> RequestBuilder<B> {
        let length =
            body.filter(|_| self.given("Transfer-Encoding").is_none()).map(|it| it.len().to_string());
        let host = self.address.host_header();
        let defaults = [
            ("Host", Some(host.as_str())),
            ("User-Agent", Some(concat!("HHY/", env!("CARGO_PKG_VERSION")))),
            ("Accept", Some("*/*")),
            ("Content-Length", length.as_deref()),
            ("Content-Type", self.body.map(|_| "application/x-www-form-urlencoded")),
        ];
        let defaults = defaults.into_iter().filter(|(name, _)| self.given(name).is_none());
        let defaults = defaults.filter_map(|(name, value)| Some((name, value?)));
        for (name, value) in defaults.chain(self.headers.iter().copied().filter(|it| !it.1.is_empty())) {
            // `header` would send the name in lower case, which some servers do not recognise.
            builder = builder.header_raw(name, value.as_bytes());
        }
        match reuse {
            Reuse::KeptOrNew => builder,
            Reuse::NewOnly => builder.config().max_idle_age(Duration::ZERO).build(),
        }
    }
}
