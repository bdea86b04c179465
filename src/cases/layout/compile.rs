//! From a layout as written to one that can be used, refusing what makes no sense.

use super::{
    Claims, Field, Layout, OperationName, Refusal, Section, Selector, Source, Step, claims::Claim,
    parser::Parser, selector::parse_pointer, written,
};
use crate::{
    base::{TextOrList, files::glob_set, text::did_you_mean},
    model::Comparison,
};

impl Layout {
    /// `layout` holds all that it inherits, and `bases` are its neighbours among those that it extends.
    pub(super) fn compile(name: String, layout: written::Layout, bases: Vec<String>) -> Result<Self, String> {
        if !layout.has_conditions() {
            return Err("it needs `has`, `equals` or `files` to recognise its files by".to_owned());
        }
        layout.read.check().map_err(|error| format!("`read`: {error}"))?;
        let mut conditions = Vec::new();
        let mut claims = Vec::new();
        for pointer in &layout.has {
            conditions.push((parse_pointer(pointer)?, None));
        }
        for (pointer, value) in &layout.equals {
            conditions.push((parse_pointer(pointer)?, Some(value.to_string())));
            claims.push((parse_pointer(pointer)?, Claim::Value));
        }
        for pointer in &layout.commentary {
            claims.push((parse_pointer(pointer)?, Claim::Commentary));
        }
        let (mut sections, mut conditional, mut shared) = (Vec::new(), Vec::new(), Vec::new());
        for section in layout.sections {
            let context = format!("section `{}`", section.cases.as_deref().unwrap_or("?"));
            let (section, selectors) =
                compile_section(sections.len(), section).map_err(|error| format!("{context}: {error}"))?;
            claims.push((section.cases.clone(), Claim::Case(sections.len())));
            // What only such a section read would go unchecked wherever it does not apply.
            if section.has.is_empty() {
                let claim = |selector: &Selector| {
                    let claim =
                        if section.commentary.contains(selector) { Claim::Commentary } else { Claim::Value };
                    (selector.absolute(&section.cases), claim)
                };
                let own: Vec<_> = selectors.iter().map(claim).collect();
                if section.when.is_empty() {
                    claims.extend(own)
                } else {
                    conditional.push((sections.len(), own))
                }
            }
            shared.push(shared_paths(&section, &selectors));
            sections.push(section);
        }
        let case_paths: Vec<_> = sections.iter().map(|section| section.cases.clone()).collect();
        for (section, shared) in sections.iter_mut().zip(shared) {
            section.is_self_contained = shared.is_some_and(|paths| {
                paths.iter().all(|path| case_paths.iter().all(|cases| !overlap(path, cases)))
            });
        }
        for section in &sections {
            if sections.iter().all(|other| other.cases != section.cases || !other.has.is_empty()) {
                return Err(format!(
                    "section `{}`: `has` adds a check to the cases of a section without `has`, and none has the \
                     same `cases`",
                    section.title
                ));
            }
            let lookups =
                section.input.iter().chain(&section.expected).filter_map(|field| field.lookup.as_ref());
            let tables = lookups.map(|lookup| lookup.values.absolute(&section.cases));
            // Where a table is made of cases, claiming it would hide their misspelt fields.
            let holds_no_cases =
                |table: &Vec<Step>| sections.iter().all(|other| !overlap(table, &other.cases));
            claims.extend(tables.filter(holds_no_cases).map(|table| (table, Claim::Value)));
        }
        for (position, own) in &conditional {
            let section = &mut sections[*position];
            section.own_claims = Claims::new(&[&claims[..], own].concat()).into_inner(&section.cases);
        }
        claims.extend(conditional.into_iter().flat_map(|(_, own)| own));
        let files = if layout.files.is_empty() { None } else { Some(glob_set(&layout.files)?) };
        let refusals = layout.refuse.into_iter().map(compile_refusal).collect::<Result<_, _>>()?;
        Ok(Self {
            name,
            bases,
            conditions,
            files,
            reading: layout.read.into(),
            refusals,
            sections,
            claims: Claims::new(&claims),
        })
    }
}

