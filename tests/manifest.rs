//! The manifest's hash, schema, attestation and commands. Its rules are tested by `vectors/node-l2/manifest.json`.
#![cfg(all(feature = "cli", feature = "nps"))]

mod common;

use common::{Project, utf16};
use ed25519_dalek::pkcs8::{EncodePrivateKey, EncodePublicKey, spki::der::pem::LineEnding};
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};
use vecrun::suites::nps::node::manifest::{self, Coverage, Details, Manifest, Outcome, Rule, Verdict};

/// From Python's `json` and `hashlib`.
const DIGEST: &str = "0bebc6ac736159c1b11ea86846c5065cf680a359bc32ae4056617e655e10d3de";
/// From `openssl pkeyutl -sign -rawin` over `DIGEST`, with `key()`.
const SIGNATURE: &str = "828ddd391b6b5802ce4c173404c0d29144fe4d6ce9077432e25c64d3885a81c8\
                         3934eb730096f1075476944a3ece3c99a4a9fcfcd7f67f0e754d84f0823d3c01";

fn vectors() -> Vec<Value> {
    let file: Value = serde_json::from_str(include_str!("../vectors/node-l2/manifest.json")).unwrap();
    file["vectors"].as_array().unwrap().clone()
}

fn full_claim() -> Value {
    vectors()[0]["input"]["manifest"].clone()
}

fn key() -> SigningKey {
    SigningKey::from_bytes(&[7; 32])
}

fn signed(manifest: &Value) -> String {
    let details =
        Details { l1: Some("2026-09-01".into()), license: Some("MIT".into()), ..Details::default() };
    manifest::sign(manifest, &key(), &details, "2026-10-02T08:00:00Z".parse().unwrap()).unwrap()
}

fn refusal(page: &str, coverage: Coverage) -> String {
    manifest::verify(page, None, coverage).unwrap_err().to_string()
}

#[test]
fn the_signature_is_the_one_that_openssl_makes() {
    let page = signed(&full_claim());
    assert!(page.contains(DIGEST) && page.contains(SIGNATURE), "{page}");
    assert!(page.contains("| **L1 prerequisite** | 2026-09-01 |"), "{page}");
    assert!(!page.contains(&hex::encode(key().to_bytes())));
    assert_eq!(manifest::verify(&page, Some(&key().verifying_key()), Coverage::Page).unwrap().digest, DIGEST);
}

#[test]
fn the_hash_covers_unknown_members_in_canonical_form() {
    let mut claim = full_claim();
    // RFC 8785 sorts by UTF-16 unit, which puts these two the other way round from UTF-8.
    claim["\u{e000}"] = json!(1e21);
    claim["😀"] = json!(1.0);
    let digest = manifest::verify(&signed(&claim), None, Coverage::Page).unwrap().digest;
    assert_eq!(digest, "261d86bb5622c6f8010135a316bf35445d5977688a8aac45607014f2b384ccf2");
}

#[test]
fn only_a_full_claim_is_signed() {
    for vector in vectors() {
        let page =
            manifest::sign(&vector["input"]["manifest"], &key(), &Details::default(), Default::default());
        assert_eq!(page.is_ok(), vector["expected"]["verdict"] == "certified", "{}", vector["id"]);
    }
}

#[test]
fn editing_or_removing_any_line_fails_verification() {
    let page = signed(&full_claim());
    let lines: Vec<_> = page.lines().collect();
    for (index, line) in lines.iter().enumerate().filter(|(_, line)| !line.is_empty()) {
        for replacement in [format!("{line}x"), String::new()] {
            let mut edited = lines.clone();
            edited[index] = &replacement;
            assert!(manifest::verify(&edited.join("\n"), None, Coverage::Page).is_err(), "{line}");
        }
    }
    assert!(refusal(&format!("{page}\nAlso certified for L3."), Coverage::Page).contains("page signature"));
}

#[test]
fn line_endings_are_not_edits() {
    let page = signed(&full_claim()).replace('\n', "\r\n") + "\r\n";
    manifest::verify(&page, None, Coverage::Page).unwrap();
}

#[test]
fn another_key_is_refused_when_one_is_pinned() {
    let other = SigningKey::from_bytes(&[8; 32]).verifying_key();
    let error = manifest::verify(&signed(&full_claim()), Some(&other), Coverage::Page).unwrap_err();
    assert!(error.to_string().contains("not the pinned"), "{error}");
}

#[test]
fn a_signature_over_the_raw_digest_is_named_as_such() {
    let with_signature_over = |message: &[u8]| {
        signed(&full_claim()).replace(SIGNATURE, &hex::encode(key().sign(message).to_bytes()))
    };
    let raw = refusal(&with_signature_over(&manifest::digest(&full_claim())), Coverage::Manifest);
    assert!(raw.contains("would be valid over the raw digest"), "{raw}");
    let unrelated = refusal(&with_signature_over(b"something else"), Coverage::Manifest);
    assert!(unrelated.contains("no other reading"), "{unrelated}");
}

#[test]
fn a_page_without_a_page_signature_must_still_agree_with_its_manifest() {
    let page = signed(&full_claim());
    let (page, _) = page.split_once("Page signature").unwrap();
    manifest::verify(page, None, Coverage::Manifest).unwrap();
    assert!(refusal(&page.replace("| harbour |", "| haven |"), Coverage::Manifest).contains("\"haven\""));
    assert!(refusal(&page.replace("linux-x64", "plan9"), Coverage::Manifest).contains("SHA-256"));
}

