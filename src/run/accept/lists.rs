//! Edits the TOML of lists and of `runner.toml`, keeping their comments and order.

use std::{
    collections::BTreeMap,
    io::Write,
    path::{Path, PathBuf},
};

use toml_edit::{Array, ArrayOfTables, DocumentMut, Item, Table, TableLike, Value, value};

use super::{group::NewEntry, revise::Change};
use crate::{
    base::{SetupError, TextOr, files},
    judge::{Shortfall, known_failures::Pin},
    run::{ImplementationUnderTest, Project, config},
};

const KEY: &str = "known_failures";

/// The files that are being edited. Nothing is written until all edits are made.
pub(super) struct Lists<'a> {
    project: &'a Project,
    config_path: PathBuf,
    /// Each implementation's name with a list that it names.
    owners: Vec<(&'a str, PathBuf)>,
    is_only_implementation: bool,
    /// Each file's text as it was read, and as it is now.
    documents: BTreeMap<PathBuf, (String, DocumentMut)>,
}

impl<'a> Lists<'a> {
    pub fn new(project: &'a Project, under_test: &[&'a ImplementationUnderTest]) -> Self {
        let mut owners: Vec<_> = under_test
            .iter()
            .flat_map(|tested| tested.lists.iter().map(|list| (tested.name.as_str(), list.clone())))
            .collect();
        for (name, config) in &project.config.implementations {
            for entry in &config.known_failures {
                if let TextOr::Text(path) = entry
                    && under_test.iter().all(|tested| {
                        tested.name == *name || project.config.implementations.contains_key(&tested.name)
                    })
                {
                    owners.push((name, project.locate(path.as_ref())));
                }
            }
        }
        Self {
            project,
            config_path: project.config_path.clone().unwrap_or_else(|| config::FILE_NAME.into()),
            owners,
            is_only_implementation: project.config.implementations.len().max(under_test.len()) == 1,
            documents: BTreeMap::new(),
        }
    }

    /// Makes the changes and adds the entries. Returns what could not be done.
    pub fn edit(
        &mut self,
        tested: &ImplementationUnderTest,
        changes: BTreeMap<usize, Change>,
        new: &[NewEntry],
    ) -> Result<Vec<String>, SetupError> {
        let mut complaints = Vec::new();
        // From the last, so that a removal moves no entry that is still to change.
        for (position, change) in changes.into_iter().rev() {
            let listed = &tested.known_failures.entries[position];
            if self.is_shared(&listed.file, tested) {
                complaints.push(format!(
                    "the entry for {} is stale, but {} is another implementation's list too",
                    listed.entry.title(),
                    listed.file.display()
                ));
                continue;
            }
            let has_changed =
                || SetupError::in_file(&listed.file, "it changed during the run, so nothing was written");
            let is_config = listed.file == self.config_path;
            let document = self.open(&listed.file)?;
            let list = if is_config {
                &mut document["implementations"][&tested.name][KEY]
            } else {
                &mut document[KEY]
            };
            let entry =
                list.get_mut(listed.position).and_then(Item::as_table_like_mut).ok_or_else(has_changed)?;
            let says = |key| entry.get(key).and_then(Item::as_str);
            if says("reason") != Some(&listed.entry.reason) || says("case") != listed.entry.case.as_deref() {
                return Err(has_changed());
            }
            match change {
                Change::Remove => {
                    let comments = remove(list, listed.position);
                    let trailing = format!("{comments}{}", document.trailing().as_str().unwrap_or_default());
                    document.set_trailing(trailing);
                }
                change => revise(entry, change),
            }
        }
        if !new.is_empty() {
            let path = self.destination(tested)?;
            let is_config = path == self.config_path;
            let document = self.open(&path)?;
            // Comments with no entry after them would otherwise end up below the new ones.
            let heading =
                document.is_empty().then(|| document.trailing().as_str().unwrap_or_default().to_owned());
            if let Some(heading) = heading.filter(|heading| !heading.trim().is_empty()) {
                document.set_trailing("");
                document.decor_mut().set_prefix(format!("{}\n\n", heading.trim_end()));
            }
            let list = if is_config {
                &mut document["implementations"][&tested.name][KEY]
            } else {
                &mut document[KEY]
            };
            new.iter().for_each(|entry| append(list, entry));
        }
        Ok(complaints)
    }

    /// Writes the files that have changed, and returns them.
    pub fn save(mut self) -> Result<Vec<PathBuf>, SetupError> {
        // Last, or it might name a list that could not be written.
        let config = self.documents.remove_entry(&self.config_path);
        let mut written = Vec::new();
        for (path, (before, document)) in self.documents.into_iter().chain(config) {
            let mut text = document.to_string();
            if before.contains("\r\n") {
                text = text.replace("\r\n", "\n").replace('\n', "\r\n");
            }
            if text != before {
                files::replace(&path, |file| file.write_all(text.as_bytes()))
                    .map_err(|error| SetupError::in_file(&path, format!("cannot write: {error}")))?;
                written.push(path);
            }
        }
        Ok(written)
    }

    fn is_shared(&self, list: &Path, tested: &ImplementationUnderTest) -> bool {
        self.owners.iter().any(|(owner, path)| path == list && *owner != tested.name)
    }

    fn open(&mut self, path: &Path) -> Result<&mut DocumentMut, SetupError> {
        if !self.documents.contains_key(path) {
            let text = if path.exists() {
                files::read_text(path).map_err(|error| SetupError::unreadable(path, &error))?
            } else {
                String::new()
            };
            if path.metadata().is_ok_and(|metadata| metadata.permissions().readonly()) {
                return Err(SetupError::in_file(path, "it is read-only, so nothing was written"));
            }
            let document = text.parse().map_err(|error| SetupError::in_file(path, error))?;
            self.documents.insert(path.to_owned(), (text, document));
        }
        Ok(&mut self.documents.get_mut(path).expect("it has just been read").1)
    }

    /// The list for new entries: the implementation's last, or a new one that `runner.toml` then names.
    fn destination(&mut self, tested: &ImplementationUnderTest) -> Result<PathBuf, SetupError> {
        if let Some(list) = tested.lists.iter().rfind(|list| !self.is_shared(list, tested)) {
            return Ok(list.clone());
        }
        let own: String =
            tested.name.chars().map(|letter| if letter.is_alphanumeric() { letter } else { '-' }).collect();
        let plain = self.is_only_implementation.then(|| "known-failures.toml".to_owned());
        let numbered = (2..).map(|number| format!("known-failures-{own}-{number}.toml"));
        let mut names = plain.into_iter().chain([format!("known-failures-{own}.toml")]).chain(numbered);
        let is_free = |path: &PathBuf| {
            path.symlink_metadata().is_err()
                && !self.documents.contains_key(path)
                && self.owners.iter().all(|(_, list)| list != path)
        };
        let name =
            names.find(|name| is_free(&self.project.locate(name.as_ref()))).expect("the names have no end");

        let config = self.open(&self.config_path.clone())?;
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let all = config.entry("implementations").or_insert(Item::Table(implicit));
        if all.get(&tested.name).is_none() {
            all[&tested.name] =
                if all.is_table() { Item::Table(Table::new()) } else { value(toml_edit::InlineTable::new()) };
        }
        let list = &mut all[&tested.name][KEY];
        if list.is_array_of_tables() {
            // Tables cannot stand beside a file's name, so the entries go among them.
            return Ok(self.config_path.clone());
        }
        if let Some(list) = list.or_insert(value(Array::new())).as_array_mut() {
            list.push(&name);
        }
        Ok(self.project.locate(name.as_ref()))
    }
}

