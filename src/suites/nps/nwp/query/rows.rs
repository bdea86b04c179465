//! The order, number and fields of the rows that a query returns (§6.1, §6.3).

use std::{cmp::Ordering, collections::BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;

use super::aggregate::MAX_COLUMNS;
use crate::suites::nps::{
    common::{Halt, at_most},
    nwp::{
        errors::QUERY_FIELD_UNKNOWN,
        values::{Record, sort_key},
    },
};

/// §6.1.
const DEFAULT_LIMIT: usize = 20;
const MAX_LIMIT: usize = 1000;

#[derive(Deserialize, JsonSchema)]
pub(super) struct Presentation {
    /// Sort rules for the rows, most significant first.
    order: Option<Vec<SortRule>>,
    /// The most rows to return: 20 by default, and never over 1000.
    limit: Option<usize>,
    /// The fields to return; all of them by default.
    fields: Option<BTreeSet<String>>,
}

#[derive(Deserialize, JsonSchema)]
struct SortRule {
    /// An alias or a `group_by` field.
    field: String,
    /// Ascending by default.
    dir: Option<Direction>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
enum Direction {
    Asc,
    Desc,
}

impl Presentation {
    pub(super) fn apply(&self, mut rows: Vec<Record>, columns: &BTreeSet<&str>) -> Result<Vec<Record>, Halt> {
        let order = self.order.as_deref().unwrap_or_default();
        let mut named = order.iter().map(|rule| &rule.field).chain(self.fields.iter().flatten());
        QUERY_FIELD_UNKNOWN.unless(named.all(|name| columns.contains(name.as_str())))?;
        at_most(MAX_COLUMNS, order.len(), "rules in `order`")?;

        rows.sort_by(|left, right| {
            let mut orderings = order.iter().map(|rule| rule.compare(left, right));
            orderings.find(|ordering| ordering.is_ne()).unwrap_or(Ordering::Equal)
        });
        rows.truncate(self.limit.unwrap_or(DEFAULT_LIMIT).min(MAX_LIMIT));
        if let Some(fields) = &self.fields {
            for row in &mut rows {
                row.retain(|name, _| fields.contains(name));
            }
        }
        Ok(rows)
    }
}

impl SortRule {
    fn compare(&self, left: &Record, right: &Record) -> Ordering {
        let ascending = sort_key(left, &self.field).cmp(&sort_key(right, &self.field));
        match self.dir {
            None | Some(Direction::Asc) => ascending,
            Some(Direction::Desc) => ascending.reverse(),
        }
    }
}
