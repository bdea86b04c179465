//! The fields of the cases and around them, each with its role if that is plain.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexSet;

use super::{
    Section,
    formats::Parsed,
    roles::{self, Role},
    shape::{self, Steps, members, values},
    slug,
};
use crate::{
    cases::layout::Step,
    json::{self, Kind, Raw},
    source::{Format, reading::Type},
};

/// How many different values of a field are shown, and how long each may be.
const SAMPLES: usize = 3;
const SAMPLE_CHARS: usize = 32;
/// Records with more member names than this use their names as data.
const MOST_FIELDS: usize = 200;

pub(super) struct Field {
    pub selector: String,
    pub role: Option<Role>,
    /// Some of its values, and how many cases have it.
    pub samples: String,
    /// Whether some cases lack it.
    pub is_partial: bool,
    /// What its values all look like, although they are text.
    pub looks_like: Option<Type>,
}

impl Field {
    /// `among` is how many places there are that could have the field.
    pub fn new(selector: String, role: Option<Role>, values: &[Raw<'_>], among: usize) -> Self {
        let mut shown = IndexSet::new();
        for value in values.iter().take(1000) {
            let text = value.compact();
            let end = text.char_indices().nth(SAMPLE_CHARS).map(|(end, _)| end);
            shown.insert(end.map(|end| format!("{}…", &text[..end])).unwrap_or(text));
        }
        let mut samples = shown.into_iter().take(SAMPLES).collect::<Vec<_>>().join(", ");
        if values.len() < among {
            samples = format!("{samples} (in {} of {among})", values.len());
        }
        let all = |is: &dyn Fn(&str) -> bool| {
            values.iter().all(|value| value.string().is_some_and(|text| is(&text)))
        };
        let looks_like = if all(&|text| ["true", "false"].contains(&text.to_lowercase().as_str())) {
            Some(Type::Boolean)
        } else {
            all(&|text| Raw::parse(text).is_ok_and(|value| value.kind() == Kind::Number))
                .then_some(Type::Number)
        };
        Self { selector, role, samples, is_partial: values.len() < among, looks_like }
    }
}

/// A member's name as one step of a selector.
fn escape(name: &str) -> String {
    json::below("", name)[1..].replace('*', "~2")
}

fn pointer(steps: &[Step]) -> String {
    steps.iter().map(|step| format!("/{}", step.name().map_or("*".to_owned(), escape))).collect()
}

/// The names of the fields of a file's cases.
pub(super) fn names(file: &Parsed, paths: &[Steps]) -> HashSet<String> {
    let files = [file];
    let names = paths.iter().flat_map(|path| members(values(&files, path)).into_keys());
    names.filter(|name| !roles::is_prose(name) && !roles::is_label(name)).collect()
}

/// Whether two files expect different things of the same case, and so must be for different operations.
pub(super) fn contradict(files: &[&Parsed], paths: &[Steps]) -> bool {
    let mut seen = HashMap::new();
    // Where a case has groups around it, a part of its input may be there.
    let mut paths = paths.iter().filter(|path| path.iter().filter(|step| **step == Step::Each).count() == 1);
    paths.any(|path| {
        (0..files.len()).any(|position| {
            values(&files[position..=position], path).any(|case| {
                let fields = case.children().map(|field| (field.key.token(), field.value));
                let fields = fields.filter(|(name, _)| !roles::is_prose(name) && !roles::is_label(name));
                let (expected, input): (Vec<_>, Vec<_>) =
                    fields.partition(|(name, _)| roles::is_expected(name));
                let (first, earlier) =
                    seen.entry(format!("{path:?}{input:?}")).or_insert((position, expected.clone()));
                *first != position && *earlier != expected
            })
        })
    })
}

/// The types that text plainly has. Digits may be hex or an identifier, so numbers are left to the user.
pub(super) fn types<'a>(fields: impl Iterator<Item = &'a Field>) -> BTreeMap<String, Type> {
    let booleans = fields
        .filter(|field| field.looks_like == Some(Type::Boolean) && !field.selector.contains(['/', '~']));
    booleans.map(|field| (field.selector.clone(), Type::Boolean)).collect()
}

