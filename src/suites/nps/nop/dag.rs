//! The checks that an orchestrator makes before it dispatches anything (NOP §3.1.1, §9.2).

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{
    codes, condition,
    graph::{self, Graph, MAX_NODES},
    path::{Mapping, Path},
};
use crate::{
    Invalid,
    suites::nps::common::{MaybeRejection, Nid, Rejection, by_member, read, strip_scheme},
};

const MAX_CHAIN_LEVELS: usize = 3;

/// Validates a task graph or a delegation chain (NOP §3.1.1, §9.2). A graph is checked for its size, then
/// its node ids and references, then cycles, then the other fields of its nodes.
#[derive(JsonSchema)]
#[schemars(untagged)]
pub(super) enum DagQuestion {
    /// With `dag`: a graph written out.
    Written(WrittenDag),
    /// With `dag_generator`: a graph to generate.
    Generated(GeneratedDag),
    /// With `delegation_chain`: the parties to a chain of delegations.
    Chain(DelegationChain),
}

impl<'de> Deserialize<'de> for DagQuestion {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        by_member(
            input,
            &[
                ("dag", |value| read(value).map(Self::Written)),
                ("dag_generator", |value| read(value).map(Self::Generated)),
                ("delegation_chain", |value| read(value).map(Self::Chain)),
            ],
        )
    }
}

/// A graph written out.
#[derive(Deserialize, JsonSchema)]
pub(super) struct WrittenDag {
    /// A TaskFrame's `dag`.
    dag: Dag,
}

/// A task graph. Its edges are those of `edges` and of each node's `input_from` together.
#[derive(Deserialize, JsonSchema)]
struct Dag {
    /// From 1 to 32 nodes.
    #[serde(default)]
    nodes: Vec<DagNode>,
    /// The edges.
    edges: Option<Vec<DagEdge>>,
}

/// A subtask. A node without `id`, `action` or `agent` makes the graph invalid.
#[derive(Deserialize, JsonSchema)]
struct DagNode {
    /// A name that is unique in the graph.
    #[serde(default)]
    id: String,
    /// An `nwp://` URL.
    #[serde(default)]
    action: String,
    /// The worker's NID.
    #[serde(default)]
    agent: String,
    /// The nodes on which this one depends.
    input_from: Option<Vec<String>>,
    /// An `nwp://` URL that reverses the action.
    compensate_action: Option<String>,
    #[serde(flatten)]
    expressions: Expressions,
}

/// The expressions of a node.
#[derive(Deserialize, JsonSchema)]
pub(super) struct Expressions {
    /// An expression of at most 512 characters in the CEL subset of NOP §3.1.5. If it is false, the node
    /// is skipped.
    pub(super) condition: Option<String>,
    /// For each parameter, a path such as `$.node.field[0]` or a list of paths, each of at most 8 steps.
    pub(super) input_mapping: Option<Mapping>,
}

impl Expressions {
    /// NOP §9.2. Any other fault of an expression shows only when it is evaluated (§3.5.2).
    pub(super) fn are_within_limits(&self) -> bool {
        let mut paths = self.input_mapping.iter().flat_map(Mapping::paths).filter_map(Path::parse);
        self.condition.as_deref().is_none_or(condition::is_within_limit)
            && paths.all(|it| it.is_within_limit())
    }
}

/// A directed edge.
#[derive(Deserialize, JsonSchema)]
struct DagEdge {
    /// The node that runs first.
    #[serde(default)]
    from: String,
    /// The node that depends on it.
    #[serde(default)]
    to: String,
}

/// A graph to generate.
#[derive(Deserialize, JsonSchema)]
pub(super) struct GeneratedDag {
    /// The recipe.
    dag_generator: DagGenerator,
}

/// A recipe for a graph of well-formed nodes.
#[derive(Deserialize, JsonSchema)]
struct DagGenerator {
    /// The graph's shape.
    kind: GeneratorKind,
    /// The number of nodes.
    node_count_to_generate: usize,
    /// Each id is this followed by the node's position, from 0.
    #[serde(default)]
    id_prefix: String,
}

