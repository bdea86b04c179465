//! The two suites, their cases, and the families in which those are certified.

use std::fmt;

use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

/// One of the node suites.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Level {
    /// NPS-Node-L1, version 0.1
    L1,
    /// NPS-Node-L2, version 0.7
    L2,
}

impl Level {
    /// The level that a manifest names. One that names neither is judged as L2.
    pub fn of(manifest: &Value) -> Self {
        if manifest["profile"] == Self::L1.profile() { Self::L1 } else { Self::L2 }
    }

    /// The manifest's `profile`.
    pub fn profile(self) -> &'static str {
        match self {
            Self::L1 => "NPS-Node-L1",
            Self::L2 => "NPS-Node-L2",
        }
    }

    /// The manifest's `profile_version`: the version of the suite.
    pub fn version(self) -> &'static str {
        match self {
            Self::L1 => "0.1",
            Self::L2 => "0.7",
        }
    }

    /// Every case, in the order of a manifest.
    pub fn cases(self) -> &'static [Case] {
        match self {
            Self::L1 => &L1_CASES,
            Self::L2 => &L2_CASES,
        }
    }

    /// The case with this id.
    pub fn case(self, id: &str) -> Option<&'static Case> {
        self.cases().iter().find(|case| case.id == id)
    }

    /// Every family, in the suite's order.
    pub fn families(self) -> &'static [Family] {
        use Family::*;
        match self {
            Self::L1 => &[Ncp, Nip, Ndp, Nwp, Observability],
            Self::L2 => &[
                AaasMandatory,
                AaasRecommended,
                Topology,
                Tls,
                BridgeInbound,
                MultiAnchor,
                Registry,
                SingleAnchor,
            ],
        }
    }
}

/// Cases that are certified together in L2 (§4), or a section of L1.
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
    /// L1's NCP-01..04.
    Ncp,
    /// L1's NIP-01..04.
    Nip,
    /// L1's NDP-01..04.
    Ndp,
    /// L1's NWP-01..05.
    Nwp,
    /// L1's OBS-01..03.
    Observability,
}

impl Family {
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
            Self::Ncp => "Wire format",
            Self::Nip => "Identity",
            Self::Ndp => "Discovery",
            Self::Nwp => "Inbox and delivery",
            Self::Observability => "Observability",
        }
    }

    /// Whether every claim needs the family to pass, so that only an optional case may be `na`.
    pub fn is_mandatory(self) -> bool {
        matches!(self, Self::AaasMandatory | Self::Topology) || Level::L1.families().contains(&self)
    }

    /// The family's cases.
    pub fn cases(self) -> impl Iterator<Item = &'static Case> {
        L1_CASES.iter().chain(&L2_CASES).filter(move |case| case.family == self)
    }

    /// The family of L2 that has this name in data and on the command line. L1 allows no partial claim (§1).
    pub fn named(name: &str) -> Result<Self, String> {
        let families = Level::L2.families();
        let found = families.iter().find(|family| family.to_string() == name.replace('-', "_"));
        found.copied().ok_or_else(|| format!("the families are {}", Self::join(families, ", ")))
    }

    /// The names of `families`, as [`Family::named`] reads them.
    pub(crate) fn join(families: &[Self], separator: &str) -> String {
        families.iter().map(Self::to_string).collect::<Vec<_>>().join(separator)
    }
}

impl fmt::Display for Family {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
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
    /// Whether it is `na` for an implementation that declines the capability (L1 §4).
    pub optional: bool,
}

impl Case {
    /// The AaaS Profile requirement that the case tests, as it is named in a manifest's `scope`.
    pub fn requirement(&self) -> Option<String> {
        match self.family {
            Family::Topology => Some("L2-08".to_owned()),
            _ => self.id.strip_prefix("TC-N2-AaaS-").map(|number| format!("L2-{number}")),
        }
    }
}

const fn case(id: &'static str, family: Family, title: &'static str) -> Case {
    Case { id, family, title, optional: false }
}

const fn optional(id: &'static str, family: Family, title: &'static str) -> Case {
    Case { id, family, title, optional: true }
}

/// The suite's prose counts 21, but it has these 20, and so has its template.
static L1_CASES: [Case; 20] = [
    case("TC-N1-NCP-01", Family::Ncp, "Frames survive decoding and encoding"),
    case("TC-N1-NCP-02", Family::Ncp, "A handshake, and an AnchorFrame"),
    case("TC-N1-NCP-03", Family::Ncp, "The default address is on loopback"),
    case("TC-N1-NCP-04", Family::Ncp, "No encoding is agreed in silence"),
    case("TC-N1-NIP-01", Family::Nip, "One root key, kept private"),
    case("TC-N1-NIP-02", Family::Nip, "IdentFrames are signed and verified"),
    case("TC-N1-NIP-03", Family::Nip, "The NID is well formed and stable"),
    optional("TC-N1-NIP-04", Family::Nip, "Sub-NIDs are issued"),
    case("TC-N1-NDP-01", Family::Ndp, "Agents are announced as ephemeral"),
    case("TC-N1-NDP-02", Family::Ndp, "Announces are signed"),
    case("TC-N1-NDP-03", Family::Ndp, "Agents can be resolved"),
    optional("TC-N1-NDP-04", Family::Ndp, "A snapshot of the graph"),
    case("TC-N1-NWP-01", Family::Nwp, "The inbox keeps a frame as it came"),
    case("TC-N1-NWP-02", Family::Nwp, "The inbox outlives a restart"),
    case("TC-N1-NWP-03", Family::Nwp, "Pulls go from oldest to newest"),
    case("TC-N1-NWP-04", Family::Nwp, "100 pulls a second"),
    optional("TC-N1-NWP-05", Family::Nwp, "Frames are pushed"),
    case("TC-N1-OBS-01", Family::Observability, "Frames are logged in both directions"),
    case("TC-N1-OBS-02", Family::Observability, "An entry has every field"),
    case("TC-N1-OBS-03", Family::Observability, "The log goes to a file or to standard output"),
];

/// In the order of the example in §4.
static L2_CASES: [Case; 38] = [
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
