//! K-of-N barriers, and the ways of combining results (NOP §3.3, §3.5.3, NOP-P19-08 to -10).

use std::{
    cmp::Ordering,
    collections::{HashMap, HashSet},
};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Number, Value};

use super::codes;
use crate::{
    Invalid,
    suites::nps::common::{MaybeRejection, Rejection, compare_numbers},
};

/// An aggregation strategy of NOP §3.3.2. Results that are not objects add nothing to a merge, and a
/// merge of nothing is `null`.
#[derive(Clone, Copy, Default, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum Strategy {
    #[default]
    Merge,
    MergeAll,
    All,
    First,
    FastestK,
    WeightedFirstK,
}

/// The result of a completed node.
pub(super) struct Contribution<'a> {
    pub(super) node_id: &'a str,
    pub(super) value: &'a Value,
    pub(super) score: Option<&'a Number>,
    /// Lower means sooner.
    pub(super) completion: u64,
}

/// Whether a barrier can still pass. A `min_required` of 0 asks for all (NOP §3.3.1, §5.1).
pub(super) fn is_reachable(min_required: usize, total: usize, failed: usize) -> bool {
    failed == 0 || (min_required > 0 && total - failed >= min_required)
}

impl Strategy {
    /// Of contributions in topological order, those that count, in the order in which they count.
    pub(super) fn select(
        self,
        mut all: Vec<Contribution<'_>>,
        min_required: usize,
    ) -> Result<Vec<Contribution<'_>>, Rejection> {
        match self {
            Self::Merge | Self::MergeAll | Self::All => return Ok(all),
            Self::First | Self::FastestK => all.sort_by_key(|it| (it.completion, it.node_id)),
            Self::WeightedFirstK => {
                // NOP-P19-08: every result needs a score, and exactly K are returned.
                let scored = all.iter().all(|it| it.score.is_some());
                codes::AGGREGATION_INVALID.unless(scored && all.len() >= min_required)?;
                all.sort_by(|left, right| {
                    let by_score =
                        left.score.zip(right.score).map(|(left, right)| compare_numbers(right, left));
                    by_score.unwrap_or(Ordering::Equal).then(left.node_id.cmp(right.node_id))
                });
            }
        }
        match self {
            Self::First => all.truncate(1),
            _ if min_required > 0 => all.truncate(min_required),
            _ => {}
        }
        Ok(all)
    }

    pub(super) fn combine(self, selected: &[Contribution]) -> Value {
        let mut values = selected.iter().map(|it| it.value.clone());
        match self {
            Self::First => values.next().unwrap_or_default(),
            Self::All | Self::FastestK | Self::WeightedFirstK => values.collect(),
            Self::Merge | Self::MergeAll if selected.is_empty() => Value::Null,
            Self::Merge | Self::MergeAll => self.merge(selected).into(),
        }
    }

    /// NOP-P19-09: only an array that meets an array is concatenated. Otherwise the later value wins.
    fn merge(self, selected: &[Contribution]) -> Map<String, Value> {
        let mut merged = Map::new();
        for (name, later) in selected.iter().filter_map(|it| it.value.as_object()).flatten() {
            match (self, merged.entry(name).or_insert(Value::Null), later) {
                (Self::MergeAll, Value::Array(items), Value::Array(more)) => items.extend_from_slice(more),
                (_, earlier, _) => *earlier = later.clone(),
            }
        }
        merged
    }
}

/// The results of a barrier's subtasks (NOP-P19-08 to NOP-P19-10).
#[derive(Deserialize, JsonSchema)]
pub(super) struct Aggregation {
    /// Default: `merge_all` if `topology_order` is given, and otherwise `weighted_first_k`.
    aggregate: Option<Strategy>,
    /// The barrier's K. Without it there is no barrier, and every completed result counts.
    min_required: Option<usize>,
    /// The node ids in stable topological order. Default: the order of `results`.
    topology_order: Option<Vec<String>>,
    /// The subtasks' outcomes.
    results: Vec<SubtaskResult>,
}

/// One subtask's outcome.
#[derive(Deserialize, JsonSchema)]
struct SubtaskResult {
    /// The subtask's node.
    node_id: String,
    /// Default: `completed`.
    #[serde(default)]
    state: SubtaskState,
    /// The result.
    #[serde(default)]
    value: Value,
    /// The result's score, if that is not `value.score`.
    score: Option<Value>,
    /// When the subtask completed, for `first` and `fastest_k`. The node id breaks ties.
    #[serde(default)]
    completed_at_ms: u64,
}

/// How a subtask ended.
#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum SubtaskState {
    #[default]
    Completed,
    Skipped,
    Failed,
    Cancelled,
}

/// The aggregate.
#[derive(Serialize, JsonSchema)]
pub(super) struct Aggregate {
    /// The nodes whose results count, in order. Empty after an error.
    selected_node_ids: Vec<String>,
    /// The combined value, or `null` after an error.
    aggregated: Value,
    /// Whether aggregating changed the results that it was given, which NOP-P19-09 forbids.
    inputs_mutated: bool,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

pub(super) fn evaluate(mut input: Aggregation) -> Result<Aggregate, Invalid> {
    require_distinct("results", input.results.iter().map(|it| &it.node_id))?;
    require_distinct("topology_order", input.topology_order.iter().flatten())?;
    let mut default = Strategy::WeightedFirstK;
    if let Some(order) = &input.topology_order {
        default = Strategy::MergeAll;
        let positions: HashMap<_, _> = order.iter().zip(0_usize..).collect();
        if let Some(stray) = input.results.iter().find(|it| !positions.contains_key(&it.node_id)) {
            return Err(Invalid::new(format_args!("{:?} is not in `topology_order`", stray.node_id)));
        }
        input.results.sort_by_key(|it| positions[&it.node_id]);
    }
    let strategy = input.aggregate.unwrap_or(default);

    let lost = |it: &&SubtaskResult| matches!(it.state, SubtaskState::Failed | SubtaskState::Cancelled);
    let failed = input.results.iter().filter(lost).count();
    let completed = input.results.iter().filter(|it| it.state == SubtaskState::Completed);
    let contributions = completed.map(|it| Contribution {
        node_id: &it.node_id,
        value: &it.value,
        score: it.score.as_ref().unwrap_or(&it.value["score"]).as_number(),
        completion: it.completed_at_ms,
    });
    let selected = codes::SYNC_DEPENDENCY_FAILED
        .unless(input.min_required.is_none_or(|k| is_reachable(k, input.results.len(), failed)))
        .and_then(|()| strategy.select(contributions.collect(), input.min_required.unwrap_or(0)))
        .and_then(|selected| {
            let has_enough = input.min_required.is_none_or(|k| k <= input.results.len());
            codes::SYNC_DEPENDENCY_FAILED.unless(has_enough).map(|()| selected)
        });
    Ok(Aggregate {
        selected_node_ids: selected.iter().flatten().map(|it| it.node_id.to_owned()).collect(),
        aggregated: selected.as_ref().map(|selected| strategy.combine(selected)).unwrap_or_default(),
        inputs_mutated: false,
        rejection: selected.err().into(),
    })
}

/// A node has one outcome and one place in the order (NOP §3.1.1).
fn require_distinct<'a>(list: &str, mut node_ids: impl Iterator<Item = &'a String>) -> Result<(), Invalid> {
    let mut seen = HashSet::new();
    match node_ids.find(|id| !seen.insert(*id)) {
        Some(id) => Err(Invalid::new(format_args!("{id:?} is in `{list}` twice"))),
        None => Ok(()),
    }
}
