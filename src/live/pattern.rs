//! Matching a value against a pattern.
//!
//! Variables are compared as data. Nothing that an implementation sent is ever read as a pattern.

use std::{cell::RefCell, cmp::Ordering, collections::HashMap};

use regex::Regex;
use serde_json::{Map, Value, json};

use super::{
    Binding,
    evidence::essence,
    scope::{Scope, is_function},
    stop::{Stop, Try, brief},
};
use crate::json::{order_numbers, same_number};

/// The most patterns in an `$unordered`, whose search is factorial at worst.
const MOST_UNORDERED: usize = 8;

thread_local! {
    /// A `where` is held against every message of a channel, and compiling costs far more than matching.
    static REGEXES: RefCell<HashMap<String, Regex>> = RefCell::default();
}

/// The first way in which a value differs from a pattern.
#[derive(Debug)]
pub(super) struct Mismatch {
    /// The way down to the difference, such as `.members.0`.
    pub path: String,
    pub wanted: String,
    pub got: String,
}

type Verdict = Try<Option<Mismatch>>;

/// Refuses a broken pattern before it is used. Matching stops at the first difference, so it may never
/// come to the broken part, and then "nothing matches" would be true of anything.
pub(super) fn validate(binding: &Binding, pattern: &Value) -> Result<(), String> {
    let validate = |pattern| validate(binding, pattern);
    let members = match pattern {
        Value::Array(patterns) => return patterns.iter().try_for_each(validate),
        Value::Object(members) => members,
        _ => return Ok(()),
    };
    members.iter().try_for_each(|(name, argument)| {
        let is_template = argument.is_object() || argument.as_str().is_some_and(|text| text.contains("${"));
        let needs = |holds: bool, what: &str| if holds { Ok(()) } else { Err(format!("{name} {what}")) };
        match name.as_str() {
            name if is_function(binding, name) => needs(members.len() == 1, "must stand alone in its object"),
            "$all" | "$any" if *argument == json!([]) => needs(false, "of no patterns checks nothing"),
            "$unordered" if argument.get(MOST_UNORDERED).is_some() => {
                needs(false, &format!("takes at most {MOST_UNORDERED} patterns"))
            }
            "$all" | "$any" | "$unordered" | "$stages" => {
                needs(argument.is_array(), "takes a list of patterns").and_then(|()| validate(argument))
            }
            "$gt" | "$ge" | "$lt" | "$le" => needs(is_template || argument.is_number(), "takes a number"),
            "$type" | "$mentions" | "$regex" if is_template => Ok(()),
            "$type" | "$mentions" | "$regex" => {
                let text = argument.as_str().ok_or_else(|| format!("{name} takes a string"))?;
                text_operator(name, text, &Value::Null).map(drop)
            }
            "$not" | "$each" | "$contains" | "$json" | "$length" => validate(argument),
            _ => needs(!name.starts_with('$'), "is not an operator").and_then(|()| validate(argument)),
        }
    })
}

/// Whether an absent value can match `pattern` through a `$not`, though no `$any` lists `null`.
pub(super) fn only_denies(pattern: &Value) -> bool {
    let list = |name| pattern[name].as_array().into_iter().flatten();
    pattern.get("$not").is_some()
        || list("$all").any(only_denies)
        || (list("$any").any(only_denies) && !list("$any").any(Value::is_null))
}

/// `pattern` must have been [validated](validate).
pub(super) fn matches(scope: &Scope, pattern: &Value, value: &Value) -> Try<bool> {
    Ok(mismatch(scope, pattern, value)?.is_none())
}

pub(super) fn mismatch(scope: &Scope, pattern: &Value, value: &Value) -> Verdict {
    match pattern {
        Value::Object(members) if !members.keys().any(|name| is_function(&scope.binding, name)) => {
            object(scope, members, value)
        }
        Value::Array(patterns) => match value.as_array() {
            Some(items) if items.len() == patterns.len() => each(scope, patterns.iter().zip(items)),
            _ => Ok(differs(format!("a list of {}", patterns.len()), value)),
        },
        template => {
            let expected = scope.expand(template)?;
            Ok(if is_equal(&expected, value) { None } else { differs(shown(&expected), value) })
        }
    }
}

fn object(scope: &Scope, members: &Map<String, Value>, value: &Value) -> Verdict {
    let only_operators = !members.is_empty() && members.keys().all(|name| name.starts_with('$'));
    if !only_operators && !value.is_object() {
        return Ok(differs("an object".into(), value));
    }
    first(members.iter().map(|(name, pattern)| {
        if name.starts_with('$') {
            operator(scope, name, pattern, value)
        } else {
            Ok(mismatch(scope, pattern, &value[name])?.map(|mismatch| mismatch.under(name)))
        }
    }))
}

