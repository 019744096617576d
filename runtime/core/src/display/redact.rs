//! Keeps an HttpRequest's secrets out of its printed form.

use crate::{Fields, Map, Text, Value};

const HIDDEN: &str = "<redacted>";
const SECRET_HEADERS: [&str; 3] = ["authorization", "proxy-authorization", "cookie"];

/// `url` without its credentials, query and fragment.
pub fn redact_url(url: &str) -> String {
    let (shown, hidden) = url.split_at(url.find(['?', '#']).unwrap_or(url.len()));
    let (scheme, rest) = shown.split_at(shown.find("://").map_or(0, |colon| colon + 3));
    let authority = &rest[..rest.find('/').unwrap_or(rest.len())];
    let rest = &rest[authority.rfind('@').map_or(0, |at| at + 1)..];
    if hidden.starts_with('?') { [scheme, rest, "?", HIDDEN].concat() } else { [scheme, rest].concat() }
}

/// The fields of `request` as they are printed.
pub(super) fn printable_request(request: &Fields) -> Fields {
    let header = |(name, value): (&Text, &Value)| {
        let is_secret = SECRET_HEADERS.iter().any(|secret| name.eq_ignore_ascii_case(secret));
        (name.clone(), if is_secret { HIDDEN.into() } else { value.clone() })
    };
    let field = |(key, value): (&Text, &Value)| match (key.as_str(), value.as_str(), value.as_map()) {
        ("url" | "proxy", Some(url), _) => (key.clone(), redact_url(url).into()),
        ("headers", _, Some(headers)) => (key.clone(), headers.iter().map(header).collect::<Map>().into()),
        _ => (key.clone(), value.clone()),
    };
    Fields::clone(&request.iter().map(field).collect::<Map>())
}

#[cfg(test)]
mod tests {
    use super::redact_url;

    #[test]
    fn credentials_query_and_fragment_are_removed() {
        assert_eq!(redact_url("https://u:p@h.example/x?k=v#f"), "https://h.example/x?<redacted>");
        assert_eq!(redact_url("http://u:p@ss@h/a@b#f?x"), "http://h/a@b");
        assert_eq!(redact_url("u:p@proxy:8080"), "proxy:8080");
    }
}
