//! TLS, proxies and the private-network guard.

use super::http::against;
use super::servers::Server;
use crate::support::{Ran, Run, Sandbox};

fn with_env(script: &str, variables: &[(&str, &str)]) -> Ran {
    Sandbox::new().script(&[], script).envs(variables.iter().copied()).ran()
}

fn trusting(root: &str, script: &str) -> Ran {
    let sandbox = Sandbox::with(&[("root.pem", root)]);
    sandbox.script(&[], script).env("SSL_CERT_FILE", "root.pem").env_remove("SSL_CERT_DIR").ran()
}

#[test]
fn a_certificate_must_be_trusted_and_name_the_host() {
    let ((server, root), (misnamed, other_root)) = (Server::https("127.0.0.1"), Server::https("other.test"));
    let script = "fetch(http.get(base))\nfetch(http.put(base + \"/chunked\", pad_end(\"\", 300000)))";
    trusting(&root, &against(&server, script)).prints("ok\nabcde\n");
    assert_eq!(server.connections(), 1);
    let refused = |root, server| trusting(root, &against(server, "send(http.get(base))")).exits(4);
    refused(&other_root, &server).says("certificate");
    assert!(
        !refused(&other_root, &misnamed)
            .says("certificate")
            .stderr
            .lines()
            .next()
            .unwrap()
            .contains("127.0.0.1")
    );
    trusting("", &against(&server, "fetch(http.get(base))")).prints("HHY_HTTP_INIT\n");
    assert_eq!((server.requests().len(), misnamed.requests().len()), (2, 0));
}

#[test]
fn roots_that_cannot_be_loaded_are_named() {
    let script = against(&Server::https("127.0.0.1").0, "send(http.get(base))");
    with_env(&script, &[("SSL_CERT_FILE", "none.pem"), ("SSL_CERT_DIR", "")]).exits(4).says("none.pem");
}

#[test]
fn a_kept_secure_connection_that_was_closed_is_replaced() {
    let (server, root) = Server::https("127.0.0.1");
    let script = "send(http.get(base))\nfetch(http.get(base + \"/dropped\"))";
    trusting(&root, &against(&server, script)).prints("ok\n");
}

#[test]
fn a_host_is_found_by_name() {
    let server = Server::http();
    with_env(&against(&server, r#"fetch(http.get(replace(base, "127.0.0.1", "localhost")))"#), &[])
        .prints("ok\n");
}

#[test]
fn a_proxy_is_given_plain_requests_and_tunnels_secure_ones() {
    let (proxy, (secure, root)) = (Server::http(), Server::https("127.0.0.1"));
    let script = format!(
        r#"let options = {{proxy: "http://me:pw@127.0.0.1:{}"}}
        fetch(http.get(replace(base, "https://", "http://u:p@") + "/plain", options))
        fetch(http.get(base + "/secure", options))"#,
        proxy.port
    );
    trusting(&root, &against(&secure, &script)).prints("ok\nok\n");
    let host = format!("127.0.0.1:{}", secure.port);
    assert_eq!(proxy.summary(), [format!("GET http://{host}/plain"), format!("CONNECT {host}")]);
    assert!(proxy.requests().iter().all(|it| it.header("proxy-authorization") == Some("Basic bWU6cHc=")));
    assert_eq!(
        (secure.summary(), secure.requests()[0].header("proxy-authorization")),
        (vec!["GET /secure".into()], None)
    );
}

#[test]
fn a_socks_proxy_is_given_the_login_and_the_name() {
    let (proxy, server) = (Server::socks(), Server::http());
    let script = against(&server, r#"fetch(http.get(replace(base, "127.0.0.1", "localhost")))"#);
    with_env(&script, &[("all_proxy", &proxy.url.replace("//", "//me:p%40ss%2541@"))]).prints("ok\n");
    assert_eq!([proxy.summary(), server.summary()], [["SOCKS localhost me p@ss%41"], ["GET /"]]);
}

#[test]
fn the_environment_chooses_a_proxy_as_it_does_for_curl() {
    let cases = [
        ("http_proxy", "", "null", 1),
        ("ALL_PROXY", "", "null", 1),
        ("HTTP_PROXY", "", "null", 0),
        ("https_proxy", "", "null", 0),
        ("http_proxy", "x.test,127.0.0.1", "null", 0),
        ("http_proxy", "", "\"\"", 0),
    ];
    for (variable, exempt, option, proxied) in cases {
        let (proxy, server) = (Server::http(), Server::http());
        let script = against(&server, &format!("fetch(http.get(base, {{proxy: {option}}}))"));
        with_env(&script, &[(variable, &proxy.url), ("no_proxy", exempt)]).prints("ok\n");
        assert_eq!(
            [proxy.connections(), server.connections()],
            [proxied, 1 - proxied],
            "{variable} {exempt}"
        );
    }
}

#[test]
fn the_guard_connects_to_nothing_private_by_any_route() {
    let (proxy, server) = (Server::http(), Server::http());
    let script = format!(
        r#"send(http.get(base, {{proxy: ""}}))
        for url in [base, replace(base, "127.0.0.1", "localhost")] {{
            for proxy in [null, "{}"] {{
                fetch(http.get(url, {{allow_private_networks: false, proxy: proxy}}) |> retry({{count: 1, backoff: 1h}}))
            }}
        }}"#,
        proxy.url
    );
    // Were this proxy not ignored, its scheme would make the error a different one.
    let ran = with_env(&against(&server, &script), &[("http_proxy", &proxy.url.replace("http", "ftp"))]);
    ran.prints(&"HHY_HTTP_PRIVATE_NETWORK\n".repeat(4));
    assert_eq!([server.requests().len(), server.connections(), proxy.connections()], [1, 1, 0]);
    let proxied = format!("send(http.get(base, {{allow_private_networks: false, proxy: {:?}}}))", proxy.url);
    with_env(&against(&server, &proxied), &[]).exits(4).says("the host behind the proxy");
}
