//! The selectors, fields and edits of one section, from how they are written.

use super::{
    Edit, Field, Lookup, Selector, Source, Step,
    selector::{parse_steps, wildcards},
    written::{self, Fields},
};
use crate::base::TextOr;

pub(super) struct Parser {
    /// How many levels below the root the cases lie.
    pub depth: usize,
    pub references: Vec<Selector>,
    /// Every selector so far that reads a value, and so claims it.
    pub seen: Vec<Selector>,
}

impl Parser {
    pub fn selector(&mut self, text: &str) -> Result<Selector, String> {
        let selector = self.unclaimed(text)?;
        self.seen.push(selector.clone());
        Ok(selector)
    }

    fn unclaimed(&self, text: &str) -> Result<Selector, String> {
        let mut selector = Selector::parse(text, self.depth)?;
        for reference in &self.references {
            if reference.path_to(&selector).is_some()
                && let Some(name) = reference.steps.last().and_then(Step::name)
            {
                selector.steps[reference.steps.len() - 1] = Step::Reference(name.to_owned());
            }
        }
        Ok(selector)
    }

    pub fn single(&mut self, text: &str) -> Result<Selector, String> {
        without_wildcards(self.selector(text)?, text)
    }

    /// Asking whether a value is there does not read it, and so does not claim it.
    pub fn conditions(&self, texts: &[String]) -> Result<Vec<Selector>, String> {
        texts.iter().map(|text| without_wildcards(self.unclaimed(text)?, text)).collect()
    }

    pub fn optional(&mut self, text: Option<String>) -> Result<Option<Selector>, String> {
        text.map(|text| self.single(&text)).transpose()
    }

    pub fn fields(&mut self, fields: Fields, prefix: &str) -> Result<Vec<Field>, String> {
        let selecting =
            |from, target| written::Field { from: Some(from), target, ..written::Field::default() };
        let written = match fields {
            Fields::Whole(from) => vec![TextOr::Table(selecting(from, Some(String::new())))],
            Fields::One(field) => {
                vec![TextOr::Table(written::Field {
                    target: field.target.or_else(|| Some(String::new())),
                    ..*field
                })]
            }
            Fields::List(fields) => fields,
        };
        let mut fields = Vec::new();
        for field in written {
            let mut field = match field {
                TextOr::Text(from) => selecting(from, None),
                TextOr::Table(field) => field,
            };
            let default = field.default.take();
            let field = self.field(field, prefix)?;
            if let Some(default) = default {
                if wildcards(&field.target) > 0 {
                    return Err("a field with `*` cannot have a `default`".to_owned());
                }
                fields.push(Field::plain(Source::Implied(default.to_string()), field.target.clone()));
            }
            fields.push(field);
        }
        Ok(fields)
    }

    fn field(&mut self, field: written::Field, prefix: &str) -> Result<Field, String> {
        if field.suffices && field.value.is_none() {
            return Err("`suffices` needs `value`".to_owned());
        }
        let (source, steps) = match (&field.from, field.value, field.key, &field.target) {
            (Some(from), None, None, _) => {
                let selector = self.selector(from)?;
                (Source::Selected(selector.clone()), selector.steps)
            }
            (None, Some(value), None, Some(_)) if field.suffices => {
                (Source::Implied(value.to_string()), Vec::new())
            }
            (None, Some(value), None, Some(_)) => (Source::Constant(value.to_string()), Vec::new()),
            (None, None, Some(key), Some(_)) => match Selector::parse(&key, self.depth)? {
                Selector { up, steps } if steps.is_empty() && up < self.depth => (Source::Key(up), steps),
                _ => return Err(format!("`key` must be `.`, `..` or the like, below the root, not `{key}`")),
            },
            _ => return Err("a field needs either `from`, or `as` with one of `value` and `key`".to_owned()),
        };
        let target = match &field.target {
            Some(target) => parse_steps(target)?,
            None => default_target(&steps, prefix),
        };
        if wildcards(&target) != wildcards(&steps) {
            return Err(format!("`as` needs one `*` for each in `{}`", field.from.unwrap_or_default()));
        }
        let lookup = match (field.lookup, field.by) {
            (Some(values), by) => Some(self.lookup(&values, by)?),
            (None, Some(_)) => return Err("`by` needs `lookup`".to_owned()),
            (None, None) => None,
        };
        if !field.has.is_empty() && !field.keep_in_input {
            return Err("`has` on a field needs `keep_in_input`, or the value could go unread".to_owned());
        }
        Ok(Field {
            has: self.conditions(&field.has)?,
            lookup,
            map: field.map.into_iter().map(|(word, value)| (word, value.to_string())).collect(),
            present: field.present,
            any_of: field.any_of && !field.tied,
            tied: field.tied,
            keep_in_input: field.keep_in_input,
            ..Field::plain(source, target)
        })
    }

    /// A field that is a whole value by itself.
    pub fn tag(&mut self, tag: TextOr<written::Field>) -> Result<Field, String> {
        let field = match tag {
            TextOr::Text(from) => written::Field { from: Some(from), ..written::Field::default() },
            TextOr::Table(field) => field,
        };
        self.field(written::Field { target: field.from.is_none().then(String::new), ..field }, "")
    }

    fn lookup(&self, text: &str, by: Option<String>) -> Result<Lookup, String> {
        let values = self.unclaimed(text)?;
        if wildcards(&values.steps) != 1 {
            return Err(format!("the lookup `{text}` needs exactly one `*`"));
        }
        Ok(Lookup { values, by })
    }

    pub fn edit(&mut self, edit: written::Edit) -> Result<Edit, String> {
        let names = |path: &str| {
            let names: Option<_> =
                parse_steps(path)?.iter().map(|step| step.name().map(String::from)).collect();
            names.ok_or_else(|| format!("`{path}` must be one place, so it cannot hold `*`"))
        };
        Ok(Edit {
            target: names(&edit.target)?,
            original: edit.original.as_deref().map(names).transpose()?,
            path: self.optional(edit.path)?,
            remove: self.optional(edit.remove)?,
            set: self.optional(edit.set)?,
            value: self.optional(edit.value)?,
        })
    }
}

fn without_wildcards(selector: Selector, text: &str) -> Result<Selector, String> {
    match wildcards(&selector.steps) {
        0 => Ok(selector),
        _ => Err(format!("`{text}` must select one value, so it cannot hold `*`")),
    }
}

/// The selector's last segment, or all from the one before its first `*`.
fn default_target(steps: &[Step], prefix: &str) -> Vec<Step> {
    let start = steps.iter().position(|step| *step == Step::Each).unwrap_or(steps.len()).saturating_sub(1);
    let rename = |step: &Step| match step.name() {
        Some(name) => Step::Name(name.strip_prefix(prefix).unwrap_or(name).to_owned()),
        None => Step::Each,
    };
    steps[start..].iter().map(rename).collect()
}
