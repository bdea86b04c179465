//! Keys and certificates, made for one play.

use std::{fs, path::Path};

use base64::Engine;
use ed25519_dalek::{
    SigningKey,
    pkcs8::{EncodePrivateKey, EncodePublicKey},
};
use rcgen::{
    BasicConstraints, CertificateParams, CertifiedIssuer, DistinguishedName, DnType, ExtendedKeyUsagePurpose,
    IsCa, KeyPair, KeyUsagePurpose, SanType, date_time_ymd,
};
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};

use crate::{
    Invalid,
    live::Scope,
    suites::nps::{
        common::{BASE64URL, canonical_json_without, sign},
        ndp::signed_body::signed_body,
        nip::ident,
    },
};

pub(super) const AUTHORITY: &str = "urn:nps:org:vecrun.test";
/// The extended key usage of an agent's certificate (RFC-0002 §4.1).
const AGENT_IDENTITY: [u64; 9] = [1, 3, 6, 1, 4, 1, 65715, 1, 1];

/// Who signs a client's certificate.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Issuer {
    #[default]
    Trusted,
    /// It has the trusted one's name, so that only checking the signature tells them apart.
    Untrusted,
    /// The client itself.
    #[serde(rename = "self")]
    Client,
}

/// When a client's certificate is valid.
#[derive(Debug, Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Validity {
    #[default]
    Current,
    Past,
    Future,
}

/// A key for every NID, all derived from one random seed.
#[derive(Debug, Clone, Copy)]
pub(super) struct Identities([u8; 16]);

impl Identities {
    pub fn of(scope: &Scope) -> Self {
        Self(scope.seed())
    }

    pub fn from_seed(seed: [u8; 16]) -> Self {
        Self(seed)
    }

    pub fn public_key(self, nid: &str) -> Result<String, Invalid> {
        Ok(format!("ed25519:{}", BASE64URL.encode(self.key(nid).verifying_key().to_public_key_der()?)))
    }

    /// An object with each NID's public key.
    pub fn public_keys(self, nids: impl IntoIterator<Item = String>) -> Result<Value, Invalid> {
        nids.into_iter().map(|nid| self.public_key(&nid).map(|key| (nid, key))).collect()
    }

    /// Adds the signature of an IdentFrame's issuer (NPS-3 §5.1), or of an AnnounceFrame's publisher.
    pub fn sign(self, mut frame: Map<String, Value>) -> Result<Value, Invalid> {
        let (signer, text) = match frame.get("issued_by") {
            Some(issuer) => (Some(issuer), canonical_json_without(&frame, &ident::UNSIGNED)?),
            None => (frame.get("nid"), signed_body(&frame)),
        };
        let signer = signer.and_then(Value::as_str).ok_or(Invalid::new("a signed frame needs a `nid`"))?;
        let signature = sign(&self.key(signer), &text);
        frame.insert("signature".into(), signature.into());
        Ok(frame.into())
    }

    /// Writes what a TLS server needs into `folder`, and gives the variable `pki`.
    pub fn write_server_files(self, folder: &Path) -> Result<Value, Invalid> {
        let authority = self.authority(Issuer::Trusted)?;
        let key = KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)?;
        let mut server = CertificateParams::new(["localhost".to_owned(), "127.0.0.1".to_owned()])?;
        server.distinguished_name = common_name("localhost");
        server.extended_key_usages = vec![ExtendedKeyUsagePurpose::ServerAuth];
        server.use_authority_key_identifier_extension = true;
        let mut pki = json!({"issuer": AUTHORITY});
        for (name, pem) in [
            ("certificate", server.signed_by(&key, &authority)?.pem()),
            ("private_key", key.serialize_pem()),
            ("trust_anchor", authority.pem()),
        ] {
            let path = folder.join(name).with_extension("pem");
            fs::write(&path, pem)?;
            pki[name] = serde_json::to_value(path)?;
        }
        Ok(pki)
    }

    pub fn trust_anchor(self) -> Result<CertificateDer<'static>, Invalid> {
        Ok(self.authority(Issuer::Trusted)?.der().clone())
    }

    pub fn client_certificate(
        self,
        nid: &str,
        issuer: Issuer,
        validity: Validity,
    ) -> Result<(CertificateDer<'static>, PrivateKeyDer<'static>), Invalid> {
        let key = self.key_pair(nid)?;
        let mut client = CertificateParams::default();
        client.distinguished_name = common_name(nid);
        client.subject_alt_names = vec![SanType::URI(nid.try_into()?)];
        client.key_usages = vec![KeyUsagePurpose::DigitalSignature];
        // OpenSSL refuses a client certificate that has the NPS usage alone.
        client.extended_key_usages =
            vec![ExtendedKeyUsagePurpose::ClientAuth, ExtendedKeyUsagePurpose::Other(AGENT_IDENTITY.into())];
        client.use_authority_key_identifier_extension = true;
        match validity {
            Validity::Current => {}
            Validity::Past => client.not_after = date_time_ymd(2020, 1, 1),
            Validity::Future => client.not_before = date_time_ymd(2999, 1, 1),
        }
        let certificate = match issuer {
            Issuer::Client => client.self_signed(&key)?,
            _ => client.signed_by(&key, &*self.authority(issuer)?)?,
        };
        Ok((certificate.into(), PrivateKeyDer::Pkcs8(key.serialize_der().into())))
    }

    fn authority(self, issuer: Issuer) -> Result<CertifiedIssuer<'static, KeyPair>, Invalid> {
        let mut authority = CertificateParams::default();
        authority.distinguished_name = common_name(AUTHORITY);
        authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        authority.key_usages = vec![KeyUsagePurpose::KeyCertSign];
        let key = self.key_pair(match issuer {
            Issuer::Trusted => AUTHORITY,
            Issuer::Untrusted | Issuer::Client => "an impostor",
        })?;
        Ok(CertifiedIssuer::self_signed(authority, key)?)
    }

    fn key_pair(self, nid: &str) -> Result<KeyPair, Invalid> {
        Ok(KeyPair::try_from(self.key(nid).to_pkcs8_der()?.as_bytes())?)
    }

    fn key(self, nid: &str) -> SigningKey {
        SigningKey::from_bytes(&Sha256::new().chain_update(self.0).chain_update(nid).finalize().into())
    }
}

fn common_name(name: &str) -> DistinguishedName {
    let mut distinguished = DistinguishedName::new();
    distinguished.push(DnType::CommonName, name);
    distinguished
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::suites::nps::common::verifies;

    #[test]
    fn an_ident_frame_is_signed_with_its_frame_type() {
        let identities = Identities([7; 16]);
        let frame = json!({"frame": "0x20", "issued_by": AUTHORITY, "metadata": {}});
        let signed = identities.sign(frame.as_object().unwrap().clone()).unwrap();
        let text = format!(r#"{{"frame":"0x20","issued_by":"{AUTHORITY}"}}"#);
        let key = identities.public_key(AUTHORITY).unwrap();
        assert!(verifies(&key, text.as_bytes(), signed["signature"].as_str().unwrap()));
    }
}
