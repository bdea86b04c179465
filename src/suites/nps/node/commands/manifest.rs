//! `vecrun manifest`: check a Node-L1 or Node-L2 results manifest, sign it, and verify the attestation.

use std::{
    io::{self, Write},
    path::{Path, PathBuf},
    process::ExitCode,
};

use clap::{Args, Subcommand};
use ed25519_dalek::{
    SigningKey, VerifyingKey,
    pkcs8::{DecodePrivateKey, DecodePublicKey},
};

use crate::{
    cli::{Context, Failure, Format, exit_status, output},
    report::CaveatKind,
    suites::nps::node::manifest::{self, Assessment, Coverage, Details, Family, Level, Prerequisite},
    support::{read_text, text::printable},
};

/// A page that was filled in or edited by hand does not verify.
const ATTESTATION: output::Replaceable = output::Replaceable {
    name: "an unedited attestation",
    recognises: |start, _| {
        let holds =
            |families: &[Family]| manifest::verify_families(start, None, Coverage::Page, families).is_ok();
        holds(&[]) || Level::L2.families().chunks(1).any(holds)
    },
};

/// A claim that is less than full.
#[derive(Args)]
pub(super) struct Families {
    /// Claim only this family of L2, such as tls, bridge_inbound or registry; may be repeated
    #[arg(long = "family", value_name = "NAME", value_parser = Family::named)]
    pub only: Vec<Family>,
}

impl Families {
    /// Writes the assessment, or if there are families, only what bears on them.
    pub fn conclude(&self, assessment: &Assessment, out: &mut dyn Write) -> io::Result<()> {
        let Some(names) = self.names() else { return writeln!(out, "{assessment}") };
        let objections = assessment.objections(&self.only);
        objections.iter().try_for_each(|objection| writeln!(out, "{objection}"))?;
        if objections.is_empty() {
            writeln!(out, "certified for {names} alone")
        } else {
            writeln!(out, "not certified for {names}")
        }
    }

    pub fn status(&self, assessment: &Assessment) -> ExitCode {
        exit_status(assessment.objections(&self.only).is_empty())
    }

    fn names(&self) -> Option<String> {
        (!self.only.is_empty()).then(|| Family::join(&self.only, " and "))
    }
}

#[derive(Args)]
pub(super) struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Apply the suite's rules to a manifest; exit 0 only if it supports the claim
    Check(Check),
    /// Write the signed attestation for a manifest that supports the claim
    Sign(Sign),
    /// Check an attestation's signer, signatures and manifest
    Verify(Verify),
}

#[derive(Args)]
struct Check {
    /// The manifest
    file: PathBuf,
    /// How to print the verdicts and problems
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    #[command(flatten)]
    families: Families,
}

#[derive(Args)]
struct Sign {
    /// The manifest
    file: PathBuf,
    /// A file with the implementation's root key: Ed25519, in unencrypted PKCS#8 PEM
    #[arg(long, value_name = "PEM", allow_hyphen_values = true)]
    key: PathBuf,
    /// Where to write the attestation, usually NPS-NODE-L1-CERTIFIED.md or NPS-NODE-L2-CERTIFIED.md
    #[arg(long, value_name = "OUT.md")]
    out: PathBuf,
    #[command(flatten)]
    overwrite: output::Overwrite,
    /// Needed for L2: the implementation's L1 attestation, its address, or the date on which it passed L1
    #[arg(long, value_name = "FILE|URL|DATE")]
    l1: Option<String>,
    #[command(flatten)]
    families: Families,
    /// Where the implementation's source is
    #[arg(long, value_name = "URL")]
    repository: Option<String>,
    /// The implementation's licence
    #[arg(long, value_name = "SPDX")]
    license: Option<String>,
    /// Where the peer came from
    #[arg(long, value_name = "TEXT")]
    peer_source: Option<String>,
    /// Deviations and caveats
    #[arg(long, value_name = "TEXT")]
    notes: Option<String>,
}

