//! Checks the `nps-ncp` crate through closures. They only translate: every decision is the crate's.

use std::process::ExitCode;

use vecrun::{Closures, Harness};

mod handshake;
mod header;

fn main() -> ExitCode {
    let nps_ncp = Closures::new("nps-ncp")
        .operation("ncp-native-server-handshake", handshake::answer)
        .operation("ncp-frame-header", header::answer);
    Harness::new().implementation(nps_ncp).run()
}
