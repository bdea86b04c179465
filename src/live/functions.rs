//! Template functions that every binding has: bytes, times, files and listening sockets.

use std::{
    fs, io,
    net::{IpAddr, Ipv4Addr, Ipv6Addr},
    path::Path,
    process::Command,
};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::{Function, Scope, Stop, Try, scope::as_text, stop::brief};

pub(super) const ALL: [(&str, Function); 5] = [
    ("$base64", |_, value| Ok(BASE64_STANDARD.encode(as_text(&value)).into())),
    ("$byte_length", |_, encoded| Ok(bytes(&encoded)?.len().into())),
    ("$unix_seconds", unix_seconds),
    ("$file", |_, path| file(Path::new(&as_text(&path)))),
    ("$listeners", listeners),
];

/// The bytes of a string in standard base64, which is how scenarios hold bytes.
pub fn bytes(encoded: &Value) -> Try<Vec<u8>> {
    let bytes = encoded.as_str().and_then(|text| BASE64_STANDARD.decode(text).ok());
    bytes.ok_or_else(|| Stop::Unmet(format!("{} is not base64", brief(encoded))))
}

fn unix_seconds(_: &Scope, time: Value) -> Try<Value> {
    let parsed = as_text(&time).parse::<jiff::Timestamp>();
    Ok(parsed
        .map_err(|_| Stop::Unmet(format!("{} is not an RFC 3339 time", brief(&time))))?
        .as_second()
        .into())
}

/// A file's `mode`, such as `"0600"`, and its size in `bytes`.
pub fn file(path: &Path) -> Try<Value> {
    let metadata =
        fs::metadata(path).map_err(|error| Stop::Unmet(format!("the file cannot be read: {error}")))?;
    if !metadata.is_file() {
        return Err(Stop::Unmet("the path is not that of a file".into()));
    }
    Ok(json!({"mode": format!("{:04o}", mode(&metadata)?), "bytes": metadata.len()}))
}

#[cfg(unix)]
fn mode(metadata: &fs::Metadata) -> Try<u32> {
    Ok(std::os::unix::fs::PermissionsExt::mode(&metadata.permissions()) & 0o7777)
}

#[cfg(not(unix))]
fn mode(_: &fs::Metadata) -> Try<u32> {
    Err(Stop::Unsupported("a file's permissions can be read only on Unix".into()))
}

/// Who listens on a TCP port. The system's table is read, since a probe would have to leave loopback.
fn listeners(_: &Scope, port: Value) -> Try<Value> {
    let port: u16 = serde_json::from_value(port).map_err(Stop::error)?;
    let found = if cfg!(target_os = "linux") {
        // The second table is missing without IPv6.
        let v6 = fs::read_to_string("/proc/net/tcp6").unwrap_or_default();
        fs::read_to_string("/proc/net/tcp").map(|v4| in_proc(&format!("{v4}{v6}"), port))
    } else {
        let output = Command::new("netstat").arg("-an").output();
        output.map(|output| in_netstat(&String::from_utf8_lossy(&output.stdout), port))
    };
    let unreadable =
        |error: io::Error| Stop::Unsupported(format!("the table of sockets cannot be read: {error}"));
    let found = found.map_err(unreadable)?;
    if found.is_empty() {
        // Every claim about all the listeners would be true.
        return Err(Stop::Unmet(format!("the table of sockets shows no listener on port {port}")));
    }
    Ok(found.iter().map(|ip| json!({"address": ip, "loopback": ip.to_canonical().is_loopback()})).collect())
}

/// Linux writes an address as 32-bit words in hex, each in the machine's byte order.
fn in_proc(table: &str, port: u16) -> Vec<IpAddr> {
    const LISTENING: &str = "0A";
    let listener = |line: &str| {
        let [_, local, _, LISTENING, ..] = line.split_whitespace().collect::<Vec<_>>()[..] else {
            return None;
        };
        let words = hex::decode(local.strip_suffix(&format!(":{port:04X}"))?).ok()?;
        let bytes: Vec<_> =
            words.as_chunks().0.iter().flat_map(|word| u32::from_be_bytes(*word).to_ne_bytes()).collect();
        let v4 = <[u8; 4]>::try_from(&bytes[..]).map(IpAddr::from);
        v4.or_else(|_| <[u8; 16]>::try_from(&bytes[..]).map(IpAddr::from)).ok()
    };
    table.lines().filter_map(listener).collect()
}

/// BSD writes `127.0.0.1.80` and `*.80`, and Windows `127.0.0.1:80` and `[::]:80`.
fn in_netstat(table: &str, port: u16) -> Vec<IpAddr> {
    let listener = |line: &str| {
        let host = line
            .split_whitespace()
            .find_map(|word| word.strip_suffix(&port.to_string())?.strip_suffix(['.', ':']))?;
        let unspecified =
            if host.contains(':') { Ipv6Addr::UNSPECIFIED.into() } else { Ipv4Addr::UNSPECIFIED.into() };
        Some(host.trim_matches(['[', ']']).parse().unwrap_or(unspecified))
    };
    table.lines().filter(|line| line.contains("LISTEN")).filter_map(listener).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(addresses: Vec<IpAddr>) -> Vec<String> {
        addresses.iter().map(IpAddr::to_string).collect()
    }

    #[test]
    #[cfg(target_endian = "little")]
    fn only_the_listeners_of_the_port_are_taken_from_the_linux_table() {
        let table = "sl local_address rem_address st
            0: 0100007F:4419 00000000:0000 0A 0
            1: 00000000:4419 00000000:0000 0A 0
            2: 010200C0:4419 020200C0:9999 01 0
            3: 010200C0:4418 00000000:0000 0A 0
            4: 00000000000000000000000001000000:4419 00000000000000000000000000000000:0000 0A 0";
        assert_eq!(texts(in_proc(table, 17433)), ["127.0.0.1", "0.0.0.0", "::1"]);
    }

    #[test]
    fn netstat_is_read_in_both_its_forms() {
        let table = "tcp4 0 0 127.0.0.1.17433 *.* LISTEN
            tcp46 0 0 *.17433 *.* LISTEN
            tcp4 0 0 192.0.2.1.17433 192.0.2.2.9 ESTABLISHED
            tcp4 0 0 192.0.2.1.117433 *.* LISTEN
            TCP [::1]:17433 [::]:0 LISTENING";
        assert_eq!(texts(in_netstat(table, 17433)), ["127.0.0.1", "0.0.0.0", "::1"]);
    }
}