fn compile_refusal(written: written::Refusal) -> Result<Refusal, String> {
    Ok(Refusal {
        at: written.at.iter().map(|pointer| parse_pointer(pointer)).collect::<Result<_, _>>()?,
        equals: written.equals.map(|value| value.to_string()),
        reason: written.reason,
    })
}

/// All that a section's cases read outside themselves, unless they expect some of it or may read anything.
fn shared_paths(section: &Section, selectors: &[Selector]) -> Option<Vec<Vec<Step>>> {
    let expected = || section.expected.iter().chain(section.also_accept.iter().flatten());
    let fields = || section.input.iter().chain(&section.tags).chain(expected());
    let read = selectors.iter().chain(fields().filter_map(|field| Some(&field.lookup.as_ref()?.values)));
    let is_open =
        read.clone().flat_map(|selector| &selector.steps).any(|step| matches!(step, Step::Reference(_)))
            || expected().filter_map(Field::selector).any(|selector| selector.up > 0)
            || fields().any(|field| matches!(field.source, Source::Key(0)));
    let shared = read.filter(|selector| selector.up > 0).map(|selector| selector.absolute(&section.cases));
    (!is_open).then(|| shared.collect())
}

/// Whether one path can lead through, or to, the other.
fn overlap(left: &[Step], right: &[Step]) -> bool {
    left.iter().zip(right).all(|(a, b)| a.name().zip(b.name()).is_none_or(|(a, b)| a == b))
}

/// The section, and every selector in it.
fn compile_section(position: usize, written: written::Section) -> Result<(Section, Vec<Selector>), String> {
    let missing = |key| format!("`{key}` is missing");
    let cases = parse_pointer(&written.cases.ok_or_else(|| missing("cases"))?)?;
    let prefix = written.strip_prefix.unwrap_or_default();
    let references = written.references.iter().map(|text| Selector::parse(text, cases.len()));
    let mut parser =
        Parser { depth: cases.len(), references: references.collect::<Result<_, _>>()?, seen: Vec::new() };
    let names = match written.name {
        None => Vec::new(),
        Some(TextOrList::Text(name)) => vec![name],
        Some(TextOrList::List(names)) => names,
    };
    let mut section = Section {
        position,
        title: written
            .title
            .unwrap_or_else(|| cases.iter().filter_map(Step::name).collect::<Vec<_>>().join("::")),
        cases,
        has: parser.conditions(&written.has)?,
        when: (written.when.into_iter())
            .map(|(text, wanted)| Ok((parser.single(&text)?, wanted)))
            .collect::<Result<_, String>>()?,
        own_claims: None,
        is_self_contained: false,
        operation: match (written.operation, written.operation_from) {
            (Some(name), None) => OperationName::Fixed(name),
            (None, Some(selector)) => OperationName::From(parser.single(&selector)?),
            _ => return Err("give one of `operation` and `operation_from`".to_owned()),
        },
        name: names.iter().map(|text| parser.single(text)).collect::<Result<_, _>>()?,
        unique_names: written.unique_names.unwrap_or(true),
        description: parser.optional(written.description)?,
        commentary: written.commentary.iter().map(|text| parser.selector(text)).collect::<Result<_, _>>()?,
        comments: written.comments.unwrap_or_default(),
        skip: parser.optional(written.skip)?,
        input: parser.fields(written.input.ok_or_else(|| missing("input"))?, "")?,
        expected: parser.fields(written.expected.ok_or_else(|| missing("expected"))?, &prefix)?,
        also_accept: (written.also_accept.into_iter().flatten())
            .map(|fields| parser.fields(fields, &prefix))
            .collect::<Result<_, _>>()?,
        comparison: Comparison::new(written.compare.unwrap_or_default(), written.rejections, written.rules)?,
        comparison_from: parser.optional(written.comparison_from)?,
        tags: written.tags.into_iter().map(|tag| parser.tag(tag)).collect::<Result<_, _>>()?,
        edits: written.edits.into_iter().map(|edit| parser.edit(edit)).collect::<Result<_, _>>()?,
    };
    if section.input.iter().any(|field| field.present || field.any_of || field.tied || field.keep_in_input) {
        return Err("`present`, `any_of`, `tied` and `keep_in_input` are for expected fields only".to_owned());
    }
    if section.also_accept.iter().flatten().any(|field| field.tied) {
        return Err("`tied` is for the fields of `expected` only".to_owned());
    }
    if section.expected.is_empty() {
        return Err("`expected` is empty".to_owned());
    }
    if section.expected.iter().all(|field| field.selector().is_none()) {
        for field in &mut section.expected {
            if let Source::Constant(text) = &mut field.source {
                field.source = Source::Implied(std::mem::take(text));
            }
        }
    }
    let is_unused = |reference: &Selector| parser.seen.iter().all(|used| reference.path_to(used).is_none());
    if let Some(unused) = parser.references.iter().position(is_unused) {
        return Err(format!("no field uses the reference `{}`", written.references[unused]));
    }
    check_rule_places(&section)?;
    withhold(&mut section)?;
    Ok((section, parser.seen))
}

