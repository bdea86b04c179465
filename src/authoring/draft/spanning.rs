//! Finds the files that belong together: pairs by stem, parallel folders, a folder a case, or a file a case.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashSet},
};

use super::{
    Layout, Section, Suite, common_folder,
    fields::Field,
    last_step, names,
    roles::{self, Role},
    slug, unused_name,
};
use crate::{
    base::files,
    json::{Document, Raw},
    source::{
        Format, Reading, SourceFile,
        reading::{NAME, Part},
    },
};

/// With more kinds of file than this, the names are more likely to be those of cases.
const MOST_PARTS: usize = 8;

/// For each pattern, its files by name.
type Parts<'a> = BTreeMap<String, BTreeMap<String, &'a SourceFile>>;

/// Layouts for such files. The labels of the files that they take are added to `taken`.
pub(super) fn draft(
    suite: &Suite<'_>,
    files: &[&SourceFile],
    is_each_a_case: bool,
    taken: &mut HashSet<String>,
) -> Vec<Layout> {
    // Folders of valid and of invalid inputs have different parts and expectations.
    let mut scopes = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        let start = suite.folder.len().min(file.label.len());
        let mut ends = file.label[start..].match_indices('/').map(|(at, _)| &file.label[..=start + at]);
        let scope = ends.find(|folder| roles::validity(last_step(folder)).is_some());
        scopes.entry(scope.unwrap_or(suite.folder)).or_default().push(*file);
    }
    let mut layouts = Vec::new();
    for (scope, mut files) in scopes {
        let is_valid = roles::validity(last_step(scope));
        while let Some(parts) = best_parts(scope, &files)
            .or_else(|| lone_files(&files).filter(|_| is_each_a_case || is_valid.is_some()))
        {
            taken.extend(parts.values().flat_map(BTreeMap::values).map(|file| file.label.clone()));
            files.retain(|file| !taken.contains(&file.label));
            layouts.push(layout(suite, &parts, is_valid));
        }
    }
    layouts
}

/// Splits a path into a pattern and the name that it stands for.
type Split = dyn Fn(&str) -> Option<(String, String)>;

/// The way of grouping files that accounts for most of them, if any does for a good share.
fn best_parts<'a>(scope: &str, files: &[&'a SourceFile]) -> Option<Parts<'a>> {
    let splits: [&Split; 6] = [
        &by_extension,
        &|path| by_ending(path, true),
        &|path| by_ending(path, false),
        &by_folder,
        &|path| by_parallel(path, false),
        &|path| by_parallel(path, true),
    ];
    let grouped = splits.into_iter().map(|split| {
        let mut parts = Parts::new();
        for file in files {
            if let Some((pattern, name)) = split(&file.label[scope.len().min(file.label.len())..]) {
                parts.entry(pattern).or_default().insert(name, *file);
            }
        }
        partners(parts)
    });
    let size = |parts: &Parts<'_>| parts.values().map(BTreeMap::len).sum::<usize>();
    grouped
        .flatten()
        .min_by_key(|parts| (Reverse(size(parts)), parts.len(), parts.keys().map(String::len).sum::<usize>()))
}

