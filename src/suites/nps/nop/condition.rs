//! The CEL subset of a node's `condition` (NOP §3.1.5).
//!
//! ```text
//! or       = and { "||" and }
//! and      = relation { "&&" relation }
//! relation = operand { ("==" | "!=" | "<=" | ">=" | "<" | ">" | "in") operand }
//! operand  = "!" operand | "(" or ")" | "[" [or { "," or }] "]" | path | literal
//! ```

use std::{borrow::Cow, cmp::Ordering, sync::LazyLock};

use regex::Regex;
use serde_json::Value;

use super::path::{Path, Results};
use crate::{
    Invalid,
    suites::nps::common::{Copies, Ordered, compare_numbers},
};

/// NOP §9.2. This also bounds the depth of the parser's recursion.
const MAX_CHARACTERS: usize = 512;
const RELATIONS: [&str; 7] = ["==", "!=", "<=", ">=", "<", ">", "in"];

static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
    let number = r"-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?";
    Regex::new(&format!(r#"^(?:(?:{number}|true|false|null)(?-u:\b)|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"#))
        .expect("the pattern is valid")
});

pub(super) fn is_within_limit(condition: &str) -> bool {
    condition.chars().nth(MAX_CHARACTERS).is_none()
}

/// The truth of `condition`, or `None` if it is malformed, cannot be evaluated or is not a boolean.
pub(super) fn evaluate(
    condition: &str,
    results: &Results,
    copies: &mut Copies,
) -> Result<Option<bool>, Invalid> {
    if !is_within_limit(condition) {
        return Ok(None);
    }
    let mut parser = Parser { rest: condition, results, copies };
    match parser.or() {
        Ok(value) => Ok(truth(&value).filter(|_| parser.rest.trim_start().is_empty())),
        Err(Fault::Syntax) => Ok(None),
        Err(Fault::Limit(cause)) => Err(cause),
    }
}

/// A value, or `None` for an evaluation error, which `&&` and `||` may yet absorb.
type Evaluated<'v> = Option<Cow<'v, Value>>;

enum Fault {
    Syntax,
    Limit(Invalid),
}

/// Evaluates as it parses: expressions have no effects, so no tree is needed.
struct Parser<'a, 'v> {
    rest: &'a str,
    results: &'a Results<'v>,
    copies: &'a mut Copies,
}

impl<'v> Parser<'_, 'v> {
    fn or(&mut self) -> Result<Evaluated<'v>, Fault> {
        let mut value = self.and()?;
        while self.eat("||") {
            value = connect(true, &value, &self.and()?);
        }
        Ok(value)
    }

    fn and(&mut self) -> Result<Evaluated<'v>, Fault> {
        let mut value = self.relation()?;
        while self.eat("&&") {
            value = connect(false, &value, &self.relation()?);
        }
        Ok(value)
    }

    fn relation(&mut self) -> Result<Evaluated<'v>, Fault> {
        let mut value = self.operand()?;
        while let Some(operator) = RELATIONS.into_iter().find(|operator| self.eat(operator)) {
            let operands = value.zip(self.operand()?);
            value = boolean(operands.and_then(|(left, right)| relate(&left, operator, &right)));
        }
        Ok(value)
    }

    fn operand(&mut self) -> Result<Evaluated<'v>, Fault> {
        if self.eat("!") {
            return Ok(boolean(truth(&self.operand()?).map(|truth| !truth)));
        }
        if self.eat("(") {
            let value = self.or()?;
            return self.eat(")").then_some(value).ok_or(Fault::Syntax);
        }
        if self.eat("[") {
            return self.list();
        }
        if let Some((path, rest)) = Path::parse_prefix(self.rest) {
            self.rest = rest;
            let value = path.resolve(self.results);
            self.copies.count(&value).map_err(Fault::Limit)?;
            return Ok(value.map(Cow::Borrowed));
        }
        let text = LITERAL.find(self.rest).ok_or(Fault::Syntax)?.as_str();
        self.rest = &self.rest[text.len()..];
        Ok(Some(Cow::Owned(literal(text).ok_or(Fault::Syntax)?)))
    }

    fn list(&mut self) -> Result<Evaluated<'v>, Fault> {
        let mut items = Vec::new();
        while !self.eat("]") {
            if !items.is_empty() && !self.eat(",") {
                return Err(Fault::Syntax);
            }
            items.push(self.or()?.map(Cow::into_owned));
        }
        Ok(items.into_iter().collect::<Option<Value>>().map(Cow::Owned))
    }

    fn eat(&mut self, token: &str) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }
}

/// Literals are JSON's, except that a string may stand in single quotes, and `\'` is a quote.
fn literal(text: &str) -> Option<Value> {
    let Some(quoted) = text.strip_prefix(['\'', '"']) else { return serde_json::from_str(text).ok() };
    let mut json = String::from('"');
    let mut characters = quoted[..quoted.len() - 1].chars();
    while let Some(character) = characters.next() {
        match character {
            '"' => json.push_str("\\\""),
            '\\' => match characters.next()? {
                '\'' => json.push('\''),
                escaped => json.extend(['\\', escaped]),
            },
            _ => json.push(character),
        }
    }
    serde_json::from_str(&(json + "\"")).ok()
}

fn truth(value: &Evaluated) -> Option<bool> {
    value.as_deref()?.as_bool()
}

fn boolean<'v>(truth: Option<bool>) -> Evaluated<'v> {
    truth.map(|truth| Cow::Owned(truth.into()))
}

/// As in CEL, a `decisive` operand settles the result, on either side and whatever the other is.
fn connect<'v>(decisive: bool, left: &Evaluated, right: &Evaluated) -> Evaluated<'v> {
    let (left, right) = (truth(left), truth(right));
    boolean(if [left, right].contains(&Some(decisive)) { Some(decisive) } else { left.and(right) })
}

fn relate(left: &Value, operator: &str, right: &Value) -> Option<bool> {
    match (operator, right) {
        ("==", _) => Some(equal(left, right)),
        ("!=", _) => Some(!equal(left, right)),
        ("<", _) => order(left, right).map(Ordering::is_lt),
        ("<=", _) => order(left, right).map(Ordering::is_le),
        (">", _) => order(left, right).map(Ordering::is_gt),
        (">=", _) => order(left, right).map(Ordering::is_ge),
        ("in", Value::Array(items)) => Some(items.iter().any(|item| equal(left, item))),
        ("in", Value::Object(members)) => Some(left.as_str().is_some_and(|name| members.contains_key(name))),
        _ => None,
    }
}

fn equal(left: &Value, right: &Value) -> bool {
    Ordered(left) == Ordered(right)
}

fn order(left: &Value, right: &Value) -> Option<Ordering> {
    match (left, right) {
        (Value::Number(left), Value::Number(right)) => Some(compare_numbers(left, right)),
        (Value::String(left), Value::String(right)) => Some(left.cmp(right)),
        _ => None,
    }
}