#[derive(Args)]
struct Verify {
    /// The attestation
    file: PathBuf,
    /// The key that must have signed: 64 hex characters, or a file with those or a PEM public key
    #[arg(long, value_name = "KEY")]
    public_key: Option<String>,
    /// Do without --public-key, and accept a page that anyone may have signed
    #[arg(long, conflicts_with = "public_key")]
    any_key: bool,
    /// Do without the signature over the whole page, which the suite's own template lacks
    #[arg(long)]
    manifest_only: bool,
    #[command(flatten)]
    families: Families,
}

pub(super) fn run(arguments: &Arguments, _: &Context) -> Result<ExitCode, Failure> {
    match &arguments.action {
        Action::Check(arguments) => check(arguments),
        Action::Sign(arguments) => sign(arguments).map(|()| ExitCode::SUCCESS),
        Action::Verify(arguments) => verify(arguments).map(|()| ExitCode::SUCCESS),
    }
}

fn check(arguments: &Check) -> Result<ExitCode, Failure> {
    let parsed = match read_text(&arguments.file) {
        Err(cause) if cause.kind() != std::io::ErrorKind::InvalidData => {
            return Err(failed(&arguments.file, cause));
        }
        text => text
            .map_err(|cause| cause.to_string())
            .and_then(|text| manifest::parse(&text).map_err(|cause| cause.to_string())),
    };
    let assessment = match (parsed, arguments.format) {
        (Ok(manifest), _) => manifest::check(&manifest),
        (Err(cause), Format::Text) => return Err(failed(&arguments.file, cause)),
        // A program that reads the output still gets a verdict.
        (Err(cause), Format::Json) => {
            Assessment::unreadable(format_args!("{}: {cause}", arguments.file.display()))
        }
    };
    output::write(None, |out| match arguments.format {
        Format::Text => arguments.families.conclude(&assessment, out),
        Format::Json => writeln!(out, "{}", serde_json::to_string_pretty(&assessment)?),
    })?;
    Ok(arguments.families.status(&assessment))
}

fn sign(arguments: &Sign) -> Result<(), Failure> {
    let Sign { file, key, out, .. } = arguments;
    let inputs: Vec<_> =
        [file.clone(), key.clone()].into_iter().chain(arguments.l1.iter().map(PathBuf::from)).collect();
    arguments.overwrite.check(out, &inputs, Some(&ATTESTATION))?;
    let key = private_key(key)?;
    let manifest = manifest::parse(&read(file)?).map_err(|cause| failed(file, cause))?;
    let details = Details {
        repository: arguments.repository.clone(),
        license: arguments.license.clone(),
        l1: arguments.l1.as_deref().map(prerequisite).transpose()?,
        families: arguments.families.only.clone(),
        peer_source: arguments.peer_source.clone(),
        notes: arguments.notes.clone(),
    };
    let objections = manifest::check(&manifest).objections(&details.families);
    if !objections.is_empty() {
        let claim =
            arguments.families.names().map_or("full claim".into(), |names| format!("claim of {names}"));
        return Err(failed(
            file,
            format_args!("not signed, since it makes no {claim}:\n{}", objections.join("\n")),
        ));
    } else if Level::of(&manifest) == Level::L2 && details.l1.is_none() {
        return Err(Failure::Usage(format!(
            "an L2 claim rests on L1, and needs --l1: {}",
            Prerequisite::FORMS
        )));
    }
    let page = manifest::sign(&manifest, &key, &details, jiff::Timestamp::now())
        .map_err(|reasons| failed(file, format_args!("not signed: {reasons}")))?;
    output::write(Some(out), |out| out.write_all(page.as_bytes()))?;
    output::write(None, |report| {
        writeln!(report, "wrote {}", printable(&out.display().to_string()))?;
        writeln!(report, "manifest SHA-256: {}", hex::encode(manifest::digest(&manifest)))?;
        writeln!(report, "public key:       {}", hex::encode(key.verifying_key()))
    })
}

