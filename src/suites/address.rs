//! Classes of IP addresses, for the rules that keep a server from calling into its own network.

use std::{net::IpAddr, sync::LazyLock};

use ipnet::IpNet;

/// Blocks that lead to the host itself or to its own network.
static INTERNAL: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    blocks(&[
        "0.0.0.0/8",      // this network, RFC 791
        "10.0.0.0/8",     // private, RFC 1918
        "100.64.0.0/10",  // shared address space, RFC 6598
        "127.0.0.0/8",    // loopback, RFC 1122
        "169.254.0.0/16", // link-local, RFC 3927
        "172.16.0.0/12",  // private, RFC 1918
        "192.168.0.0/16", // private, RFC 1918
        "224.0.0.0/4",    // multicast, RFC 5771
        "240.0.0.0/4",    // reserved, and the limited broadcast address, RFC 1112
        // All of IPv6 but global unicast, 2000::/3. This takes in the unspecified, loopback,
        // unique-local, link-local and multicast addresses (RFC 4291, RFC 4193).
        "::/3",
        "4000::/2",
        "8000::/1",
    ])
});

/// Blocks that look like global unicast but are set aside for another use.
static SPECIAL_PURPOSE: LazyLock<Vec<IpNet>> = LazyLock::new(|| {
    blocks(&[
        "192.0.0.0/24",    // protocol assignments, RFC 6890
        "192.0.2.0/24",    // documentation, RFC 5737
        "192.88.99.0/24",  // 6to4 relays, RFC 7526
        "198.18.0.0/15",   // benchmarking, RFC 2544
        "198.51.100.0/24", // documentation, RFC 5737
        "203.0.113.0/24",  // documentation, RFC 5737
        "2001::/23",       // protocol assignments, RFC 2928
        "2001:db8::/32",   // documentation, RFC 3849
        "2002::/16",       // 6to4, RFC 3056
        "3fff::/20",       // documentation, RFC 9637
    ])
});

/// Whether `address` is ordinary global unicast: neither internal nor set aside.
pub(crate) fn is_public(address: IpAddr) -> bool {
    !is_internal(address) && !within(&SPECIAL_PURPOSE, address)
}

/// Whether `address` is loopback, private, link-local, unspecified, multicast or reserved.
///
/// Documentation addresses are not internal, so they can stand for outside hosts in a vector.
pub(crate) fn is_internal(address: IpAddr) -> bool {
    within(&INTERNAL, address)
}

/// An IPv4-mapped address reaches the IPv4 host inside it, so it is judged as that host.
fn within(blocks: &[IpNet], address: IpAddr) -> bool {
    let address = address.to_canonical();
    blocks.iter().any(|block| block.contains(&address))
}

fn blocks(texts: &[&str]) -> Vec<IpNet> {
    texts.iter().map(|text| text.parse().expect("the tables hold valid blocks")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn classes(text: &str) -> (bool, bool) {
        let address = text.parse().unwrap();
        (is_public(address), is_internal(address))
    }

    #[test]
    fn the_neighbours_of_refused_blocks_are_public() {
        for text in ["1.0.0.0", "100.63.255.255", "172.32.0.0", "223.255.255.255", "2000::", "2001:200::"] {
            assert_eq!(classes(text), (true, false), "{text}");
        }
    }

    #[test]
    fn internal_addresses_are_not_public() {
        for text in ["0.1.2.3", "100.64.0.0", "172.31.255.255", "255.255.255.255", "::", "4000::", "fe80::1"]
        {
            assert_eq!(classes(text), (false, true), "{text}");
        }
    }

    #[test]
    fn special_purpose_addresses_are_neither() {
        for text in ["203.0.113.9", "198.19.255.255", "2001:db8::1", "2002::1", "3fff:fff::"] {
            assert_eq!(classes(text), (false, false), "{text}");
        }
    }

    #[test]
    fn a_mapped_address_is_judged_by_the_one_inside() {
        assert_eq!(classes("::ffff:1.0.0.0"), (true, false));
        assert_eq!(classes("::ffff:10.0.0.1"), (false, true));
    }
}
