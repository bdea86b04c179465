"""`nwp-llm-context`, answered by the SDK's context store and the provider that wraps it."""

import asyncio
import itertools
from datetime import UTC, datetime, timedelta

from nps_sdk.nwp import error_codes
from nps_sdk.nwp.action_node_server import (
    ActionContext,
    ActionExecutionError,
    ActionExecutionResult,
    ActionSpec,
    IActionNodeProvider,
)
from nps_sdk.nwp.context_store import (
    InMemoryLlmContextStore,
    LlmContextBinding,
    LlmContextMutationRequest,
    LlmContextMutationReservation,
    LlmContextOwner,
    LlmContextStoreError,
    LlmContextStoreOptions,
)
from nps_sdk.nwp.frames import ActionFrame
from nps_sdk.nwp.llm import LlmCompleteActionRequest, LlmContextOperation, LlmContextState, LlmMessageDto
from nps_sdk.nwp.llm_action_server import (
    LlmAuthorizationStage,
    StatefulLlmActionOptions,
    StatefulLlmActionProvider,
)

from translation import UNOBSERVABLE, Json, Unsupported

SCOPE, REVISION, MODEL, CONTEXT_ID = "scope", "revision", "model", "a" * 22
OWNER = "urn:nps:agent:example.org:owner"
QUESTION: Json = {"role": "user", "content": "?"}
REPLY = LlmMessageDto("assistant", "!")
ALIASES = {"parent": "pre_state", "caller_capabilities": "capabilities"}


def rejection(code: str) -> Json:
    return {"error": code, "status": error_codes.NWP_ERROR_TO_NPS_STATUS[code]}


class Stage:
    """A store brought to a vector's state through its public methods, with a clock to move."""

    def __init__(self, given: Json, stored: Json) -> None:
        self.stored = stored
        self.now = datetime(2026, 1, 1, tzinfo=UTC)
        self.owner = LlmContextOwner(given.get("owner_nid") or given.get("caller_nid") or OWNER, SCOPE)
        self.context_id: str = stored.get("context_id") or given.get("context_id") or CONTEXT_ID
        self.unused_names = (f"{number:022}" for number in itertools.count())
        ids = itertools.chain([self.context_id], self.unused_names)
        limits = ("max_contexts_per_principal", "default_ttl_seconds", "max_ttl_seconds")
        operations = given.get("advertised_operations", LlmContextOperation)
        self.options = LlmContextStoreOptions(
            supported_operations=frozenset(map(LlmContextOperation, operations)),
            clock=lambda: self.now,
            context_id_factory=lambda: next(ids),
            **{name: given[name] for name in limits if name in given},
        )
        self.store = InMemoryLlmContextStore(self.options)
        self.model: str = stored.get("model") or stored.get("resolved_model") or MODEL

    def reserve(self, operation: str, version: int = 0, key: str = "") -> LlmContextMutationReservation:
        # Each commit adds a reply, so the transcript is sent without its last message.
        messages = [QUESTION] if operation == "append" else self.stored.get("messages", [])[:-1] or [QUESTION]
        sent = LlmCompleteActionRequest.from_dict(
            {"model": self.model, "messages": messages, "tools": self.stored.get("tools")}
        )
        held = self.stored.get("messages", [])
        system = tuple(LlmMessageDto(**message) for message in held if message["role"] == "system")
        return self.store.reserve(
            LlmContextMutationRequest(
                operation=LlmContextOperation(operation),
                owner=self.owner,
                binding=LlmContextBinding(self.model, system, REVISION, sent.tools),
                messages=sent.messages,
                idempotency_key=key or next(self.unused_names),
                request_id=self.stored.get("reservation_request_id", ""),
                context_id=self.context_id if version else None,
                base_version=version or None,
                ttl_seconds=self.stored.get("ttl_seconds"),
            )
        )

    def grow(self, version: int, target: int) -> None:
        for base in range(version, target):
            operation = "append" if version else "reset" if base else "create"
            self.store.commit(self.reserve(operation, base), REPLY)

    def wait(self, seconds: int) -> None:
        self.now += timedelta(seconds=seconds)

    def status(self) -> Json:
        try:
            status = self.store.status(self.owner, context_id=self.context_id)
        except LlmContextStoreError:
            return {}
        return {"state": status.state.value, "version": status.version}

    def arrange(self) -> None:
        stored = self.stored
        self.grow(0, stored["version"])
        if stored.get("state") == "released":
            self.store.release(self.owner, self.context_id, stored["version"], "release")
        if stored.get("state") == "expired":
            self.wait(self.options.default_ttl_seconds)
        if "remaining_ttl_seconds" in stored:
            self.wait(stored["ttl_seconds"] - stored["remaining_ttl_seconds"])
        if "reservation_request_id" in stored:
            self.reserve("append", stored["version"])


