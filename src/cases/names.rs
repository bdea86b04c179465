//! Case names: stable, unique within a file, printable and of bounded length.

use std::collections::HashMap;

use sha2::{Digest, Sha256};

use super::{Content, Extent, Slot};
use crate::base::FileError;
use crate::{
    base::{limits, text::printable},
    json::Document,
};

/// Joins a file's label and the parts that name something in it.
pub(super) fn join<'a>(label: &str, parts: impl Iterator<Item = &'a str>) -> String {
    let mut name = String::with_capacity(label.len() + 32);
    name.push_str(label);
    for part in parts.filter(|part| !part.is_empty()) {
        name.push_str("::");
        name.push_str(&printable(part));
    }
    // libtest pads every name to the longest.
    let own = &name[label.len()..];
    if own.len() > limits::NAME_CHARS
        && let Some((end, _)) = own.char_indices().nth(limits::NAME_CHARS)
    {
        let mark = hex::encode(&Sha256::digest(own)[..4]);
        name.truncate(label.len() + end);
        name.push('~');
        name.push_str(&mark);
    }
    // Test runners trim the names that they read from a listing.
    name.truncate(name.trim_end().len());
    name
}

/// Numbers each repeat of a name, and makes it an error where the layout wants names unique.
pub(super) fn make_unique(cases: &mut [Slot<'_>], document: &Document) {
    let mut firsts = HashMap::with_capacity(cases.len());
    let mut repeats = Vec::new();
    for (position, case) in cases.iter().enumerate() {
        let first = *firsts.entry(case.name.as_str()).or_insert(position);
        if first != position {
            repeats.push((position, first));
        }
    }
    let mut numbers = HashMap::new();
    let mut renames = Vec::new();
    for (position, first) in repeats {
        let number = numbers.entry(first).or_insert(1);
        let name = loop {
            *number += 1;
            let name = format!("{}#{number}", cases[first].name);
            if !firsts.contains_key(name.as_str()) {
                break name;
            }
        };
        renames.push((position, first, name));
    }
    for (position, first, name) in renames {
        cases[position].name = name;
        if let (Content::InFile(earlier), Content::InFile(place)) =
            (&cases[first].content, &cases[position].content)
            && place.section.unique_names
        {
            let location = |place: &super::Place<'_>| document.location(document.value(place.span));
            let earlier = location(earlier).map(|location| location.to_string()).unwrap_or_default();
            let message =
                format!("repeated id: the case at {earlier} has the same name; rename one of the two");
            cases[position].content =
                Content::broken(FileError { location: location(place), message }, Extent::Case);
        }
    }
}
