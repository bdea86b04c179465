//! Faults that can be switched on, to show that a scenario notices them.
//!
//! One that changes what the node does is a [`Fault`]. One that only changes what it says is a row of
//! `distortions.toml`, applied to messages on their way out, so that the roles need not know of it.

mod any_issuer;

use std::collections::BTreeMap;
use std::sync::OnceLock;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

pub(super) use self::any_issuer::AnyIssuer;

/// A way to misbehave. Its comment is what `--list-faults` shows.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Fault {
    /// A host takes two seconds over an AnchorFrame or a pull.
    HostSlow,
    /// A pull from an empty inbox waits two seconds for a message.
    EmptyPullWaits,
    /// A host that is given no address takes any free port.
    DefaultAddressIgnored,
    /// A host offers MsgPack although it is turned off.
    Tier2StaysOn,
    /// Every start makes a new root key.
    RootKeyRenewed,
    /// Every host has the same root key.
    RootKeyBuiltIn,
    /// The root key's file has mode 0400.
    RootKeyReadOnly,
    /// Every IdentFrame is refused.
    NoIssuerTrusted,
    /// All agents have one inbox.
    InboxShared,
    /// Message 10 is pulled before message 9.
    InboxSortedAsText,
    /// White space around a deposited frame is lost.
    PayloadsTrimmed,
    /// A deposit is kept, but not answered as a success.
    DepositsLookRefused,
    /// After a restart, message ids begin again at 1.
    MessageIdsReused,
    /// A restart empties the inboxes.
    DepositsForgotten,
    /// A restart brings back acknowledged messages.
    AcknowledgementsForgotten,
    /// A refused HTTP request is dropped without an answer.
    RefusalsDropped,
    /// A refusal comes with HTTP status 200.
    RefusalsLookSuccessful,
    /// An announcement outlives its TTL.
    NothingExpires,
    /// The topology is served to callers without the capability.
    CapabilitiesIgnored,
    /// Too great a depth gets a shallow snapshot.
    DepthIgnored,
    /// An unknown scope is taken for the cluster.
    ScopeIgnored,
    /// A filter is neither checked nor applied.
    FilterIgnored,
    /// An unknown reserved type gets a snapshot.
    TypeIgnored,
    /// Too old a version gets what is left of the history before the resync.
    ReplayBeforeResync,
    /// A resumed subscription starts from the present.
    NothingReplayed,
    /// A replay starts at `since_version`, not after it.
    BoundaryReplayed,
    /// A complete replay is followed by `resync_required`.
    ResyncAfterReplay,
    /// A subscriber gets what it missed, but nothing new.
    SubscribersForgotten,
    /// A write without `cluster_epoch` is refused.
    EpochRequired,
    /// A lone Anchor takes a new epoch when it restarts.
    RestartRaisesEpoch,
    /// An owner without a quorum refuses snapshots.
    ReadsNeedQuorum,
    /// A standby passes writes on to the owner.
    StandbyProxies,
    /// A write from the current epoch is fenced.
    EqualEpochFenced,
    /// A write takes effect before it is refused.
    RefusedWritesApply,
    /// A standby, or an owner without a quorum, accepts writes.
    AnyAnchorWrites,
    /// A write from a later epoch is accepted.
    NoEpochFence,
    /// Streams end without the failover event.
    SilentFailover,
    /// Streams stay open after the failover event.
    StreamsOutliveFailover,
    /// Regaining the quorum does not start a new epoch.
    RecoveryKeepsEpoch,
    /// The Registry takes an omitted epoch for the highest.
    OmittedEpochWins,
    /// The Registry resolves to the lowest epoch.
    LowestEpochWins,
    /// The Registry ranks Anchors by `graph_seq` before epoch.
    BusiestAnchorWins,
    /// One split cluster keeps every other from resolving.
    SplitSpreads,
    /// No application protocol is negotiated.
    AlpnIgnored,
    /// `nps/1.0` is accepted, but not confirmed to the client.
    AlpnUnconfirmed,
    /// A client that offers no application protocol is let in.
    AlpnOptional,
    /// Whichever application protocol is offered is agreed to.
    AnyAlpnAccepted,
    /// A client without a certificate is let in.
    ClientCertificateOptional,
    /// A client without a certificate is neither served nor turned away.
    AnonymousClientKept,
    /// A client without a certificate is turned away only after its Hello has been forwarded.
    AnonymousHelloForwarded,
    /// A client certificate need not chain to the trust anchor.
    AnyIssuerTrusted,
    /// The HelloFrame does not reach the backend.
    HelloWithheld,
    /// No IdentFrame reaches the backend.
    IdentWithheld,
    /// A session stays open after NCP-NID-MISMATCH.
    SessionOutlivesMismatch,
    /// An IdentFrame may claim any NID.
    NidUnbound,
    /// An IdentFrame reaches the backend before it is checked.
    IdentForwardedFirst,
    /// The Bridge serves protocols that it did not declare.
    UndeclaredProtocolServed,
    /// Tools and skills are named without their node.
    NamesUnqualified,
    /// An action is found only by its qualified name.
    BareNamesRefused,
    /// A bare name that fits two actions calls the first.
    AmbiguityResolved,
    /// A bare name that fits two actions is refused, but the first is called all the same.
    AmbiguousCallMade,
    /// The error for an ambiguous name is different each time.
    AmbiguityErrorVaries,
    /// A gRPC client must say which node it means.
    GrpcNeedsContext,
    /// The TaskFrame is submitted when the work is done.
    TaskFrameAfterwards,
    /// A DAG's nodes run in the order of their ids.
    DependenciesIgnored,
    /// Every task starts a new trace.
    TraceparentIgnored,
    /// A task takes the caller's span for its own.
    CallerSpanReused,
    /// A call without a trace gets ids of all zeros.
    NoTraceStarted,
    /// A result may cost more than the budget.
    BudgetIgnored,
    /// Estimates are marked as billing records.
    EstimateBilled,
    /// The estimate depends on the encoding.
    EstimateFromWireSize,
    /// The nodes run even if the preflight fails.
    DispatchDespitePreflight,
    /// Only one of an agent's actions is probed.
    OneProbePerAgent,
    /// Every node runs twice.
    DagRunsTwice,
    /// No failure is retried.
    NeverRetries,
    /// A node gets one retry more than `max_retries`.
    OneRetryTooMany,
    /// Each attempt has a new subtask id and idempotency key.
    RetriesChangeIdentity,
    /// A worker's error code is replaced by the orchestrator's.
    WorkerErrorMasked,
    /// Errors that are not retryable are retried.
    RetryableIgnored,
    /// Errors that `retry_on` does not list are retried.
    RetryOnIgnored,
    /// A result after the deadline completes the failed task.
    LateResultWins,
    /// A completed task is shown as running once its result has been read.
    StatusRegresses,
    /// The worker sends without regard to the window.
    WindowIgnored,
    /// The worker ignores a restored window.
    WindowNeverReopens,
    /// Acknowledged frames are never evicted.
    AckIgnored,
    /// Frames are sent again in reverse order.
    NakReplaysBackwards,
    /// A request for an evicted frame gets the retained ones.
    NakSkipsEvicted,
    /// The configured greatest depth is ignored.
    #[serde(rename = "depth-is-always-3")]
    DepthIsAlways3,
    /// Every request that names a depth is refused.
    AnyDepthRefused,
    /// Every request that has a filter is refused.
    AnyFilterRefused,
    /// A capability is looked for anywhere in the header's text.
    CapabilityMatchedAsText,
    /// A subscription's type, capabilities, scope and filter are not checked.
    StreamsUnchecked,
    /// An announcement lapses after half its TTL.
    TtlHalved,
    /// A member that has left stays in snapshots.
    LeaversStayListed,
    /// A new subscriber takes the place of the others.
    OnlyNewestSubscriberServed,
    /// A replay leaves out `member_left`.
    LeavesNotReplayed,
    /// The oldest retained event is not replayed.
    ResyncOneEarly,
    /// A subscriber that has missed one event too many gets the rest without a word.
    ResyncOneLate,
    /// The members of a child Anchor are listed as direct ones.
    GrandchildrenListed,
    /// A refused write takes effect 150 ms later.
    RefusedWritesApplyLater,
    /// A leave is accepted whoever owns the cluster.
    LeavesUnguarded,
    /// Exactly a quorum of Anchors is taken for too few.
    QuorumNeedsOneMore,
    /// Writes are still refused after the quorum has come back.
    StaysDegraded,
    /// The Registry takes epoch 9 for higher than 10.
    EpochsComparedAsText,
    /// The Registry reports a split for equal epochs that have been superseded.
    AnyTieIsASplit,
    /// An IdentFrame is compared with the client's Hello, not with its certificate.
    NidComparedWithHello,
    /// An IdentFrame may claim any NID that begins with the certificate's.
    NidComparedByPrefix,
    /// After one sound IdentFrame, others may claim any NID.
    OnlyFirstIdentChecked,
    /// The Bridge waits a tenth of the configured time for a node.
    UpstreamTimeoutEarly,
    /// A task for an undeclared protocol is refused, but run all the same.
    RefusedTaskRuns,
    /// A DAG's nodes run in the order in which they are listed.
    DagRunsAsListed,
    /// A result that costs exactly the budget is refused.
    BudgetMetIsRefused,
    /// Tasks and nodes time out after a tenth of their time.
    DeadlinesEarly,
    /// Tasks and nodes time out after three times their time.
    DeadlinesLate,
    /// A cancelled task completes when its work ends.
    CancelledJobCompletes,
    /// A restored window replaces what was left, and is not added to it.
    WindowReplaced,
    /// A query or a subscription from a later epoch is served.
    ReadsUnfenced,
    /// A subscriber with a filter gets no `anchor_state` events.
    FilterHidesAnchorState,
    /// An asynchronous Action starts a new trace.
    AsyncDropsTrace,
    /// A worker that does not say whether it is available counts as available.
    FailedProbeIsAvailable,
    /// A ClientHello for TLS 1.2 is answered.
    OlderTlsAnswered,
    /// A failed gRPC call is answered as a success with no payload.
    GrpcFailureIsOk,
}