/// The most common pattern, and those whose files mostly share their names with its files.
fn partners(mut parts: Parts<'_>) -> Option<Parts<'_>> {
    let names: BTreeSet<_> = parts.values().max_by_key(|files| files.len())?.keys().cloned().collect();
    parts.retain(|_, files| 2 * files.keys().filter(|name| names.contains(*name)).count() > files.len());
    let paired = names
        .iter()
        .filter(|name| parts.values().filter(|files| files.contains_key(*name)).count() > 1)
        .count();
    let has = |wanted| parts.keys().any(|pattern| role(pattern) == Some(wanted));
    // The same names in two folders of JSON are as likely to be two versions of a suite.
    let differ =
        parts.keys().filter_map(|pattern| pattern.rsplit(['/', '.']).next()).collect::<HashSet<_>>().len()
            > 1;
    // Inputs that must be rejected often have no partner.
    let is_likely = match (has(Role::Input), has(Role::Expected)) {
        (true, true) => 4 * paired > names.len(),
        (false, false) => differ && paired > 1 && 2 * paired > names.len(),
        _ => paired > 1 && 4 * paired > names.len(),
    };
    ((2..=MOST_PARTS).contains(&parts.len()) && is_likely).then_some(parts)
}

/// The files with the most common extension, each a case.
fn lone_files<'a>(files: &[&'a SourceFile]) -> Option<Parts<'a>> {
    let mut parts = Parts::new();
    for (file, (pattern, name)) in files.iter().filter_map(|file| Some((file, by_extension(&file.label)?))) {
        parts.entry(pattern).or_default().insert(name, *file);
    }
    let most = parts.into_iter().max_by_key(|(_, files)| files.len())?;
    Some(Parts::from([most]))
}

fn cut_at(path: &str, at: usize) -> Option<(String, String)> {
    let is_plain = !path[at..].contains(['*', '{']) && at > 0 && !path[..at].ends_with('/');
    is_plain.then(|| (format!("{NAME}{}", &path[at..]), path[..at].to_owned()))
}

fn by_extension(path: &str) -> Option<(String, String)> {
    cut_at(path, path.rfind('.').filter(|at| !path[*at..].contains('/'))?)
}

/// Like `a.out.json` or `a-expected.txt`.
fn by_ending(path: &str, needs_role: bool) -> Option<(String, String)> {
    let (_, stem) = by_extension(path)?;
    let word = stem
        .rfind(['.', '-', '_'])
        .filter(|at| !stem[*at..].contains('/') && (!needs_role || role(&stem[*at..]).is_some()));
    cut_at(path, word.unwrap_or(stem.len()))
}

fn by_folder(path: &str) -> Option<(String, String)> {
    cut_at(path, path.rfind('/')?)
}

/// The folder that tells the parts apart is the outermost or the innermost.
fn by_parallel(path: &str, is_innermost: bool) -> Option<(String, String)> {
    let (ending, stem) = by_extension(path)?;
    let mut steps: Vec<_> = stem.split('/').collect();
    let innermost = steps.len().checked_sub(2)?;
    let folder = steps.remove(if is_innermost { innermost } else { 0 });
    (!folder.contains(['*', '{'])).then(|| (format!("{folder}/{ending}"), steps.join("/")))
}

/// The words of a pattern, of which one may say what the part is.
fn words(pattern: &str) -> Vec<String> {
    roles::words(&pattern.replace(NAME, "/"))
}

/// What a part is called in its case.
fn member(pattern: &str) -> String {
    let mut words = words(pattern);
    if words.len() > 1 {
        words.pop();
    }
    slug(&words.join(" "))
}

fn role(pattern: &str) -> Option<Role> {
    let words = words(pattern);
    let has = |is: fn(&str) -> bool| words.iter().any(|word| is(word));
    if has(roles::is_expected) { Some(Role::Expected) } else { has(roles::is_input).then_some(Role::Input) }
}

