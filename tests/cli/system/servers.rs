//! An HTTP or HTTPS server and proxies, on 127.0.0.1, that last as long as the tests.

use rustls::pki_types::PrivatePkcs8KeyDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

#[derive(Clone, Debug)]
pub struct Received {
    pub method: String,
    pub target: String,
    /// Each as `Name: value`.
    pub headers: Vec<String>,
    pub body: String,
}

impl Received {
    pub fn header(&self, name: &str) -> Option<&str> {
        let mut headers = self.headers.iter().filter_map(|line| line.split_once(": "));
        headers.find(|(sent, _)| sent.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    fn read(stream: &mut impl BufRead) -> Option<Received> {
        let head: Vec<String> =
            stream.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let mut words = head.first()?.split(' ').map(String::from);
        let headers = head[1..].to_vec();
        let mut request =
            Received { method: words.next()?, target: words.next()?, headers, body: String::new() };
        let length = request.header("content-length").map_or(0, |length| length.parse().unwrap());
        stream.take(length).read_to_string(&mut request.body).ok()?;
        Some(request)
    }
}

#[derive(Default)]
struct Log {
    requests: Mutex<Vec<Received>>,
    connections: AtomicUsize,
}

impl Log {
    /// Notes `request`, and counts those so far with its target.
    fn note(&self, request: &Received) -> usize {
        let mut requests = self.requests.lock().unwrap();
        requests.push(request.clone());
        requests.iter().filter(|earlier| earlier.target == request.target).count()
    }
}

pub struct Server {
    pub port: u16,
    pub url: String,
    log: Arc<Log>,
}

impl Server {
    fn start(
        scheme: &str,
        serve: impl Fn(TcpStream, &Log) -> io::Result<()> + Send + Sync + 'static,
    ) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (port, log, serve) =
            (listener.local_addr().unwrap().port(), Arc::<Log>::default(), Arc::new(serve));
        let server = Server { port, url: format!("{scheme}://127.0.0.1:{port}"), log: log.clone() };
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (log, serve) = (log.clone(), serve.clone());
                log.connections.fetch_add(1, SeqCst);
                std::thread::spawn(move || stream.set_nodelay(true).and_then(|()| serve(stream, &log)));
            }
        });
        server
    }

    /// It answers as [`respond`] says. It is a proxy too: it answers an absolute URL itself, and tunnels `CONNECT`.
    pub fn http() -> Server {
        Server::start("http", |stream, log| match converse(&stream, log)? {
            Some(port) => {
                (&stream).write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
                tunnel(stream, port)
            }
            None => Ok(()),
        })
    }

    /// It reads only the head of a request, sends `answer`, and resets the connection.
    pub fn resetting(answer: &'static str) -> Server {
        Server::start("http", move |stream, _| {
            BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
            (&stream).write_all(answer.as_bytes())?;
            Ok(rustix::net::sockopt::set_socket_linger(&stream, Some(std::time::Duration::ZERO))?)
        })
    }

    /// The server, and the new certificate for `name` that it presents.
    pub fn https(name: &str) -> (Server, String) {
        let made = rcgen::generate_simple_self_signed([name.into()]).unwrap();
        let key = PrivatePkcs8KeyDer::from(made.signing_key.serialize_der()).into();
        #[allow(deprecated, reason = "as for the client's provider")]
        let config = ServerConfig::builder()
            .with_no_client_auth()
            .with_single_cert(vec![made.cert.der().clone()], key);
        let config = Arc::new(config.unwrap());
        let serve = move |stream, log: &Log| {
            let mut stream = StreamOwned::new(ServerConnection::new(config.clone()).unwrap(), stream);
            converse(&mut stream, log)?;
            stream.conn.send_close_notify();
            stream.flush()
        };
        (Server::start("https", serve), made.cert.pem())
    }

    /// A SOCKS5 proxy that asks for a password. It logs the login as the body, and the host as the target.
    pub fn socks() -> Server {
        Server::start("socks5h", |mut stream, log| {
            let take = |mut stream: &TcpStream, count: u8| {
                let mut bytes = vec![0; count.into()];
                stream.read_exact(&mut bytes).map(|()| bytes)
            };
            let text = |stream: &TcpStream| {
                take(stream, take(stream, 1)?[0]).map(|it| String::from_utf8(it).unwrap())
            };
            take(&stream, take(&stream, 2)?[1])?;
            stream.write_all(&[5, 2])?;
            take(&stream, 1)?;
            let body = format!("{} {}", text(&stream)?, text(&stream)?);
            stream.write_all(&[1, 0])?;
            assert_eq!(take(&stream, 4)?, [5, 1, 0, 3]);
            log.note(&Received { method: "SOCKS".into(), target: text(&stream)?, headers: Vec::new(), body });
            let port = u16::from_be_bytes(take(&stream, 2)?.try_into().unwrap());
            stream.write_all(&[5, 0, 0, 1, 0, 0, 0, 0, 0, 0])?;
            tunnel(stream, port)
        })
    }

    pub fn requests(&self) -> Vec<Received> {
        self.log.requests.lock().unwrap().clone()
    }

    /// Each request as its method, target and body.
    pub fn summary(&self) -> Vec<String> {
        let line = |it: &Received| format!("{} {} {}", it.method, it.target, it.body).trim_end().into();
        self.requests().iter().map(line).collect()
    }

    pub fn connections(&self) -> usize {
        self.log.connections.load(SeqCst)
    }
}

