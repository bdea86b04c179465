//! The handshake vectors in `$VECRUN_PATH`, answered by a closure.

#[path = "../../peers/libtest/tests/handshake/mod.rs"]
mod handshake;

use vecrun::{Closures, Harness};

fn main() -> std::process::ExitCode {
    let sdk = Closures::new("sdk")
        .operation("ncp-native-server-handshake", |input| Ok(handshake::handshake(&input)));
    Harness::new().implementation(sdk).run()
}
