//! The manifest's hash, schema, attestation and commands. Its rules are tested by the `manifest.json` vectors.
#![cfg(all(feature = "cli", feature = "nps"))]

mod common;

use common::{Project, utf16};
use ed25519_dalek::pkcs8::{EncodePrivateKey, EncodePublicKey, spki::der::pem::LineEnding};
use ed25519_dalek::{Signer, SigningKey};
use serde_json::{Value, json};
use vecrun::suites::nps::node::manifest::{
    self, Coverage, Details, Level, Manifest, Outcome, Prerequisite, Rule, Verdict,
};

/// From Python's `json` and `hashlib`.
const DIGEST: &str = "0bebc6ac736159c1b11ea86846c5065cf680a359bc32ae4056617e655e10d3de";
/// From `openssl pkeyutl -sign -rawin` over `DIGEST`, with `key()`.
const SIGNATURE: &str = "828ddd391b6b5802ce4c173404c0d29144fe4d6ce9077432e25c64d3885a81c8\
                         3934eb730096f1075476944a3ece3c99a4a9fcfcd7f67f0e754d84f0823d3c01";

fn vectors(level: Level) -> Vec<Value> {
    let text = match level {
        Level::L1 => include_str!("../vectors/node-l1/manifest.json"),
        Level::L2 => include_str!("../vectors/node-l2/manifest.json"),
    };
    serde_json::from_str::<Value>(text).unwrap()["vectors"].as_array().unwrap().clone()
}

fn full_claim() -> Value {
    vectors(Level::L2)[0]["input"]["manifest"].clone()
}

fn key() -> SigningKey {
    SigningKey::from_bytes(&[7; 32])
}

fn try_signing(manifest: &Value) -> Result<String, manifest::Error> {
    let l1 = Prerequisite::stated("2026-09-01").filter(|_| Level::of(manifest) == Level::L2);
    let details = Details { l1, license: Some("MIT".into()), ..Details::default() };
    manifest::sign(manifest, &key(), &details, "2026-10-02T08:00:00Z".parse().unwrap())
}

fn signed(manifest: &Value) -> String {
    try_signing(manifest).unwrap()
}

fn refusal(page: &str, coverage: Coverage) -> String {
    manifest::verify(page, None, coverage).unwrap_err().to_string()
}