/// Refuses a rule for a member that no case of the section can expect.
fn check_rule_places(section: &Section) -> Result<(), String> {
    let fields = section.expected.iter().chain(section.also_accept.iter().flatten());
    let Some(members) = fields.map(|field| field.target.first()?.name()).collect::<Option<Vec<_>>>() else {
        return Ok(());
    };
    for rule in &section.comparison.rules {
        if let Some(name) = rule.at.first_name().filter(|name| !members.contains(name)) {
            let advice = did_you_mean(name, members);
            return Err(format!("the rule at `{}`: nothing is expected in `{name}`{advice}", rule.at));
        }
    }
    Ok(())
}

/// Keeps expectations and commentary out of the input, even where an input field holds them. Likewise,
/// the whole case as expectation is what the section does not claim for something else.
fn withhold(section: &mut Section) -> Result<(), String> {
    let expected = section.expected.iter().chain(section.also_accept.iter().flatten());
    let expected = expected.filter(|field| !field.keep_in_input).filter_map(Field::selector);
    let secrets: Vec<_> = expected.chain(&section.commentary).chain(&section.comparison_from).collect();
    // Inside another value, these are part of the data. In the whole case, they are the case's own.
    let labels: Vec<_> = section
        .name
        .iter()
        .chain(&section.description)
        .chain(&section.skip)
        .chain(section.tags.iter().filter_map(Field::selector))
        .collect();
    for field in &mut section.input {
        let Source::Selected(selector) = &field.source else { continue };
        let labels = labels.iter().filter(|_| selector.steps.is_empty());
        field.withheld = secrets
            .iter()
            .chain(labels)
            .filter_map(|inner| selector.path_to(inner))
            .map(<[Step]>::to_vec)
            .collect();
        if field.withheld.iter().any(Vec::is_empty) {
            let name = selector.steps.last().and_then(Step::name).unwrap_or(".");
            return Err(format!(
                "`{name}` is input and also expectation or commentary; if that is meant, set `keep_in_input = true` \
                 on the expected field"
            ));
        }
    }
    let inputs = section.input.iter().filter_map(Field::selector);
    let others: Vec<_> =
        inputs.chain(&section.commentary).chain(&section.comparison_from).chain(labels).collect();
    for field in section.expected.iter_mut().filter(|field| !field.keep_in_input) {
        if let Some(whole) = field.selector().filter(|selector| selector.steps.is_empty()) {
            field.withheld =
                others.iter().filter_map(|inner| whole.path_to(inner)).map(<[Step]>::to_vec).collect();
        }
    }
    Ok(())
}
