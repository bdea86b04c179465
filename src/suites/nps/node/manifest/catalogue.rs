//! The suite's 38 cases and the families in which they are certified.

use schemars::JsonSchema;
use serde::Serialize;

/// The manifest's `profile`.
pub const PROFILE: &str = "NPS-Node-L2";
/// The manifest's `profile_version`: the version of the suite.
pub const PROFILE_VERSION: &str = "0.7";

/// Cases that are certified together (§4).
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Family {
    /// AaaS-01..05. Never `na`.
    AaasMandatory,
    /// AaaS-06 and 07. Each may be `na` alone, with a message.
    AaasRecommended,
    /// AnchorTopo-01..08 and AnchorStream-01..04. Never `na`.
    Topology,
    /// Tls-01..04.
    Tls,
    /// BridgeIn-01..06.
    BridgeInbound,
    /// HA-01..06.
    MultiAnchor,
    /// HA-07 and 08.
    Registry,
    /// HA-09.
    SingleAnchor,
}

impl Family {
    /// Every family, in the order of §4.
    pub const ALL: [Self; 8] = [
        Self::AaasMandatory,
        Self::AaasRecommended,
        Self::Topology,
        Self::Tls,
        Self::BridgeInbound,
        Self::MultiAnchor,
        Self::Registry,
        Self::SingleAnchor,
    ];

    /// The family's name for people.
    pub fn title(self) -> &'static str {
        match self {
            Self::AaasMandatory => "AaaS baseline",
            Self::AaasRecommended => "AaaS recommendations",
            Self::Topology => "Anchor topology",
            Self::Tls => "NCP-over-TLS ingress",
            Self::BridgeInbound => "Inbound Bridge",
            Self::MultiAnchor => "Multi-Anchor HA",
            Self::Registry => "Registry HA",
            Self::SingleAnchor => "Single Anchor",
        }
    }

    /// Whether every claim needs the family to pass, so that none of its cases may be `na`.
    pub fn is_mandatory(self) -> bool {
        matches!(self, Self::AaasMandatory | Self::Topology)
    }

    /// The family's cases.
    pub fn cases(self) -> impl Iterator<Item = &'static Case> {
        CASES.iter().filter(move |case| case.family == self)
    }
}

/// One case of the suite.
#[derive(Debug, PartialEq, Eq)]
pub struct Case {
    /// Such as `TC-N2-Tls-01`.
    pub id: &'static str,
    /// The family in which it is certified.
    pub family: Family,
    /// What it tests, in a few words.
    pub title: &'static str,
}

impl Case {
    /// The case with this id.
    pub fn find(id: &str) -> Option<&'static Self> {
        CASES.iter().find(|case| case.id == id)
    }

    /// The AaaS Profile requirement that the case tests, as it is named in a manifest's `scope`.
    pub fn requirement(&self) -> Option<String> {
        match self.family {
            Family::Topology => Some("L2-08".to_owned()),
            _ => self.id.strip_prefix("TC-N2-AaaS-").map(|number| format!("L2-{number}")),
        }
    }
}

const fn case(id: &'static str, family: Family, title: &'static str) -> Case {
    Case { id, family, title }
}

/// Every case, in the order of the example in §4.
pub static CASES: [Case; 38] = [
    case("TC-N2-AaaS-01", Family::AaasMandatory, "Work is submitted as a TaskFrame"),
    case("TC-N2-AaaS-02", Family::AaasMandatory, "Trace context reaches every worker"),
    case("TC-N2-AaaS-03", Family::AaasMandatory, "CGN estimates and budgets"),
    case("TC-N2-AaaS-04", Family::AaasMandatory, "Preflight comes before dispatch"),
    case("TC-N2-AaaS-05", Family::AaasMandatory, "Retries and deadlines"),
    case("TC-N2-AaaS-06", Family::AaasRecommended, "Asynchronous Actions"),
    case("TC-N2-AaaS-07", Family::AaasRecommended, "AlignStream back-pressure"),
    case("TC-N2-AnchorTopo-01", Family::Topology, "A snapshot lists the members"),
    case("TC-N2-AnchorTopo-02", Family::Topology, "Each join raises the version"),
    case("TC-N2-AnchorTopo-03", Family::Topology, "A child Anchor shows its size"),
    case("TC-N2-AnchorTopo-04", Family::Topology, "Reading needs the capability"),
    case("TC-N2-AnchorTopo-05", Family::Topology, "Too great a depth is refused"),
    case("TC-N2-AnchorTopo-06", Family::Topology, "An unknown scope is refused"),
    case("TC-N2-AnchorTopo-07", Family::Topology, "An unknown filter is refused"),
    case("TC-N2-AnchorTopo-08", Family::Topology, "An unknown reserved type is refused"),
    case("TC-N2-AnchorStream-01", Family::Topology, "A join is pushed"),
    case("TC-N2-AnchorStream-02", Family::Topology, "An expiry is pushed"),
    case("TC-N2-AnchorStream-03", Family::Topology, "A subscription resumes"),
    case("TC-N2-AnchorStream-04", Family::Topology, "Too old a version needs a resync"),
    case("TC-N2-Tls-01", Family::Tls, "TLS 1.3 and ALPN"),
    case("TC-N2-Tls-02", Family::Tls, "A client certificate is required"),
    case("TC-N2-Tls-03", Family::Tls, "The certificate binds the NID"),
    case("TC-N2-Tls-04", Family::Tls, "Another NID is refused"),
    case("TC-N2-BridgeIn-01", Family::BridgeInbound, "The six MCP methods"),
    case("TC-N2-BridgeIn-02", Family::BridgeInbound, "A gRPC call"),
    case("TC-N2-BridgeIn-03", Family::BridgeInbound, "An A2A task"),
    case("TC-N2-BridgeIn-04", Family::BridgeInbound, "Bare and ambiguous names"),
    case("TC-N2-BridgeIn-05", Family::BridgeInbound, "Errors keep their class"),
    case("TC-N2-BridgeIn-06", Family::BridgeInbound, "An undeclared protocol is refused"),
    case("TC-N2-HA-01", Family::MultiAnchor, "Reads carry the epoch"),
    case("TC-N2-HA-02", Family::MultiAnchor, "A planned handover"),
    case("TC-N2-HA-03", Family::MultiAnchor, "A lost lease ends the streams"),
    case("TC-N2-HA-04", Family::MultiAnchor, "Read-only without a quorum"),
    case("TC-N2-HA-05", Family::MultiAnchor, "A standby refuses writes"),
    case("TC-N2-HA-06", Family::MultiAnchor, "A superseded owner is fenced"),
    case("TC-N2-HA-07", Family::Registry, "The highest epoch resolves"),
    case("TC-N2-HA-08", Family::Registry, "Equal epochs are a split"),
    case("TC-N2-HA-09", Family::SingleAnchor, "A lone Anchor stays at epoch 1"),
];
