//! IP addresses. `::ffff:10.0.0.1`, which a socket of both families gives, is `10.0.0.1`.

use core::net::{IpAddr, Ipv6Addr};

/// An address as one number, which snapshots hold.
#[inline]
pub fn address_bits(address: IpAddr) -> i128 {
    match address {
        IpAddr::V4(address) => address.to_ipv6_mapped().to_bits() as i128,
        IpAddr::V6(address) => address.to_bits() as i128,
    }
}

#[inline]
pub const fn address_of(bits: i128) -> IpAddr {
    Ipv6Addr::from_bits(bits as u128).to_canonical()
}

#[inline]
pub fn parse_address(text: &str) -> Option<IpAddr> {
    text.parse().ok()
}

/// `ranges` has the first and the last [bits](address_bits) of each. They are sorted, and do not overlap.
#[inline]
pub fn is_in_networks(address: IpAddr, ranges: &[(u128, u128)]) -> bool {
    let bits = address_bits(address) as u128;
    ranges
        .get(ranges.partition_point(|&(_, last)| last < bits))
        .is_some_and(|&(first, _)| first <= bits)
}
