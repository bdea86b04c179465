//! A parsed filter, and the meaning of each operator (§6.2).

use std::{cmp::Ordering, collections::BTreeSet, mem::discriminant};

use regex::Regex;
use serde_json::Value;

use super::pattern::PatternCompiler;
use crate::Invalid;
use crate::suites::nps::{
    common::{Halt, Ordered, check_product, json_bytes},
    nwp::{
        errors::QUERY_FILTER_INVALID,
        values::{Record, field, is_field_name},
    },
};

/// §6.2. A lone predicate is one level, and each `$and`, `$or` or `$not` around it adds one.
const MAX_DEPTH: usize = 8;

/// A valid filter.
pub(in crate::suites::nps::nwp) struct Filter<'a> {
    expression: Expression<'a>,
    /// Its objects and operators, and the length of its patterns: at worst, each reads a whole record.
    size: usize,
}

enum Expression<'a> {
    All(Vec<Self>),
    Any(Vec<Self>),
    Not(Box<Self>),
    Field(&'a str, Test<'a>),
}

enum Test<'a> {
    OneOf(BTreeSet<Ordered<'a>>),
    Compares(&'a Value, fn(Ordering) -> bool),
    Contains(&'a str),
    Matches(Regex),
    Exists,
}

impl<'a> Filter<'a> {
    /// Checks all of `filter`, so that a fault is found even in a branch that no record reaches.
    pub(in crate::suites::nps::nwp) fn parse(filter: &'a Value) -> Result<Self, Halt> {
        let mut parser = Parser::default();
        let expression = parser.filter(filter, 1)?;
        Ok(Self { expression, size: parser.terms.saturating_add(parser.patterns.total_length) })
    }

    /// Like [`Filter::parse`], where no filter lets every record through.
    pub(in crate::suites::nps::nwp) fn parse_optional(filter: Option<&'a Value>) -> Result<Self, Halt> {
        filter.map_or(Ok(Self { expression: Expression::All(Vec::new()), size: 0 }), Self::parse)
    }

    /// The records that satisfy the filter.
    pub(in crate::suites::nps::nwp) fn select(
        &self,
        mut records: Vec<Record>,
    ) -> Result<Vec<Record>, Invalid> {
        check_product(self.size, json_bytes(&records)?, "a filter's size times the bytes of its records")?;
        records.retain(|record| self.expression.holds(record));
        Ok(records)
    }
}

impl Expression<'_> {
    fn negated(self) -> Self {
        Self::Not(Box::new(self))
    }

    fn holds(&self, record: &Record) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(record)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(record)),
            Self::Not(inner) => !inner.holds(record),
            Self::Field(name, test) => field(record, name).is_some_and(|value| test.passes(value)),
        }
    }
}

impl Test<'_> {
    fn passes(&self, value: &Value) -> bool {
        match self {
            Self::OneOf(values) => values.contains(&Ordered(value)),
            Self::Compares(bound, accepts) => {
                discriminant(value) == discriminant(bound) && accepts(Ordered(value).cmp(&Ordered(bound)))
            }
            Self::Contains(part) => value.as_str().is_some_and(|text| text.contains(part)),
            Self::Matches(pattern) => value.as_str().is_some_and(|text| pattern.is_match(text)),
            Self::Exists => true,
        }
    }
}

type Parsed<'a> = Result<Expression<'a>, Halt>;

#[derive(Default)]
struct Parser {
    patterns: PatternCompiler,
    terms: usize,
}

impl Parser {
    fn filter<'a>(&mut self, filter: &'a Value, depth: usize) -> Parsed<'a> {
        self.terms += 1;
        QUERY_FILTER_INVALID.unless(depth <= MAX_DEPTH)?;
        let members = filter.as_object().ok_or(QUERY_FILTER_INVALID)?;
        let parts = members.iter().map(|(key, operand)| match key.as_str() {
            "$and" => self.filters(operand, depth + 1).map(Expression::All),
            "$or" => self.filters(operand, depth + 1).map(Expression::Any),
            "$not" => self.filter(operand, depth + 1).map(Expression::negated),
            name => self.predicates(name, operand),
        });
        parts.collect::<Result<_, _>>().map(Expression::All)
    }

    fn filters<'a>(&mut self, list: &'a Value, depth: usize) -> Result<Vec<Expression<'a>>, Halt> {
        list.as_array().ok_or(QUERY_FILTER_INVALID)?.iter().map(|filter| self.filter(filter, depth)).collect()
    }

    fn predicates<'a>(&mut self, name: &'a str, operators: &'a Value) -> Parsed<'a> {
        let operators = operators.as_object().ok_or(QUERY_FILTER_INVALID)?;
        QUERY_FILTER_INVALID.unless(is_field_name(name) && !operators.is_empty())?;
        let parts = operators.iter().map(|(operator, operand)| self.predicate(name, operator, operand));
        parts.collect::<Result<_, _>>().map(Expression::All)
    }

    fn predicate<'a>(&mut self, name: &'a str, operator: &str, operand: &'a Value) -> Parsed<'a> {
        self.terms += 1;
        let test = |test| Expression::Field(name, test);
        let one_of = |values: &'a [Value]| test(Test::OneOf(values.iter().map(Ordered).collect()));
        let compares = |bound: &'a Value, accepts| {
            QUERY_FILTER_INVALID
                .unless(bound.is_number() || bound.is_string())
                .map(|()| test(Test::Compares(bound, accepts)))
        };
        Ok(match (operator, operand) {
            ("$eq", _) => one_of(std::slice::from_ref(operand)),
            ("$ne", _) => one_of(std::slice::from_ref(operand)).negated(),
            ("$in", Value::Array(values)) => one_of(values),
            ("$nin", Value::Array(values)) => one_of(values).negated(),
            ("$lt", _) => compares(operand, Ordering::is_lt)?,
            ("$lte", _) => compares(operand, Ordering::is_le)?,
            ("$gt", _) => compares(operand, Ordering::is_gt)?,
            ("$gte", _) => compares(operand, Ordering::is_ge)?,
            ("$between", Value::Array(ends)) => {
                let [low, high] = ends.as_slice() else { return Err(QUERY_FILTER_INVALID.into()) };
                Expression::All(vec![compares(low, Ordering::is_ge)?, compares(high, Ordering::is_le)?])
            }
            ("$contains", Value::String(part)) => test(Test::Contains(part)),
            ("$regex", Value::String(pattern)) => test(Test::Matches(self.patterns.compile(pattern)?)),
            ("$exists", Value::Bool(true)) => test(Test::Exists),
            ("$exists", Value::Bool(false)) => test(Test::Exists).negated(),
            _ => return Err(QUERY_FILTER_INVALID.into()),
        })
    }
}
