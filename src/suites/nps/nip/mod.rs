//! NIP evaluators.

use crate::Operation;

pub(super) fn operations() -> Vec<Operation> {
    Vec::new()
}
