//! The root key, the keys of hosted agents, and IdentFrames (NPS-3 §5.1).

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use base64::Engine;
use ed25519_dalek::SigningKey;
use ed25519_dalek::pkcs8::{DecodePrivateKey, EncodePrivateKey};
use jiff::{SignedDuration, Timestamp};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::suites::nps::common::{BASE64URL, Rejection, Status, canonical_json_without, sign, verifies};
use crate::suites::nps::nip::ident::UNSIGNED;
use crate::suites::nps::node::reference::directory::Keys;
use crate::suites::nps::node::reference::fault::{Fault, distort};
use crate::suites::nps::node::reference::{Error, new_id};

pub(super) const KEY_FILE: &str = "root.ed25519.pkcs8";
const DOMAIN: &str = "vecrun.test";

pub(super) struct Identity {
    pub nid: String,
    pub key: SigningKey,
}

impl Identity {
    /// The node's own identity. The first start makes its key.
    pub fn root(folder: &Path) -> Result<Self, Error> {
        let path = folder.join(KEY_FILE);
        if Fault::RootKeyRenewed.is_on() {
            fs::remove_file(&path).ok();
        }
        let mut options = fs::OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(
            &mut options,
            if Fault::RootKeyReadOnly.is_on() { 0o400 } else { 0o600 },
        );
        match options.write(true).create_new(true).open(&path) {
            Ok(mut file) => {
                let entropy = if Fault::RootKeyBuiltIn.is_on() {
                    String::new()
                } else {
                    new_id() + &new_id() + &new_id()
                };
                file.write_all(
                    SigningKey::from_bytes(&Sha256::digest(entropy).into()).to_pkcs8_der()?.as_bytes(),
                )?;
            }
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            Err(error) => return Err(error.into()),
        }
        let key = SigningKey::from_pkcs8_der(&fs::read(path)?)?;
        let fingerprint = hex::encode(&Sha256::digest(key.verifying_key())[..8]);
        Ok(Self { nid: format!("urn:nps:node:{DOMAIN}:{fingerprint}"), key })
    }

    /// An agent's identity, whose key derives from the root's so that there is one secret to keep.
    pub fn agent(&self, name: &str) -> Self {
        let secret = Sha256::new().chain_update(self.key.as_bytes()).chain_update(name).finalize();
        Self { nid: format!("urn:nps:agent:{DOMAIN}:{name}"), key: SigningKey::from_bytes(&secret.into()) }
    }

    pub fn public_key(&self) -> String {
        format!("ed25519:{}", BASE64URL.encode(self.key.verifying_key()))
    }

    pub fn url(&self) -> String {
        format!("nwp://{DOMAIN}/{}", self.nid.rsplit(':').next().unwrap_or_default())
    }

    /// The IdentFrame of `subject`, good for a day.
    pub fn certify(&self, subject: &Self, capabilities: &Value) -> Value {
        let now = Timestamp::now();
        let mut frame = distort(json!({
            "frame": "0x20", "nid": subject.nid, "pub_key": subject.public_key(), "capabilities": capabilities,
            "scope": {"nodes": [format!("nwp://{DOMAIN}/*")]}, "issued_by": self.nid, "issued_at": format!("{now:.0}"),
            "expires_at": format!("{:.0}", now + SignedDuration::from_hours(24)),
            "serial": format!("0x{}", new_id().replace('-', "")), "cert_format": "raw-pubkey",
        }));
        frame["signature"] = sign(&self.key, &signed_text(&frame)).into();
        distort(frame)
    }
}

/// The NID that an IdentFrame proves.
pub(super) fn admit(frame: &Value, issuers: &Keys) -> Result<String, Rejection> {
    let text = |name: &str| frame[name].as_str().unwrap_or_default();
    let refusal = |error| Status::AuthUnauthenticated.rejection(error);
    let key = issuers.get(text("issued_by")).filter(|_| !Fault::NoIssuerTrusted.is_on());
    let key = key.ok_or(refusal("NIP-CERT-UNTRUSTED-ISSUER"))?;
    if !verifies(key, signed_text(frame).as_bytes(), text("signature")) {
        return Err(refusal("NIP-CERT-SIGNATURE-INVALID"));
    } else if !text("expires_at").parse().is_ok_and(|end: Timestamp| end > Timestamp::now()) {
        return Err(refusal("NIP-CERT-EXPIRED"));
    }
    Ok(text("nid").into())
}

fn signed_text(frame: &Value) -> String {
    canonical_json_without(frame.as_object().unwrap_or(&Map::new()), &UNSIGNED).unwrap_or_default()
}
