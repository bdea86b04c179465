//! Variables, and the templates that use them.

use std::{cell::Cell, collections::BTreeMap, sync::Arc};

use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use uuid::Uuid;

use super::{
    Binding,
    evidence::essence,
    host::offered,
    stop::{Stop, Try, brief},
};
use crate::base::limits;

/// The variables of a play.
#[derive(Clone)]
pub struct Scope {
    variables: BTreeMap<String, Arc<Value>>,
    /// The parameters of the routines under way. They hide variables.
    pub(super) parameters: BTreeMap<String, Arc<Value>>,
    pub(super) binding: Arc<Binding>,
    pub(super) seed: [u8; 16],
    time_multiplier: u8,
}

impl Scope {
    pub(super) fn new(binding: Arc<Binding>, time_multiplier: u8) -> Self {
        let seed = Uuid::new_v4().into_bytes();
        Self { variables: BTreeMap::new(), parameters: BTreeMap::new(), binding, seed, time_multiplier }
    }

    /// Random bytes that stay the same throughout the play, from which a binding can derive its keys.
    pub fn seed(&self) -> [u8; 16] {
        self.seed
    }

    /// Sets a variable.
    pub fn set(&mut self, name: &str, value: Value) {
        self.variables.insert(name.to_owned(), Arc::new(value));
    }

    pub(super) fn unset(&mut self, name: &str) {
        self.variables.remove(name);
    }

    /// The value at a path such as `snapshot.content.members.0`. Only the variable itself must exist.
    pub fn get(&self, path: &str) -> Try<&Value> {
        Ok(self.find(path)?.unwrap_or(&Value::Null))
    }

    /// Like [`Scope::get`], but tells what is absent from what is `null`.
    pub(super) fn find(&self, path: &str) -> Try<Option<&Value>> {
        let mut names = path.split('.');
        let root = names.next().unwrap_or_default();
        let variable = self.parameters.get(root).or_else(|| self.variables.get(root));
        let variable = variable.ok_or_else(|| Stop::Unreached(format!("no earlier step gave `{root}`")))?;
        Ok(names.try_fold(&**variable, |value, name| match name.parse::<usize>() {
            Ok(position) if value.is_array() => value.get(position),
            _ => value.get(name),
        }))
    }

    /// A template's value.
    pub fn expand(&self, template: &Value) -> Try<Value> {
        Expansion::new(self).value(template)
    }

    /// A template's value, which must have the type `T`.
    pub fn typed<T: DeserializeOwned>(&self, template: &Value) -> Try<T> {
        Expansion::new(self).typed(template)
    }

    /// A string template's value, as text.
    pub fn text(&self, template: &str) -> Try<String> {
        Expansion::new(self).text(template)
    }
}

/// Whether `name` is that of a function, which stands alone in an object with its argument.
pub(super) fn is_function(binding: &Binding, name: &str) -> bool {
    matches!(name, "$scaled" | "$sum" | "$range" | "$repeat") || binding.find_function(name).is_some()
}

/// A string as it is, and anything else as JSON.
pub(super) fn as_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// One template's expansion, which may not grow without bound.
struct Expansion<'a> {
    scope: &'a Scope,
    bytes: Cell<usize>,
}

impl<'a> Expansion<'a> {
    fn new(scope: &'a Scope) -> Self {
        Self { scope, bytes: Cell::new(0) }
    }

    fn value(&self, template: &Value) -> Try<Value> {
        match template {
            Value::String(text) => match text.strip_prefix("${").and_then(|rest| rest.split_once('}')) {
                Some((expression, "")) => self.evaluate(expression),
                _ => self.text(text).map(Value::from),
            },
            Value::Array(items) => items.iter().map(|item| self.value(item)).collect(),
            Value::Object(members) => match members.iter().next() {
                Some((name, argument)) if members.len() == 1 && is_function(&self.scope.binding, name) => {
                    self.apply(name, argument)
                }
                _ => self.object(members),
            },
            constant => Ok(constant.clone()),
        }
    }

    fn typed<T: DeserializeOwned>(&self, template: &Value) -> Try<T> {
        serde_json::from_value(self.value(template)?)
            .map_err(|error| Stop::error(format_args!("{}: {error}", brief(template))))
    }

    /// A member whose variable is `null` is left out, which is how a routine has optional fields.
    fn object(&self, members: &Map<String, Value>) -> Try<Value> {
        let mut object = Map::new();
        for (name, template) in members {
            let value = self.value(template)?;
            if !value.is_null() || template.is_null() {
                object.insert(name.clone(), value);
            }
        }
        Ok(object.into())
    }

    fn text(&self, mut template: &str) -> Try<String> {
        let mut text = String::new();
        while let Some((before, rest)) = template.split_once("${") {
            let (expression, after) = rest
                .split_once('}')
                .ok_or_else(|| Stop::error(format_args!("{template:?} lacks a closing brace")))?;
            text.extend([before, &as_text(&self.evaluate(expression)?)]);
            template = after;
        }
        Ok(text + template)
    }

    /// What is between `${` and `}`: a path, and perhaps `|` and the JSON to use if nothing is there.
    fn evaluate(&self, expression: &str) -> Try<Value> {
        let (path, default) =
            expression.split_once('|').map_or((expression, None), |(path, json)| (path, Some(json)));
        let value = match path {
            "uuid" => return Ok(Uuid::new_v4().to_string().into()),
            "now" => return Ok(format!("{:.3}", Timestamp::now()).into()),
            _ => self.scope.get(path)?,
        };
        match (value, default, path.split_once('.')) {
            (Value::Null, Some(json), _) => serde_json::from_str(json)
                .map_err(|error| Stop::error(format_args!("the default of `{path}`: {error}"))),
            (_, _, Some(("endpoints", name))) => self.copy(offered(name, value)?),
            (Value::Null, None, Some((root, rest))) => Err(Stop::Unmet(format!(
                "`{root}` has no `{rest}`: {}",
                brief(&essence(self.scope.get(root)?))
            ))),
            _ => self.copy(value),
        }
    }

    fn copy(&self, value: &Value) -> Try<Value> {
        let text = value.to_string();
        self.bytes.set(self.bytes.get() + text.len());
        if self.bytes.get() > limits::CASE_BYTES {
            let limit = limits::mebibytes(limits::CASE_BYTES);
            return Err(Stop::error(format_args!("a template grows past the limit of {limit}")));
        }
        // Reading the text back applies the parser's limit on depth.
        serde_json::from_str(&text).map_err(Stop::error)
    }

    fn apply(&self, function: &str, argument: &Value) -> Try<Value> {
        if let Some(function) = self.scope.binding.find_function(function) {
            return function(self.scope, self.value(argument)?);
        }
        Ok(match function {
            "$scaled" => {
                (u64::from(self.typed::<u32>(argument)?) * u64::from(self.scope.time_multiplier)).into()
            }
            "$range" => {
                let (first, last): (u16, u16) = self.typed(argument)?;
                (first..=last).collect()
            }
            "$repeat" => {
                let (item, times): (Value, u16) = self.typed(argument)?;
                (0..times).map(|_| self.copy(&item)).collect::<Try<_>>()?
            }
            _ => {
                // `$sum`. The terms come from the implementation, so a wrong one is its failure.
                let terms: Vec<Value> = self.typed(argument)?;
                let sum = terms.iter().try_fold(0_i64, |sum, term| sum.checked_add(term.as_i64()?));
                sum.ok_or_else(|| Stop::Unmet(format!("cannot add up {}", brief(&Value::from(terms)))))?
                    .into()
            }
        })
    }
}