/// The section for the cases at `path`, which is one of `paths`. `is_valid` is what the files' names say.
pub(super) fn section(files: &[&Parsed], path: &[Step], paths: &[Steps], is_valid: Option<bool>) -> Section {
    let mut cases: Vec<_> = values(files, path).collect();
    let has_comments = cases.iter().any(|case| case.kind() == Kind::String)
        && cases.iter().any(|case| case.kind() == Kind::Object);
    cases.retain(|case| !(has_comments && case.kind() == Kind::String));
    let is_valid = path.iter().rev().find_map(|step| roles::validity(step.name()?)).or(is_valid);
    let own = members(cases.iter().copied());
    let expects = own.iter().any(|(name, values)| shape::is_expectation(name, values));

    let mut fields = Vec::new();
    for depth in 0..path.len() {
        fields.extend(around(files, path, depth, paths));
    }
    if cases.iter().all(|case| case.is_container()) && own.len() <= MOST_FIELDS {
        let field = |(name, values): (&String, &Vec<Raw<'_>>)| {
            let is_plain = |role: &Role| match role {
                Role::Input => {
                    roles::is_only_input(name) || !own.keys().any(|other| roles::is_only_input(other))
                }
                Role::Expected => !roles::is_wording(name),
                Role::Name | Role::Description => !is_cut_from_input(name, &cases),
                Role::Commentary | Role::Skip => true,
            };
            Field::new(
                escape(name),
                role(name, values, cases.len(), expects).filter(is_plain),
                values,
                cases.len(),
            )
        };
        fields.extend(own.iter().map(field));
    } else {
        fields.push(Field::new(".".to_owned(), is_valid.map(|_| Role::Input), &cases, cases.len()));
    }
    // One name and one description are enough, and the case's own come last.
    for role in [Role::Name, Role::Description, Role::Skip] {
        let same =
            fields.iter_mut().filter(|field| field.role == Some(role) && !field.selector.starts_with("../"));
        same.skip(1).for_each(|field| field.role = (role != Role::Skip).then_some(Role::Commentary));
    }
    let named = fields
        .iter()
        .filter(|field| field.role == Some(Role::Name))
        .find_map(|field| own.get(&field.selector));
    let names = path
        .iter()
        .filter_map(Step::name)
        .filter(|name| !roles::is_generic(name) && roles::validity(name).is_none());
    let operation = names.collect::<Vec<_>>().join(" ");
    Section {
        cases: pointer(path),
        operation: if operation.is_empty() { operation } else { slug(&operation) },
        has_comments,
        has_unique_names: named.is_none_or(|names| distinct(names) == names.len()),
        has_keyed_groups: matches!(path, [outer @ .., Step::Each, Step::Each] if values(files, outer).all(|value| value.kind() == Kind::Object)),
        is_valid: is_valid.filter(|_| !expects),
        fields,
    }
}

/// Whether a field's text is mostly a part of another field's, as what a parser finds is.
fn is_cut_from_input(name: &str, cases: &[Raw<'_>]) -> bool {
    let is_cut = |case: &Raw<'_>| {
        let own = case.get(name)?.string().filter(|own| !own.is_empty())?;
        let mut others = case
            .children()
            .filter(|field| !roles::is_prose(&field.key.token()))
            .filter_map(|field| field.value.string());
        Some(others.any(|other| other.len() > own.len() && other.contains(&*own)))
    };
    let found: Vec<_> = cases.iter().take(1000).filter_map(is_cut).collect();
    2 * found.iter().filter(|is_cut| **is_cut).count() > found.len()
}

