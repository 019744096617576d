//! `url_resolve`: RFC 3986 resolution and normalisation, for http and https.

use super::excerpt;
use crate::basics::text;
use hhy_core::{Code, Fault, Result, Value, fail, shape};
use std::fmt::Write;
use std::net::{Ipv4Addr, Ipv6Addr};

/// What is wrong with a URL.
type Checked<T> = std::result::Result<T, &'static str>;

pub fn resolve(url: &Value, base: Option<&Value>) -> Result<Value> {
    let url = text("url_resolve", url)?.as_str();
    let base = base.map(|base| text("url_resolve", base).map(|base| base.as_str())).transpose()?;
    if url.contains('\0') || base.is_some_and(|base| base.contains('\0')) {
        fail!(Value, "a URL cannot contain U+0000");
    }
    let invalid = |role: &str, text: &str, problem: &str| {
        Fault::new(Code::UrlInvalid, format!("the {role} {} {problem}", excerpt(text)))
    };
    let base = base.map(|base| Url::new(base, None).map_err(|problem| invalid("base URL", base, problem)));
    Url::new(url, base.transpose()?).and_then(Url::into_map).map_err(|problem| invalid("URL", url, problem))
}

struct Url {
    scheme: String,
    authority: Authority,
    path: String,
    query: Option<String>,
}

impl Url {
    fn new(text: &str, base: Option<Url>) -> Checked<Url> {
        let (scheme, rest) = split_scheme(text);
        if text.bytes().any(|byte| byte.is_ascii_control() || byte == b' ' && scheme.is_some()) {
            return Err("contains a space or control character");
        }
        let rest = rest.split('#').next().unwrap_or_default();
        let (rest, query) = rest.split_once('?').map_or((rest, None), |(rest, query)| (rest, Some(query)));
        let (authority, path) = match rest.strip_prefix("//") {
            Some(rest) => {
                let (authority, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
                (Some(Authority::new(authority)?), path)
            }
            None => (None, rest),
        };
        let (path, query) = (encode(path, "%20"), query.map(|query| encode(query, "+")));
        let (scheme, authority, path) = match (scheme, authority, base) {
            (Some(scheme), Some(authority), _) => (scheme.to_ascii_lowercase(), authority, path),
            (Some(_), None, _) => return Err("has no host"),
            (None, _, None) => return Err("is not absolute; begin it with http:// or https://"),
            (None, Some(authority), Some(base)) => (base.scheme, authority, path),
            (None, None, Some(base)) if path.is_empty() => {
                return Ok(Url { query: query.or(base.query), ..base });
            }
            (None, None, Some(base)) if path.starts_with('/') => (base.scheme, base.authority, path),
            (None, None, Some(base)) => {
                let folder = base.path.trim_end_matches(|character| character != '/');
                (base.scheme, base.authority, [folder, &path].concat())
            }
        };
        Ok(Url { scheme, authority, path: remove_dot_segments(&path), query })
    }

    fn into_map(self) -> Checked<Value> {
        let Url { scheme, authority: Authority { has_user, host, port }, path, query } = self;
        let default_port = match scheme.as_str() {
            "http" => 80,
            "https" => 443,
            _ => return Err("is not http or https"),
        };
        if has_user {
            return Err("carries a user or password; send those in a header");
        }
        let port = port.filter(|&port| port != default_port).map(|port| port.to_string());
        let [colon, question] = [(&port, ":"), (&query, "?")].map(|(part, mark)| match part {
            Some(part) => [mark, part],
            None => ["", ""],
        });
        let url: Value =
            [&scheme, "://", &host, colon[0], colon[1], &path, question[0], question[1]].concat().into();
        let parts = [url.clone(), scheme.into(), host.into(), port.into(), path.into(), query.into(), url];
        Ok(shape!(Map: "url", "scheme", "host", "port", "path", "query", "fingerprint").build(parts))
    }
}

fn split_scheme(text: &str) -> (Option<&str>, &str) {
    let is_scheme = |name: &str| {
        name.starts_with(|first: char| first.is_ascii_alphabetic())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    };
    text.split_once(':')
        .filter(|(name, _)| is_scheme(name))
        .map_or((None, text), |(name, rest)| (Some(name), rest))
}

/// Percent-encodes non-ASCII bytes, and writes each space as `space`.
fn encode(part: &str, space: &str) -> String {
    let mut encoded = String::with_capacity(part.len());
    for byte in part.bytes() {
        match byte {
            b' ' => encoded.push_str(space),
            0x80.. => _ = write!(encoded, "%{byte:02X}"),
            _ => encoded.push(byte.into()),
        }
    }
    encoded
}

/// RFC 3986 section 5.2.4, for a path that is empty or begins with a slash.
fn remove_dot_segments(path: &str) -> String {
    let mut kept = String::with_capacity(path.len() + 1);
    for segment in path.split('/').skip(1) {
        match segment {
            "." => {}
            ".." => kept.truncate(kept.rfind('/').unwrap_or(0)),
            _ => kept.extend(["/", segment]),
        }
    }
    if path.is_empty() || path.ends_with("/.") || path.ends_with("/..") {
        kept.push('/');
    }
    kept
}

struct Authority {
    has_user: bool,
    host: String,
    port: Option<u16>,
}

impl Authority {
    fn new(text: &str) -> Checked<Authority> {
        let place = text.rsplit('@').next().unwrap_or(text);
        let (host, port) = place.rsplit_once(':').filter(|_| !place.ends_with(']')).unwrap_or((place, ""));
        let port = match port.parse() {
            _ if port.is_empty() => None,
            Ok(number) if !port.starts_with('+') => Some(number),
            _ => return Err("has a port that is not a number up to 65535"),
        };
        let host = if let Some(address) = host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
            format!("[{}]", address.parse::<Ipv6Addr>().map_err(|_| "has an invalid IPv6 address")?)
        } else if host.is_empty() {
            return Err("has no host");
        } else if !host
            .bytes()
            .all(|byte| !byte.is_ascii() || byte.is_ascii_alphanumeric() || b"-._~".contains(&byte))
        {
            return Err("has a character that no host name can have");
        } else {
            let host = host.to_ascii_lowercase();
            numeric_ipv4(&host).map_or(host, |address| address.to_string())
        };
        Ok(Authority { has_user: place.len() < text.len(), host, port })
    }
}

/// The spellings of `inet_aton`: up to four numbers in C's bases, the last filling the remaining bytes.
fn numeric_ipv4(host: &str) -> Option<Ipv4Addr> {
    let number = |part: &str| match part.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => u32::from_str_radix(part, if part.starts_with('0') { 8 } else { 10 }).ok(),
    };
    let mut parts = host.split('.');
    let (last, mut address, mut free_bits) = (number(parts.next_back()?)?, 0, 32);
    for part in parts {
        free_bits = Some(free_bits - 8).filter(|&bits| bits > 0)?;
        address |= u32::from(u8::try_from(number(part)?).ok()?) << free_bits;
    }
    (u64::from(last) >> free_bits == 0).then(|| (address | last).into())
}
