//! What the project says of itself stays true: schemas, generated pages, links and the README.
#![cfg(all(feature = "cli", feature = "live", feature = "meshline"))]

#[path = "../common/mod.rs"]
mod common;

mod architecture;
mod errata;
mod links;
#[cfg(unix)]
mod manual;
mod operations;
mod schemas;