fn distinct(values: &[Raw<'_>]) -> usize {
    values.iter().map(|value| value.text()).collect::<HashSet<_>>().len()
}

/// The role of a case's own field. Where nothing is plainly expected, a `name` or `comment` may be just that.
fn role(name: &str, values: &[Raw<'_>], cases: usize, expects: bool) -> Option<Role> {
    let are_texts = values.iter().all(|value| value.kind() == Kind::String);
    let are_sentences =
        are_texts && 2 * values.iter().filter(|value| value.text().contains(' ')).count() > values.len();
    let is_everywhere = 10 * values.len() >= 9 * cases && values.iter().all(|value| !value.is_container());
    let numbers: Option<Vec<u64>> = values.iter().map(|value| value.label().parse().ok()).collect();
    let counts = numbers.is_some_and(|numbers| {
        numbers.len() > 2
            // A `count` from 1 may be one of things in the input.
            && numbers[0] <= u64::from(!name.eq_ignore_ascii_case("count"))
            && numbers.windows(2).all(|pair| pair[1] <= 1 || pair[1] - 1 == pair[0])
    });
    let tells_apart = 10 * distinct(values) >= 8 * values.len();
    if shape::is_expectation(name, values) {
        Some(Role::Expected)
    } else if roles::is_input(name) {
        Some(Role::Input)
    } else if roles::is_skip(name) && values.iter().all(|value| value.kind() == Kind::Boolean) {
        Some(Role::Skip)
    } else if roles::is_prose(name) && are_texts && (expects || are_sentences) {
        Some(Role::Description)
    } else {
        let is_label = roles::is_label(name) && are_texts && tells_apart && (expects || are_sentences);
        (is_everywhere && (is_label || roles::is_test_label(name) || (roles::is_counter(name) && counts)))
            .then_some(Role::Name)
    }
}

/// The members at `prefix` that lead to no cases.
fn beside<'a>(
    files: &'a [&'a Parsed],
    prefix: &'a [Step],
    paths: &[Steps],
) -> (Vec<(String, Vec<Raw<'a>>)>, usize) {
    let holders: Vec<_> = values(files, prefix).filter(|value| value.kind() == Kind::Object).collect();
    let next: Vec<_> = paths.iter().filter_map(|path| path.strip_prefix(prefix)?.first()).collect();
    let mut members = members(holders.iter().copied());
    members.retain(|name, _| next.iter().all(|step| step.name().is_some_and(|own| own != name)));
    members.retain(|name, _| !(prefix.is_empty() && name == "$schema"));
    (members.into_iter().collect(), holders.len())
}

/// The fields of the object `depth` steps along the way to the cases, as selectors from a case.
fn around(files: &[&Parsed], path: &[Step], depth: usize, paths: &[Steps]) -> Vec<Field> {
    let (members, holders) = beside(files, &path[..depth], paths);
    let start = if depth == 0 { "/".to_owned() } else { "../".repeat(path.len() - depth) };
    let mut fields = Vec::new();
    for (name, values) in members.iter().filter(|(name, values)| depth > 0 || !is_about_file(name, values)) {
        if files[0].format == Format::Blocks {
            let header = |(key, values): (String, Vec<_>)| {
                Field::new(format!("{start}{name}/{}", escape(&key)), None, &values, holders)
            };
            fields.extend(shape::members(values.iter().copied()).into_iter().map(header));
            continue;
        }
        let are_texts = values.iter().all(|value| value.kind() == Kind::String);
        let role = if roles::is_input(name) {
            Some(Role::Input)
        } else {
            (roles::is_test_label(name) || (are_texts && roles::is_prose(name))).then_some(Role::Commentary)
        };
        fields.push(Field::new(format!("{start}{}", escape(name)), role, values, holders));
    }
    fields
}

fn is_about_file(name: &str, values: &[Raw<'_>]) -> bool {
    let is_text = |value: &Raw<'_>| value.kind() == Kind::String;
    let is_prose = |value: &Raw<'_>| {
        is_text(value) || (value.kind() == Kind::Array && value.children().all(|line| is_text(&line.value)))
    };
    roles::is_about_file(name) && values.iter().all(is_prose)
}

/// The commentary on whole files.
pub(super) fn outer(files: &[&Parsed], paths: &[Steps]) -> Vec<Field> {
    if paths.iter().any(Vec::is_empty) {
        return Vec::new();
    }
    let (members, holders) = beside(files, &[], paths);
    let about = members.iter().filter(|(name, values)| is_about_file(name, values));
    let mut fields: Vec<_> = about
        .map(|(name, values)| {
            Field::new(format!("/{}", escape(name)), Some(Role::Commentary), values, holders)
        })
        .collect();
    if files[0].format == Format::Blocks
        && values(files, &[Step::Each, Step::Name("headers".into())]).all(Raw::is_empty_object)
    {
        let samples = "always empty".to_owned();
        fields.push(Field {
            selector: "/*/headers".to_owned(),
            role: Some(Role::Commentary),
            samples,
            is_partial: false,
            looks_like: None,
        });
    }
    fields
}
