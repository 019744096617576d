//! The connections under `ureq`. Unlike its own, they notice a cancellation, and look up a name only to connect.

use super::guard::is_private;
use super::socks;
use super::url::endpoint;
use crate::wait;
use hhy_core::Context;
use hhy_core::interrupt::{self, JobSignal};
use rustix::event::{PollFd, PollFlags};
use rustix::io::Errno;
use rustix::net::{AddressFamily, SocketType};
use std::cell::RefCell;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{IpAddr, SocketAddr, TcpStream, ToSocketAddrs};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};
use ureq::config::Config;
use ureq::http::Uri;
use ureq::unversioned::resolver::{ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{
    Buffers, ConnectionDetails, Connector, Either, LazyBuffers, NextTimeout, Transport,
};
use ureq::{Error, Proxy};

/// How long an address is tried alone before the next one joins it (RFC 8305).
const HEAD_START: Duration = Duration::from_millis(200);

/// The attempt that this thread is making. `ureq` gives a connection no other way to learn of it.
#[derive(Default)]
pub struct Attempt {
    deadline: Option<Instant>,
    signals: Vec<Arc<JobSignal>>,
    /// Whether the latest request needed a new connection.
    pub has_dialed: bool,
    pub met_private_address: bool,
}

thread_local! {
    pub static ATTEMPT: RefCell<Attempt> = RefCell::default();
}

/// Bounds this thread's network waits, until it is dropped.
pub struct Bound;

impl Bound {
    pub fn new(cx: &Context, timeout: Duration) -> Bound {
        let (deadline, signals) = (Instant::now().checked_add(timeout), cx.job_signals.clone());
        ATTEMPT.set(Attempt { deadline, signals, ..Attempt::default() });
        Bound
    }
}

impl Drop for Bound {
    fn drop(&mut self) {
        ATTEMPT.take();
    }
}

/// How long the next wait may be, unless the attempt is over.
fn next_slice() -> io::Result<Duration> {
    ATTEMPT.with_borrow(|attempt| {
        let is_cancelled = interrupt::pending() & (interrupt::CANCELLED | interrupt::TIMED_OUT) != 0
            || attempt.signals.iter().any(|signal| signal.is_cancelled());
        match attempt
            .deadline
            .map_or(wait::SLICE, |deadline| deadline.saturating_duration_since(Instant::now()))
        {
            left if left.is_zero() || is_cancelled => Err(ErrorKind::TimedOut.into()),
            left => Ok(left.min(wait::SLICE)),
        }
    })
}

/// The addresses of `host`. When guarded, one private address among them refuses all.
pub fn resolve(host: &str, port: u16, is_guarded: bool) -> io::Result<Vec<SocketAddr>> {
    let addresses = match host.parse::<IpAddr>() {
        Ok(address) => vec![SocketAddr::new(address, port)],
        Err(_) => look_up(host.into(), port)?,
    };
    if is_guarded && addresses.iter().any(|address| is_private(address.ip())) {
        ATTEMPT.with_borrow_mut(|attempt| attempt.met_private_address = true);
        return Err(ErrorKind::PermissionDenied.into());
    }
    Ok(addresses)
}

/// The system's resolver cannot be interrupted, so it runs on a thread that can be left behind.
fn look_up(host: String, port: u16) -> io::Result<Vec<SocketAddr>> {
    let (sender, answer) = mpsc::channel();
    std::thread::Builder::new()
        .spawn(move || sender.send((host, port).to_socket_addrs().map(Vec::from_iter)))?;
    loop {
        if let Ok(addresses) = answer.recv_timeout(next_slice()?) {
            return addresses;
        }
    }
}

fn begin_connecting(address: SocketAddr) -> io::Result<TcpStream> {
    let family = if address.is_ipv4() { AddressFamily::INET } else { AddressFamily::INET6 };
    #[cfg(target_os = "linux")]
    let socket =
        rustix::net::socket_with(family, SocketType::STREAM, rustix::net::SocketFlags::CLOEXEC, None)?;
    #[cfg(not(target_os = "linux"))]
    let socket = rustix::net::socket(family, SocketType::STREAM, None)
        .and_then(|socket| rustix::io::fcntl_setfd(&socket, rustix::io::FdFlags::CLOEXEC).map(|()| socket))?;
    let stream = TcpStream::from(socket);
    stream.set_nonblocking(true)?;
    stream.set_nodelay(true)?;
    match rustix::net::connect(&stream, &address) {
        Ok(()) | Err(Errno::INPROGRESS) => Ok(stream),
        Err(error) => Err(error.into()),
    }
}

/// Connects to whichever of `addresses` answers first, so that an unreachable one costs only its head start.
fn connect(addresses: Vec<SocketAddr>) -> io::Result<Socket> {
    let (mut untried, mut racing) = (addresses.into_iter(), Vec::<TcpStream>::new());
    let (mut failure, mut latest_start) = (io::Error::other("the host has no address"), Instant::now());
    loop {
        if racing.is_empty() || latest_start.elapsed() >= HEAD_START {
            latest_start = Instant::now();
            match untried.next().map(begin_connecting) {
                Some(Ok(stream)) => racing.push(stream),
                Some(Err(error)) => failure = error,
                None if racing.is_empty() => return Err(failure),
                None => {}
            }
            continue;
        }
        let mut polled: Vec<_> = racing.iter().map(|stream| PollFd::new(stream, PollFlags::OUT)).collect();
        wait::poll(&mut polled, next_slice()?);
        if let Some(settled) = polled.iter().position(|stream| !stream.revents().is_empty()) {
            let stream = racing.swap_remove(settled);
            match stream.take_error()? {
                Some(error) => failure = error,
                None => return Ok(Socket(stream)),
            }
        }
    }
}

/// A stream whose waits keep to the [`Attempt`].
#[derive(Debug)]
pub struct Socket(TcpStream);

impl Socket {
    fn when_ready(
        &self,
        direction: PollFlags,
        mut act: impl FnMut(&TcpStream) -> io::Result<usize>,
    ) -> io::Result<usize> {
        loop {
            let slice = next_slice()?;
            match act(&self.0) {
                Err(error) if matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                    wait::poll(&mut [PollFd::new(&self.0, direction)], slice);
                }
                outcome => return outcome,
            }
        }
    }
}

