//! What Tally adds to the scenario player: the role `counter`, the operation `reset` and the step `dial`.

use std::{env, io};

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use vecrun::{
    Implementation, Launch, Node, Player, REFERENCE,
    live::{Binding, Play, ScenarioPlayer, Stop, Transport, Try, loopback},
};

pub const SCENARIO: &str = "tally-scenario";

pub struct TallyPlayer;

impl Player for TallyPlayer {
    fn implementation(&self, node: &Node<'_>) -> Result<Box<dyn Implementation>, String> {
        Ok(player(node.name, node.launch.clone()))
    }

    fn reference(&self) -> Option<Box<dyn Implementation>> {
        let program = env::current_exe().ok()?.display().to_string();
        Some(player(REFERENCE, Launch::program(vec![program, super::counter::COMMAND.into()])))
    }
}

fn player(name: &str, launch: Launch) -> Box<dyn Implementation> {
    let binding =
        Binding::default().role("counter", &[]).control("reset", &["total"]).transport::<Dial>("dial");
    let mut player = ScenarioPlayer::new(name, SCENARIO, binding, launch);
    player.roles.insert("counter".into());
    Box::new(player)
}

/// Opens a channel of lines to this address.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Dial {
    dial: String,
}

impl Transport for Dial {
    fn take(&self, play: &mut Play<'_>, name: Option<&str>) -> Try {
        let endpoint = play.scope().text(&self.dial)?;
        play.connect(name, encode, |inbox, outgoing| async move {
            let (reader, writer) = loopback::connect(&endpoint).await?.into_split();
            let mut lines = BufReader::new(reader).lines();
            let read = async {
                while let Some(line) = lines.next_line().await? {
                    let total: i64 =
                        line.parse().map_err(|error| io::Error::new(io::ErrorKind::InvalidData, error))?;
                    inbox.push(json!({"total": total}));
                }
                Ok(())
            };
            tokio::select! { ended = read => ended, never = outgoing.write_to(b"", writer) => match never {} }
        })
    }
}

fn encode(message: Value, _encoding: Option<&str>) -> Try<Vec<u8>> {
    let line = message.as_str().ok_or_else(|| Stop::error("a Tally message is a string"))?;
    Ok(format!("{line}\n").into())
}