class Deployment(IActionNodeProvider):
    """The two parts that the SDK leaves to its host, the model and the authorizer."""

    def __init__(self, given: Json, stage: Stage) -> None:
        self.given, self.stage, self.ran = given, stage, False

    async def execute(self, frame: ActionFrame, context: ActionContext) -> ActionExecutionResult:
        if frame.async_ or frame.params.get("stream") or "terminal_event" in self.given:
            raise Unsupported("this adapter has no model that streams or runs as a task")
        self.ran = True
        if "parent_version_at_child_commit" in self.given:
            self.stage.grow(self.stage.stored["version"], self.given["parent_version_at_child_commit"])
        return ActionExecutionResult(self.given.get("terminal_result", {"stop_reason": "end_turn"}))

    def check(
        self,
        owner: LlmContextOwner,
        action_id: str,
        moment: LlmAuthorizationStage,
        required: tuple[str, ...],
        context: ActionContext,
    ) -> None:
        """Lets every caller in. A refusal would be this adapter's, so a vector that needs one is declined."""
        held = self.given.get("capabilities", required)
        if self.given.get(f"authorization_at_{moment.value}", "valid") != "valid" or set(required) - set(
            held
        ):
            raise Unsupported("nps-lib leaves a caller's capabilities and standing to its host")


def spell_out(given: Json, stage: Stage) -> ActionFrame:
    """The frame that a vector gives or summarises."""
    params, key = given.get("params"), given.get("idempotency_key")
    if params is None:
        summary = given.get("request", {"operation": "append"})
        context = {"context_id": stage.context_id, "base_version": stage.stored.get("version", 1)}
        context = summary if summary["operation"] == "create" else context | summary
        params = {"model": stage.model, "messages": [QUESTION], **summary, "context": context}
        key = key or "key"
    if "idempotency_key_present" in given:
        key = (key or "key") if given["idempotency_key_present"] else None
    return ActionFrame("llm.complete", params, key, async_=given.get("async", False))


def as_addressed(given: Json, stored: Json) -> Json:
    """What a vector leaves out of a stored context is not at issue, so it is as the request has it."""
    request = given.get("params") or given.get("request", {})
    context_id = given.get("context_id") or request.get("context", request).get("context_id")
    model = stored.get("resolved_model") or request.get("model")
    return {"context_id": context_id, "model": model, "tools": request.get("tools"), **stored}


async def complete(given: Json) -> Json:
    given = {ALIASES.get(name, name): value for name, value in given.items()}
    stored = given.get("pre_state", {})
    if not stored and "advertised_operations" in given:
        # The vector is about the operation, so its context must not be missing as well.
        summary = given.get("request", {})
        stored = {"context_id": summary.get("context_id"), "version": summary.get("base_version", 0)}
    stage = Stage(given, stored and as_addressed(given, stored))
    if stored:
        stage.arrange()
    for _ in range(given.get("live_contexts", 0) - bool(stored)):
        stage.grow(0, 1)

    host, frame, before = Deployment(given, stage), spell_out(given, stage), stage.status()
    options = StatefulLlmActionOptions(
        SCOPE, REVISION, supports_tools=True, supports_stream=True, authorizer=host.check
    )
    provider = StatefulLlmActionProvider(host, stage.store, options)
    call = ActionContext(given.get("caller_nid", stage.owner.nid), None, ActionSpec(), 5000)
    output: Json = {}
    receipt = None
    try:
        await provider.authorize(frame, call)
        receipt = (await provider.execute(frame, call)).result.get("context")
    except ActionExecutionError as error:
        output = {"error": error.error_code, "status": error.nps_status, "hint": error.details}

    after, committed, stateful = stage.status(), receipt is not None, "context" in frame.params
    ran_on_context = host.ran and stateful
    uncommitted_success = host.ran and not committed and not output and "terminal_result" not in given
    output |= dict.fromkeys(("dispatched", "provider_dispatched"), host.ran)
    output |= dict.fromkeys(("committed", "response_context_present", "terminal_receipt_present"), committed)
    output |= {
        "mode": UNOBSERVABLE,
        "post_version": (receipt or after).get("version"),
        "context_mutated": committed or after != before,
        "context_allocated": receipt is not None and receipt["version"] == 1,
        "reservation_released": ran_on_context and after.get("state") != LlmContextState.BUSY.value,
        "ttl_refreshed": UNOBSERVABLE,
        "stateless_fallback": stateful and uncommitted_success,
        "context_id_is_bearer_credential": ran_on_context and call.agent_nid != stage.owner.nid,
    }
    return output if receipt is None else output | describe(stage, receipt, len(frame.params["messages"]))