impl Read for Socket {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.when_ready(PollFlags::IN, |mut stream| stream.read(buffer))
    }
}

impl Write for Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.when_ready(PollFlags::OUT, |mut stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn is_disconnection(error: &io::Error) -> bool {
    use ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
    matches!(error.kind(), UnexpectedEof | ConnectionReset | ConnectionAborted | BrokenPipe)
}

#[derive(Debug)]
pub struct Connection {
    socket: Socket,
    buffers: LazyBuffers,
}

impl Transport for Connection {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, _: NextTimeout) -> Result<(), Error> {
        match self.socket.write_all(&self.buffers.output()[..amount]) {
            // A server may answer an upload and hang up in the middle of it. The read that follows tells.
            Err(error) if is_disconnection(&error) => Ok(()),
            outcome => Ok(outcome?),
        }
    }

    fn await_input(&mut self, _: NextTimeout) -> Result<bool, Error> {
        let amount = self.socket.read(self.buffers.input_append_buf()).map_err(|error| {
            // `ureq` would take a reset for the proper end of a body that has no stated length.
            if is_disconnection(&error) { ErrorKind::BrokenPipe.into() } else { error }
        })?;
        self.buffers.input_appended(amount);
        Ok(amount > 0)
    }

    fn is_open(&mut self) -> bool {
        self.socket.0.peek(&mut [0]).is_err_and(|error| error.kind() == ErrorKind::WouldBlock)
    }
}

#[derive(Debug)]
pub struct Dialer {
    pub is_guarded: bool,
    pub socks: Option<Proxy>,
}

impl<In: Transport> Connector<In> for Dialer {
    type Out = Either<In, Connection>;

    fn connect(&self, details: &ConnectionDetails, tunnel: Option<In>) -> Result<Option<Self::Out>, Error> {
        if let Some(tunnel) = tunnel {
            return Ok(Some(Either::A(tunnel)));
        }
        ATTEMPT.with_borrow_mut(|attempt| attempt.has_dialed = true);
        let (host, port) = endpoint(details.uri);
        let socket = match &self.socks {
            None => connect(resolve(host, port, self.is_guarded)?)?,
            Some(proxy) => {
                let mut socket = connect(resolve(endpoint(proxy.uri()).0, proxy.port(), self.is_guarded)?)?;
                socks::open_tunnel(&mut socket, proxy, host, port, self.is_guarded)?;
                socket
            }
        };
        let buffers =
            LazyBuffers::new(details.config.input_buffer_size(), details.config.output_buffer_size());
        Ok(Some(Either::B(Connection { socket, buffers })))
    }
}

/// `ureq` asks its resolver before every request, even one for which it has a connection.
#[derive(Debug)]
pub struct ResolvedOnDialing;

impl Resolver for ResolvedOnDialing {
    fn resolve(&self, _: &Uri, _: &Config, _: NextTimeout) -> Result<ResolvedSocketAddrs, Error> {
        Ok(self.empty())
    }
}
