//! YAML.

use std::{
    borrow::Cow,
    collections::{HashMap, HashSet},
    rc::Rc,
};

use granit_parser::{Event, Parser, ScalarStyle, Tag};

use super::{Syntax, scalar};
use crate::{
    base::limits,
    json::{Builder, Kind, Raw},
    source::{Reading, reading::Type},
};

/// The member that holds a tag of the file's own, such as `!code`.
const TAG: &str = "__tag__";
/// Anchors and aliases may copy as much as one case may hold, and this many times the file's size.
const ALIAS_FACTOR: usize = 16;

#[derive(Clone)]
struct Scalar<'t> {
    text: Cow<'t, str>,
    is_plain: bool,
    tag: Option<Cow<'t, Tag>>,
}

/// What an anchor stands for. A scalar takes its type from each place where it is used.
enum Anchored<'t> {
    Scalar(Scalar<'t>),
    Json(String),
}

/// A mapping or sequence that is being written.
struct Open {
    is_mapping: bool,
    /// Whether it stands inside an object that holds its tag.
    is_wrapped: bool,
    anchor: usize,
    /// Where it starts in the JSON.
    start: usize,
    /// The type that the layout gives to all in it.
    kind: Option<Type>,
    next: Next,
    /// The JSON of what `<<` merges in, and where in the file that is.
    merged: Vec<(String, usize)>,
}

#[derive(Clone, Copy)]
enum Next {
    Name,
    Value(Option<Type>),
    /// The value of `<<`: where it will start in the JSON, and where the key is in the file.
    Merged(usize, usize),
}

struct Writer<'a> {
    reading: &'a Reading,
    out: &'a mut Builder,
    open: Vec<Open>,
    anchors: HashMap<usize, Rc<Anchored<'a>>>,
    /// How many more bytes may be copied.
    allowance: usize,
}

pub(super) fn write(text: &str, is_list: bool, reading: &Reading, out: &mut Builder) -> Result<(), Syntax> {
    out.push(if is_list { "[" } else { "" });
    let allowance = (limits::CASE_BYTES + ALIAS_FACTOR * text.len()).min(limits::FILE_BYTES);
    let mut writer = Writer { reading, out, open: Vec::new(), anchors: HashMap::new(), allowance };
    let mut documents = 0;
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| {
            (error.marker().byte_offset().unwrap_or_default(), format!("not valid YAML: {}", error.info()))
        })?;
        let at = span.start.byte_offset().unwrap_or_default();
        if writer.open.is_empty() && event.is_node() {
            // A `---` at the end of a file starts a document with nothing in it.
            if matches!(event, Event::Scalar { style: ScalarStyle::Plain { implicit: true, .. }, .. }) {
                continue;
            }
            documents += 1;
            if documents > 1 && !is_list {
                let advice = "to read a list of them, give the layout `read.format = \"yaml-documents\"`";
                return Err((at, format!("a second YAML document starts here; {advice}")));
            }
        }
        writer.take(event, at).map_err(|message| (at, message))?;
    }
    if documents == 0 {
        return Err((0, "the file is empty".to_owned()));
    }
    out.push(if is_list { "]" } else { "" });
    Ok(())
}

