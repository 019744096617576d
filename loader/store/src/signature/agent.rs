//! The one request of the SSH agent protocol that signing needs.

use super::Key;
use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

const SIGN_REQUEST: u8 = 13;
const SIGN_RESPONSE: u8 = 14;
const MAX_REPLY_BYTES: u32 = 4096;
/// Long enough for someone to confirm the use of a key.
const PATIENCE: Duration = Duration::from_secs(120);

fn framed(bytes: &[u8]) -> Vec<u8> {
    [&(bytes.len() as u32).to_be_bytes(), bytes].concat()
}

fn exchange(request: &[u8]) -> io::Result<Vec<u8>> {
    let socket =
        std::env::var_os("SSH_AUTH_SOCK").ok_or_else(|| io::Error::other("SSH_AUTH_SOCK is not set"))?;
    let mut agent = UnixStream::connect(socket)?;
    agent.set_read_timeout(Some(PATIENCE))?;
    agent.write_all(&framed(request))?;
    let mut len = [0; 4];
    agent.read_exact(&mut len)?;
    let mut reply = vec![0; u32::from_be_bytes(len).min(MAX_REPLY_BYTES) as usize];
    agent.read_exact(&mut reply).map(|()| reply)
}

/// The agent's signature of `data`. The caller checks it.
pub(super) fn sign(key: Key, data: &[u8]) -> io::Result<Vec<u8>> {
    let blob = key.public().to_bytes().map_err(io::Error::other)?;
    let no_flags = [0; 4];
    let reply = exchange(&[&[SIGN_REQUEST][..], &framed(&blob), &framed(data), &no_flags].concat())
        .map_err(|error| io::Error::other(format!("ssh-agent cannot be reached ({error})")))?;
    // After the algorithm's name, the 64 bytes of the signature end the reply.
    match (reply.first(), reply.last_chunk::<64>()) {
        (Some(&SIGN_RESPONSE), Some(signature)) => Ok(signature.into()),
        _ => Err(io::Error::other("ssh-agent does not sign with it")),
    }
}
