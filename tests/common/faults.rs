//! What the tests of the reference node's faults share between L1 and L2.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

/// A busy machine can make a play miss a deadline and end before it comes to the fault. Such a play is
/// repeated with more time, so load costs only time.
pub const TIME_MULTIPLIERS: [u8; 3] = [1, 4, 16];

pub type Criteria = BTreeSet<String>;

/// The criteria that are to fail, by case and fault.
pub type Table = BTreeMap<String, BTreeMap<String, Criteria>>;

/// The criteria that were judged and did not hold. One that an earlier failure cut off proves nothing.
pub fn failed_criteria(result: &Value) -> Criteria {
    let differences = result["differences"].as_array().into_iter().flatten();
    differences
        .filter(|difference| difference["actual"].as_str().is_some_and(|why| !why.starts_with("not reached")))
        .map(|difference| difference["pointer"].as_str().unwrap().trim_start_matches('/').to_owned())
        .collect()
}