fn operator(scope: &Scope, name: &str, argument: &Value, value: &Value) -> Verdict {
    let patterns = argument.as_array().map_or(&[][..], Vec::as_slice);
    let compare = |holds: fn(Ordering) -> bool| {
        Ok::<_, Stop>(order(value, &scope.expand(argument)?).is_some_and(holds))
    };
    let holds = match (name, value.as_array()) {
        ("$all", _) => return first(patterns.iter().map(|pattern| mismatch(scope, pattern, value))),
        ("$any", _) => any(patterns.iter().map(|pattern| matches(scope, pattern, value)))?,
        ("$not", _) => !matches(scope, argument, value)?,
        ("$gt", _) => compare(Ordering::is_gt)?,
        ("$ge", _) => compare(Ordering::is_ge)?,
        ("$lt", _) => compare(Ordering::is_lt)?,
        ("$le", _) => compare(Ordering::is_le)?,
        ("$type" | "$mentions" | "$regex", _) => {
            text_operator(name, &scope.typed::<String>(argument)?, value).map_err(Stop::error)?
        }
        ("$json", _) => match value.as_str().map(serde_json::from_str) {
            Some(Ok(inner)) => return mismatch(scope, argument, &inner),
            _ => return Ok(differs("a string of JSON".into(), value)),
        },
        ("$length", Some(items)) => {
            return Ok(
                mismatch(scope, argument, &items.len().into())?.map(|mismatch| mismatch.under("length"))
            );
        }
        ("$each", Some(items)) => return each(scope, items.iter().map(|item| (argument, item))),
        ("$contains", Some(items)) => any(items.iter().map(|item| matches(scope, argument, item)))?,
        ("$unordered", Some(items)) => is_permutation(scope, patterns, items)?,
        ("$stages", Some(items)) => is_staged(scope, patterns, items)?,
        _ => return Ok(differs("a list".into(), value)),
    };
    if holds {
        return Ok(None);
    }
    let argument = scope.expand(argument).unwrap_or_else(|_| argument.clone());
    Ok(differs(format!("{name} {}", brief(&argument)), value))
}

fn text_operator(name: &str, argument: &str, value: &Value) -> Result<bool, String> {
    match (name, argument) {
        ("$type", "string") => Ok(value.is_string()),
        ("$type", "integer") => Ok(value.is_u64() || value.is_i64()),
        ("$type", "boolean") => Ok(value.is_boolean()),
        ("$type", "array") => Ok(value.is_array()),
        ("$type", "object") => Ok(value.is_object()),
        ("$type", _) => Err(format!("$type is string, integer, boolean, array or object, not {argument:?}")),
        ("$mentions", "") => Err("$mentions of no text checks nothing".into()),
        ("$mentions", _) => Ok(value.to_string().contains(argument)),
        _ => REGEXES.with_borrow_mut(|regexes| {
            if !regexes.contains_key(argument) {
                regexes.insert(argument.to_owned(), Regex::new(argument).map_err(|error| error.to_string())?);
            }
            Ok(value.as_str().is_some_and(|text| regexes[argument].is_match(text)))
        }),
    }
}

/// Whether each item can be paired with a pattern of its own.
fn is_permutation(scope: &Scope, patterns: &[Value], items: &[Value]) -> Try<bool> {
    fn pairs(candidates: &[Vec<bool>], taken: u32) -> bool {
        candidates.split_first().is_none_or(|(fits, rest)| {
            (0..fits.len())
                .any(|item| fits[item] && taken & (1 << item) == 0 && pairs(rest, taken | (1 << item)))
        })
    }
    let fits = |pattern| items.iter().map(|item| matches(scope, pattern, item)).collect();
    Ok(items.len() == patterns.len() && pairs(&patterns.iter().map(fits).collect::<Try<Vec<_>>>()?, 0))
}

/// Whether each item is at one of the stages, and never at an earlier one than the item before.
fn is_staged(scope: &Scope, mut stages: &[Value], items: &[Value]) -> Try<bool> {
    for item in items {
        loop {
            let Some((stage, later)) = stages.split_first() else { return Ok(false) };
            if matches(scope, stage, item)? {
                break;
            }
            stages = later;
        }
    }
    Ok(true)
}

fn is_equal(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => same_number(&left.to_string(), &right.to_string()),
        (Value::Array(left), Value::Array(right)) => {
            left.len() == right.len() && left.iter().zip(right).all(|(left, right)| is_equal(left, right))
        }
        (Value::Object(left), Value::Object(right)) => {
            left.len() == right.len()
                && left.iter().all(|(name, left)| right.get(name).is_some_and(|right| is_equal(left, right)))
        }
        _ => left == right,
    }
}

fn order(left: &Value, right: &Value) -> Option<Ordering> {
    order_numbers(&left.as_number()?.to_string(), &right.as_number()?.to_string())
}

fn each<'a>(scope: &Scope, pairs: impl Iterator<Item = (&'a Value, &'a Value)>) -> Verdict {
    first(pairs.enumerate().map(|(position, (pattern, item))| {
        Ok(mismatch(scope, pattern, item)?.map(|mismatch| mismatch.under(position)))
    }))
}

