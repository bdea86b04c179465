//! Layouts that extend others.

use std::collections::BTreeMap;

use super::written::{Layout, Section};
use crate::{base::text::did_you_mean, model::Strictness, source::Reading};

type Written = BTreeMap<String, Layout>;

/// Compiles the layouts of one document. `outer` is called only if one extends a layout that is not among them.
pub(crate) fn compile_all(
    layouts: &Written,
    outer: impl FnOnce() -> Written,
) -> Result<Vec<super::Layout>, String> {
    let extended = || layouts.iter().filter_map(|(name, layout)| Some((name, layout.extends.as_ref()?)));
    let is_inner = |(name, base): (&String, &String)| name != base && layouts.contains_key(base);
    let outer = if extended().all(is_inner) { Written::new() } else { outer() };
    let compile = |name: &String| {
        let (layout, bases) = flatten(name, layouts, &outer)?;
        let is_only_a_base =
            !layout.has_conditions() && extended().any(|pair| is_inner(pair) && pair.1 == name);
        (!is_only_a_base).then(|| super::Layout::compile(name.clone(), layout, bases)).transpose()
    };
    let compile = |name| compile(name).map_err(|error| format!("layout `{name}`: {error}")).transpose();
    layouts.keys().filter_map(compile).collect()
}

/// The layout `name` of `layouts` with all that it inherits, and the names of its bases among `layouts`.
/// `outer` has the layouts that may be extended besides.
fn flatten(name: &str, layouts: &Written, outer: &Written) -> Result<(Layout, Vec<String>), String> {
    let (mut chain, mut bases) = (vec![&layouts[name]], Vec::new());
    let (mut current, mut scope) = (name, layouts);
    while let Some(base) = chain.last().and_then(|layout| layout.extends.as_deref()) {
        // A layout may have the name of the built-in one that it extends.
        if base == current || !scope.contains_key(base) {
            scope = outer;
        }
        let Some(layout) = scope.get(base) else {
            let advice = did_you_mean(base, layouts.keys().chain(outer.keys()).map(String::as_str));
            return Err(format!("it extends `{base}`, but there is no other layout of that name{advice}"));
        };
        if chain.iter().any(|earlier| std::ptr::eq(*earlier, layout)) {
            return Err(format!("`extends` goes round in a circle at `{base}`"));
        }
        bases.extend(std::ptr::eq(scope, layouts).then(|| base.to_owned()));
        chain.push(layout);
        current = base;
    }
    let mut chain = chain.into_iter().rev().cloned();
    let root = chain.next().expect("the chain starts with the layout itself");
    Ok((chain.try_fold(root, extend)?, bases))
}

fn extend(mut base: Layout, own: Layout) -> Result<Layout, String> {
    let Layout { extends: _, has, equals, files, read, commentary, refuse, sections } = own;
    if !(has.is_empty() && equals.is_empty() && files.is_empty()) {
        // What the base was recognised by is still accounted for.
        base.commentary.extend(base.equals.into_keys());
        (base.has, base.equals, base.files) = (has, equals, files);
        if base.read.parts.is_empty() {
            base.read.marker.clear();
        }
    }
    extend_reading(&mut base.read, read);
    base.commentary.extend(commentary);
    base.refuse.extend(refuse);
    let inherited = base.sections.len();
    for section in sections {
        let is_meant = |other: &&mut Section| {
            (section.cases.is_none() || section.cases == other.cases)
                && (section.title.is_none() || section.title == other.title)
        };
        let meant: Vec<_> = base.sections[..inherited].iter_mut().filter(is_meant).collect();
        if !meant.is_empty() {
            meant.into_iter().for_each(|meant| extend_section(meant, section.clone()));
        } else if section.cases.is_some() && section.expected.is_some() {
            base.sections.push(section);
        } else {
            return Err(
                "one of its sections has the `cases` and `title` of none that it inherits, and a new \
                        section needs `cases`, `input` and `expected`"
                    .to_owned(),
            );
        }
    }
    Ok(base)
}

fn extend_reading(base: &mut Reading, own: Reading) {
    let Reading {
        format,
        types,
        optional,
        columns,
        delimiter,
        comment,
        repeated,
        shared,
        parts,
        join,
        marker,
        list,
        ignore,
    } = own;
    base.types.extend(types);
    base.optional.extend(optional);
    base.repeated.extend(repeated);
    base.shared.extend(shared);
    base.ignore.extend(ignore);
    replace(&mut base.format, format);
    replace(&mut base.columns, columns);
    replace(&mut base.delimiter, delimiter);
    replace(&mut base.comment, comment);
    replace(&mut base.parts, parts);
    replace(&mut base.join, join);
    replace(&mut base.marker, marker);
    replace(&mut base.list, list);
}

fn extend_section(base: &mut Section, own: Section) {
    let Section {
        cases: _,
        title: _,
        has,
        when,
        operation,
        operation_from,
        name,
        unique_names,
        description,
        commentary,
        comments,
        skip,
        input,
        expected,
        also_accept,
        strip_prefix,
        compare,
        rejections,
        rules,
        comparison_from,
        tags,
        references,
        edits,
    } = own;
    base.commentary.extend(commentary);
    base.rules.extend(rules);
    base.tags.extend(tags);
    base.references.extend(references);
    base.edits.extend(edits);
    base.when.extend(when);
    if operation.is_some() || operation_from.is_some() {
        // The field that named the operation is still in the files.
        base.commentary.extend(base.operation_from.take());
        (base.operation, base.operation_from) = (operation, operation_from);
    }
    if compare == Some(Strictness::Exact) {
        base.rejections = None;
    }
    replace(&mut base.has, has);
    base.name = name.or(base.name.take());
    base.input = input.or(base.input.take());
    base.expected = expected.or(base.expected.take());
    base.also_accept = also_accept.or(base.also_accept.take());
    replace(&mut base.unique_names, unique_names);
    replace(&mut base.description, description);
    replace(&mut base.comments, comments);
    replace(&mut base.skip, skip);
    replace(&mut base.strip_prefix, strip_prefix);
    replace(&mut base.compare, compare);
    replace(&mut base.rejections, rejections);
    replace(&mut base.comparison_from, comparison_from);
}

/// Takes `own` if it was given.
fn replace<T: Default + PartialEq>(base: &mut T, own: T) {
    if own != T::default() {
        *base = own;
    }
}
