//! QueryFrames that ask for an aggregation (§6.7) or a topology snapshot (§12.1).

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{
    errors::{QUERY_AGGREGATE_UNSUPPORTED, RESERVED_TYPE_UNSUPPORTED},
    frames::{CapsFrame, NodeCapabilities, ResponseKind},
    values::Record,
};
use crate::{
    Invalid,
    suites::nps::common::{Halt, Rejection},
};

mod aggregate;
mod rows;
mod snapshot;

/// Answers a QueryFrame that has `aggregate` (NWP §6.7) or a reserved `type` (§12.1).
///
/// Where the specification is silent, aggregation follows SQL: functions pass over null and missing
/// values; with no values left, the counts give 0 and the others null; without `group_by` there is one
/// row, even for no records. `SUM` and `AVG` also pass over values that are not numbers. Groups come
/// in order of first appearance, and null sorts first.
#[derive(Deserialize, JsonSchema)]
pub(super) struct QueryInput {
    /// The request.
    frame: QueryFrame,
    /// The node's data.
    #[serde(default)]
    records: Vec<Record>,
    /// What the node supports.
    #[serde(default)]
    node_capabilities: NodeCapabilities,
    /// The caller's capabilities. If absent, the caller has all that it needs.
    ident_capabilities: Option<Vec<String>>,
    #[serde(flatten)]
    anchor: snapshot::Anchor,
}

#[derive(Deserialize, JsonSchema)]
struct QueryFrame {
    /// A reserved query type.
    #[serde(rename = "type")]
    reserved_type: Option<String>,
    /// The parameters of `topology.snapshot`.
    #[serde(default)]
    topology: snapshot::SnapshotRequest,
    /// Selects the records to aggregate, as in `nwp-filter-dsl`.
    filter: Option<Value>,
    /// `operations` (each with `func`, `field` and `alias`), `group_by` and `having`, well formed or not.
    aggregate: Option<Value>,
    #[serde(flatten)]
    presentation: rows::Presentation,
}

/// The node's answer.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub(super) enum QueryOutput {
    /// An aggregation.
    Rows {
        /// The type of the response.
        response_kind: ResponseKind,
        /// One row a group, with its `group_by` fields and aliases.
        response: CapsFrame<Record>,
    },
    /// A topology snapshot.
    Snapshot(snapshot::SnapshotAnswer),
    /// A refusal.
    Rejected(Rejection),
}

pub(super) fn evaluate(input: QueryInput) -> Result<QueryOutput, Invalid> {
    let frame = &input.frame;
    let answer = match (frame.reserved_type.as_deref(), &frame.aggregate) {
        // §12: a reserved type overrides the standard fields.
        (Some("topology.snapshot"), _) => {
            snapshot::take(&frame.topology, input.ident_capabilities.as_deref(), input.anchor)
                .map(QueryOutput::Snapshot)
        }
        (Some(_), _) => Err(RESERVED_TYPE_UNSUPPORTED),
        (None, Some(_)) if !input.node_capabilities.aggregate => Err(QUERY_AGGREGATE_UNSUPPORTED),
        (None, Some(aggregate)) => match aggregate_rows(frame, aggregate, input.records) {
            Ok(rows) => Ok(rows),
            Err(halt) => Err(halt.rejection()?),
        },
        (None, None) => return Err(Invalid::new("`frame` needs `aggregate` or `type`")),
    };
    Ok(answer.unwrap_or_else(QueryOutput::Rejected))
}

fn aggregate_rows(frame: &QueryFrame, aggregate: &Value, records: Vec<Record>) -> Result<QueryOutput, Halt> {
    let aggregation = aggregate::Aggregation::parse(aggregate)?;
    let rows = aggregation.run(frame.filter.as_ref(), records)?;
    let rows = frame.presentation.apply(rows, &aggregation.columns())?;
    let response = CapsFrame::new(Some("nps:system:aggregate:result"), rows);
    Ok(QueryOutput::Rows { response_kind: ResponseKind::CapsFrame, response })
}