/// In a `linear_chain`, each node depends on the one before.
#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum GeneratorKind {
    LinearChain,
}

/// A chain of delegations.
#[derive(Deserialize, JsonSchema)]
pub(super) struct DelegationChain {
    /// One object for each party, the orchestrator first. At most three are allowed.
    delegation_chain: Vec<serde_json::Map<String, serde_json::Value>>,
}

/// The orchestrator's judgement.
#[derive(Serialize, JsonSchema)]
pub(super) struct DagVerdict {
    /// Whether every check passes.
    valid: bool,
    #[serde(flatten)]
    shape: Option<DagShape>,
    #[serde(flatten)]
    rejection: MaybeRejection,
}

/// The outline of a valid graph.
#[derive(Serialize, JsonSchema)]
struct DagShape {
    /// The number of nodes, for a valid graph.
    node_count: usize,
    /// The nodes without incoming edges, in stable topological order (NOP §3.5.1).
    roots: Vec<String>,
    /// The nodes without outgoing edges, in the same order.
    terminals: Vec<String>,
}

impl From<Graph<'_>> for DagShape {
    fn from(graph: Graph) -> Self {
        let owned = |ids: Vec<&str>| ids.into_iter().map(String::from).collect();
        Self {
            node_count: graph.order().len(),
            roots: owned(graph.roots()),
            terminals: owned(graph.terminals()),
        }
    }
}

pub(super) fn evaluate(question: DagQuestion) -> Result<DagVerdict, Invalid> {
    let outcome = match question {
        DagQuestion::Written(input) => {
            input.dag.nodes.iter().try_for_each(|node| graph::check_id(&node.id))?;
            validate(&input.dag).map(Some)
        }
        DagQuestion::Generated(input) => {
            graph::check_id(&input.dag_generator.id_prefix)?;
            generate(&input.dag_generator).map(Some)
        }
        DagQuestion::Chain(input) => codes::DELEGATE_CHAIN_TOO_DEEP
            .unless(input.delegation_chain.len() <= MAX_CHAIN_LEVELS)
            .map(|()| None),
    };
    Ok(DagVerdict {
        valid: outcome.is_ok(),
        rejection: outcome.as_ref().err().copied().into(),
        shape: outcome.ok().flatten(),
    })
}

fn validate(dag: &Dag) -> Result<DagShape, Rejection> {
    let listed = dag.edges.iter().flatten().map(|edge| (edge.from.as_str(), edge.to.as_str()));
    let implied =
        dag.nodes.iter().flat_map(|node| node.input_from.iter().flatten().map(|from| (&**from, &*node.id)));
    let graph = Graph::new(dag.nodes.iter().map(|node| node.id.as_str()), listed.chain(implied))?;
    codes::TASK_DAG_INVALID.unless(dag.nodes.iter().all(DagNode::is_well_formed))?;
    Ok(graph.into())
}

fn generate(generator: &DagGenerator) -> Result<DagShape, Rejection> {
    // One node past the limit decides the matter, however many are asked for.
    let count = generator.node_count_to_generate.min(MAX_NODES + 1);
    let ids: Vec<_> = (0..count).map(|position| format!("{}{position}", generator.id_prefix)).collect();
    let ids = ids.iter().map(String::as_str);
    let edges = match generator.kind {
        GeneratorKind::LinearChain => ids.clone().zip(ids.clone().skip(1)),
    };
    Graph::new(ids, edges).map(DagShape::from)
}

impl DagNode {
    fn is_well_formed(&self) -> bool {
        let is_action = |url: &str| strip_scheme(url, "nwp").is_some_and(|rest| !rest.is_empty());
        is_action(&self.action)
            && self.compensate_action.as_deref().is_none_or(is_action)
            && Nid::parse(&self.agent).is_some()
            && self.expressions.are_within_limits()
    }
}
