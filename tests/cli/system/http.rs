use super::servers::Server;
use super::{Running, eval, eventually};
use crate::support::{Ran, Sandbox};
use rustix::process::Signal;

/// Begins a script in which `base` is the server's URL, and `fetch(request)` prints a body or an error's code.
pub fn against(server: &Server, script: &str) -> String {
    let fetch = "fn fetch(request) { show(attempt { request |> send |> response_body }) }";
    format!("let base = {:?}\n{fetch}\n{script}", server.url)
}

fn run(script: &str) -> (Server, Ran) {
    let server = Server::http();
    let ran = eval(&against(&server, script));
    (server, ran)
}

#[test]
fn each_method_is_sent_as_itself_with_its_body() {
    let (server, ran) = run(r#"for make in [http.get, http.post, http.put, http.delete] {
        send(make(base))
        send(make(base, "k=v"))
    }"#);
    ran.prints("");
    let expected =
        ["GET", "POST", "PUT", "DELETE"].map(|method| [format!("{method} /"), format!("{method} / k=v")]);
    assert_eq!(server.summary(), expected.concat());
    let requests = server.requests();
    let agent = concat!("User-Agent: HHY/", env!("CARGO_PKG_VERSION"));
    let mut headers = requests[0].headers.clone();
    headers.sort();
    assert_eq!(headers, ["Accept: */*", &format!("Host: 127.0.0.1:{}", server.port), agent]);
    assert_eq!(requests[2].header("content-length"), Some("0"));
    assert_eq!(requests[3].header("content-type"), Some("application/x-www-form-urlencoded"));
}