fn first(mut verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    verdicts.find_map(Result::transpose).transpose()
}

fn any(mut trials: impl Iterator<Item = Try<bool>>) -> Try<bool> {
    trials.find(|trial| *trial != Ok(false)).unwrap_or(Ok(false))
}

fn differs(wanted: String, value: &Value) -> Option<Mismatch> {
    Some(Mismatch::new(wanted, shown(value)))
}

fn shown(value: &Value) -> String {
    if value.is_null() { "nothing".into() } else { brief(&essence(value)) }
}

impl Mismatch {
    pub fn new(wanted: String, got: String) -> Self {
        Self { path: String::new(), wanted, got }
    }

    fn under(self, name: impl std::fmt::Display) -> Self {
        Self { path: format!(".{name}{}", self.path), ..self }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn scope() -> Scope {
        let mut scope = Scope::new(Default::default(), 3);
        scope.set("reply", json!({"seq": 7, "trap": {"$not": null}}));
        scope
    }

    #[test]
    fn each_operator_accepts_and_refuses() {
        for (pattern, accepted, refused) in [
            (json!({"a": 1, "b": null}), json!({"a": 1.0, "c": 2}), json!({"a": 1, "b": 0})),
            (json!({"a": null}), json!({}), json!(null)),
            (json!([1, {}]), json!([1, {"a": 1}]), json!([1, {}, 2])),
            (json!("n${reply.seq}"), json!("n7"), json!("n8")),
            (json!("${reply.none|0}"), json!(0), json!(null)),
            (json!({"$sum": ["${reply.seq}", 1]}), json!(8), json!(7)),
            (json!({"$scaled": 2}), json!(6), json!(2)),
            (json!({"$gt": u64::MAX - 1}), json!(u64::MAX), json!(u64::MAX - 1)),
            (json!({"$ge": 1, "$lt": 2}), json!(1), json!(2)),
            (json!({"$le": 1}), json!(1), json!("1")),
            (json!({"$any": [1, 2]}), json!(2), json!(3)),
            (json!({"$all": [{"$gt": 1}, {"$not": 3}]}), json!(2), json!(3)),
            (json!({"$type": "integer"}), json!(1), json!(1.5)),
            (json!({"$type": "boolean"}), json!(false), json!(0)),
            (json!({"$regex": "^a+$"}), json!("aa"), json!("ab")),
            (json!({"$mentions": "x"}), json!({"a": ["x"]}), json!({"a": ["y"]})),
            (json!({"$json": {"a": 1}}), json!(r#"{"a": 1}"#), json!({"a": 1})),
            (json!({"$length": {"$gt": 1}}), json!([1, 1]), json!([1])),
            (json!({"$range": [9, 11]}), json!([9, 10, 11]), json!([9, 10])),
            (json!({"$repeat": [1, 2]}), json!([1, 1.0]), json!([1])),
            (json!({"$each": 1}), json!([1, 1]), json!([1, 2])),
            (json!({"$contains": 2}), json!([1, 2]), json!([])),
            (json!({"$unordered": [{"$gt": 0}, 1]}), json!([1, 2]), json!([2, 2])),
            (json!({"$stages": [1, 2, 3]}), json!([1, 1, 3]), json!([1, 3, 2])),
            (json!("${reply.trap}"), json!({"$not": null}), json!("anything")),
        ] {
            assert_eq!(validate(&Binding::default(), &pattern), Ok(()));
            assert_eq!(matches(&scope(), &pattern, &accepted), Ok(true), "{pattern} on {accepted}");
            assert_eq!(matches(&scope(), &pattern, &refused), Ok(false), "{pattern} on {refused}");
        }
    }

    #[test]
    fn a_broken_pattern_is_not_satisfied_by_negating_it() {
        for broken in [json!("${unset}"), json!("${reply.none}"), json!({"$regex": "(${reply.seq}"})] {
            assert!(matches(&scope(), &json!({"$not": broken}), &json!("text")).is_err(), "{broken}");
        }
    }

    #[test]
    fn a_broken_pattern_is_refused_wherever_it_stands() {
        for broken in [
            json!({"$mention": "x"}),
            json!({"$regex": "("}),
            json!({"$ge": "0"}),
            json!({"$sum": [0, 0], "$ge": 0}),
            json!({"$type": "text"}),
            json!({"$mentions": 1}),
            json!({"$any": {}}),
            json!({"$unordered": vec![1; 9]}),
        ] {
            assert!(
                validate(&Binding::default(), &json!({"a": [{"$not": {"$any": [1, broken]}}]})).is_err(),
                "{broken}"
            );
        }
    }

    #[test]
    fn a_mismatch_says_where_it_is() {
        let found = mismatch(&scope(), &json!({"a": [{"b": 1}]}), &json!({"a": [{}]})).unwrap().unwrap();
        assert_eq!((&*found.path, &*found.wanted, &*found.got), (".a.0.b", "1", "nothing"));
    }
}