fn append(list: &mut Item, entry: &NewEntry) {
    let mut table = Table::new();
    table.insert(entry.names.0, value(&entry.names.1));
    table.insert("reason", value(&entry.reason));
    state(&mut table, entry.expect, &entry.fields);
    if !entry.pins.is_empty() {
        set(&mut table, "pins", pins(&entry.pins));
    }
    match list.or_insert(Item::ArrayOfTables(ArrayOfTables::new())) {
        Item::ArrayOfTables(tables) => tables.push(table),
        Item::Value(Value::Array(items)) => {
            items.push_formatted(Value::from(table.into_inline_table()).decorated("\n  ", ""));
            items.set_trailing_comma(true);
        }
        _ => unreachable!("the list has been read as one"),
    }
}

fn revise(entry: &mut dyn TableLike, change: Change) {
    match change {
        Change::Remove => {}
        Change::Rename(name) => set(entry, "case", name),
        Change::Restate { name, expect, fields, pin } => {
            set(entry, "case", name);
            state(entry, expect, &fields);
            set(entry, "pins", pins(&[pin.to_string()]));
        }
        Change::Narrow(kept) => set(entry, "pins", pins(&kept)),
        Change::DropPins(gone) => {
            let is_gone = |item: &Value| {
                item.as_str()
                    .and_then(|text| Pin::try_from(text.to_owned()).ok())
                    .is_some_and(|pin| gone.contains(&pin))
            };
            entry
                .get_mut("pins")
                .and_then(Item::as_array_mut)
                .into_iter()
                .for_each(|pins| pins.retain(|item| !is_gone(item)));
        }
    }
}