#[test]
fn text_from_the_manifest_stays_text() {
    let hostile = "a|b <img src=x> [link](https://example.org)\n```\n## Attestation\n\u{1b}[2J\u{202e}";
    let mut claim = full_claim();
    claim["iut"]["name"] = hostile.into();
    claim["cases"][5]["message"] = hostile.into();
    let page = signed(&claim);
    assert_eq!(page.lines().count(), signed(&full_claim()).lines().count());
    assert!(!page.contains(['<', '\u{1b}', '\u{202e}']), "{page}");
    assert!(page.contains(r"| a\|b &lt;img src=x&gt; \[link\](https\://example.org)\n\`\`\`"), "{page}");
    assert_eq!(manifest::verify(&page, None, Coverage::Page).unwrap().manifest.iut.name, hostile);
}

#[test]
fn a_repeated_key_is_refused_however_it_is_spelt() {
    let error = manifest::parse(r#"{"cases": [{"result": "fail", "r\u0065sult": "pass"}]}"#).unwrap_err();
    assert!(error.to_string().contains("duplicate key `result`"), "{error}");
}

#[test]
fn a_new_manifest_has_its_scope_and_summary_and_skips_what_was_not_played() {
    let given: Manifest = serde_json::from_value(full_claim()).unwrap();
    let rebuild = |results| Manifest::new(given.iut.clone(), given.peer.clone(), given.run.clone(), results);
    assert_eq!(rebuild(&given.cases), given);

    let short = rebuild(&given.cases[1..]);
    assert_eq!(short.cases[0].result, Outcome::Skip);
    let assessment = manifest::check(&json!(short));
    assert_eq!(assessment.verdict, Verdict::NotCertified);
    assert_eq!(
        assessment.problems.iter().map(|problem| problem.rule).collect::<Vec<_>>(),
        [Rule::CasePasses]
    );
}

#[test]
fn the_schema_follows_the_types_and_admits_every_sound_manifest() {
    let schema = schemars::schema_for!(Manifest).to_value();
    common::assert_generated("schemas/manifest.schema.json", &format!("{schema:#}\n"));
    let validator = jsonschema::validator_for(&schema).unwrap();
    for vector in vectors().iter().filter(|vector| vector["expected"]["verdict"] != "malformed") {
        assert!(validator.is_valid(&vector["input"]["manifest"]), "{}", vector["id"]);
    }
}

fn project() -> Project {
    Project::new()
        .with("l2.json", utf16(&format!("{:#}", full_claim())))
        .with("root.pem", utf16(&key().to_pkcs8_pem(LineEnding::LF).unwrap()))
        .with("root.pub", utf16(&key().verifying_key().to_public_key_pem(LineEnding::LF).unwrap()))
}

#[test]
fn the_commands_take_a_manifest_to_a_verified_attestation() {
    let project = project();
    project.vecrun(&["manifest", "check", "l2.json"]).assert(0, "full claim");
    project.vecrun(&["manifest", "sign", "l2.json", "--key", "root.pem", "--out", "l2.md"]).assert(0, DIGEST);
    project.write("l2.md", utf16(&project.read("l2.md")));
    let verify = |key: &str| project.vecrun(&["manifest", "verify", "l2.md", "--public-key", key]);
    verify("root.pub").assert(0, "verified: harbour 2.4.0");
    verify(&hex::encode(key().verifying_key())).assert(0, "verified");
    verify(&hex::encode(SigningKey::from_bytes(&[8; 32]).verifying_key())).assert(1, "not the pinned");
    verify("root.pem").assert(2, "--public-key must be");
}

#[test]
fn check_lists_every_problem_and_tells_malformed_from_not_certified() {
    let project = project();
    let check = |text: &str| {
        project.write("l2.json", text);
        project.vecrun(&["manifest", "check", "l2.json"])
    };
    let vector = |id| {
        vectors().into_iter().find(|vector| vector["id"] == id).unwrap()["input"]["manifest"].to_string()
    };
    check(&vector("failure")).assert(1, "TC-N2-Tls-03 failed\nnot certified:");
    check(&vector("several-problems"))
        .assert(1, "/iut/nid: expected a NID")
        .assert(1, "/summary/fail: expected 1")
        .assert(1, "TC-N2-Tls-01 is na")
        .assert(1, "\nmalformed:");
    check(r#"{"scope": [], "scope": []}"#).assert(1, "duplicate key `scope`");
    let prose = check("All cases passed.");
    prose.assert(1, "l2.json: not JSON: ");
    assert_eq!((prose.stdout.as_str(), prose.stderr.lines().count()), ("", 1), "{prose:#?}");
    let as_data = project.vecrun(&["manifest", "check", "l2.json", "--format", "json"]);
    assert_eq!((as_data.status, &as_data.json()["verdict"]), (1, &"malformed".into()));
}

#[test]
fn sign_writes_nothing_when_it_refuses_and_never_shows_the_key() {
    let project = project().with("empty.json", "{}");
    let sign = |file, key, out| project.vecrun(&["manifest", "sign", file, "--key", key, "--out", out]);
    sign("empty.json", "root.pem", "l2.md").assert(1, "no full claim");
    sign("l2.json", "root.pub", "l2.md").assert(2, "not an unencrypted Ed25519 private key");
    sign("l2.json", "root.pem", "root.pem").assert(2, "would be overwritten");
    let pem = key().to_pkcs8_pem(LineEnding::LF).unwrap();
    let pasted = sign("l2.json", &pem, "l2.md");
    assert!(!pasted.assert(2, "--key").stderr.contains(pem.lines().nth(1).unwrap()));
    assert!(!project.path("l2.md").exists());
}
