//! The results manifest and its attestation.

use crate::Operation;

pub(super) fn operations() -> Vec<Operation> {
    Vec::new()
}
