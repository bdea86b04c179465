//! Finds an input file and an expectation file whose cases are matched by id.

use std::{collections::BTreeMap, sync::Arc};

use super::{
    common_folder,
    formats::Parsed,
    last_step, roles,
    shape::{self, Steps},
    stem,
};
use crate::{
    cases::layout::Step,
    source::{Origin, Reading, Source, SourceFile, reading::Part},
};

/// For each folder that holds just such a pair: the positions of the two files, and their joined document.
pub(super) fn find(
    files: &[SourceFile],
    parsed: &[Option<Parsed>],
    paths: &[Vec<Steps>],
) -> Vec<(usize, usize, Parsed)> {
    let mut folders = BTreeMap::<_, Vec<_>>::new();
    for (position, file) in files.iter().enumerate() {
        folders.entry(common_folder(&[&file.label])).or_default().push(position);
    }
    let join = |positions: Vec<usize>| {
        let is_expected = |at: &usize| {
            roles::words(stem(&files[*at].label))
                .iter()
                .any(|word| roles::is_expected(word) || word == "answers")
        };
        let (expected, others): (Vec<_>, Vec<_>) = positions.into_iter().partition(is_expected);
        let (&[input], &[expected]) = (&others[..], &expected[..]) else { return None };
        let both = [parsed[input].as_ref()?, parsed[expected].as_ref()?];
        let [path] = &paths[input][..] else { return None };
        let levels = (1..=path.len()).filter(|end| path[end - 1] == Step::Each);
        let ids: Vec<_> = levels.map(|end| shared_id(both, &path[..end])).collect::<Option<_>>()?;
        let part = |at: usize, member: &str, format| Part {
            file: last_step(&files[at].label).to_owned(),
            member: member.to_owned(),
            format: Some(format),
            optional: false,
        };
        let parts = vec![part(input, "input", both[0].format), part(expected, "expected", both[1].format)];
        let reading = Reading { parts, join: ids, ..Reading::default() };
        let origin = Origin::Parts(Arc::new(reading.clone()), vec![files[expected].clone()]);
        let source = Source { file: files[input].clone(), origin, list: None };
        let document = source.document(&source.read().ok()?, &reading).ok()?;
        Some((input, expected, Parsed { format: both[0].format, reading, document }))
    };
    folders.into_values().filter_map(join).collect()
}

/// The member that identifies the items at `path` in both files.
fn shared_id([first, second]: [&Parsed; 2], path: &[Step]) -> Option<String> {
    let names = |file| shape::members(shape::values(&[file], path).take(1)).into_keys().collect::<Vec<_>>();
    let others = names(second);
    let is_id =
        |name: &String| roles::is_label(name) || roles::words(name).last().is_some_and(|word| word == "id");
    names(first).into_iter().find(|name| is_id(name) && others.contains(name))
}
