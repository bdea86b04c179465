//! The limits on `$regex` patterns (§6.2, §15.5).

use regex::{Regex, RegexBuilder};
use regex_syntax::{
    ast::{
        Ast, ErrorKind, RepetitionKind,
        RepetitionRange::{AtLeast, Bounded, Exactly},
        parse::Parser,
    },
    hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, translate::TranslatorBuilder},
};

use super::folding::Census;
use crate::suites::nps::{
    common::{Halt, at_most},
    nwp::errors::{QUERY_FILTER_INVALID, QUERY_REGEX_UNSAFE},
};

/// §6.2.
const MAX_CHARACTERS: usize = 256;
/// §6.2 leaves ReDoS detection to the node. Past either of these two limits, a pattern is unsafe.
const MAX_COMPILED_BYTES: usize = 8 << 20;
const MAX_PATTERNS: usize = 32;
/// `\w{64}` is an ordinary pattern, and takes megabytes. So a few may be large, but not all.
/// Past these limits there is no answer.
const SMALL_COMPILED_BYTES: usize = 256 << 10;
const MAX_LARGE_PATTERNS: usize = 4;
const MAX_FOLDED_CLASSES: usize = 32;

/// Compiles the patterns of one filter.
#[derive(Default)]
pub(super) struct PatternCompiler {
    compiled: usize,
    large: usize,
    folded: usize,
    /// The [`length`] of all the patterns.
    pub(super) total_length: usize,
}

impl PatternCompiler {
    pub(super) fn compile(&mut self, pattern: &str) -> Result<Regex, Halt> {
        self.compiled += 1;
        QUERY_REGEX_UNSAFE.unless(self.compiled <= MAX_PATTERNS)?;
        QUERY_REGEX_UNSAFE.unless(pattern.chars().count() <= MAX_CHARACTERS)?;
        let syntax = Parser::new().parse(pattern).map_err(|error| match error.kind() {
            ErrorKind::UnsupportedBackreference
            | ErrorKind::UnsupportedLookAround
            | ErrorKind::NestLimitExceeded(_) => QUERY_REGEX_UNSAFE,
            _ => QUERY_FILTER_INVALID,
        })?;
        let census = Census::of(&syntax);
        self.folded += census.folds();
        at_most(MAX_FOLDED_CLASSES, self.folded, "wide classes in a filter's patterns that ignore case")?;
        let mut translator = TranslatorBuilder::new();
        translator.case_insensitive(census.ignores_case).dot_matches_new_line(census.dot_matches_new_line);
        // A part that does not translate is reported when the whole pattern is built.
        let translate = |part: &Ast| translator.build().translate(pattern, part).ok();
        QUERY_REGEX_UNSAFE.unless(!is_ambiguous(&translate, &syntax, false))?;
        self.total_length = self.total_length.saturating_add(length(&syntax));

        let build = |bytes| RegexBuilder::new(pattern).size_limit(bytes).build();
        let mut built = build(SMALL_COMPILED_BYTES);
        if matches!(built, Err(regex::Error::CompiledTooBig(_))) {
            self.large += 1;
            at_most(MAX_LARGE_PATTERNS, self.large, "patterns in a filter that compile to over 256 KiB")?;
            built = build(MAX_COMPILED_BYTES);
        }
        built.map_err(|error| match error {
            regex::Error::CompiledTooBig(_) => QUERY_REGEX_UNSAFE.into(),
            _ => QUERY_FILTER_INVALID.into(),
        })
    }
}

/// How many items a pattern has with its counted repetitions written out. At worst, a search tries
/// each of them on every byte.
fn length(syntax: &Ast) -> usize {
    let total = |parts: &[Ast]| parts.iter().map(length).fold(0, usize::saturating_add);
    match syntax {
        Ast::Repetition(repetition) => {
            let rounds = match repetition.op.kind {
                RepetitionKind::Range(Exactly(rounds) | AtLeast(rounds) | Bounded(_, rounds)) => {
                    rounds.max(1)
                }
                _ => 1,
            };
            length(&repetition.ast).saturating_mul(rounds as usize)
        }
        Ast::Group(group) => length(&group.ast),
        Ast::Concat(concat) => total(&concat.asts),
        Ast::Alternation(choice) => total(&choice.asts),
        _ => 1,
    }
}

/// Whether a backtracking matcher could split one text over the rounds of a quantifier in many ways.
fn is_ambiguous(translate: &impl Fn(&Ast) -> Option<Hir>, syntax: &Ast, quantified: bool) -> bool {
    let any = |parts: &[Ast]| parts.iter().any(|part| is_ambiguous(translate, part, quantified));
    match syntax {
        Ast::Repetition(repetition) => {
            // An optional part has one round at most, so `(\.[0-9]+)?` splits nothing.
            let repeats = !matches!(
                repetition.op.kind,
                RepetitionKind::ZeroOrOne | RepetitionKind::Range(Exactly(0 | 1) | Bounded(_, 0 | 1))
            );
            quantified || is_ambiguous(translate, &repetition.ast, repeats)
        }
        Ast::Group(group) => is_ambiguous(translate, &group.ast, quantified),
        Ast::Concat(concat) => any(&concat.asts),
        Ast::Alternation(choice) => {
            any(&choice.asts) || (quantified && overlap(choice.asts.iter().filter_map(translate)))
        }
        _ => false,
    }
}

/// Whether one alternative can match the start of what another matches, as in `a|aa`.
fn overlap(alternatives: impl Iterator<Item = Hir>) -> bool {
    let starts: Vec<_> = alternatives
        .map(|alternative| {
            let mut start = Vec::new();
            push_start(&alternative, &mut start);
            start
        })
        .collect();
    starts.iter().enumerate().any(|(index, left)| {
        starts[..index].iter().any(|right| left.iter().zip(right).all(|(left, right)| intersect(left, right)))
    })
}

/// Adds the characters possible at each position, and tells whether that reached the end of `part`.
fn push_start(part: &Hir, start: &mut Vec<ClassUnicode>) -> bool {
    match part.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => {
            let only = |character| ClassUnicode::new([ClassUnicodeRange::new(character, character)]);
            start.extend(String::from_utf8_lossy(&literal.0).chars().map(only));
        }
        HirKind::Class(Class::Unicode(class)) => start.push(class.clone()),
        HirKind::Capture(capture) => return push_start(&capture.sub, start),
        HirKind::Concat(parts) => return parts.iter().all(|part| push_start(part, start)),
        HirKind::Class(Class::Bytes(_)) | HirKind::Alternation(_) | HirKind::Repetition(_) => return false,
    }
    true
}

fn intersect(left: &ClassUnicode, right: &ClassUnicode) -> bool {
    let mut common = left.clone();
    common.intersect(right);
    !common.ranges().is_empty()
}
