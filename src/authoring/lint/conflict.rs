//! Cases that ask the same, and that no one answer could both satisfy.

use sha2::{Digest, Sha256};

use crate::{
    authoring::CaseError,
    base::parallel,
    cases::Case,
    json::{self, Kind, Raw, Tree},
    judge::compare,
    model::{Expectation, Request, Strictness},
};

/// Each case is held against at most this many different expectations of its input, which agree among
/// themselves. Without a bound, one input repeated throughout a file would cost quadratic time.
const MOST_WITNESSES: usize = 64;

/// An operation and input, whatever the order of the input's members. The spelling of numbers counts,
/// since some protocols refuse `1.0` for `1`.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Question([u8; 32]);

impl Question {
    pub fn of(request: &Request<'_>) -> Self {
        let mut text = json::quote(&request.operation);
        write_sorted(Raw::trusted(&request.input), &mut text);
        Self(Sha256::digest(text).into())
    }
}

fn write_sorted(value: Raw<'_>, out: &mut String) {
    if !value.is_container() {
        return out.push_str(value.text());
    }
    let mut children: Vec<_> = value.children().collect();
    let is_object = value.kind() == Kind::Object;
    if is_object {
        children.sort_unstable_by_key(|member| member.start().text());
    }
    out.push(if is_object { '{' } else { '[' });
    for child in children {
        out.push_str(if is_object { child.start().text() } else { "" });
        write_sorted(child.value, out);
        out.push(',');
    }
    out.push(';');
}

/// A fault for each case that contradicts an earlier one.
pub(super) fn find(mut questions: Vec<(Question, Case<'_>)>) -> Vec<CaseError> {
    questions.sort_by(|a, b| a.0.cmp(&b.0));
    let repeats: Vec<_> = questions.chunk_by(|a, b| a.0 == b.0).filter(|alike| alike.len() > 1).collect();
    let mut faults = Vec::new();
    parallel::each_in_order(&repeats, |alike| among(alike), |found| faults.extend(found));
    faults
}

fn among(alike: &[(Question, Case<'_>)]) -> Vec<CaseError> {
    let mut witnesses: Vec<(Case<'_>, Expectation<'_>, String)> = Vec::new();
    let mut faults = Vec::new();
    for (_, case) in alike {
        let Some(expectation) = case.resolve().ok().and_then(|resolved| resolved.expectation.ok()) else {
            continue;
        };
        let outputs: Vec<_> = Side::each(&expectation).map(|side| side.value.compact()).collect();
        let text = format!("{:?}{outputs:?}", expectation.strictness);
        if witnesses.iter().any(|(_, _, earlier)| *earlier == text) {
            continue;
        }
        let contradicted = witnesses.iter().find_map(|(witness, earlier, _)| {
            let clashes = Side::each(earlier)
                .flat_map(|theirs| Side::each(&expectation).map(move |ours| clash(theirs.clone(), ours)));
            Some((witness, clashes.collect::<Option<Vec<_>>>()?.into_iter().next()?))
        });
        if let Some((witness, pointer)) = contradicted {
            let place = witness.location().map(|location| location.to_string()).unwrap_or_default();
            let what = if pointer.is_empty() { "output".to_owned() } else { format!("`{pointer}`") };
            let message = format!(
                "the case at {place} has the same input but expects another {what}; correct one of the two"
            );
            faults.push(CaseError::of_case(*case, message));
        } else if witnesses.len() < MOST_WITNESSES {
            witnesses.push((*case, expectation, text));
        }
    }
    faults
}

/// What one case expects at some place in the output.
#[derive(Clone)]
struct Side<'a> {
    value: Tree<'a>,
    strictness: Strictness,
}

impl<'a> Side<'a> {
    /// The whole expected output, and each other one that the case accepts.
    fn each(expectation: &Expectation<'a>) -> impl Iterator<Item = Self> {
        let outputs = std::iter::once(&expectation.value).chain(&expectation.alternatives);
        outputs.map(|value| Self { value: value.clone(), strictness: expectation.strictness })
    }

    /// A value taken from the file is compared whole, even in a subset.
    fn part(value: Tree<'a>, around: Strictness) -> Self {
        let strictness = if matches!(value, Tree::Text(_)) { Strictness::Exact } else { around };
        Self { value, strictness }
    }

    fn accepts(&self, output: Raw<'_>) -> bool {
        let expectation = Expectation::new(self.value.clone(), self.strictness);
        compare::differences(&expectation, output).is_empty()
    }
}

/// The first pointer at which no output satisfies both sides.
fn clash<'a>(mut left: Side<'a>, mut right: Side<'a>) -> Option<String> {
    let here = |agree: bool| (!agree).then(String::new);
    for (one, other) in [(&left, &right), (&right, &left)] {
        if let Tree::AnyOf(choices) = one.value {
            return here(choices.children().any(|choice| other.accepts(choice.value)));
        }
    }
    left.value.open();
    right.value.open();
    let below = |token: &str, ours: Option<Tree<'a>>, theirs: Option<Tree<'a>>| {
        let rest = match (ours, theirs) {
            (Some(ours), Some(theirs)) => {
                clash(Side::part(ours, left.strictness), Side::part(theirs, right.strictness))
            }
            (Some(_), None) => here(right.strictness == Strictness::Subset),
            (None, _) => here(left.strictness == Strictness::Subset),
        }?;
        Some(json::below("", token) + &rest)
    };
    match (left.value, right.value) {
        (Tree::Text(ours), Tree::Text(theirs)) => here(json::equal(ours, theirs)),
        (Tree::Array(ours), Tree::Array(theirs)) if ours.len() == theirs.len() => {
            let mut pairs = ours.into_iter().zip(theirs).enumerate();
            pairs
                .find_map(|(position, (ours, theirs))| below(&position.to_string(), Some(ours), Some(theirs)))
        }
        (Tree::Object(ours), Tree::Object(mut theirs)) => ours
            .into_iter()
            .find_map(|(name, ours)| below(&name, Some(ours), theirs.swap_remove(&name)))
            .or_else(|| theirs.into_iter().find_map(|(name, theirs)| below(&name, None, Some(theirs)))),
        _ => here(false),
    }
}
