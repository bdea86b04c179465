//! The built-in suites, compiled as another crate would compile them: with only the public items.
//!
//! `cargo check --test outside` is the whole check.
#![allow(dead_code, unused_imports, reason = "nothing here calls the suites")]

#[path = "../src/suites/mod.rs"]
mod suites;

// The suites' `crate::` paths lead here.
use vecrun::*;
