//! Layouts for other projects' test suites. docs/reference/public-suites.md lists what each asks and expects.

use crate::Suite;

/// One document for each suite, so that those after the one that claims a file need not be compiled.
const LAYOUTS: &[&str] = &[
    include_str!("json-patch.toml"),
    include_str!("json-schema.toml"),
    include_str!("jsonpath.toml"),
    include_str!("mustache.toml"),
    include_str!("rlp.toml"),
    include_str!("structured-fields.toml"),
    include_str!("wpt-url.toml"),
    include_str!("jcs.toml"),
    include_str!("nist-acvp.toml"),
    include_str!("toml-test.toml"),
    #[cfg(feature = "formats")]
    include_str!("bip-340.toml"),
    #[cfg(feature = "formats")]
    include_str!("nist-cavp.toml"),
    #[cfg(feature = "formats")]
    include_str!("open-location-code.toml"),
];

pub(super) fn suite() -> Suite {
    LAYOUTS.iter().copied().fold(Suite::new("public"), Suite::layouts)
}
