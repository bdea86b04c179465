//! What ties an entry to one vector's content and one wrong answer.

use std::fmt;

use serde::Deserialize;

use crate::{
    json::Raw,
    judge::{Shortfall, Verdict, errata},
    model::Outcome,
};

const VECTOR_DIGITS: usize = 12;
const ANSWER_DIGITS: usize = 6;

/// Written `VECTOR-ANSWER`, or `VECTOR` alone for any answer. Whatever follows a space is for readers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Pin {
    pub vector: u64,
    pub answer: Option<u64>,
}

impl Pin {
    /// The vector's part, from its [digest](errata::digest).
    pub fn of_vector(digest: &str) -> u64 {
        start_of(digest, VECTOR_DIGITS)
    }

    /// The answer's part. `varies` says that wrong values differ from run to run, as a live node's do.
    pub fn of_answer(verdict: &Verdict, outcome: Option<&Outcome>, varies: bool) -> Option<u64> {
        let mut parts: Vec<String> = match (verdict.shortfall?, outcome) {
            (Shortfall::Skip, _) => return None,
            (Shortfall::Partial, _) => Vec::new(),
            (Shortfall::Error, Some(Outcome::Error(_))) => {
                vec![steady(verdict.reason.as_deref().unwrap_or_default())]
            }
            (Shortfall::Error, _) => vec!["crash".to_owned()],
            (Shortfall::Fail, _) => (verdict.differences.iter())
                .map(|difference| {
                    let actual = difference.actual.as_ref().filter(|_| !varies);
                    format!(
                        "{:?}",
                        (&difference.pointer, actual.map(|actual| Raw::trusted(actual.get()).canonical()))
                    )
                })
                .collect(),
        };
        parts.extend(verdict.unchecked.iter().cloned());
        parts.sort_unstable();
        Some(start_of(&errata::hash(&parts.join("\n")), ANSWER_DIGITS))
    }
}

/// A message's first line, less the words that hold addresses, times, line numbers and paths.
pub(crate) fn steady(message: &str) -> String {
    let words = message.lines().next().unwrap_or_default().split_whitespace();
    let is_steady =
        |word: &&str| !word.contains(|letter: char| letter.is_ascii_digit() || matches!(letter, '/' | '\\'));
    words.filter(is_steady).collect::<Vec<_>>().join(" ")
}

fn start_of(hex: &str, digits: usize) -> u64 {
    u64::from_str_radix(&hex[..digits], 16).expect("a digest is in hex")
}

impl TryFrom<String> for Pin {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let wrong = "not a pin; remove it, and have `vecrun accept` write it again";
        let word = text.split(' ').next().unwrap_or_default();
        let (vector, answer) =
            word.split_once('-').map_or((word, None), |(vector, answer)| (vector, Some(answer)));
        let number = |hex: &str, digits| {
            u64::from_str_radix(hex, 16).ok().filter(|_| hex.len() == digits).ok_or(wrong)
        };
        Ok(Self {
            vector: number(vector, VECTOR_DIGITS)?,
            answer: answer.map(|answer| number(answer, ANSWER_DIGITS)).transpose()?,
        })
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:0VECTOR_DIGITS$x}", self.vector)?;
        self.answer.map_or(Ok(()), |answer| write!(formatter, "-{answer:0ANSWER_DIGITS$x}"))
    }
}
