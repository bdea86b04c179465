//! Which topology requests are served, and what they ask for (NPS-2 §12.1, §12.2, §12.4).

use serde::Deserialize;
use serde_json::{Value, json};

use super::members::Member;
use crate::suites::nps::node::reference::fault::Fault;
use crate::suites::nps::node::reference::nwp::{Inbound, Refusal};
use crate::suites::nps::nwp::errors;

/// A QueryFrame or a SubscribeFrame.
#[derive(Deserialize)]
pub(super) struct Request {
    #[serde(rename = "type", default)]
    operation: String,
    subscription_id: Option<String>,
    pub cluster_epoch: Option<u64>,
    #[serde(default)]
    topology: Parameters,
}

#[derive(Default, Deserialize)]
struct Parameters {
    scope: Option<String>,
    target_nid: Option<String>,
    depth: Option<u64>,
    filter: Option<Value>,
    since_version: Option<u64>,
}

/// The members that a request is about.
#[derive(Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Selection {
    tags_any: Option<Vec<String>>,
    tags_all: Option<Vec<String>>,
    node_roles: Option<Vec<String>>,
    #[serde(skip)]
    nid: Option<String>,
}

impl Selection {
    pub fn includes(&self, member: &Member) -> bool {
        let tagged = |tag| member.tags.contains(tag);
        self.nid.as_ref().is_none_or(|nid| *nid == member.nid)
            && self.tags_any.as_ref().is_none_or(|tags| tags.iter().any(tagged))
            && self.tags_all.as_ref().is_none_or(|tags| tags.iter().all(tagged))
            && self
                .node_roles
                .as_ref()
                .is_none_or(|roles| roles.iter().any(|role| member.node_roles.contains(role)))
    }
}

pub(super) struct Subscription {
    pub id: Value,
    pub selection: Selection,
    pub since_version: Option<u64>,
}

pub(super) fn snapshot(request: &Inbound<Request>, max_depth: u64) -> Result<Selection, Refusal> {
    admit(request, "topology.snapshot", &["topology:read"])?;
    let parameters = &request.frame.topology;
    let max_depth = if Fault::DepthIsAlways3.is_on() { 3 } else { max_depth };
    let max_depth = if Fault::AnyDepthRefused.is_on() { 0 } else { max_depth };
    if parameters.depth.is_some_and(|depth| depth > max_depth) && !Fault::DepthIgnored.is_on() {
        return Err(Refusal::new(
            errors::TOPOLOGY_DEPTH_UNSUPPORTED,
            format_args!("the greatest depth is {max_depth}"),
        ));
    }
    let nid = parameters.target_nid.clone().filter(|_| parameters.scope.as_deref() == Some("member"));
    if nid.is_none() {
        whole_cluster(parameters)?;
    }
    Ok(Selection { nid, ..filter(parameters)? })
}

pub(super) fn subscription(request: &Inbound<Request>) -> Result<Subscription, Refusal> {
    let Request { subscription_id, topology, .. } = &request.frame;
    let selection = admit(request, "topology.stream", &["topology:read", "topology:subscribe"])
        .and_then(|()| whole_cluster(topology))
        .and_then(|()| filter(topology));
    Ok(Subscription {
        id: json!(subscription_id),
        selection: if Fault::StreamsUnchecked.is_on() { selection.unwrap_or_default() } else { selection? },
        since_version: topology.since_version,
    })
}

fn admit(request: &Inbound<Request>, operation: &str, capabilities: &[&str]) -> Result<(), Refusal> {
    let asked = &request.frame.operation;
    if asked != operation && !Fault::TypeIgnored.is_on() {
        return Err(Refusal::new(
            errors::RESERVED_TYPE_UNSUPPORTED,
            format_args!("{asked:?} is not {operation}"),
        ));
    }
    let held = request.header("x-nwp-capabilities").unwrap_or_default();
    let holds = |needed: &str| {
        held.split(',').any(|name| name.trim() == needed)
            || (Fault::CapabilityMatchedAsText.is_on() && held.contains(needed))
    };
    match capabilities.iter().find(|needed| !holds(needed)) {
        Some(needed) if !Fault::CapabilitiesIgnored.is_on() => Err(Refusal::new(
            errors::TOPOLOGY_UNAUTHORIZED,
            format_args!("the capability {needed} is needed"),
        )),
        _ => Ok(()),
    }
}

fn whole_cluster(parameters: &Parameters) -> Result<(), Refusal> {
    match parameters.scope.as_deref() {
        None | Some("cluster") => Ok(()),
        Some(_) if Fault::ScopeIgnored.is_on() => Ok(()),
        Some(scope) => Err(Refusal::new(
            errors::TOPOLOGY_UNSUPPORTED_SCOPE,
            format_args!("the scope {scope:?} is not served"),
        )),
    }
}

fn filter(parameters: &Parameters) -> Result<Selection, Refusal> {
    match &parameters.filter {
        Some(_) if Fault::AnyFilterRefused.is_on() => {
            Err(Refusal::new(errors::TOPOLOGY_FILTER_UNSUPPORTED, "no filter is served"))
        }
        Some(filter) if !Fault::FilterIgnored.is_on() => Selection::deserialize(filter)
            .map_err(|error| Refusal::new(errors::TOPOLOGY_FILTER_UNSUPPORTED, error)),
        _ => Ok(Selection::default()),
    }
}