#[test]
fn the_signature_is_the_one_that_openssl_makes() {
    let page = signed(&full_claim());
    assert!(page.contains(DIGEST) && page.contains(SIGNATURE), "{page}");
    assert!(page.contains("| **L1 prerequisite** | 2026-09-01 (the signer's word) |"), "{page}");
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
    let of_level = |level| {
        vectors(level).into_iter().filter(move |vector| Level::of(&vector["input"]["manifest"]) == level)
    };
    for vector in of_level(Level::L1).chain(of_level(Level::L2)) {
        let page = try_signing(&vector["input"]["manifest"]);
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
    claim["vecrun"] = method(hostile);
    let page = signed(&claim);
    let mut plain = full_claim();
    plain["vecrun"] = method("plain");
    assert_eq!(page.lines().count(), signed(&plain).lines().count());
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
    let rebuild =
        |results| Manifest::new(Level::L2, given.iut.clone(), given.peer.clone(), given.run.clone(), results);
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
    for vector in vectors(Level::L2)
        .iter()
        .chain(&vectors(Level::L1))
        .filter(|vector| vector["expected"]["verdict"] != "malformed")
    {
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
    project
        .vecrun(&["manifest", "sign", "l2.json", "--key", "root.pem", "--out", "l2.md", "--l1", "2026-09-01"])
        .assert(0, DIGEST);
    project.write("l2.md", utf16(&project.read("l2.md")));
    let verify = |key: &str| project.vecrun(&["manifest", "verify", "l2.md", "--public-key", key]);
    verify("root.pub").assert(0, "verified: harbour 2.4.0");
    verify(&hex::encode(key().verifying_key())).assert(0, "verified");
    verify(&hex::encode(SigningKey::from_bytes(&[8; 32]).verifying_key())).assert(1, "not the pinned");
    verify("root.pem").assert(2, "--public-key must be");
}

#[test]
fn a_page_is_verified_only_if_the_user_says_which_signer_will_do() {
    let page = signed(&full_claim());
    let project = project().with("l2.md", &page).with("edited.md", page.replace("MIT", "ISC"));
    let verify = |arguments: &[&str]| project.vecrun(&[&["manifest", "verify"], arguments].concat());
    assert_eq!(verify(&["l2.md"]).assert(1, "anyone may have signed it").stdout, "");
    verify(&["l2.md", "--any-key"]).assert(0, "the key is the page's own word");
    verify(&["l2.md", "--any-key", "--public-key", "root.pub"]).assert(2, "cannot be used with");
    verify(&["edited.md"]).assert(1, "edited after it was signed");
    verify(&["edited.md", "--any-key"]).assert(1, "edited after it was signed");
}

#[test]
fn check_lists_every_problem_and_tells_malformed_from_not_certified() {
    let project = project();
    let check = |text: &str| {
        project.write("l2.json", text);
        project.vecrun(&["manifest", "check", "l2.json"])
    };
    let vector = |id| {
        vectors(Level::L2).into_iter().find(|vector| vector["id"] == id).unwrap()["input"]["manifest"]
            .to_string()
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

#[test]
fn what_the_first_release_wrote_still_checks_and_verifies() {
    let project = project()
        .with("old.json", include_str!("fixtures/released/manifest.json"))
        .with("old.md", include_str!("fixtures/released/attestation.md"))
        .with("own-peer.md", include_str!("fixtures/released/attestation-own-peer.md"));
    project.vecrun(&["manifest", "check", "old.json"]).assert(0, "full claim");
    project
        .vecrun(&["manifest", "verify", "old.md", "--any-key"])
        .assert(0, "verified")
        .assert(0, "the page leaves unstated");
    project.vecrun(&["manifest", "verify", "own-peer.md", "--any-key"]).assert(0, "was its own peer");
    sign(&project, "old.json", &["--l1", "2026-09-01"]).assert(0, "wrote");
    assert!(project.read("out.md").contains("The manifest does not record this."));
}

fn sign(project: &Project, file: &str, options: &[&str]) -> common::Finished {
    project.vecrun(&[&["manifest", "sign", file, "--key", "root.pem", "--out", "out.md"], options].concat())
}

/// A record of how the cases were played, with `text` in each place for text.
fn method(text: &str) -> Value {
    let caveats = ["warning", "left_out", "self_reported", "binding"]
        .map(|kind| json!({"kind": kind, "text": format!("{kind}: {text}")}));
    json!({"launcher": text, "binding": text, "time_multiplier": 3, "declared": {text: text}, "caveats": {text: caveats}})
}

#[test]
fn the_page_says_how_it_was_earned() {
    let mut claim = full_claim();
    claim["vecrun"] = method("this");
    let page = signed(&claim);
    for wanted in [
        "| **Launcher** | this |",
        "| **Binding** | this |",
        "every deadline was 3 times as long",
        "### Warnings\n\n- In this: warning: this",
        "### Steps left out\n\n- In this: left\\_out: this",
        "or the operator\n\n- In this: self\\_reported: this",
        "**vecrun is neither.**",
    ] {
        assert!(page.contains(wanted), "{wanted}\n{page}");
    }
    project()
        .with("l2.md", page)
        .vecrun(&["manifest", "verify", "l2.md", "--any-key"])
        .assert(0, "3 times as long")
        .assert(0, "warnings: 1");
}

#[test]
fn l1_is_a_past_date_or_an_address() {
    let project = project();
    sign(&project, "l2.json", &[]).assert(2, "needs --l1");
    for wrong in
        ["yes", "", "2026-13-01", "ftp://example.com/l1.md", "https://", "https://example.com/ not passed"]
    {
        sign(&project, "l2.json", &["--l1", wrong]).assert(2, "--l1 is not");
    }
    sign(&project, "l2.json", &["--l1", "2999-01-01"]).assert(1, "has not come yet");
    assert!(!project.path("out.md").exists());
    for right in ["2026-09-01", "2026-09-01T10:00:00Z", "https://example.com/l1.md"] {
        sign(&project, "l2.json", &["--l1", right]).assert(0, "wrote");
    }
}

#[test]
fn an_l1_attestation_must_hold_and_be_of_the_same_key_and_implementation() {
    let l1 = vectors(Level::L1)[0]["input"]["manifest"].clone();
    let project = project().with("l1.json", l1.to_string());
    sign(&project, "l1.json", &["--l1", "2026-09-01"]).assert(1, "has no L1 prerequisite");
    sign(&project, "l1.json", &["--family", "tls"]).assert(1, "no partial claim");
    sign(&project, "l1.json", &[]).assert(0, "wrote");
    project.vecrun(&["manifest", "verify", "out.md", "--any-key"]).assert(0, "NPS-Node-L1, in full");
    sign(&project, "l2.json", &["--l1", "out.md"]).assert(2, "would be overwritten");

    let resting_on = |page: String| {
        project.write("l1.md", utf16(&page));
        sign(&project, "l2.json", &["--l1", "l1.md"])
    };
    resting_on(signed(&l1)).assert(0, "wrote");
    assert!(project.read("out.md").contains(&hex::encode(manifest::digest(&l1))));
    resting_on(signed(&l1).replace("MIT", "ISC")).assert(1, "does not hold");
    resting_on(signed(&full_claim())).assert(1, "is one of NPS-Node-L2");
    let stranger = SigningKey::from_bytes(&[8; 32]);
    resting_on(manifest::sign(&l1, &stranger, &Details::default(), Default::default()).unwrap())
        .assert(1, "another key");
    for (member, value) in
        [("name", "haven"), ("version", "2.3.0"), ("nid", "urn:nps:node:example.org:haven")]
    {
        let mut other = l1.clone();
        other["iut"][member] = value.into();
        resting_on(signed(&other)).assert(1, value);
    }
}

#[test]
fn a_family_is_signed_as_that_and_no_more() {
    let mut ingress: Manifest = serde_json::from_value(full_claim()).unwrap();
    ingress.cases.retain(|case| case.id.contains("Tls") || case.result == Outcome::Na);
    let ingress = Manifest::new(Level::L2, ingress.iut, ingress.peer, ingress.run, &ingress.cases);
    let project = project().with("tls.json", json!(ingress).to_string());
    project
        .vecrun(&["manifest", "check", "tls.json", "--family", "tls"])
        .assert(0, "certified for tls alone");
    let claiming =
        |families: &[&str]| sign(&project, "tls.json", &[&["--l1", "2026-09-01"], families].concat());
    claiming(&[]).assert(1, "no full claim");
    claiming(&["--family", "tls", "--family", "topology"]).assert(1, "topology is not certified");
    claiming(&["--family", "registry"]).assert(1, "registry is not applicable");
    claiming(&["--family", "tls"]).assert(0, "wrote");
    // An unedited page of one family may be overwritten, as a full one may.
    claiming(&["--family", "tls"]).assert(0, "wrote");
    let page = project.read("out.md");
    assert!(page.contains("not a claim of L2 compliance") && !page.contains("— Certified"), "{page}");

    let verify = |options: &[&str]| {
        project.vecrun(&[&["manifest", "verify", "out.md", "--any-key"], options].concat())
    };
    verify(&["--family", "tls"]).assert(0, "for tls alone");
    verify(&[]).assert(1, "attests only the family tls");
    verify(&["--family", "topology"]).assert(1, "attests only the family tls");
    project.write("out.md", page.replace("Families claimed", "Remark"));
    verify(&["--manifest-only"]).assert(1, "was skipped");
    project.write("out.md", signed(&full_claim()));
    verify(&["--family", "tls"]).assert(0, "verified");
    verify(&["--family", "registry"]).assert(1, "not applicable");
}
