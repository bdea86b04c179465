//! Meshline Protocol 1.0: offline push, and the foundations that it stands on.
//!
//! Comments cite pages of the specification (`general.md`) by heading. "Push guide" is the execution
//! guide of the push vectors; what it leaves open is listed in `docs/meshline.md`.

mod foundation;
mod protocol;
mod push;

use super::Suite;

const LAYOUT: &str = concat!(
    include_str!("layout/file.toml"),
    include_str!("layout/common.toml"),
    include_str!("layout/identity.toml"),
    include_str!("layout/encryption.toml"),
    include_str!("layout/push.toml"),
);

pub(super) const SUITE: Suite = Suite {
    name: "meshline",
    layouts: &[LAYOUT],
    errata: &[],
    operations: || push::operations().into_iter().chain(foundation::operations()).collect(),
};
