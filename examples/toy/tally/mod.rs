//! The Tally suite: its layouts, errata, vectors, evaluator and player.

mod counter;
mod player;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use vecrun::{Invalid, Operation, Suite, cli::Program};

pub fn program() -> Program {
    Program::new("toy").suite(suite())
}

pub fn suite() -> Suite {
    Suite::new("tally")
        .layouts(include_str!("layouts.toml"))
        .errata(include_str!("errata.json"))
        .vectors("tally/digits.json", include_str!("digits.json"))
        .vectors("tally/counter.json", include_str!("counter.json"))
        .operations([Operation::documented("tally-check-digit", check_digit)])
        .live_operation(player::SCENARIO)
        .player(player::TallyPlayer)
        .subprogram(counter::COMMAND, "Be the launcher of the built-in counter", counter::main)
}

/// Computes a number's check digit.
#[derive(Deserialize, JsonSchema)]
struct Input {
    /// The number to protect.
    number: u64,
}

#[derive(Serialize, JsonSchema)]
struct Output {
    /// The sum of the number's digits, modulo 10.
    digit: u32,
}

fn check_digit(input: Input) -> Result<Output, Invalid> {
    let sum: u32 = input.number.to_string().chars().filter_map(|digit| digit.to_digit(10)).sum();
    Ok(Output { digit: sum % 10 })
}
