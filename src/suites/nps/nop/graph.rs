//! The shape of a task graph, and its stable topological order (NOP §3.1.1, §3.5.1).

use std::collections::{BTreeMap, BTreeSet};

use super::codes;
use crate::{
    Invalid,
    suites::nps::common::{Rejection, at_most},
};

pub(super) const MAX_NODES: usize = 32;
/// Our own limit: an id is compared for each edge, and copied into each event.
const MAX_ID_BYTES: usize = 1024;

pub(super) fn check_id(id: &str) -> Result<(), Invalid> {
    at_most(MAX_ID_BYTES, id.len(), "bytes in a node id")
}

/// A valid graph. Being acyclic and not empty, it has a root and a terminal node.
pub(crate) struct Graph<'a> {
    upstream: BTreeMap<&'a str, BTreeSet<&'a str>>,
    order: Vec<&'a str>,
}

impl<'a> Graph<'a> {
    /// Checks the size, then the names, then for cycles. Each edge is `(from, to)`.
    pub(crate) fn new(
        ids: impl ExactSizeIterator<Item = &'a str>,
        edges: impl Iterator<Item = (&'a str, &'a str)>,
    ) -> Result<Self, Rejection> {
        let count = ids.len();
        codes::TASK_DAG_TOO_LARGE.unless(count <= MAX_NODES)?;
        let mut upstream: BTreeMap<_, _> = ids.map(|id| (id, BTreeSet::new())).collect();
        codes::TASK_DAG_INVALID.unless(count > 0 && upstream.len() == count && !upstream.contains_key(""))?;
        for (from, to) in edges {
            codes::TASK_DAG_INVALID.unless(upstream.contains_key(from))?;
            upstream.get_mut(to).ok_or(codes::TASK_DAG_INVALID)?.insert(from);
        }

        // Kahn's algorithm, always taking the smallest ready id.
        let mut waiting = upstream.clone();
        let mut order = Vec::with_capacity(count);
        while let Some((&ready, _)) = waiting.iter().find(|(_, needs)| needs.is_empty()) {
            waiting.remove(ready);
            for needs in waiting.values_mut() {
                needs.remove(ready);
            }
            order.push(ready);
        }
        codes::TASK_DAG_CYCLE.unless(waiting.is_empty())?;
        Ok(Self { upstream, order })
    }

    pub(crate) fn order(&self) -> &[&'a str] {
        &self.order
    }

    pub(super) fn predecessors(&self, id: &str) -> &BTreeSet<&'a str> {
        &self.upstream[id]
    }

    pub(super) fn successors(&self, id: &str) -> impl Iterator<Item = &'a str> {
        self.order.iter().copied().filter(move |next| self.upstream[next].contains(id))
    }

    pub(super) fn roots(&self) -> Vec<&'a str> {
        self.order.iter().copied().filter(|id| self.upstream[id].is_empty()).collect()
    }

    pub(super) fn terminals(&self) -> Vec<&'a str> {
        self.order.iter().copied().filter(|id| self.successors(id).next().is_none()).collect()
    }

    /// Every node from which `id` can be reached, in reverse topological order.
    pub(super) fn ancestors(&self, id: &str) -> Vec<&'a str> {
        let mut reached = self.upstream[id].clone();
        let mut ancestors = Vec::new();
        for node in self.order.iter().rev() {
            if reached.contains(node) {
                reached.extend(&self.upstream[node]);
                ancestors.push(*node);
            }
        }
        ancestors
    }
}