impl<'a> Writer<'a> {
    fn take(&mut self, event: Event<'a>, at: usize) -> Result<(), String> {
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                let is_empty = matches!(style, ScalarStyle::Plain { implicit: true, .. });
                let scalar = Scalar { text: if is_empty { "".into() } else { value }, is_plain, tag };
                self.scalar(&scalar, at);
                if anchor_id != 0 {
                    self.anchors.insert(anchor_id, Rc::new(Anchored::Scalar(scalar)));
                }
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, at)?,
            Event::MappingStart { anchor_id, tag, .. } => self.start(true, anchor_id, tag.as_deref(), at)?,
            Event::SequenceStart { anchor_id, tag, .. } => {
                self.start(false, anchor_id, tag.as_deref(), at)?
            }
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => self.end()?,
            _ => {}
        }
        Ok(())
    }

    fn alias(&mut self, anchor: usize, at: usize) -> Result<(), String> {
        let anchored = self
            .anchors
            .get(&anchor)
            .ok_or("this alias lies inside its own anchor, and JSON has no cycles")?;
        match &*Rc::clone(anchored) {
            Anchored::Scalar(scalar) => {
                self.spend(scalar.text.len())?;
                self.scalar(scalar, at);
            }
            Anchored::Json(json) => {
                self.spend(json.len())?;
                self.kind_of_value()?;
                self.out.at(at).push(json);
                self.after_value();
            }
        }
        Ok(())
    }

    fn spend(&mut self, bytes: usize) -> Result<(), String> {
        self.allowance = self.allowance.checked_sub(bytes).ok_or_else(|| {
            let limit = limits::mebibytes(limits::CASE_BYTES);
            format!("the aliases expand past the limit of {limit} and {ALIAS_FACTOR} times the file's size")
        })?;
        Ok(())
    }

    /// The type that the layout gives to the next value. It is an error if a name is due.
    fn kind_of_value(&self) -> Result<Option<Type>, &'static str> {
        match self.open.last().map(|open| open.next) {
            Some(Next::Name) => Err("this key is a list or a mapping, but a key in JSON is text"),
            Some(Next::Value(kind)) => Ok(kind),
            _ => Ok(None),
        }
    }

    fn scalar(&mut self, Scalar { text, is_plain, tag }: &Scalar<'_>, at: usize) {
        let Ok(given) = self.kind_of_value() else { return self.name(text, *is_plain, at) };
        self.out.at(at);
        let own_tag = own_tag(tag.as_deref());
        if let Some(name) = own_tag {
            self.out.push("{").name(TAG).string(name).push(",\"value\":");
        }
        let tagged = tag.as_deref().filter(|_| own_tag.is_none()).map(|tag| match tag.core_suffix() {
            Some("int" | "float") => Some(Type::Number),
            Some("bool") => Some(Type::Boolean),
            Some("null") => None,
            _ => Some(Type::Text),
        });
        match (given.or(tagged.flatten()), tagged) {
            (Some(kind), _) => scalar::write(text, kind, self.out),
            (None, Some(_)) => _ = self.out.push("null"),
            (None, None) => match plain_value(text).filter(|_| *is_plain) {
                Some(json) => _ = self.out.push(json),
                None => _ = self.out.string(text),
            },
        }
        self.out.push(if own_tag.is_some() { "}" } else { "" });
        self.after_value();
    }

    fn name(&mut self, name: &str, is_plain: bool, at: usize) {
        let Some(open) = self.open.last_mut() else { return };
        if is_plain && name == "<<" {
            open.next = Next::Merged(self.out.json().len(), at);
        } else {
            open.next = Next::Value(self.reading.types.get(name).copied().or(open.kind));
            self.out.at(at).name(name);
        }
    }

    fn after_value(&mut self) {
        let Some(open) = self.open.last_mut().filter(|open| open.is_mapping) else { return };
        if let Next::Merged(start, at) = open.next {
            open.merged.push((self.out.cut(start).trim_start_matches(',').to_owned(), at));
        }
        open.next = Next::Name;
    }

    fn start(&mut self, is_mapping: bool, anchor: usize, tag: Option<&Tag>, at: usize) -> Result<(), String> {
        let kind = self.kind_of_value()?;
        let start = self.out.at(at).json().len();
        let tag = own_tag(tag);
        match (tag, is_mapping) {
            (Some(name), true) => self.out.push("{").name(TAG).string(name),
            (Some(name), false) => self.out.push("{").name(TAG).string(name).push(",\"value\":["),
            (None, _) => self.out.push(if is_mapping { "{" } else { "[" }),
        };
        let next = if is_mapping { Next::Name } else { Next::Value(kind) };
        let is_wrapped = tag.is_some() && !is_mapping;
        self.open.push(Open { is_mapping, is_wrapped, anchor, start, kind, next, merged: Vec::new() });
        Ok(())
    }

    fn end(&mut self) -> Result<(), String> {
        let Some(open) = self.open.pop() else { return Ok(()) };
        if !open.merged.is_empty() {
            self.merge(&open)?;
        }
        self.out.push(if open.is_mapping { "}" } else { "]" }).push(if open.is_wrapped { "}" } else { "" });
        if open.anchor != 0 {
            self.spend(self.out.json().len() - open.start)?;
            let json = self.out.json()[open.start..].to_owned();
            self.anchors.insert(open.anchor, Rc::new(Anchored::Json(json)));
        }
        self.after_value();
        Ok(())
    }

    /// Adds the members that the mapping does not have itself. Of several with one name, the first holds.
    fn merge(&mut self, open: &Open) -> Result<(), String> {
        let own = self.out.json()[open.start..].to_owned() + "}";
        let mut names: HashSet<_> = Raw::trusted(&own).children().map(|member| member.key.token()).collect();
        for (json, at) in &open.merged {
            let value = Raw::trusted(json);
            let items = value.children().map(|item| item.value);
            for mapping in if value.kind() == Kind::Array { items.collect() } else { vec![value] } {
                if mapping.kind() != Kind::Object {
                    return Err("the `<<` of the mapping that ends here must hold mappings".to_owned());
                }
                for member in mapping.children().filter(|member| names.insert(member.key.token())) {
                    self.out.at(*at).push(member.start().text()).push(":").push(member.value.text());
                }
            }
        }
        Ok(())
    }
}

/// The name of a tag that is not one of YAML's.
fn own_tag(tag: Option<&Tag>) -> Option<&str> {
    let is_own = |tag: &&Tag| tag.suffix_in_namespace("tag:yaml.org,2002:").is_none();
    tag.filter(is_own).map(Tag::suffix).filter(|name| !matches!(*name, "" | "!"))
}

/// The JSON of an unquoted scalar that is a boolean, null or a decimal number in every version of YAML, and
/// that loses no character by it. So `no`, `00`, `1e5` and `0x1F` stay text.
fn plain_value(text: &str) -> Option<&str> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some("null"),
        "true" | "True" | "TRUE" => Some("true"),
        "false" | "False" | "FALSE" => Some("false"),
        _ if !text.starts_with(|first: char| first.is_ascii_digit() || first == '-') => None,
        _ => {
            let is_float_in_all =
                |(digits, power): (&str, &str)| digits.contains('.') && power.starts_with(['+', '-']);
            let is_number = scalar::number(text).is_some_and(|number| number == text);
            (is_number && text.split_once(['e', 'E']).is_none_or(is_float_in_all)).then_some(text)
        }
    }
}
