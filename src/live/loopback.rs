//! The only way in which the player listens or connects: on loopback.

use std::{
    io,
    net::{Ipv4Addr, SocketAddr},
};

use tokio::net::{TcpListener, TcpStream};
use url::{Host, Url};

/// The address in `IP:PORT` or `http://IP:PORT/…`, if it is a loopback one.
///
/// Names are refused, `localhost` too: what one resolves to is not ours to know.
pub fn address(endpoint: &str) -> io::Result<SocketAddr> {
    let in_url = || {
        let url = Url::parse(endpoint).ok().filter(|url| url.scheme() == "http")?;
        let port = url.port_or_known_default()?;
        match url.host()? {
            Host::Ipv4(ip) => Some((ip, port).into()),
            Host::Ipv6(ip) => Some((ip, port).into()),
            Host::Domain(_) => None,
        }
    };
    let address: Option<SocketAddr> = endpoint.parse().ok().or_else(in_url);
    address.filter(|address| address.ip().is_loopback()).ok_or_else(|| {
        let message =
            format!("{endpoint:?} is not a loopback endpoint like 127.0.0.1:PORT or http://127.0.0.1:PORT");
        io::Error::new(io::ErrorKind::InvalidInput, message)
    })
}

/// What an operator's endpoint may stand for, each with its address. `localhost` is 127.0.0.1 and then ::1,
/// and is never resolved.
pub fn candidates(endpoint: &str) -> io::Result<Vec<(String, SocketAddr)>> {
    let (scheme, rest) = endpoint.strip_prefix("http://").map_or(("", endpoint), |rest| ("http://", rest));
    let (host, after) = rest.split_at(rest.find([':', '/']).unwrap_or(rest.len()));
    let literals = if host.eq_ignore_ascii_case("localhost") {
        ["127.0.0.1", "[::1]"].map(|ip| format!("{scheme}{ip}{after}")).into()
    } else {
        vec![endpoint.to_owned()]
    };
    literals.into_iter().map(|literal| address(&literal).map(|address| (literal, address))).collect()
}

/// Connects to a loopback endpoint.
pub async fn connect(endpoint: &str) -> io::Result<TcpStream> {
    let stream = TcpStream::connect(address(endpoint)?).await?;
    stream.set_nodelay(true)?;
    Ok(stream)
}

/// Listens on a free port of 127.0.0.1.
pub async fn listen() -> io::Result<(TcpListener, SocketAddr)> {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let address = listener.local_addr()?;
    Ok((listener, address))
}

#[cfg(test)]
mod tests {
    use super::{address, candidates};

    #[test]
    fn localhost_stands_for_two_literals_and_no_other_name_for_any() {
        let literals =
            |endpoint| candidates(endpoint).map(|all| all.into_iter().map(|one| one.0).collect::<Vec<_>>());
        assert_eq!(literals("http://LocalHost:9/a").unwrap(), ["http://127.0.0.1:9/a", "http://[::1]:9/a"]);
        assert_eq!(literals("[::1]:9").unwrap(), ["[::1]:9"]);
        for endpoint in
            ["localhost.example.com:9", "http://localhost:9@192.0.2.1/", "example.com:9", "localhost"]
        {
            assert!(literals(endpoint).is_err(), "{endpoint}");
        }
    }

    #[test]
    fn only_loopback_literals_are_addresses() {
        for endpoint in ["127.0.0.1:9", "[::1]:9", "http://127.0.0.1:9/query?a=b", "http://[::1]:9"] {
            assert_eq!(address(endpoint).unwrap().port(), 9, "{endpoint}");
        }
        for endpoint in [
            "192.0.2.1:9",
            "0.0.0.0:9",
            "localhost:9",
            "http://localhost:9",
            "http://127.0.0.1:9@192.0.2.1/",
            "https://127.0.0.1:9",
            "",
        ] {
            assert!(address(endpoint).is_err(), "{endpoint}");
        }
    }
}
