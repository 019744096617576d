//! The address ranges that `allow_private_networks: false` refuses.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

const fn v4(first: u8, second: u8) -> IpAddr {
    IpAddr::V4(Ipv4Addr::new(first, second, 0, 0))
}

const fn v6(first: u16) -> IpAddr {
    IpAddr::V6(Ipv6Addr::new(first, 0, 0, 0, 0, 0, 0, 0))
}

const PRIVATE: [(IpAddr, u32); 13] = [
    (v4(0, 0), 8),
    (v4(10, 0), 8),
    (v4(100, 64), 10),
    (v4(127, 0), 8),
    (v4(169, 254), 16),
    (v4(172, 16), 12),
    (v4(192, 168), 16),
    (v4(198, 18), 15),
    (v4(224, 0), 3),
    (v6(0), 120),
    (v6(0xfc00), 7),
    (v6(0xfe80), 10),
    (v6(0xff00), 8),
];

/// Whether `address` shares its first `bits` with `network`.
pub fn is_within(address: IpAddr, network: IpAddr, bits: u32) -> bool {
    match (address.to_canonical(), network) {
        (IpAddr::V4(address), IpAddr::V4(network)) => {
            (address.to_bits() ^ network.to_bits()).leading_zeros() >= bits
        }
        (IpAddr::V6(address), IpAddr::V6(network)) => {
            (address.to_bits() ^ network.to_bits()).leading_zeros() >= bits
        }
        _ => false,
    }
}

pub fn is_private(address: IpAddr) -> bool {
    PRIVATE.iter().any(|&(network, bits)| is_within(address, network, bits))
}

#[cfg(test)]
mod tests {
    use super::is_private;

    #[test]
    fn each_range_holds_its_ends_and_not_their_neighbours() {
        let inside = "0.0.0.0 0.255.255.255 10.0.0.0 10.255.255.255 100.64.0.0 100.127.255.255 127.0.0.0
            127.255.255.255 169.254.0.0 169.254.255.255 172.16.0.0 172.31.255.255 192.168.0.0 192.168.255.255
            198.18.0.0 198.19.255.255 224.0.0.0 255.255.255.255 :: ::1 ::ff fc00:: fdff:ffff:: fe80::
            febf:ffff:: ff00:: ffff:ffff:: ::ffff:10.0.0.1 ::ffff:127.0.0.1";
        let outside = "1.0.0.0 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0
            169.253.255.255 169.255.0.0 172.15.255.255 172.32.0.0 192.167.255.255 192.169.0.0 198.17.255.255
            198.20.0.0 223.255.255.255 ::100 2001:db8::1 fbff:ffff:: fe00:: fe7f:ffff:: fec0:: ::ffff:192.0.2.1";
        for (addresses, expected) in [(inside, true), (outside, false)] {
            for address in addresses.split_whitespace() {
                assert_eq!(is_private(address.parse().unwrap()), expected, "{address}");
            }
        }
    }
}
