//! Changes to bytes, with no knowledge of what they mean.

use crate::pick;
use fastrand::Rng;

pub fn mutate(input: &[u8], rng: &mut Rng) -> Vec<u8> {
    let mut bytes = input.to_vec();
    (0..rng.usize(1..4)).for_each(|_| change(&mut bytes, rng));
    bytes
}

pub fn change(bytes: &mut Vec<u8>, rng: &mut Rng) {
    if bytes.is_empty() {
        return bytes.push(rng.u8(..));
    }
    let start = rng.usize(..bytes.len());
    let end = bytes.len().min(start + rng.usize(1..12));
    match rng.u8(..7) {
        0 => bytes[start] ^= 1 << rng.u8(..8),
        1 => bytes[start] = pick(rng, &[0, 1, 2, 0x7f, 0x80, 0xff]),
        2 => bytes[start] = bytes[start].wrapping_add(pick(rng, &[1, u8::MAX])),
        3 => bytes[start] = pick(rng, bytes),
        4 => bytes[start..end].fill(0xff),
        5 => _ = bytes.drain(start..end),
        _ => {
            let (piece, at) = (bytes[start..end].to_vec(), rng.usize(..=bytes.len()));
            bytes.splice(at..at, piece);
        }
    }
}
