//! A vecrun adapter: one JSON request a line in, one JSON reply a line out.
//!
//! Standard output is for replies only. Log with `eprintln!`.

use std::{error::Error, io};

use serde_json::{Value, json};

type Fallible<T> = Result<T, Box<dyn Error>>;

/// An example. Yours calls the code under test, and only translates.
fn parse_port(input: &Value) -> Fallible<Value> {
    let text = input["text"].as_str().ok_or("`text` must be a string")?;
    Ok(match text.parse::<u16>() {
        Ok(port) if !text.starts_with('+') => json!({ "port": port }),
        _ => json!({ "rejected": true }),
    })
}

fn reply(request: &Value) -> Value {
    let (id, input) = (&request["id"], &request["input"]);
    let outcome = match request["operation"].as_str().unwrap_or_default() {
        "parse-port" => parse_port(input),
        other => return json!({ "id": id, "unsupported": format!("no operation {other}") }),
    };
    match outcome {
        Ok(output) => json!({ "id": id, "output": output }),
        Err(error) => json!({ "id": id, "error": error.to_string() }),
    }
}

fn main() -> Fallible<()> {
    for line in io::stdin().lines() {
        // Standard output is flushed at each line's end.
        println!("{}", reply(&serde_json::from_str(&line?)?));
    }
    Ok(())
}