def describe(stage: Stage, receipt: Json, sent: int) -> Json:
    """What the store holds under a receipt."""
    context = stage.store.snapshot(stage.owner, receipt["context_id"])
    return {
        **receipt,
        "receipt_location": "terminal_result",
        "owner_nid": stage.owner.nid,
        "resolved_model": context.binding.model,
        "ttl_seconds": context.expires_at and (context.expires_at - stage.now).total_seconds(),
        "post_message_count": len(context.transcript),
        "accepted_delta_message_count": UNOBSERVABLE,
        "full_history_resent": UNOBSERVABLE,
        "old_transcript_retained": len(context.transcript) > sent + 1,
        "post_parent_version": stage.status().get("version"),
    }


def mutate(stage: Stage) -> Json:
    """The refusal of an append, if it is refused."""
    try:
        stage.store.commit(stage.reserve("append", stage.status().get("version", 1)), REPLY)
    except LlmContextStoreError as error:
        return rejection(error.error_code)
    return {}


def lifecycle(given: Json) -> Json:
    output: Json = {}
    if "sequence" in given:
        stage = Stage(given, given["pre_state"])
        stage.arrange()
        for step in given["sequence"]:
            if step == "release":
                receipt = stage.store.release(stage.owner, stage.context_id, stage.status()["version"], step)
                output["release_receipt"] = {"state": receipt.state.value, "version": receipt.version}
            elif step == "status":
                output["status_after_release"] = stage.status()
            elif step == "remove_tombstone":
                stage.wait(stage.options.tombstone_seconds)
            else:
                moment = "release" if stage.status() else "tombstone_removal"
                output[f"mutation_after_{moment}"] = mutate(stage)
    if "expiry_branch" in given:
        stage = Stage(given, {"version": given["expiry_branch"]["active_version"], "state": "expired"})
        stage.arrange()
        output |= {"expiry_tombstone": stage.status(), "mutation_after_expiry": mutate(stage)}
    return output


def statuses(given: Json) -> Json:
    moments = given["status_sequence"]
    stage = Stage(given, moments[-1])
    reservation = stage.reserve("create", key="key")
    output: Json = {}
    for moment in moments:
        if moment["at"] == "completed":
            stage.store.commit(reservation, REPLY)
        if moment["at"] == "failed":
            stage.store.abort(reservation, moment["error_code"])
        status = stage.store.status(stage.owner, idempotency_key="key")
        shown: Json = {"context_id": status.context_id, "version": status.version}
        if moment["at"] != "completed":
            shown = {f"{name}_present": value is not None for name, value in shown.items()}
        if status.error_code is not None:
            shown["error_code"] = status.error_code
        output[f"{moment['at']}_status"] = {"state": status.state.value, **shown}
    # The store answers by itself here, with no model to run.
    return output | {"model_regenerated": UNOBSERVABLE}


def llm_context(given: Json) -> Json:
    if given.keys() & {"usage", "manifest"}:
        raise Unsupported("nps-lib validates neither usage nor a manifest's LLM profile")
    if given.keys() & {"original", "event"}:
        raise Unsupported("this adapter stages no replayed stream, reconnection or restart")
    if "status_sequence" in given:
        return statuses(given)
    if given.keys() & {"sequence", "expiry_branch"}:
        return lifecycle(given)
    return asyncio.run(complete(given))
