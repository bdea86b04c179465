//! The reference counter, and its launcher.

use std::{
    io::{self, BufRead, BufReader, Write},
    net::{TcpListener, TcpStream},
    process::ExitCode,
    sync::atomic::{AtomicI64, Ordering::SeqCst},
    thread,
};

use serde::Deserialize;
use serde_json::json;

pub const COMMAND: &str = "counter";

static TOTAL: AtomicI64 = AtomicI64::new(0);

#[derive(Deserialize)]
#[serde(tag = "operation", rename_all = "lowercase")]
enum Request {
    Start { config: Config },
    Reset(Config),
}

#[derive(Deserialize)]
struct Config {
    total: i64,
}

/// With `--deaf`, the counter ignores `reset`.
pub fn main(arguments: Vec<String>) -> ExitCode {
    let obeyed = obey(arguments == ["--deaf"]).inspect_err(|error| eprintln!("error: {error}"));
    vecrun::cli::exit_status(obeyed.is_ok())
}

fn obey(is_deaf: bool) -> io::Result<()> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let endpoints = json!({"tally": listener.local_addr()?});
    thread::spawn(move || listener.incoming().flatten().for_each(|stream| drop(count(&stream))));
    for line in io::stdin().lines() {
        match serde_json::from_str(&line?)? {
            Request::Reset(_) if is_deaf => {}
            Request::Start { config } | Request::Reset(config) => TOTAL.store(config.total, SeqCst),
        }
        println!("{}", json!({"ok": endpoints}));
    }
    Ok(())
}

fn count(mut stream: &TcpStream) -> io::Result<()> {
    for line in BufReader::new(stream).lines() {
        let Some(amount) = line?.strip_prefix("ADD ").and_then(|amount| amount.parse().ok()) else { break };
        writeln!(stream, "{}", TOTAL.fetch_add(amount, SeqCst).wrapping_add(amount))?;
    }
    Ok(())
}
