//! The SOCKS5 handshake (RFC 1928 and 1929). That of `ureq` works only on its own connections.

use super::socket::{Socket, resolve};
use std::io::{self, Read, Write};
use std::net::IpAddr;
use ureq::Proxy;

const VERSION: u8 = 5;
const NO_PASSWORD: u8 = 0;
const PASSWORD: u8 = 2;
const CONNECT: u8 = 1;
const IPV4: u8 = 1;
const NAME: u8 = 3;
const IPV6: u8 = 4;

fn read<const N: usize>(socket: &mut Socket) -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    socket.read_exact(&mut bytes).map(|()| bytes)
}

fn with_length(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let length = u8::try_from(bytes.len()).map_err(|_| io::Error::other("a name is too long for SOCKS"))?;
    Ok([&[length], bytes].concat())
}

fn log_in(socket: &mut Socket, proxy: &Proxy) -> io::Result<()> {
    socket.write_all(&[VERSION, 2, NO_PASSWORD, PASSWORD])?;
    let is_accepted = match read(socket)? {
        [VERSION, NO_PASSWORD] => true,
        [VERSION, PASSWORD] => {
            let field = |text: Option<&str>| with_length(text.unwrap_or_default().as_bytes());
            socket.write_all(&[vec![1], field(proxy.username())?, field(proxy.password())?].concat())?;
            matches!(read(socket)?, [_, 0])
        }
        _ => false,
    };
    if is_accepted { Ok(()) } else { Err(io::Error::other("the SOCKS proxy refused the login")) }
}

pub fn open_tunnel(
    socket: &mut Socket,
    proxy: &Proxy,
    host: &str,
    port: u16,
    is_guarded: bool,
) -> io::Result<()> {
    log_in(socket, proxy)?;
    let address = match proxy.resolve_target() {
        true => resolve(host, port, is_guarded)?.iter().map(|it| it.ip()).min_by_key(IpAddr::is_ipv6),
        false => host.parse().ok(),
    };
    let (kind, target) = match address {
        Some(IpAddr::V4(address)) => (IPV4, address.octets().into()),
        Some(IpAddr::V6(address)) => (IPV6, address.octets().into()),
        None => (NAME, with_length(host.as_bytes())?),
    };
    socket.write_all(&[&[VERSION, CONNECT, 0, kind][..], &target, &port.to_be_bytes()].concat())?;
    let bound_address = match read(socket)? {
        [VERSION, 0, _, IPV4] => 4,
        [VERSION, 0, _, IPV6] => 16,
        [VERSION, 0, _, NAME] => read::<1>(socket)?[0].into(),
        [_, reply, ..] => return Err(io::Error::other(format!("the SOCKS proxy refused with code {reply}"))),
    };
    socket.read_exact(&mut vec![0; bound_address + size_of::<u16>()])
}
