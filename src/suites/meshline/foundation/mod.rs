//! The operations of the common, identity and message encryption vectors.

mod binding;
mod canonical;
mod content;
mod encoding;
mod envelope;
mod key_box;
mod origin;
mod payload;
mod session;

use session::{AccountRequest, DeviceRequest};

use crate::Operation;

pub(super) fn operations() -> Vec<Operation> {
    vec![
        Operation::documented("meshline-canonical-json", canonical::canonicalize),
        Operation::documented("meshline-content-type", content::dispatch),
        Operation::documented("meshline-base64url", encoding::decode_base64url),
        Operation::documented("meshline-length-prefix", encoding::decode_prefix),
        Operation::documented("meshline-length-limit", encoding::compare_length),
        Operation::documented("meshline-network-context", binding::check_context),
        Operation::documented("meshline-network-binding", binding::bind),
        Operation::documented("meshline-device-identity", binding::derive_device_id),
        Operation::documented("meshline-relay-origin", origin::normalize),
        Operation::documented("meshline-same-origin", origin::compare),
        Operation::documented("meshline-device-auth", session::prove::<DeviceRequest>),
        Operation::documented("meshline-device-auth-verification", session::verify::<DeviceRequest>),
        Operation::documented("meshline-account-auth", session::prove::<AccountRequest>)
            .with_signature("/signature", session::is_account_signature)
            .with_signature("/legacy_signature", session::is_legacy_account_signature),
        Operation::documented("meshline-account-auth-verification", session::verify::<AccountRequest>),
        Operation::documented("meshline-envelope-format", envelope::check_format),
        Operation::documented("meshline-envelope-signature", envelope::sign),
        Operation::documented("meshline-envelope-tampering", envelope::verify_edited),
        Operation::documented("meshline-message-retry", envelope::retry),
        Operation::documented("meshline-payload-format", payload::check_format),
        Operation::documented("meshline-payload-encryption", payload::encrypt),
        Operation::documented("meshline-payload-decryption", payload::decrypt),
        Operation::documented("meshline-aad-tampering", payload::authenticate),
        Operation::documented("meshline-x25519", key_box::agree),
        Operation::documented("meshline-key-box-format", key_box::check_format),
        Operation::documented("meshline-key-box-sealing", key_box::seal),
        Operation::documented("meshline-key-box-opening", key_box::open),
    ]
}
