//! URLs as they are sent, and the targets of redirects (RFC 3986, section 5).

use super::transport_error;
use hhy_core::{Context, Fault, Result};
use hhy_policy::Access;
use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_encode, utf8_percent_encode};
use ureq::http::Uri;

// What each part of a URL has as `%XX`, beside all that is not ASCII.
const IN_CREDENTIALS: &AsciiSet = &NON_ALPHANUMERIC.remove(b':').remove(b'%');
const IN_TARGET: &AsciiSet = &CONTROLS.add(b'"').add(b'<').add(b'>').add(b'`');
const IN_LOCATION: &AsciiSet = &CONTROLS.add(b' ');

fn default_port(uri: &Uri) -> u16 {
    if uri.scheme_str() == Some("https") { 443 } else { 80 }
}

/// The host of `uri` with no brackets, and its port or that of its scheme.
pub fn endpoint(uri: &Uri) -> (&str, u16) {
    (uri.host().unwrap_or_default().trim_matches(['[', ']']), uri.port_u16().unwrap_or(default_port(uri)))
}

/// Whether what follows the host is no port. `Uri` would take it for the default one.
pub fn has_bad_port(uri: &Uri) -> bool {
    let after_host = uri.authority().and_then(|it| it.as_str().rsplit(['@', ']']).next()?.split_once(':'));
    after_host.is_some_and(|(_, port)| !port.is_empty()) && uri.port().is_none()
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
            sent.extend(utf8_percent_encode(credentials, IN_CREDENTIALS));
            sent.push('@');
        }
        // A redirect's host arrives escaped.
        if !host.is_ascii() || host.contains('%') && !host.starts_with('[') {
            return Err(malformed("has a host name that is not plain ASCII; write it in its `xn--` form"));
        }
        sent.push_str(host.strip_suffix(':').unwrap_or(host));
        let (path, query) = split_before(target, &['?']);
        for part in [&without_dot_segments(path), query] {
            sent.extend(utf8_percent_encode(part, IN_TARGET));
        }
        match sent.parse::<Uri>() {
            Ok(uri) if endpoint(&uri).0.is_empty() => Err(malformed("has no host")),
            Ok(uri) if has_bad_port(&uri) => Err(malformed("has a bad port")),
            Ok(uri) => Ok(Address(uri)),
            Err(error) => Err(malformed(&format!("is malformed ({error})"))),
        }
    }

    /// Where a `Location` header leads from here.
    pub fn join(&self, location: &[u8]) -> Result<Address> {
        let reference = percent_encode(location, IN_LOCATION).to_string();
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

    fn credentials(&self) -> Option<&str> {
        Some(self.0.authority()?.as_str().rsplit_once('@')?.0)
    }

    /// This address with the `user:password` of `other`, unless it has its own.
    pub fn with_credentials_of(self, other: &Address) -> Result<Address> {
        match (self.credentials(), other.credentials()) {
            (None, Some(kept)) => {
                Address::parse(&self.0.to_string().replacen("//", &format!("//{kept}@"), 1))
            }
            _ => Ok(self),
        }
    }

    pub fn host_header(&self) -> String {
        let host = self.0.host().unwrap_or_default();
        match self.0.port_u16().filter(|port| *port != default_port(&self.0)) {
            Some(port) => format!("{host}:{port}"),
            None => host.into(),
        }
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

    #[test]
    fn a_host_that_is_not_ascii_is_refused_with_the_remedy() {
        let redirected = Address::parse("http://a/").unwrap().join("//bücher.test/".as_bytes());
        for outcome in [Address::parse("http://bücher.test/"), redirected] {
            assert!(format!("{:?}", outcome.err()).contains("xn--"));
        }
    }

    #[test]
    fn a_port_is_a_number_that_fits() {
        let is_bad = |url: &str| super::has_bad_port(&url.parse().unwrap());
        assert!(["socks5://a:99999", "http://u:p@a:x", "http://[::1]:x"].into_iter().all(is_bad));
        assert!(!["socks5://a:1080", "http://u:p@a", "http://[::1]", "http://a:"].into_iter().any(is_bad));
    }

    #[test]
    fn the_host_header_has_a_port_only_if_the_scheme_does_not_imply_it() {
        for (url, expected) in
            [("https://u:p@a:443/", "a"), ("http://a:443", "a:443"), ("http://[::1]", "[::1]")]
        {
            assert_eq!(Address::parse(url).unwrap().host_header(), expected);
        }
    }
}