impl Fault {
    pub fn is_on(self) -> bool {
        ACTIVE.get().is_some_and(|active| active.faults.contains(&self))
    }
}

/// An edit to every outgoing message that it fits. Places are JSON Pointers.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Distortion {
    effect: String,
    /// A place that the message must have.
    #[serde(default)]
    has: String,
    /// Values that the message must have.
    #[serde(default)]
    when: BTreeMap<String, Value>,
    /// New values for those of these places that exist.
    #[serde(default)]
    set: BTreeMap<String, Value>,
    #[serde(default)]
    remove: Vec<String>,
    /// New members of the message itself, by name.
    #[serde(default)]
    add: Map<String, Value>,
}

impl Distortion {
    fn apply(&self, message: &mut Value) {
        let holds = |(pointer, value): (&String, _)| message.pointer(pointer) == Some(value);
        if message.pointer(&self.has).is_none() || !self.when.iter().all(holds) {
            return;
        }
        for (pointer, value) in &self.set {
            if let Some(place) = message.pointer_mut(pointer) {
                place.clone_from(value);
            }
        }
        for (parent, name) in self.remove.iter().filter_map(|pointer| pointer.rsplit_once('/')) {
            if let Some(Value::Object(members)) = message.pointer_mut(parent) {
                members.remove(name);
            }
        }
        if let Value::Object(members) = message {
            members.extend(self.add.clone());
        }
    }
}

