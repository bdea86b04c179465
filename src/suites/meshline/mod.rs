//! Meshline.

use super::Suite;

pub(super) const SUITE: Suite = Suite { name: "meshline", layouts: &[], errata: &[], operations: Vec::new };
