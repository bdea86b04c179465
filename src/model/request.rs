//! What an implementation is asked, and what it answers.

use std::{borrow::Cow, time::Duration};

use sha2::{Digest, Sha256};

use super::{Caveat, Evidence};

/// One question for an implementation. It has no place for a name or an expectation.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Request<'a> {
    /// The operation to perform.
    pub operation: Cow<'a, str>,
    /// The input, as JSON text on one line.
    pub input: String,
}

impl Request<'_> {
    /// The opaque id of the adapter protocol, which depends only on operation and input.
    pub fn id(&self) -> String {
        let digest = Sha256::new()
            .chain_update((self.operation.len() as u64).to_be_bytes())
            .chain_update(self.operation.as_bytes())
            .chain_update(&self.input)
            .finalize();
        hex::encode(&digest[..16])
    }
}

/// What an implementation made of a request.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Outcome {
    /// The output, as JSON text.
    Output(String),
    /// The implementation does not offer this, and why.
    Unsupported(String),
    /// Its configuration leaves this out, as a node's roles may. Unlike `Unsupported`, that is a skip
    /// which needs no entry among the known failures.
    NotOffered(String),
    /// The implementation said that it has no answer, and why. This never satisfies a vector.
    Error(String),
    /// It crashed, hung or broke the protocol.
    Crash(String),
    /// It was not asked: it could not be started, it was given up, or the run was interrupted.
    NotAsked(String),
}

impl Outcome {
    /// The output, or why there is none.
    pub fn output(&self) -> Result<&str, &str> {
        match self {
            Self::Output(text) => Ok(text),
            Self::Unsupported(why)
            | Self::NotOffered(why)
            | Self::Error(why)
            | Self::Crash(why)
            | Self::NotAsked(why) => Err(why),
        }
    }
}

/// An outcome, with what the report should say beside it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Answer {
    /// The answer proper.
    pub outcome: Outcome,
    /// Remarks for the report. They decide nothing.
    pub notes: Vec<String>,
    /// What a reader must know to weigh the verdict.
    pub caveats: Vec<Caveat>,
    /// Why places in the output are as they are. Reports show it where those differ from what is expected.
    pub evidence: Vec<Evidence>,
    /// Pointers into the output that this way of asking cannot observe. A case that expects one is
    /// `partial` at best, and only once that is accepted.
    pub unobservable: Vec<String>,
    /// The lines that an adapter wrote to standard error for this request, where that is known.
    pub stderr: Vec<String>,
    /// How long it took. If that is not given, it is the time since the answer before it.
    pub time: Option<Duration>,
}

impl From<Outcome> for Answer {
    fn from(outcome: Outcome) -> Self {
        Self {
            outcome,
            notes: Vec::new(),
            caveats: Vec::new(),
            evidence: Vec::new(),
            unobservable: Vec::new(),
            stderr: Vec::new(),
            time: None,
        }
    }
}
