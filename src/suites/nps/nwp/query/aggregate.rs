//! Grouping and the aggregate functions (§6.7).

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::{Number, Value};

use crate::Invalid;
use crate::suites::nps::{
    common::{Copies, Halt, Ordered, at_most},
    nwp::{
        errors::QUERY_AGGREGATE_INVALID,
        filter::Filter,
        values::{Record, field, is_field_name, sort_key},
    },
};

/// Our own limit: each column reads every record.
pub(super) const MAX_COLUMNS: usize = 64;

/// A valid `aggregate` object.
#[derive(Deserialize)]
pub(super) struct Aggregation {
    operations: Vec<Column>,
    group_by: Option<Vec<String>>,
    having: Option<Value>,
}

#[derive(Deserialize)]
struct Column {
    func: Function,
    field: Option<String>,
    alias: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Function {
    Count,
    Sum,
    Avg,
    Min,
    Max,
    CountDistinct,
}

impl Aggregation {
    pub(super) fn parse(aggregate: &Value) -> Result<Self, Halt> {
        // serde would also read an array as a struct, member by member.
        let operations = aggregate["operations"].as_array().ok_or(QUERY_AGGREGATE_INVALID)?;
        QUERY_AGGREGATE_INVALID.unless(operations.iter().all(|operation| operation["func"].is_string()))?;
        let parsed = Self::deserialize(aggregate).map_err(|_| QUERY_AGGREGATE_INVALID)?;
        let columns = parsed.columns();
        // An alias that repeats a `group_by` field would overwrite it, just as a duplicate alias would.
        let distinct = columns.len() == parsed.operations.len() + parsed.group_by().len();
        let sourced = parsed
            .operations
            .iter()
            .all(|column| column.field.as_deref().map_or(column.func == Function::Count, is_field_name));
        let named = columns.iter().copied().all(is_field_name);
        QUERY_AGGREGATE_INVALID.unless(!parsed.operations.is_empty() && distinct && sourced && named)?;
        at_most(MAX_COLUMNS, columns.len(), "`operations` and `group_by` fields")?;
        Ok(parsed)
    }

    /// The fields of each resulting row.
    pub(super) fn columns(&self) -> BTreeSet<&str> {
        let aliases = self.operations.iter().map(|column| &column.alias);
        self.group_by().iter().chain(aliases).map(String::as_str).collect()
    }

    /// Filters the records, groups them, and keeps the rows that satisfy `having`.
    pub(super) fn run(&self, filter: Option<&Value>, records: Vec<Record>) -> Result<Vec<Record>, Halt> {
        let filter = Filter::parse_optional(filter)?;
        let having = Filter::parse_optional(self.having.as_ref())?;
        let records = filter.select(records)?;
        let mut copies = Copies::new("bytes of aggregated rows");
        let groups = self.groups(records.iter());
        let rows = groups.iter().map(|group| self.row(group, &mut copies)).collect::<Result<_, _>>()?;
        Ok(having.select(rows)?)
    }

    fn group_by(&self) -> &[String] {
        self.group_by.as_deref().unwrap_or_default()
    }

    fn groups<'a>(&self, records: impl Iterator<Item = &'a Record>) -> Vec<Vec<&'a Record>> {
        if self.group_by().is_empty() {
            return vec![records.collect()];
        }
        let mut groups: Vec<Vec<_>> = Vec::new();
        let mut positions = BTreeMap::new();
        for record in records {
            let key: Vec<_> = self.group_by().iter().map(|name| sort_key(record, name)).collect();
            let position = *positions.entry(key).or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            });
            groups[position].push(record);
        }
        groups
    }

    fn row(&self, group: &[&Record], copies: &mut Copies) -> Result<Record, Invalid> {
        // A group is empty only when there is nothing to group by.
        let keys = self.group_by().iter().map(|name| (name.clone(), sort_key(group[0], name).0.clone()));
        let values = self.operations.iter().map(|column| (column.alias.clone(), column.value(group)));
        keys.chain(values).map(|cell| copies.count(&cell).map(|()| cell)).collect()
    }
}

impl Column {
    fn value(&self, group: &[&Record]) -> Value {
        let Some(name) = &self.field else { return group.len().into() };
        let values = group.iter().filter_map(|record| field(record, name)).filter(|value| !value.is_null());
        let numbers = || values.clone().filter_map(Value::as_number);
        let value = match self.func {
            Function::Count => Some(values.count().into()),
            Function::CountDistinct => Some(values.map(Ordered).collect::<BTreeSet<_>>().len().into()),
            Function::Min => values.min_by_key(|value| Ordered(value)).cloned(),
            Function::Max => values.max_by_key(|value| Ordered(value)).cloned(),
            Function::Sum => sum(numbers()).map(Value::Number),
            Function::Avg => {
                sum(numbers()).and_then(|sum| sum.as_f64()).map(|sum| (sum / numbers().count() as f64).into())
            }
        };
        value.unwrap_or_default()
    }
}

/// The sum, exact while it is one of integers that fits 64 bits. There is none for no numbers, or past
/// the range of a double.
fn sum<'a>(numbers: impl Iterator<Item = &'a Number> + Clone) -> Option<Number> {
    let rounded = numbers.clone().filter_map(Number::as_f64).reduce(|sum, number| sum + number)?;
    let exact = numbers.map(Number::as_i128).sum::<Option<i128>>().and_then(Number::from_i128);
    exact.or_else(|| Number::from_f64(rounded))
}