/// Whatever host was asked for, a tunnel leads to this machine.
fn tunnel(client: TcpStream, port: u16) -> io::Result<()> {
    let server = TcpStream::connect(("127.0.0.1", port))?;
    let relay = |mut from: &TcpStream, mut to: &TcpStream| {
        io::copy(&mut from, &mut to).and(to.shutdown(Shutdown::Write))
    };
    std::thread::scope(|scope| {
        scope.spawn(|| relay(&client, &server));
        relay(&server, &client)
    })
}

/// Answers requests until the connection ends, or one asks for a tunnel to a port.
fn converse(stream: impl Read + Write, log: &Log) -> io::Result<Option<u16>> {
    let mut stream = BufReader::new(stream);
    while let Some(request) = Received::read(&mut stream) {
        let count = log.note(&request);
        if request.method == "CONNECT" {
            return Ok(request.target.rsplit(':').next().unwrap().parse().ok());
        }
        let (response, stays_open) = respond(&request.target, count);
        stream.get_mut().write_all(response.as_bytes()).and_then(|()| stream.get_mut().flush())?;
        if !stays_open {
            break;
        }
    }
    Ok(None)
}

/// The answer to the `count`th request for `target`, and whether the connection stays open after it.
fn respond(target: &str, count: usize) -> (String, bool) {
    let with = |status: &str, header: &str, body: &str| {
        (format!("HTTP/1.1 {status} Whatever\r\n{header}Content-Length: {}\r\n\r\n{body}", body.len()), true)
    };
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let partial = "HTTP/1.1 200 OK\r\nContent-Length: 100\r\n\r\npart".to_string();
    match path.split('/').collect::<Vec<_>>()[1..] {
        ["status", status] => with(status, "", "page"),
        ["redirect", status] => with(status, &format!("Location: {query}\r\n"), "moved"),
        ["hops", left] if left != "0" => {
            with("302", &format!("Location: {}\r\n", left.parse::<u8>().unwrap() - 1), "")
        }
        ["flaky", "cut"] if count < 3 => (partial, false),
        ["flaky", status] if count < 3 => with(status, "", "not yet"),
        ["large"] => with("200", "", &"x".repeat(3_000_000)),
        ["chunked"] => (
            "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n3\r\nabc\r\n2\r\nde\r\n0\r\n\r\n".into(),
            true,
        ),
        ["cut"] => (partial, false),
        ["stall"] => (partial, true),
        ["silent"] => (String::new(), true),
        ["dropped"] if count == 1 => (String::new(), false),
        ["hang-up"] => (String::new(), false),
        ["long-header"] => with("200", &format!("Long: {}\r\n", "x".repeat(70_000)), ""),
        _ => with("200", "", "ok"),
    }
}
