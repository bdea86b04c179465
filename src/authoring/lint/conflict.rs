//! Cases that ask the same, and that no one answer could both satisfy.

use sha2::{Digest, Sha256};

use crate::{
    authoring::CaseError,
    base::parallel,
    cases::Case,
    json::{self, Kind, Raw, Tree},
    judge::compare,
    model::{Comparison, Expectation, Place, Request, RuleKind, Strictness, Token},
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
        let Some(mut expectation) = case.resolve().ok().and_then(|resolved| resolved.expectation.ok()) else {
            continue;
        };
        widen_tolerances(&mut expectation);
        let outputs: Vec<_> = Side::each(&expectation).map(|side| side.value.compact()).collect();
        let text = format!("{:?}{outputs:?}", expectation.comparison);
        if witnesses.iter().any(|(_, _, earlier)| *earlier == text) {
            continue;
        }
        let contradicted = witnesses.iter().find_map(|(witness, earlier, _)| {
            let clashes = Side::each(earlier)
                .flat_map(|theirs| Side::each(&expectation).map(move |ours| clash(&theirs, &ours)));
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

/// An answer halfway between two expected numbers may be near enough to both.
fn widen_tolerances(expectation: &mut Expectation<'_>) {
    if !expectation.comparison.rules.is_empty() {
        for rule in &mut expectation.comparison.to_mut().rules {
            rule.absolute.iter_mut().chain(&mut rule.relative).for_each(|bound| *bound *= 2.0);
            rule.only_below = false;
        }
    }
}

/// What one case expects at some place in the output.
struct Side<'a> {
    value: Tree<'a>,
    place: Place<'a>,
    strictness: Strictness,
    comparison: &'a Comparison,
}

impl<'a> Side<'a> {
    /// The whole expected output, and each other one that the case accepts.
    fn each(expectation: &'a Expectation<'a>) -> impl Iterator<Item = Self> {
        let comparison = &*expectation.comparison;
        std::iter::once(&expectation.value).chain(&expectation.alternatives).map(move |value| {
            let mut value = value.clone();
            value.open();
            Self { value, place: Place::default(), strictness: comparison.strictness, comparison }
        })
    }

    fn part(&'a self, token: Token<'a>, value: &Tree<'a>) -> Self {
        // A value taken from the file is compared whole, even in a subset.
        let strictness = if matches!(value, Tree::Text(_)) { Strictness::Exact } else { self.strictness };
        let mut value = value.clone();
        value.open();
        Self { value, place: self.place.below(&self.value, token), strictness, comparison: self.comparison }
    }

    fn accepts(&self, output: Raw<'_>) -> bool {
        // Opened, an object would count as one that the layout built, which may be a subset.
        let text = self.value.compact();
        let is_whole = self.strictness == Strictness::Exact && !matches!(self.value, Tree::AnyOf(_));
        let whole = Tree::Text(Raw::trusted(&text));
        compare::accepts(self.comparison, &self.place, if is_whole { &whole } else { &self.value }, output)
    }

    /// Whether an answer of just what `other` expects, or of one of its choices, would do.
    fn accepts_side(&self, other: &Side<'_>) -> bool {
        match other.value {
            Tree::AnyOf(choices) => choices.children().any(|choice| self.accepts(choice.value)),
            _ => self.accepts(Raw::trusted(&other.value.compact())),
        }
    }

    fn is_in_any_order(&self) -> bool {
        self.comparison.rules_at(&self.place).any(|rule| rule.kind == RuleKind::AnyOrder)
    }
}

/// The first pointer at which no output satisfies both sides.
fn clash(left: &Side<'_>, right: &Side<'_>) -> Option<String> {
    let unless = |agree: bool, place: Place<'_>| (!agree).then(|| place.pointer());
    let below = |token: Token<'_>, ours: Option<&Tree<'_>>, theirs: Option<&Tree<'_>>| {
        let place = left.place.below(&left.value, token);
        match (ours, theirs) {
            (Some(ours), Some(theirs)) => clash(&left.part(token, ours), &right.part(token, theirs)),
            (Some(_), None) => unless(right.strictness == Strictness::Subset, place),
            (None, _) => unless(left.strictness == Strictness::Subset, place),
        }
    };
    match (&left.value, &right.value) {
        (Tree::Array(ours), Tree::Array(theirs))
            if ours.len() == theirs.len() && !left.is_in_any_order() && !right.is_in_any_order() =>
        {
            let mut pairs = ours.iter().zip(theirs).enumerate();
            pairs.find_map(|(position, (ours, theirs))| {
                below(Token::Position(position), Some(ours), Some(theirs))
            })
        }
        (Tree::Object(ours), Tree::Object(theirs)) => {
            let mut names = ours.keys().chain(theirs.keys().filter(|name| !ours.contains_key(*name)));
            names.find_map(|name| below(Token::Name(name), ours.get(name), theirs.get(name)))
        }
        _ => unless(left.accepts_side(right) || right.accepts_side(left), left.place),
    }
}