fn verify(arguments: &Verify) -> Result<(), Failure> {
    let pinned = arguments.public_key.as_deref().map(public_key).transpose()?;
    let coverage = if arguments.manifest_only { Coverage::Manifest } else { Coverage::Page };
    let verified = manifest::verify_families(
        &read(&arguments.file)?,
        pinned.as_ref(),
        coverage,
        &arguments.families.only,
    )
    .map_err(|reasons| failed(&arguments.file, format_args!("the attestation does not hold:\n{reasons}")))?;
    // Anyone can sign a page with any name and NID, so the key that it shows proves nothing.
    if pinned.is_none() && !arguments.any_key {
        return Err(failed(
            &arguments.file,
            "not verified: the page agrees with the key that it shows, but anyone may have signed it; give the \
             implementation's key with --public-key, or accept any signer with --any-key",
        ));
    }
    let iut = &verified.manifest.iut;
    output::write(None, |out| {
        writeln!(out, "verified: {} {} ({})", printable(&iut.name), printable(&iut.version), iut.nid)?;
        let claim = arguments.families.names().map_or("in full".into(), |names| format!("for {names} alone"));
        writeln!(out, "claim:            {}, {claim}", verified.level.profile())?;
        writeln!(out, "manifest SHA-256: {}", verified.digest)?;
        writeln!(out, "public key:       {}", verified.public_key)?;
        for note in reservations(&verified) {
            writeln!(out, "note: {note}")?;
        }
        if pinned.is_none() {
            writeln!(
                out,
                "note: the key is the page's own word; pin the one that you trust with --public-key"
            )?;
        }
        if arguments.manifest_only {
            writeln!(out, "note: only the manifest is signed, and the text around it is not vouched for")?;
        }
        Ok(())
    })
}

/// What weakens an attestation that holds.
fn reservations(verified: &manifest::Verified) -> Vec<String> {
    let mut notes = Vec::new();
    if verified.is_own_peer {
        notes.push("the implementation was its own peer, which the suite does not provide for".into());
    }
    if verified.level == Level::L2 && verified.l1.is_none() {
        notes.push("an L2 claim rests on L1, which the page leaves unstated".into());
    }
    if let Some(method) = &verified.manifest.method {
        if method.time_multiplier.get() > 1 {
            notes.push(format!("deadlines were {} times as long as the suite's", method.time_multiplier));
        }
        for (kind, what) in [(CaveatKind::Warning, "warnings"), (CaveatKind::LeftOut, "steps left out")] {
            let count = method.caveats.values().flatten().filter(|caveat| caveat.kind == kind).count();
            notes.extend((count > 0).then(|| format!("{what}: {count}, which the page lists")));
        }
    }
    notes
}

fn prerequisite(given: &str) -> Result<Prerequisite, Failure> {
    let path = Path::new(given);
    match Prerequisite::stated(given) {
        Some(stated) => Ok(stated),
        None if path.is_file() => Prerequisite::attested(&read(path)?)
            .map_err(|reasons| failed(path, format_args!("the L1 attestation does not hold:\n{reasons}"))),
        None => {
            Err(Failure::Usage(format!("--l1 is not a file, an address or a date: {}", Prerequisite::FORMS)))
        }
    }
}

fn read(path: &Path) -> Result<String, Failure> {
    read_text(path).map_err(|cause| failed(path, cause))
}

fn failed(path: &Path, cause: impl std::fmt::Display) -> Failure {
    Failure::Failed(format!("{}: {cause}", path.display()))
}

/// No message repeats the option's value, which may be the key itself, given in place of its file.
fn private_key(path: &Path) -> Result<SigningKey, Failure> {
    let pem =
        read_text(path).map_err(|cause| Failure::Usage(format!("cannot read the --key file: {cause}")))?;
    SigningKey::from_pkcs8_pem(pem.trim()).map_err(|_| {
        let advice = "`openssl genpkey -algorithm ed25519` makes one";
        Failure::Usage(format!(
            "the --key file is not an unencrypted Ed25519 private key in PKCS#8 PEM; {advice}"
        ))
    })
}

fn public_key(given: &str) -> Result<VerifyingKey, Failure> {
    let from_hex = |text: &str| VerifyingKey::try_from(hex::decode(text).ok()?.as_slice()).ok();
    let from_file = || {
        let text = read_text(Path::new(given)).ok()?;
        from_hex(text.trim()).or_else(|| VerifyingKey::from_public_key_pem(text.trim()).ok())
    };
    from_hex(given).or_else(from_file).ok_or_else(|| {
        let forms = "64 hex characters, or a file with those or with an Ed25519 public key in PEM";
        Failure::Usage(format!("--public-key must be {forms}"))
    })
}
