//! A cluster's direct members, as they follow from the live announcements (NPS-2 §12.1).

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::feed::Change;
use crate::suites::nps::node::reference::{directory::Directory, fault::Fault};

/// A member object. One that is itself an Anchor is listed with its size, and never expanded.
#[derive(Clone, PartialEq, Serialize)]
pub(super) struct Member {
    pub nid: String,
    pub node_roles: Vec<String>,
    pub tags: Vec<String>,
    activation_mode: String,
    capabilities: Value,
    child_anchor: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    member_count: Option<usize>,
}

#[derive(Default)]
pub(super) struct Members {
    present: BTreeMap<String, Member>,
    /// Empty, unless a fault is on.
    lingering: Vec<Member>,
}

impl Members {
    pub fn all(&self) -> impl Iterator<Item = &Member> {
        self.present.values().chain(&self.lingering)
    }

    /// Takes the members of `cluster` from the directory, and says who left, joined or changed.
    pub fn update(&mut self, directory: &Directory, cluster: &str) -> Vec<Change> {
        let before = std::mem::replace(&mut self.present, members_of(directory, cluster));
        let gone = before.values().filter(|member| !self.present.contains_key(&member.nid));
        self.lingering.extend(gone.clone().filter(|_| Fault::LeaversStayListed.is_on()).cloned());
        let leaves = gone.map(|member| Change::about(member, "member_left", json!({"nid": member.nid})));
        let others = self.present.values().filter_map(|member| match before.get(&member.nid) {
            None => Some(Change::about(member, "member_joined", json!(member))),
            Some(old) if old == member => None,
            Some(old) => {
                let payload = json!({"nid": member.nid, "changes": changed_fields(old, member)});
                Some(Change::about(member, "member_updated", payload))
            }
        });
        leaves.chain(others).collect()
    }
}

fn members_of(directory: &Directory, cluster: &str) -> BTreeMap<String, Member> {
    let mut clusters = BTreeMap::<_, Vec<_>>::new();
    for (announce, frame) in directory.live() {
        clusters.entry(announce.cluster_anchor.as_deref()).or_default().push((announce, frame));
    }
    let is_listed = |name: Option<&str>| name == Some(cluster) || Fault::GrandchildrenListed.is_on();
    let direct = clusters.iter().filter(|(name, _)| is_listed(**name)).flat_map(|(_, members)| members);
    let members = direct.map(|(announce, frame)| {
        let list = |name| Vec::<String>::deserialize(&frame[name]).ok();
        let child_anchor = announce.has_role("anchor");
        let member = Member {
            nid: announce.nid.clone(),
            // NPS-4 §3.1 gives the defaults.
            node_roles: list("node_roles")
                .unwrap_or_else(|| frame["node_type"].as_str().map(String::from).into_iter().collect()),
            activation_mode: frame["activation_mode"].as_str().unwrap_or("ephemeral").to_owned(),
            tags: list("tags").unwrap_or_default(),
            capabilities: json!({"declared": frame["capabilities"]}),
            child_anchor,
            member_count: child_anchor
                .then(|| clusters.get(&Some(announce.nid.as_str())).map_or(0, Vec::len)),
        };
        (announce.nid.clone(), member)
    });
    members.collect()
}

fn changed_fields(old: &Member, new: &Member) -> Map<String, Value> {
    let (old, new) = (json!(old), json!(new));
    let fields = new.as_object().into_iter().flatten();
    fields
        .filter(|(name, value)| old[name] != **value)
        .map(|(name, value)| (name.clone(), value.clone()))
        .collect()
}
