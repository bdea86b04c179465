//! The template functions with which the L1 scenarios make frames and judge a node's.

use std::{fs, path::PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{SigningKey, pkcs8::DecodePrivateKey};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Map, Value, json};
use sha2::{Digest, Sha256};
use walkdir::WalkDir;

use crate::{
    live::{self, Function, Scope, Stop, Try},
    suites::nps::{
        common::{BASE64URL, canonical_json, canonical_json_without, sign, verifies},
        ndp::signed_body::signed_body,
        nip::ident,
        node::wire::frame::{Frame, Tier},
    },
};

/// No file that holds one key is larger.
const MOST_KEY_BYTES: u64 = 4096;

pub(super) const ALL: [(&str, Function); 8] = [
    ("$frame_bytes", frame_bytes),
    ("$decoded", decoded),
    ("$anchor_id", |_, schema| {
        Ok(format!("sha256:{}", hex::encode(Sha256::digest(canonical_json(&schema)?))).into())
    }),
    ("$flipped", flipped),
    ("$ident_verifies", ident_verifies),
    ("$announce_verifies", |_, signed| {
        given::<Signed>(signed).map(|it| it.covers(&signed_body(&it.frame)).into())
    }),
    ("$stored_keys", stored_keys),
    ("$invalid_edges", invalid_edges),
];

/// An argument that is made of what the implementation sent, so that a wrong one is its failure.
fn given<T: DeserializeOwned>(argument: Value) -> Try<T> {
    serde_path_to_error::deserialize(argument).map_err(|error| Stop::Unmet(error.to_string()))
}

fn frame_bytes(_: &Scope, payload: Value) -> Try<Value> {
    let bytes = Frame::new(Tier::Json, payload).and_then(|frame| frame.to_bytes()).map_err(Stop::error)?;
    Ok(BASE64_STANDARD.encode(bytes).into())
}

/// The payload of a Tier-1 frame, with the type from its header.
fn decoded(_: &Scope, encoded: Value) -> Try<Value> {
    let Some(Frame { kind, tier: Tier::Json, payload: Value::Object(mut payload) }) =
        Frame::from_bytes(&live::bytes(&encoded)?)
    else {
        return Err(Stop::Unmet("the bytes are not one Tier-1 frame".into()));
    };
    let kind = format!("0x{kind:02X}");
    if *payload.entry("frame").or_insert(json!(kind)) != kind {
        return Err(Stop::Unmet(format!(
            "the header has the type {kind}, and the payload {}",
            payload["frame"]
        )));
    }
    Ok(payload.into())
}

/// The frame with the lowest bit of one byte changed: of a member's text, or of what a `signature` encodes.
fn flipped(_: &Scope, argument: Value) -> Try<Value> {
    #[derive(Deserialize)]
    struct Place {
        frame: Map<String, Value>,
        member: String,
        byte: usize,
    }
    let Place { mut frame, member, byte } = given(argument)?;
    let flip = |mut bytes: Vec<u8>| {
        *bytes.get_mut(byte)? ^= 1;
        Some(bytes)
    };
    let changed = frame.get(&member).and_then(Value::as_str).and_then(|text| match text.split_once(':') {
        Some((algorithm, encoded)) if member == "signature" => {
            Some(format!("{algorithm}:{}", BASE64URL.encode(flip(BASE64URL.decode(encoded).ok()?)?)))
        }
        _ => String::from_utf8(flip(text.into())?).ok(),
    });
    let changed = changed.ok_or_else(|| Stop::Unmet(format!("`{member}` has no byte {byte}")))?;
    frame.insert(member, changed.into());
    Ok(frame.into())
}

#[derive(Deserialize)]
struct Signed {
    frame: Map<String, Value>,
    key: String,
}

impl Signed {
    fn covers(&self, text: &str) -> bool {
        let signature = self.frame.get("signature").and_then(Value::as_str);
        signature.is_some_and(|signature| verifies(&self.key, text.as_bytes(), signature))
    }
}

/// NPS-3 §5.1 signs `frame` too, and the SDKs do not.
fn ident_verifies(_: &Scope, argument: Value) -> Try<Value> {
    let mut signed: Signed = given(argument)?;
    signed.frame.entry("frame").or_insert("0x20".into());
    let with_type = canonical_json_without(&signed.frame, &ident::UNSIGNED)?;
    signed.frame.remove("frame");
    let without = canonical_json_without(&signed.frame, &ident::UNSIGNED)?;
    Ok((signed.covers(&with_type) || signed.covers(&without)).into())
}

/// Each PKCS#8 Ed25519 key at or below some paths. No part of a key is shown.
fn stored_keys(_: &Scope, argument: Value) -> Try<Value> {
    #[derive(Deserialize)]
    struct Search {
        #[serde(rename = "in")]
        paths: Vec<PathBuf>,
        root: String,
    }
    let Search { paths, root } = given(argument)?;
    let entries = paths.iter().flat_map(|path| WalkDir::new(path).sort_by_file_name()).flatten();
    let is_small =
        |path: &PathBuf| fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() <= MOST_KEY_BYTES);
    let keys = entries.map(|entry| entry.into_path()).filter(is_small).filter_map(|path| {
        let bytes = fs::read(&path).ok()?;
        let from_pem = |_| SigningKey::from_pkcs8_pem(String::from_utf8_lossy(&bytes).trim());
        Some((path, SigningKey::from_pkcs8_der(&bytes).or_else(from_pem).ok()?))
    });
    keys.map(|(path, key)| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Ok(json!({"name": name, "mode": live::file(&path)?["mode"], "is_root": verifies(&root, b"", &sign(&key, ""))}))
    })
    .collect()
}

/// The edges of a GraphFrame that lead from a node to itself, or to one that is not listed (NPS-4 §3.3).
fn invalid_edges(_: &Scope, graph: Value) -> Try<Value> {
    let list = |name| graph[name].as_array().into_iter().flatten();
    let is_listed = |nid: &Value| list("nodes").any(|node| node["nid"] == *nid);
    let is_valid = |from: &Value, to: &Value| from != to && is_listed(from) && is_listed(to);
    Ok(list("edges").filter(|edge| !is_valid(&edge["from_nid"], &edge["to_nid"])).cloned().collect())
}
