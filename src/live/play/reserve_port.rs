//! The step `reserve_port`, for a case that needs a fixed port.

use std::{
    future,
    net::{Ipv4Addr, TcpListener},
    thread,
    time::Instant,
};

use schemars::JsonSchema;
use serde::Deserialize;

use super::{POLL_INTERVAL, Play};
use crate::live::{Stop, Transport, Try, lock::lock};

/// Keeps other plays from this port of 127.0.0.1 until the case ends, and needs it to be free.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct ReservePort {
    reserve_port: u16,
}

impl Transport for ReservePort {
    fn take(&self, play: &mut Play<'_>, _: Option<&str>) -> Try {
        let port = self.reserve_port;
        if play.player.running.is_some() {
            return Ok(());
        }
        let turn = lock(&format!("port-{port}"))?;
        // The task holds the lock until the runtime is dropped, which is after the implementation has stopped.
        play.runtime.spawn(async move {
            let _turn = turn;
            future::pending::<()>().await;
        });
        // The last play's node may still be on its way out.
        let deadline = Instant::now() + play.player.scaled(1000);
        while let Err(error) = TcpListener::bind((Ipv4Addr::LOCALHOST, port)) {
            if Instant::now() > deadline {
                return Err(Stop::error(format_args!("the case needs port {port} of 127.0.0.1: {error}")));
            }
            thread::sleep(POLL_INTERVAL);
        }
        Ok(())
    }
}
