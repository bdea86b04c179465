//! Which values of a file a layout accounts for.

use super::selector::{REFERENCE_SUFFIX, Step};
use crate::{
    base::text::{did_you_mean, excerpt},
    json::{Child, Problem, Raw},
};

/// Why a layout mentions a path.
#[derive(Debug, Clone, Copy)]
pub(super) enum Claim {
    /// All of the value is input, expectation or the like.
    Value,
    /// All of the value is commentary, even where a `*` would take it for cases.
    Commentary,
    /// The value is a case of the section at this position.
    Case(usize),
}

/// The layout's paths as a tree, which a file is walked beside.
#[derive(Debug, Default)]
pub(crate) struct Claims {
    /// Whether all of the value here is accounted for.
    pub whole: bool,
    /// The sections of which the value here is a case.
    pub sections: Vec<usize>,
    /// Whether there are cases further in.
    pub cases_below: bool,
    named: Vec<(String, Claims)>,
    each: Option<Box<Claims>>,
}

impl Claims {
    pub(super) fn new(paths: &[(Vec<Step>, Claim)]) -> Self {
        Self::below(&paths.iter().map(|(steps, claim)| (steps.as_slice(), *claim)).collect::<Vec<_>>())
    }

    fn below(paths: &[(&[Step], Claim)]) -> Self {
        let through = |name: Option<&str>| {
            let leads_there = |step: &Step| *step == Step::Each || step.name() == name;
            let is_commentary = paths.iter().any(|(steps, claim)| {
                matches!((steps, claim), ([step], Claim::Commentary) if name.is_some() && step.name() == name)
            });
            let paths = paths.iter().filter(|(steps, claim)| {
                !(is_commentary && matches!((steps.first(), claim), (Some(Step::Each), Claim::Case(_))))
            });
            let rests = paths.filter_map(|(steps, claim)| {
                steps.split_first().filter(|(first, _)| leads_there(first)).map(|(_, rest)| (rest, *claim))
            });
            Self::below(&rests.collect::<Vec<_>>())
        };
        let mut claims = Self::default();
        for (steps, claim) in paths {
            claims.cases_below |= !steps.is_empty() && matches!(claim, Claim::Case(_));
            match (steps.first(), claim) {
                (None, Claim::Value | Claim::Commentary) => claims.whole = true,
                (None, Claim::Case(section)) => claims.sections.push(*section),
                (Some(Step::Each), _) => drop(claims.each.get_or_insert_with(|| Box::new(through(None)))),
                (Some(step @ (Step::Name(name) | Step::Reference(name))), _) => {
                    claims.add(name, || through(Some(name)));
                    if matches!(step, Step::Reference(_)) {
                        claims.add(&format!("{name}{REFERENCE_SUFFIX}"), || Self {
                            whole: true,
                            ..Self::default()
                        });
                    }
                }
            }
        }
        claims
    }

    fn add(&mut self, name: &str, claims: impl FnOnce() -> Self) {
        if self.named.iter().all(|(known, _)| known != name) {
            self.named.push((name.to_owned(), claims()));
        }
    }

    /// The claims at the end of one of the paths that these were made of.
    pub(super) fn into_inner(mut self, steps: &[Step]) -> Option<Self> {
        for step in steps {
            self = match step.name() {
                Some(name) => self.named.into_iter().find(|(known, _)| known == name)?.1,
                None => *self.each?,
            };
        }
        Some(self)
    }

    /// Whether the layout mentions this member by name.
    pub fn names(&self, member: &str) -> bool {
        self.named.iter().any(|(name, _)| name == member)
    }

    /// The claims on one child of the value here.
    pub fn on(&self, child: Child<'_>) -> Option<&Self> {
        if self.named.is_empty() {
            return self.each.as_deref();
        }
        self.named
            .iter()
            .find(|(name, _)| child.key.is(name))
            .map(|(_, claims)| claims)
            .or(self.each.as_deref())
    }

    /// The error for a child that nothing claims. `noun` says whether it is a section or a field.
    pub fn unclaimed<'a>(&self, child: Child<'a>, noun: &str) -> Problem<'a> {
        let name = excerpt(&child.key.token());
        let mut advice = did_you_mean(&name, self.named.iter().map(|(known, _)| known.as_str()));
        if advice.is_empty() {
            advice = "; the layout must declare it as input, expectation or commentary".to_owned();
        }
        Problem {
            is_unclaimed: true,
            ..Problem::new(child.start(), format!("unclaimed {noun} `{name}`{advice}"))
        }
    }

    /// The error for a scalar where the layout reads members or items.
    pub fn not_a_container(value: Raw<'_>) -> Problem<'_> {
        Problem::new(value, format!("the layout expects an object or array here, not {}", value.kind()))
    }

    /// Adds a problem for each unclaimed value in `children`, which are those of the value here. Cases
    /// further in answer for themselves.
    pub fn check<'a>(&self, children: impl Iterator<Item = Child<'a>>, problems: &mut Vec<Problem<'a>>) {
        if self.whole {
            return;
        }
        for child in children {
            match self.on(child) {
                None => problems.push(self.unclaimed(child, "field")),
                Some(claims) if claims.whole || !claims.sections.is_empty() => {}
                Some(claims) if child.value.is_container() => claims.check(child.value.children(), problems),
                Some(_) => problems.push(Self::not_a_container(child.value)),
            }
        }
    }
}
