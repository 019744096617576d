//! Chooses a request's proxy. `ureq` reads the environment too, but takes `HTTP_PROXY` and ignores the scheme.

use super::guard::is_within;
use super::request::Request;
use super::transport_error;
use super::url::{Address, endpoint, has_bad_port};
use crate::environment;
use hhy_core::{Context, Result};
use std::net::IpAddr;
use ureq::{Proxy, ProxyProtocol};

pub fn choose(cx: &Context, request: &Request<'_>, address: &Address) -> Result<Option<Proxy>> {
    let url = match request.proxy {
        Some(url) => Some(url.into()),
        None if request.is_guarded => None,
        None => from_environment(cx, address),
    };
    let parse = |url: String| match Proxy::new(&url) {
        Ok(proxy) if has_bad_port(proxy.uri()) => Err(transport_error("the proxy's URL has a bad port")),
        Ok(proxy) if !matches!(proxy.protocol(), ProxyProtocol::Socks4 | ProxyProtocol::Socks4A) => Ok(proxy),
        _ => Err(transport_error("the proxy must be an http, https, socks5 or socks5h URL")),
    };
    url.filter(|url| !url.is_empty()).map(parse).transpose()
}

fn from_environment(cx: &Context, address: &Address) -> Option<String> {
    let first_of = |names: &[&str]| {
        names
            .iter()
            .find_map(|name| environment::variable(cx, name)?.into_string().ok().filter(|it| !it.is_empty()))
    };
    // Under CGI, a client's `Proxy` header arrives as `HTTP_PROXY`.
    let own: &[&str] = if address.is_tls() { &["https_proxy", "HTTPS_PROXY"] } else { &["http_proxy"] };
    let url = first_of(own).or_else(|| first_of(&["all_proxy", "ALL_PROXY"]))?;
    let is_exempt =
        first_of(&["no_proxy", "NO_PROXY"]).is_some_and(|list| lists(&list, endpoint(&address.0).0));
    (!is_exempt).then_some(url)
}

/// Whether a `no_proxy` list covers `host`: as `*`, as a domain that holds it, or as its address or network.
fn lists(list: &str, host: &str) -> bool {
    let host = host.trim_end_matches('.').to_ascii_lowercase();
    list.to_ascii_lowercase().split([',', ' ']).any(|entry| match host.parse::<IpAddr>() {
        _ if entry == "*" => true,
        Ok(address) => match entry.split_once('/') {
            Some((network, bits)) => network
                .parse()
                .ok()
                .zip(bits.parse().ok())
                .is_some_and(|(it, bits)| is_within(address, it, bits)),
            None => entry.trim_matches(['[', ']']).parse() == Ok(address),
        },
        Err(_) => {
            let domain = entry.trim_start_matches('*').trim_matches('.');
            host.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        }
    })
}

#[cfg(test)]
mod tests {
    use super::lists;

    #[test]
    fn no_proxy_covers_domains_addresses_and_networks() {
        let list = "Example.com, .inner.test,,192.0.2.0/25 [::1]";
        for host in ["example.com", "API.example.com.", "inner.test", "192.0.2.127", "::1"] {
            assert!(lists(list, host), "{host}");
        }
        for host in ["notexample.com", "example.com.other", "192.0.2.128", "::2"] {
            assert!(!lists(list, host) && lists("*", host), "{host}");
        }
    }
}
