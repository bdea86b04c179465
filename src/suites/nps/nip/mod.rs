//! NIP evaluators: identity, trust, revocation and renewal.

use crate::Operation;

mod cache;
mod codes;
mod crl;
mod frame;
pub(crate) mod ident;
mod lifecycle;
mod pattern;
mod phase3;
mod renewal;
mod revocation;
mod revoke;
pub(super) mod scope;
mod trust;

pub(super) fn operations() -> Vec<Operation> {
    vec![
        Operation::documented("nip-ident-signature", ident::evaluate),
        Operation::documented("nip-trust-frame", trust::evaluate),
        Operation::documented("nip-revoke-frame", revoke::evaluate),
        Operation::documented("nip-scope-matching", scope::evaluate),
        Operation::documented("nip-revocation-policy", revocation::evaluate),
        Operation::documented("nip-signed-crl", crl::evaluate),
        Operation::documented("nip-alpha19-renewal-revocation", lifecycle::evaluate)
            .with_stipulated(&["/state_mutated"]),
    ]
}
