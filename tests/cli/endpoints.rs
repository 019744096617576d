//! The loopback HTTP server that conformance cases find at `HHY_TEST_HTTP`.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

const USERS: &str = r#"{"users":[{"name":"Ada","active":true},{"name":"Bo","active":false}]}"#;

#[derive(Default)]
struct State {
    stopped: AtomicBool,
    /// How often each path was asked for.
    seen: Mutex<HashMap<String, usize>>,
}

pub struct Endpoints {
    pub address: SocketAddr,
    state: Arc<State>,
}

impl Endpoints {
    pub fn start() -> Endpoints {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let endpoints = Endpoints { address: listener.local_addr().unwrap(), state: Arc::default() };
        let state = endpoints.state.clone();
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !state.stopped.load(SeqCst)) {
                let state = state.clone();
                // A case may time out or cancel on purpose.
                thread::spawn(move || _ = respond(&stream, &state));
            }
        });
        endpoints
    }

    pub fn url(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn requests(&self) -> usize {
        self.state.seen.lock().unwrap().values().sum()
    }
}

impl Drop for Endpoints {
    fn drop(&mut self) {
        self.state.stopped.store(true, SeqCst);
        _ = TcpStream::connect(self.address);
    }
}

fn respond(mut stream: &TcpStream, state: &State) -> io::Result<()> {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let Some([method, target, _]) =
        head.first().and_then(|line| <[&str; 3]>::try_from(line.split(' ').collect::<Vec<_>>()).ok())
    else {
        return Ok(());
    };
    let headers = head[1..].iter().filter_map(|line| line.split_once(':'));
    let headers: HashMap<_, _> = headers.map(|(name, value)| (name.to_lowercase(), value.trim())).collect();
    let mut sent = vec![0; headers.get("content-length").map_or(0, |len| len.parse().unwrap())];
    reader.read_exact(&mut sent)?;
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let times = *state.seen.lock().unwrap().entry(path.into()).and_modify(|times| *times += 1).or_insert(1);
    let number = |text: &str| text.parse::<usize>().unwrap();
    let (status, body): (usize, Vec<u8>) = match path.trim_matches('/').split('/').collect::<Vec<_>>()[..] {
        ["json"] => (200, USERS.into()),
        ["echo"] => {
            let body = String::from_utf8_lossy(&sent);
            (
                200,
                serde_json::json!({ "method": method, "query": query, "headers": headers, "body": body })
                    .to_string()
                    .into(),
            )
        }
        ["status", code] => (number(code), Vec::new()),
        ["flaky", _, failures] if times <= number(failures) => (503, Vec::new()),
        ["flaky", _, _] => (200, "ok".into()),
        ["slow", millis] => {
            thread::sleep(Duration::from_millis(number(millis) as u64));
            (200, "ok".into())
        }
        ["bytes", count] => (200, (0..number(count)).map(|index| index as u8).collect()),
        ["redirect"] => (302, Vec::new()),
        _ => (404, Vec::new()),
    };
    let location = match path {
        "/redirect" => format!("Location: {}\r\n", if query.is_empty() { "/json" } else { query }),
        _ => String::new(),
    };
    let head = format!("HTTP/1.0 {status} -\r\n{location}Content-Length: {}\r\n\r\n", body.len());
    stream.write_all(&[head.as_bytes(), &body].concat())
}
