//! A command line for Tally, an invented protocol, made only of what vecrun offers any crate.
//!
//!     cargo run --example toy -- run suite:tally
//!
//! Tally has one rule and one server. A number's check digit is the sum of its digits, modulo 10. A counter
//! reads lines such as `ADD 3`, and answers each with the total so far.

mod tally;

fn main() -> std::process::ExitCode {
    tally::program().main()
}
