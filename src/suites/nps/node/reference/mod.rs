//! The reference node: a small implementation of every role in the bindings of L1 and L2.
//!
//! This file is its launcher. Each role's `start` takes that role's `config`, begins to serve on
//! loopback and gives back the endpoints. Whatever mentions `Fault` or `distort` is there to test
//! the scenarios, and has no place in a real node.

mod anchor;
mod bridge;
mod directory;
mod fault;
mod host;
mod ingress;
mod native;
mod nwp;
mod registry;
mod service;
mod tcp;
mod worker;

use std::io::{self, BufRead, Write};
use std::process::ExitCode;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::live::Reply;

const USAGE: &str = "usage: reference-node [--fault NAME]... | --list-faults";
const HELP: &str = "\
Be the launcher of the built-in NPS node: JSON lines on standard input and output, until the input ends.

Options:
      --fault NAME   Break the node in this way, to see a scenario fail
      --list-faults  Print each fault's name and what it breaks
  -h, --help         Print help";

/// Why the node cannot do what its launcher was asked.
type Error = Box<dyn std::error::Error + Send + Sync>;

/// What a launcher is asked to host.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Role {
    Anchor,
    Registry,
    Ingress,
    Bridge,
    Service,
    Worker,
    NativeServer,
    Host,
}

/// A line to the launcher.
#[derive(Deserialize)]
#[serde(tag = "operation", rename_all = "snake_case")]
enum Command {
    Start { role: Role, config: Value },
    Handover { successor: String },
    LeaseLost { successor: String, epoch: u64 },
    Quorum { available: u32 },
    TaskStatus { task_id: String },
    Describe,
    Echo { frame: String },
}

/// Runs the reference node as a launcher, until its input ends. `arguments` follow the command's name.
pub fn main(mut arguments: impl Iterator<Item = String>) -> ExitCode {
    let mut names = Vec::new();
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "-h" | "--help" => return finish(writeln!(io::stdout(), "{USAGE}\n\n{HELP}")),
            "--list-faults" => return finish(list_faults()),
            "--fault" => names.push(arguments.next().unwrap_or_default()),
            other => match other.strip_prefix("--fault=") {
                Some(name) => names.push(name.to_owned()),
                None => return misuse(&format!("unexpected argument {other:?}")),
            },
        }
    }
    match fault::switch_on(&names) {
        Ok(()) => finish(answer_commands()),
        Err(complaint) => misuse(&complaint),
    }
}

/// The name of each fault that can be switched on, with what it breaks.
pub fn faults() -> Vec<(String, String)> {
    fault::catalogue()
}

fn list_faults() -> io::Result<()> {
    let mut output = io::stdout().lock();
    faults().iter().try_for_each(|(name, effect)| writeln!(output, "{name:40} {effect}"))
}

fn misuse(complaint: &str) -> ExitCode {
    eprintln!("error: {complaint}\n{USAGE}");
    ExitCode::from(2)
}

fn finish(result: io::Result<()>) -> ExitCode {
    result.inspect_err(|error| eprintln!("error: {error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn answer_commands() -> io::Result<()> {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build()?;
    let mut hosted = None;
    for line in io::stdin().lock().lines() {
        let reply = match runtime.block_on(obey(&line?, &mut hosted)) {
            Ok(Value::Object(members)) => Reply::Ok(members),
            Ok(_) => Reply::Ok(Map::new()),
            Err(error) => Reply::Error(error.to_string()),
        };
        writeln!(io::stdout(), "{}", json!(reply))?;
    }
    Ok(())
}

/// The role that was started, as far as later commands can reach it.
enum Hosted {
    Anchor(anchor::Handle),
    Service(Arc<service::Service>),
    Host(Arc<host::Host>),
    Other,
}

async fn obey(line: &str, hosted: &mut Option<Hosted>) -> Result<Value, Error> {
    match (serde_json::from_str(line)?, &*hosted) {
        (Command::Start { role, config }, None) => {
            let (started, endpoints) = start(role, &config).await?;
            *hosted = Some(started);
            return Ok(endpoints);
        }
        (Command::Start { .. }, Some(_)) => return Err("a role is running already".into()),
        (Command::Handover { successor }, Some(Hosted::Anchor(anchor))) => {
            lock(anchor).hand_over(&successor)?
        }
        (Command::LeaseLost { successor, epoch }, Some(Hosted::Anchor(anchor))) => {
            lock(anchor).lose_lease(&successor, epoch)?;
        }
        (Command::Quorum { available }, Some(Hosted::Anchor(anchor))) => {
            lock(anchor).update_quorum(available)?
        }
        (Command::TaskStatus { task_id }, Some(Hosted::Service(service))) => {
            return service.task_record(&task_id);
        }
        (Command::Describe, Some(Hosted::Host(host))) => return Ok(host.describe()),
        (Command::Echo { frame }, Some(Hosted::Host(_))) => return host::echo(&frame),
        _ => return Err("the role for that operation is not running".into()),
    }
    Ok(Value::Null)
}

async fn start(role: Role, config: &Value) -> Result<(Hosted, Value), Error> {
    Ok(match role {
        Role::Anchor => {
            let (anchor, endpoints) = anchor::start(parse(config)?).await?;
            (Hosted::Anchor(anchor), endpoints)
        }
        Role::Service => {
            let (service, endpoints) = service::start(parse(config)?).await?;
            (Hosted::Service(service), endpoints)
        }
        Role::Host => {
            let (host, endpoints) = host::start(parse(config)?).await?;
            (Hosted::Host(host), endpoints)
        }
        Role::Registry => (Hosted::Other, registry::start(parse(config)?).await?),
        Role::Ingress => (Hosted::Other, ingress::start(parse(config)?).await?),
        Role::Bridge => (Hosted::Other, bridge::start(parse(config)?).await?),
        Role::Worker => (Hosted::Other, worker::start(parse(config)?).await?),
        Role::NativeServer => (Hosted::Other, native::start(parse(config)?).await?),
    })
}

fn parse<T: serde::de::DeserializeOwned>(config: &Value) -> Result<T, Error> {
    serde_path_to_error::deserialize(config).map_err(|error| format!("config: {error}").into())
}

/// A panic in one request is no reason to refuse all the others.
fn lock<T>(shared: &Mutex<T>) -> MutexGuard<'_, T> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}

fn new_id() -> String {
    uuid::Uuid::new_v4().to_string()
}
