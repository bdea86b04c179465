//! The operations of the push vectors: what a relay and a push gateway decide.

mod certificate;
mod confirmation;
mod deduplication;
mod device;
mod eligibility;
mod http;
mod keys;
mod notification;
mod response;
mod target;
#[cfg(test)]
mod tests;

use crate::Operation;

pub(super) fn operations() -> Vec<Operation> {
    vec![
        Operation::documented("meshline-keys", keys::derive),
        Operation::documented("meshline-device-certificate", certificate::check)
            .with_signature("/account_signature", certificate::is_account_signature),
        Operation::documented("meshline-certificate-tampering", certificate::verify_edited),
        Operation::documented("meshline-notification", notification::check)
            .with_signature("/relay_signature", notification::is_relay_signature),
        Operation::documented("meshline-notification-tampering", notification::verify_edited),
        Operation::documented("meshline-notification-eligibility", eligibility::decide),
        Operation::documented("meshline-notification-response", response::next_action),
        Operation::documented("meshline-deduplication-key", deduplication::compare_keys),
        Operation::documented("meshline-deduplication", deduplication::process),
        Operation::documented("meshline-gateway-url", target::gateway_url),
        Operation::documented("meshline-connection-target", target::connection),
        Operation::documented("meshline-confirmation-request", confirmation::request),
        Operation::documented("meshline-confirmation-response", confirmation::response),
        Operation::documented("meshline-confirmation-binding", confirmation::binding),
        Operation::documented("meshline-device-status", device::status),
        Operation::documented("meshline-gateway-state", device::gateway_state),
    ]
}