/// Writes how the cases fall short.
fn state(entry: &mut dyn TableLike, expect: Shortfall, fields: &[String]) {
    match expect {
        Shortfall::Fail => drop(entry.remove("expect")),
        other => set(entry, "expect", format!("{other:?}").to_lowercase()),
    }
    match fields {
        [] => drop(entry.remove("fields")),
        _ => set(entry, "fields", Array::from_iter(fields)),
    }
}

/// Sets a value, and keeps the comments around the one that it replaces.
fn set(entry: &mut dyn TableLike, key: &str, new: impl Into<Value>) {
    let mut new = new.into();
    match entry.get_mut(key).and_then(Item::as_value_mut) {
        Some(old) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        None => drop(entry.insert(key, value(new))),
    }
}

/// Pins with labels stand one a line. Bare ones mean nothing to a reader, and share a line.
fn pins(pins: &[String]) -> Array {
    let mut array = Array::from_iter(pins);
    if pins.iter().any(|pin| pin.contains(' ')) {
        array.iter_mut().for_each(|pin| pin.decor_mut().set_prefix("\n  "));
        array.set_trailing("\n");
        array.set_trailing_comma(true);
    }
    array
}

/// Removes an entry with the comment that stands directly above it. Other comments before it stay, and are
/// returned if no entry follows to carry them.
fn remove(list: &mut Item, position: usize) -> String {
    let text = |raw: Option<&toml_edit::RawString>| {
        raw.and_then(|raw| raw.as_str()).map(|text| text.replace("\r\n", "\n"))
    };
    match list {
        Item::ArrayOfTables(tables) => {
            let before =
                tables.get(position).and_then(|table| text(table.decor().prefix())).unwrap_or_default();
            tables.remove(position);
            // A comment at the top of a file is most likely about the file.
            let end = before.rfind("\n\n").map(|at| at + 1).or((position == 0).then_some(before.len()));
            let kept =
                Some(&before[..end.unwrap_or(0)]).filter(|kept| kept.contains('#')).unwrap_or_default();
            let Some(next) = tables.get_mut(position) else { return kept.to_owned() };
            let own = text(next.decor().prefix()).unwrap_or_else(|| "\n".into());
            let own = if position == 0 && kept.is_empty() { own.trim_start() } else { &own };
            next.decor_mut().set_prefix(format!("{kept}{own}"));
        }
        Item::Value(Value::Array(items)) => {
            // The comment at the end of the line before is kept with the item after it.
            let before = text(items.remove(position).decor().prefix()).unwrap_or_default();
            let kept = before.split('\n').next().filter(|line| line.contains('#')).unwrap_or_default();
            let after_line = |own: String| {
                own.find('\n').map_or_else(|| format!("{kept}\n{own}"), |at| format!("{kept}{}", &own[at..]))
            };
            match items.get_mut(position) {
                _ if !before.contains('\n') => {}
                Some(next) => {
                    let own = after_line(text(next.decor().prefix()).unwrap_or_default());
                    next.decor_mut().set_prefix(own);
                }
                None => items.set_trailing(after_line(text(Some(items.trailing())).unwrap_or_default())),
            }
        }
        _ => {}
    }
    String::new()
}
