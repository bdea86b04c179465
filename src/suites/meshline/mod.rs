//! Meshline Protocol 1.0: offline push, and the foundations that it stands on.
//!
//! Comments cite pages of the specification (`general.md`) by heading. "Push guide" is the execution
//! guide of the push vectors; what it leaves open is listed in `docs/protocols/meshline.md`.

mod foundation;
mod protocol;
mod push;

use crate::Suite;

const LAYOUT: &str = concat!(
    include_str!("layout/file.toml"),
    include_str!("layout/common.toml"),
    include_str!("layout/identity.toml"),
    include_str!("layout/encryption.toml"),
    include_str!("layout/push.toml"),
);

pub(super) fn suite() -> Suite {
    Suite::new("meshline")
        .bounded()
        .layouts(LAYOUT)
        .operations(push::operations())
        .operations(foundation::operations())
        .schema(
            "meshline",
            "vector files of the Meshline layout",
            include_str!("../../../schemas/meshline.schema.json"),
        )
}
