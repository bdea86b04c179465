//! Finds each case of one report in another, where cases may have been renumbered, moved or edited.

use std::{collections::HashMap, hash::Hash};

use super::seen::{Seen, canonical};

type Case<'a> = &'a Seen<'a>;

/// Each new case with its old self, if it has one, and then the old cases that are gone.
pub(super) fn pairs<'a>(old: &[Case<'a>], new: &[Case<'a>]) -> Vec<(Option<Case<'a>>, Option<Case<'a>>)> {
    let mut matching =
        Matching { old, new, is_taken: vec![false; old.len()], partners: vec![None; new.len()] };
    let name = |case: Case<'a>| Some(&*case.name);
    let any = |_, _| true;
    let both_have = |old: Case<'_>, new: Case<'_>| {
        (old.digest().and(new.digest())).is_some() || (old.request().and(new.request())).is_some()
    };

    // The same vector: where it was, elsewhere in its file, or in another.
    matching.pair(name, |old, new| match old.digest().zip(new.digest()) {
        Some((old, new)) => old == new,
        None => {
            old.request() == new.request()
                && (old.request().is_some() || old.description() == new.description())
        }
    });
    matching.pair(|case| Some((&*case.file, case.digest()?)), any);
    matching.pair(Seen::digest, any);
    // The same request, which is all that a report without digests tells.
    matching.pair(name, |old, new| old.request().is_some() && old.request() == new.request());
    matching.pair(|case| Some((&*case.file, case.request()?)), any);
    matching.pair(Seen::request, any);
    matching.pair(|case| case.request().map(|(operation, input)| (operation, canonical(input))), any);
    // Not even that is known of a case that was skipped.
    matching.pair(|case| Some((&*case.file, case.description()?)), |old, new| !both_have(old, new));
    // An edited vector keeps its id. A mere number says nothing of which vector has it.
    let may_be_edited = |old: Case<'a>, new: Case<'a>| !(both_have(old, new) && is_numbered(&new.name));
    matching.pair(name, may_be_edited);
    matching.pair(|case| case.name.get(case.file.rfind('/').map_or(0, |at| at + 1)..), may_be_edited);

    let kept =
        new.iter().zip(&matching.partners).map(|(new, partner)| (partner.map(|at| old[at]), Some(*new)));
    let gone = old.iter().zip(&matching.is_taken).filter(|(_, is_taken)| !**is_taken);
    kept.chain(gone.map(|(old, _)| (Some(*old), None))).collect()
}

fn is_numbered(name: &str) -> bool {
    name.rsplit("::").next().is_some_and(|last| last.bytes().all(|byte| byte.is_ascii_digit()))
}

struct Matching<'m, 'a> {
    old: &'m [Case<'a>],
    new: &'m [Case<'a>],
    is_taken: Vec<bool>,
    /// For each new case, the position of the old one.
    partners: Vec<Option<usize>>,
}

impl<'a> Matching<'_, 'a> {
    /// Pairs the cases still alone that share a key, in their order, where `accepts` agrees.
    fn pair<K: Hash + Eq>(
        &mut self,
        key: impl Fn(Case<'a>) -> Option<K>,
        accepts: impl Fn(Case<'a>, Case<'a>) -> bool,
    ) {
        if !self.partners.contains(&None) || !self.is_taken.contains(&false) {
            return;
        }
        let mut waiting = HashMap::<K, Vec<usize>>::new();
        for (position, old) in self.old.iter().enumerate().rev().filter(|(at, _)| !self.is_taken[*at]) {
            if let Some(key) = key(old) {
                waiting.entry(key).or_default().push(position);
            }
        }
        for (new, partner) in self.new.iter().zip(&mut self.partners).filter(|(_, partner)| partner.is_none())
        {
            let candidates = key(new).and_then(|key| waiting.get_mut(&key));
            *partner = candidates.and_then(|candidates| candidates.pop_if(|at| accepts(self.old[*at], new)));
            if let Some(position) = *partner {
                self.is_taken[position] = true;
            }
        }
    }
}
