//! URLs as they are sent, and the targets of redirects (RFC 3986, section 5).

use super::transport_error;
use hhy_core::{Context, Fault, Result};
use hhy_policy::Access;
use std::fmt::Write;
use ureq::http::Uri;

/// Adds `bytes` to `out`, each as `%XX` unless it is to be `kept`.
pub fn encode(out: &mut String, bytes: &[u8], kept: impl Fn(u8) -> bool) {
    for &byte in bytes {
        if kept(byte) { out.push(byte.into()) } else { _ = write!(out, "%{byte:02X}") }
    }
}

/// The host of `uri` with no brackets, and its port or that of its scheme.
pub fn endpoint(uri: &Uri) -> (&str, u16) {
    let default_port = if uri.scheme_str() == Some("https") { 443 } else { 80 };
    (uri.host().unwrap_or_default().trim_matches(['[', ']']), uri.port_u16().unwrap_or(default_port))
}

fn malformed(reason: &str) -> Fault {
    transport_error(format_args!("the URL {reason}"))
}

fn split_before<'a>(text: &'a str, delimiters: &[char]) -> (&'a str, &'a str) {
    text.split_at(text.find(delimiters).unwrap_or(text.len()))
}

/// An http or https URL with no fragment and no dot segments.
#[derive(Clone)]
pub struct Address(pub Uri);

impl Address {
    pub fn parse(url: &str) -> Result<Address> {
        if url.bytes().any(|byte| byte == b' ' || byte.is_ascii_control()) {
            return Err(malformed("holds a space or a control character; pass such text in `query`"));
        }
        let (scheme, rest) = split_before(url, &['#']).0.split_once("://").unwrap_or_default();
        let scheme = ["http", "https"].into_iter().find(|known| known.eq_ignore_ascii_case(scheme));
        let mut sent = format!("{}://", scheme.ok_or_else(|| malformed("is not http or https"))?);
        let (authority, target) = split_before(rest, &['/', '?']);
        let (credentials, host) =
            authority.rsplit_once('@').map_or((None, authority), |(it, host)| (Some(it), host));
        if let Some(credentials) = credentials {
            encode(&mut sent, credentials.as_bytes(), |byte| {
                byte.is_ascii_alphanumeric() || b":%".contains(&byte)
            });
            sent.push('@');
        }
        // `Uri` would take a bad port for none.
        let port = host.rsplit(']').next().and_then(|it| it.split_once(':')).map_or("", |(_, port)| port);
        if !port.is_empty() && port.parse::<u16>().is_err() {
            return Err(malformed("has a bad port"));
        }
        sent.push_str(host.strip_suffix(':').unwrap_or(host));
        let (path, query) = split_before(target, &['?']);
        for part in [&without_dot_segments(path), query] {
            encode(&mut sent, part.as_bytes(), |byte| byte.is_ascii() && !b"\"<>`".contains(&byte));
        }
        let uri = sent.parse::<Uri>().ok().filter(|uri| !endpoint(uri).0.is_empty());
        uri.map(Address).ok_or_else(|| malformed("is malformed"))
    }

    /// Where a `Location` header leads from here.
    pub fn join(&self, location: &[u8]) -> Result<Address> {
        let mut reference = String::new();
        encode(&mut reference, location, |byte| byte.is_ascii_graphic());
        let reference = split_before(&reference, &['#']).0;
        let (scheme, path) = (self.0.scheme_str().unwrap_or_default(), self.0.path());
        let origin = format!("{scheme}://{}", self.0.authority().map_or("", |it| it.as_str()));
        Address::parse(&match reference.as_bytes() {
            _ if split_before(reference, &['/', '?']).0.contains(':') => reference.into(),
            [b'/', b'/', ..] => format!("{scheme}:{reference}"),
            [b'/', ..] => format!("{origin}{reference}"),
            [b'?', ..] => format!("{origin}{path}{reference}"),
            [] => self.0.to_string(),
            _ => format!("{origin}{}/{reference}", path.rsplit_once('/').unwrap_or_default().0),
        })
    }

    pub fn is_tls(&self) -> bool {
        self.0.scheme_str() == Some("https")
    }

    pub fn has_origin_of(&self, other: &Address) -> bool {
        let ((host, port), (other_host, other_port)) = (endpoint(&self.0), endpoint(&other.0));
        self.is_tls() == other.is_tls() && port == other_port && host.eq_ignore_ascii_case(other_host)
    }

    pub fn permit(&self, cx: &Context) -> Result<()> {
        let (host, port) = endpoint(&self.0);
        cx.permit(Access::Net { host, port })
    }
}

fn without_dot_segments(path: &str) -> String {
    let mut kept = Vec::new();
    for segment in path.split('/').skip(1) {
        match segment {
            ".." => _ = kept.pop(),
            "." => {}
            _ => kept.push(segment),
        }
    }
    if path.ends_with("/.") || path.ends_with("/..") {
        kept.push("");
    }
    format!("/{}", kept.join("/"))
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn references_resolve_as_in_the_rfc() {
        let base = Address::parse("http://a/b/c/d;p?q").unwrap();
        let cases = [
            ("g", "http://a/b/c/g"),
            ("./g/", "http://a/b/c/g/"),
            ("/g", "http://a/g"),
            ("//g", "http://g/"),
            ("?y", "http://a/b/c/d;p?y"),
            ("g?y/../x#s", "http://a/b/c/g?y/../x"),
            ("#s", "http://a/b/c/d;p?q"),
            ("..", "http://a/b/"),
            ("../../../g", "http://a/g"),
            ("HTTPS://h:/x//y", "https://h/x//y"),
            ("é <1>?t=1:2", "http://a/b/c/%C3%A9%20%3C1%3E?t=1:2"),
        ];
        for (reference, expected) in cases {
            assert_eq!(base.join(reference.as_bytes()).unwrap().0.to_string(), expected);
        }
        for refused in
            ["ftp://a/b", "file:/etc", "http://a:99999/", "http://a:x/", "http:///b", "http://[::1"]
        {
            assert!(base.join(refused.as_bytes()).is_err(), "{refused}");
        }
    }
}
