//! The `ureq` agents, which all threads share. Each keeps the open connections of one route.

use super::socket::{Dialer, ResolvedOnDialing};
use hhy_core::{Code, Fault, Result};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Duration;
use ureq::config::AutoHeaderValue;
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::unversioned::transport::{ConnectProxyConnector, Connector, RustlsConnector};
use ureq::{Agent, Proxy, ProxyProtocol};

const MAX_AGENTS: usize = 16;
const MAX_IDLE_CONNECTIONS: usize = 64;
const BUFFER_BYTES: usize = 64 << 10;

#[derive(Clone, PartialEq)]
pub struct Route {
    pub proxy: Option<Proxy>,
    /// A guarded request must not reuse a connection that nobody checked.
    pub is_guarded: bool,
    /// Loading the system's roots takes milliseconds, which plain HTTP is spared.
    pub is_tls: bool,
}

pub fn agent_for(route: &Route) -> Result<Agent> {
    static AGENTS: Mutex<Vec<(Route, Agent)>> = Mutex::new(Vec::new());
    let mut agents = AGENTS.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some((_, agent)) = agents.iter().find(|(known, _)| known == route) {
        return Ok(agent.clone());
    }
    let agent = new_agent(route)?;
    if agents.len() == MAX_AGENTS {
        agents.remove(0);
    }
    agents.push((route.clone(), agent.clone()));
    Ok(agent)
}

fn new_agent(route: &Route) -> Result<Agent> {
    let protocol = route.proxy.as_ref().map(Proxy::protocol);
    let is_socks = matches!(protocol, Some(ProxyProtocol::Socks5 | ProxyProtocol::Socks5h));
    let mut config = Agent::config_builder()
        .http_status_as_error(false)
        .max_redirects(0)
        .user_agent(AutoHeaderValue::None)
        .accept(AutoHeaderValue::None)
        .accept_encoding(AutoHeaderValue::None)
        .max_idle_connections(MAX_IDLE_CONNECTIONS)
        .max_idle_connections_per_host(MAX_IDLE_CONNECTIONS)
        // A full buffer would look like the end of the connection.
        .max_response_header_size(BUFFER_BYTES - 1)
        // The connections keep only the attempt's deadline, so `Expect: 100-continue` must not wait.
        .timeout_await_100(Some(Duration::ZERO))
        .input_buffer_size(BUFFER_BYTES)
        .output_buffer_size(BUFFER_BYTES)
        .proxy(route.proxy.clone().filter(|_| !is_socks));
    if route.is_tls || protocol == Some(ProxyProtocol::Https) {
        #[allow(deprecated, reason = "the provider with post-quantum key exchange is a large C library")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let tls =
            TlsConfig::builder().root_certs(system_roots()?).unversioned_rustls_crypto_provider(provider);
        config = config.tls_config(tls.build());
    }
    let dialer = Dialer { is_guarded: route.is_guarded, socks: route.proxy.clone().filter(|_| is_socks) };
    let connector =
        ().chain(ConnectProxyConnector::default()).chain(dialer).chain(RustlsConnector::default());
    Ok(Agent::with_parts(config.build(), connector, ResolvedOnDialing))
}

fn system_roots() -> Result<RootCerts> {
    static ROOTS: OnceLock<std::result::Result<RootCerts, String>> = OnceLock::new();
    let roots = ROOTS.get_or_init(|| {
        let found = rustls_native_certs::load_native_certs();
        // Some may fail to load while the rest serve.
        if found.certs.is_empty() {
            return Err(found.errors.first().map_or(String::new(), |error| format!(" ({error})")));
        }
        Ok(RootCerts::from(found.certs.iter().map(|root| Certificate::from_der(root).to_owned())))
    });
    roots.clone().map_err(|cause| {
        let message =
            format!("no root certificates were found{cause}; install ca-certificates, or set SSL_CERT_FILE");
        Fault::new(Code::HttpInit, message)
    })
}
