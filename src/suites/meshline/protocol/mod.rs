//! The rules that several operations share.

pub(super) mod aead;
pub(super) mod base64url;
pub(super) mod domain;
pub(super) mod fields;
pub(super) mod identity;
pub(super) mod json;
pub(super) mod network;
pub(super) mod signature;
pub(super) mod url;
