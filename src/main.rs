//! The `vecrun` command.

fn main() {}