#[test]
fn headers_and_query_values_stay_text() {
    let (server, ran) = run(r#"fetch(http.get(base, {headers: {A: "x\r\nB: y"}}))
        fetch(http.get(base, {headers: {"A\n": "x"}}))
        fetch(http.get(base, {headers: {A: 1}}))
        fetch(http.get(base + "/a b"))
        fetch(http.get(base + "/a\r\nB:y"))
        let query = {"k &": "a b&c=#é\r\n", n: 1.5, none: null}
        let headers = {"ACCEPT": "", "user-AGENT": "mine é"}
        fetch(http.get(replace(base, "//", "//me:p%40ss@") + "/x/../y?z#part", {query: query, headers: headers}))"#);
    ran.prints("HHY_VALUE\nHHY_VALUE\nHHY_TYPE\nHHY_HTTP_TRANSPORT\nHHY_HTTP_TRANSPORT\nok\n");
    assert_eq!(server.summary(), ["GET /y?z&k%20%26=a%20b%26c%3D%23%C3%A9%0D%0A&n=1.5&none="]);
    let sent = ["accept", "user-agent", "authorization"]
        .map(|name| server.requests()[0].header(name).map(String::from));
    assert!(server.requests()[0].headers.iter().any(|line| line.starts_with("user-AGENT:")));
    assert_eq!(sent, [None, Some("mine é".into()), Some("Basic bWU6cEBzcw==".into())]);
}

#[test]
fn a_redirect_changes_the_method_only_where_it_should() {
    let (server, ran) = run(r#"for status in ["301", "302", "303", "307", "308"] {
        for make in [http.post, http.put] { send(make(base + "/redirect/" + status + "?../end", "b")) }
    }"#);
    ran.prints("");
    let (get, post, put) = ("GET /end", "POST /end b", "PUT /end b");
    let arrived: Vec<String> = server.summary().into_iter().skip(1).step_by(2).collect();
    assert_eq!(arrived, [get, put, get, put, get, get, post, put, post, put]);
    assert_eq!((server.requests()[1].header("content-type"), server.connections()), (None, 1));
}

#[test]
fn redirects_are_bounded_and_stay_on_http() {
    let (_, ran) = run(r#"fetch(http.get(base + "/hops/10"))
        fetch(http.get(base + "/hops/11"))
        fetch(http.get(base + "/redirect/302?" + replace(base, "http", "ftp")))
        let kept = send(http.get(base + "/redirect/302?/", {follow_redirects: false}))
        print(kept)"#);
    let kept = r#"{"status": 302, "bytes": <BytesBuffer 5>, "ok": false}"#;
    ran.prints(&format!("ok\nHHY_HTTP_TRANSPORT\nHHY_HTTP_TRANSPORT\n{kept}\n"));
}

#[test]
fn credentials_do_not_follow_a_redirect_to_another_origin() {
    let other = Server::http();
    let request = r#"http.get(url, {headers: {Authorization: "a", Cookie: "c", Trace: "t"}})"#;
    let (first, ran) =
        run(&format!("let url = base + \"/redirect/302?/redirect/302?{}\"\nfetch({request})", other.url));
    ran.prints("ok\n");
    let sent = |server: &Server| {
        ["authorization", "cookie", "trace"].map(|it| server.requests().pop().unwrap().header(it).is_some())
    };
    assert_eq!([sent(&first), sent(&other)], [[true; 3], [false, false, true]]);
}

#[test]
fn credentials_in_a_url_follow_a_redirect_within_its_origin_only() {
    let other = Server::http();
    let route = format!(r#""/redirect/302?" + base + "/redirect/302?{}""#, other.url);
    let (first, ran) = run(&format!(r#"fetch(http.get(replace(base, "//", "//u:p@") + {route}))"#));
    ran.prints("ok\n");
    let requests = [first.requests(), other.requests()].concat();
    let sent: Vec<_> = requests.iter().map(|it| it.header("authorization")).collect();
    assert_eq!(sent, [Some("Basic dTpw"), Some("Basic dTpw"), None]);
}

#[test]
fn headers_about_the_body_neither_stall_nor_contradict_it() {
    let (server, ran) = run(r#"fetch(http.post(base, {body: "é", headers: {Expect: "100-continue"}}))
        fetch(http.post(base, {body: "é", headers: {"content-length": "2"}}))
        http.post(base, {body: "é", headers: {"Content-Length": "3"}}) |> send"#);
    assert_eq!(ran.exits(4).says("not the count of bytes in its body").stdout, "ok\nok\n");
    assert_eq!(server.summary(), ["POST / é"; 2]);
}

#[test]
fn a_reset_is_not_taken_for_the_end_of_a_body() {
    let server = Server::resetting("HTTP/1.0 200 OK\r\n\r\npart");
    eval(&against(&server, "fetch(http.get(base))")).prints("HHY_HTTP_TRANSPORT\n");
}

#[test]
#[cfg(target_os = "linux")]
fn an_upload_that_is_refused_midway_gives_the_status() {
    let server = Server::resetting("HTTP/1.1 413 Too Large\r\nContent-Length: 0\r\n\r\n");
    eval(&against(&server, r#"print(send(http.post(base, pad_end("", 30000000))).status)"#)).prints("413\n");
}

#[test]
fn headers_that_are_too_long_are_named_as_the_cause() {
    run(r#"send(http.get(base + "/long-header"))"#).1.exits(4).says("header is too big");
}

#[test]
fn only_failures_that_may_pass_are_retried() {
    let (server, ran) = run(r#"for name in ["429", "503", "cut", "404"] {
        fetch(http.get(base + "/flaky/" + name) |> retry({count: 5, backoff: 1ms}))
    }
    print((http.get(base + "/status/500") |> retry({count: 1}) |> send).status)"#);
    ran.prints("ok\nok\nok\nHHY_HTTP_STATUS\n500\n");
    assert_eq!(server.requests().len(), 3 + 3 + 3 + 1 + 2);
}

#[test]
fn a_body_may_reach_its_limit_and_must_be_whole() {
    let (_, ran) = run(r#"for limit in [5b, 4b] { fetch(http.get(base + "/chunked", {max_body: limit})) }
        for limit in [2b, 1b] { fetch(http.get(base, {max_body: limit})) }
        fetch(http.get(base + "/cut"))
        show(attempt { http.get(base, {max_body: 17mib}) })"#);
    ran.prints("abcde\nHHY_HTTP_BODY_LIMIT\nok\nHHY_HTTP_BODY_LIMIT\nHHY_HTTP_TRANSPORT\nHHY_VALUE\n");
}

#[test]
fn a_timeout_is_a_transport_error_that_says_so_and_names_no_url() {
    for route in ["silent", "stall"] {
        let (server, ran) = run(&format!(
            "let r = attempt {{ http.get(base + \"/{route}?secret\") |> timeout(50ms) |> send }}\nprint(r.error)\nthrow(r.error)"
        ));
        assert_eq!(
            ran.exits(4).stdout,
            "HttpError: the request failed: it timed out after 50ms\n",
            "{}",
            server.url
        );
    }
}

#[test]
fn ctrl_c_ends_a_request_and_its_download() {
    for route in ["silent", "stall"] {
        let (server, sandbox) = (Server::http(), Sandbox::with(&[("file", "old")]));
        let request = format!(
            "http.get(base + \"/{route}\") |> timeout(1h) |> retry({{count: 9}}) |> send_to(path(\"file\"))"
        );
        let running = Running::start(&mut sandbox.script(&[], &against(&server, &request)));
        eventually("the request", || !server.requests().is_empty());
        running.signal(Signal::INT).end().exits(5).says("CancelledError");
        assert_eq!([sandbox.text("file"), sandbox.sh("ls -A")], ["old", "file\n"]);
    }
}

#[test]
fn a_download_is_published_only_when_it_succeeds() {
    let (server, sandbox) = (Server::http(), Sandbox::with(&[("file", "old")]));
    let script = r#"for route in ["/status/404", "/status/503", "/cut"] {
            show(attempt { http.get(base + route) |> send_to(path("file")) })
        }
        print((http.get(base + "/flaky/cut") |> retry({count: 2}) |> send_to(path("new/a"))).size)
        print((http.get(base + "/large") |> send_to(path("new/b"))).size)"#;
    let refused = |status| {
        format!(r#"{{"status": {status}, "bytes": <BytesBuffer 0>, "ok": false, "path": "file", "size": 0}}"#)
    };
    sandbox.eval(&against(&server, script)).prints(&format!(
        "{}\n{}\nHHY_HTTP_TRANSPORT\n2\n3000000\n",
        refused(404),
        refused(503)
    ));
    assert_eq!(
        [sandbox.text("file"), sandbox.text("new/a"), sandbox.sh("ls -A")],
        ["old", "ok", "file\nnew\n"]
    );
    assert!(sandbox.text("new/b") == "x".repeat(3_000_000));
}

#[test]
fn requests_share_their_connections() {
    let (server, ran) = run("for n in 0..1000 { send(http.get(base)) }");
    ran.prints("");
    assert_eq!((server.requests().len(), server.connections()), (1000, 1));
    let (server, ran) =
        run("0..200 |> stream |> parallel(4) { send(http.get(base)).status } |> sum |> print");
    ran.prints("40000\n");
    assert!(server.connections() <= 4);
}

#[test]
fn a_kept_connection_that_was_dropped_is_replaced_unless_the_request_is_a_post() {
    for (method, outcome) in [("get", "ok"), ("post", "HHY_HTTP_TRANSPORT")] {
        let (_, ran) = run(&format!("send(http.get(base))\nfetch(http.{method}(base + \"/dropped\"))"));
        ran.prints(&format!("{outcome}\n"));
    }
}

#[test]
fn a_dropped_request_is_sent_again_once_however_many_connections_are_kept() {
    let (server, ran) = run(r#"0..200 |> stream |> parallel(8) { send(http.get(base)) } |> count
        fetch(http.get(base + "/hang-up"))"#);
    ran.prints("HHY_HTTP_TRANSPORT\n");
    assert_eq!(server.requests().len(), 200 + 2);
}

#[test]
fn a_printed_request_hides_its_secrets_and_its_fields_do_not() {
    let script = r#"let headers = {authorization: "s1", COOKIE: "s2", Trace: "t"}
        let request = http.get("https://u:s3@h.test/x", {query: {k: "s4"}, headers: headers, proxy: "http://u:s5@p.test"})
        print([request])
        print(request.url, request.headers.COOKIE, request == request)"#;
    let printed = r#"[{"method": "GET", "url": "https://h.test/x?<redacted>", "body": null, "headers": {"authorization": "<redacted>", "COOKIE": "<redacted>", "Trace": "t"}, "timeout_ns": 30000000000ns, "retry_count": 0, "retry_backoff_ns": 0ns, "follow_redirects": true, "proxy": "http://p.test", "max_body": 16777216b, "allow_private_networks": true}]"#;
    eval(script).prints(&format!("{printed}\nhttps://u:s3@h.test/x?k=s4 s2 false\n"));
}