/// A message as it is to be sent: the same, unless a distortion is on.
pub(super) fn distort(mut message: Value) -> Value {
    for distortion in ACTIVE.get().into_iter().flat_map(|active| &active.distortions) {
        distortion.apply(&mut message);
    }
    message
}

#[derive(Default)]
struct Active {
    faults: Vec<Fault>,
    distortions: Vec<Distortion>,
}

/// A process hosts one node, so its faults are not handed from function to function.
static ACTIVE: OnceLock<Active> = OnceLock::new();

pub(super) fn switch_on(names: &[String]) -> Result<(), String> {
    let mut active = Active::default();
    for name in names {
        match Fault::deserialize(json!(name)) {
            Ok(fault) => active.faults.push(fault),
            Err(_) => {
                let unknown = || format!("no fault is named {name:?}; see --list-faults");
                active.distortions.push(distortions().remove(name).ok_or_else(unknown)?);
            }
        }
    }
    ACTIVE.set(active).map_err(|_| "a reference node has run in this process already".to_owned())
}

/// Every fault's name and effect, by name.
pub(super) fn catalogue() -> Vec<(String, String)> {
    let schema = schemars::schema_for!(Fault).to_value();
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let variants = schema["oneOf"].as_array().into_iter().flatten();
    let mut all: Vec<_> =
        variants.map(|variant| (text(&variant["const"]), text(&variant["description"]))).collect();
    all.extend(distortions().into_iter().map(|(name, distortion)| (name, distortion.effect)));
    all.sort();
    all
}

fn distortions() -> BTreeMap<String, Distortion> {
    toml::from_str(include_str!("distortions.toml")).expect("the distortions are valid")
}