fn layout(suite: &Suite<'_>, parts: &Parts<'_>, is_valid: Option<bool>) -> Layout {
    let mut parts: Vec<_> = parts.iter().collect();
    let most = parts.iter().map(|(_, files)| files.len()).max().unwrap_or_default();
    // The first names the case: a part that all have, and by choice the input.
    parts.sort_by_key(|(pattern, files)| {
        (
            10 * files.len() < 9 * most,
            role(pattern) != Some(Role::Input),
            role(pattern).is_some(),
            pattern.ends_with(".json"),
        )
    });
    let (mut reading, mut fields, mut members) = (Reading::default(), Vec::new(), HashSet::new());
    for (pattern, files) in &parts {
        let role = if parts.len() == 1 { is_valid.map(|_| Role::Input) } else { role(pattern) };
        // Of `in.yaml` and `in.json`, one may be what the other is expected to become.
        let has_namesake =
            parts.iter().any(|(other, _)| other != pattern && member(other) == member(pattern));
        let role = role.filter(|role| !has_namesake || *role != Role::Input);
        let whole = || slug(&words(pattern).join(" "));
        let member = match parts.len() {
            // Its extension may say whether it is valid.
            1 => "input".to_owned(),
            _ => unused_name(&if has_namesake { whole() } else { member(pattern) }, &mut members),
        };
        // An input is likely to be there for its very spelling.
        let may_parse = parts.len() > 1
            && !is_about_spelling(&parts)
            && (role == Some(Role::Expected) || pattern.ends_with(".json"));
        let (format, documents) = read_all(files.values().copied(), may_parse);
        let values: Vec<_> = documents.iter().map(Document::root).collect();
        fields.push(Field { looks_like: None, ..Field::new(member.clone(), role, &values, most) });
        let optional = 10 * files.len() < 9 * most;
        reading.parts.push(Part { file: (*pattern).clone(), member, format: Some(format), optional });
    }
    let (pattern, files) = parts[0];
    let labels: Vec<_> = files.values().map(|file| file.label.as_str()).collect();
    let folder = common_folder(&labels);
    let ending = pattern.rsplit(['/', '}']).next().unwrap_or_default();
    let own_folders = folder.get(suite.folder.len()..).unwrap_or_default().split('/');
    let mut telling = own_folders.filter(|step| {
        !roles::is_generic(step)
            && role(step).is_none()
            && roles::validity(step).is_none()
            && !pattern.starts_with(&format!("{step}/"))
    });
    let name = telling.next_back().unwrap_or(suite.name);
    let expects = fields.iter().any(|field| field.role == Some(Role::Expected));
    let section = Section {
        cases: String::new(),
        operation: String::new(),
        has_comments: false,
        has_unique_names: true,
        has_keyed_groups: false,
        is_valid: is_valid.filter(|_| !expects && parts.len() == 1),
        fields,
    };
    let files = vec![format!("{}*{}", suite.glob(folder), globset::escape(ending))];
    // With nothing else to tell such files apart, their extension may.
    let name =
        if parts.len() == 1 && is_valid.is_none() { format!("{name} {ending}") } else { name.to_owned() };
    let (name, operation) = names(&name, is_valid);
    Layout { name, operation, is_all_text: false, files, reading, outer: Vec::new(), sections: vec![section] }
}

/// Whether the parts are mostly the same JSON value, so that read as JSON, a mere echo would pass.
fn is_about_spelling(parts: &[(&String, &BTreeMap<String, &SourceFile>)]) -> bool {
    let value = |file: &SourceFile| {
        let text = files::read_text(&file.path).ok()?;
        Raw::checked(&text).ok().map(Raw::canonical)
    };
    let is_same = |(name, file): &(&String, &&SourceFile)| {
        let mut others = parts[1..].iter().filter_map(|(_, files)| files.get(*name));
        value(file).is_some_and(|own| others.any(|other| value(other).as_ref() == Some(&own)))
    };
    2 * parts[0].1.iter().filter(is_same).count() > parts[0].1.len()
}

/// The first format in which every file can be read, and the documents.
fn read_all<'a>(
    files: impl Iterator<Item = &'a SourceFile> + Clone,
    may_parse: bool,
) -> (Format, Vec<Document>) {
    let usual = files.clone().next().and_then(|file| Format::of(&file.path)).filter(|_| may_parse);
    let read = |format: Format| {
        let read = |file: &SourceFile| {
            format.read(&file.path, files::read_bytes(&file.path).ok()?, &Reading::default()).ok()
        };
        Some((format, files.clone().map(read).collect::<Option<_>>()?))
    };
    usual
        .into_iter()
        .chain([Format::Text, Format::Bytes])
        .find_map(read)
        .unwrap_or((Format::Bytes, Vec::new()))
}
