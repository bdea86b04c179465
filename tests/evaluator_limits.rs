//! Inputs to which the NPS evaluators give no answer: those past a limit of ours, and those that make no sense.
//!
//! Each is tried beside a near twin that is answered, so that the refusal has no other cause. The last
//! tests are of answers that no vector of ours holds.
#![cfg(feature = "nps")]

use serde_json::{Value, json};
use vecrun::{Invalid, suites::built_in};

fn evaluate(name: &str, input: &Value) -> Result<Value, Invalid> {
    let mut operations = built_in().into_iter().flat_map(|suite| suite.operations);
    let output =
        operations.find(|operation| operation.name() == name).unwrap().evaluate(&input.to_string())?;
    Ok(serde_json::from_str(&output).unwrap())
}

/// Needs an answer to `input(good)`, which it returns, and `complaint` about `input(bad)`.
#[track_caller]
fn refuses<T>(operation: &str, complaint: &str, [good, bad]: [T; 2], input: impl Fn(T) -> Value) -> Value {
    let Err(refusal) = evaluate(operation, &input(bad)) else { panic!("{operation} gave an answer") };
    assert!(refusal.to_string().contains(complaint), "{refusal}");
    evaluate(operation, &input(good)).unwrap()
}

fn list(count: usize, item: impl Fn(usize) -> Value) -> Value {
    (0..count).map(item).collect()
}

/// The input of one of our own vectors.
fn input_of(file: &str, id: &str) -> Value {
    let text = std::fs::read_to_string(format!("{}/vectors/nps/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let file: Value = serde_json::from_str(&text).unwrap();
    file["vectors"].as_array().unwrap().iter().find(|vector| vector["id"] == id).unwrap()["input"].clone()
}

const QUERY: &str = "nwp-query-aggregation";
const FILTER: &str = "nwp-filter-dsl";
const RECOVERY: &str = "ndp-alpha19-recovery-fences";
const ORCHESTRATOR: &str = "nop-orchestrator-transcripts";

fn columns(count: usize, func: &str) -> Value {
    list(count, |n| json!({"func": func, "field": "c", "alias": format!("a{n}")}))
}

fn records(count: usize) -> Value {
    list(count, |n| json!({"c": n}))
}

#[test]
fn an_aggregation_has_few_columns_and_sort_rules() {
    let answer = refuses(
        QUERY,
        "64 `operations` and `group_by`",
        [63, 64],
        |count| json!({"frame": {"aggregate": {"operations": columns(count, "COUNT"), "group_by": ["c"]}}, "records": records(1)}),
    );
    assert_eq!(answer["response"]["data"][0]["a62"], 1);
    refuses(QUERY, "64 rules in `order`", [64, 65], |count| {
        let order = list(count, |_| json!({"field": "a0"}));
        json!({"frame": {"aggregate": {"operations": columns(1, "COUNT")}, "order": order}})
    });
}

#[test]
fn aggregated_rows_are_bounded_before_the_row_limit_applies() {
    refuses(
        QUERY,
        "bytes of aggregated rows",
        [1_000, 400_000],
        |bytes| json!({"frame": {"aggregate": {"operations": columns(64, "MAX")}}, "records": [{"c": "x".repeat(bytes)}]}),
    );
    refuses(QUERY, "bytes of aggregated rows", [100, 10_000], |count| {
        let aggregate = json!({"operations": columns(63, "COUNT"), "group_by": ["c"]});
        json!({"frame": {"aggregate": aggregate, "limit": 1}, "records": records(count)})
    });
}

#[test]
fn a_long_filter_does_not_meet_many_records() {
    let filter = json!({"$or": list(5_000, |n| json!({"c": {"$eq": n}}))});
    let aggregate = json!({"operations": columns(1, "COUNT"), "group_by": ["c"]});
    refuses(
        QUERY,
        "a filter's size times",
        [10, 5_000],
        |count| json!({"frame": {"filter": filter, "aggregate": aggregate}, "records": records(count)}),
    );
    refuses(QUERY, "a filter's size times", [10, 5_000], |count| {
        let mut aggregate = aggregate.clone();
        aggregate["having"] = filter.clone();
        json!({"frame": {"aggregate": aggregate}, "records": records(count)})
    });
}

#[test]
fn a_long_pattern_does_not_meet_a_long_text() {
    for repetition in ["{20000}", "{20000,}", "{1,20000}"] {
        let answer = refuses(FILTER, "a filter's size times", [2, 40_000], |count| {
            let pattern = format!("[ab]*a[ab]{repetition}c");
            json!({"filter": {"a": {"$regex": pattern}}, "record": {"a": "abbab".repeat(count)}})
        });
        assert_eq!(answer["matches"], false);
    }
}

#[test]
fn a_filter_has_few_large_patterns() {
    let filter = |count| json!({"$or": list(count, |n| json!({"a": {"$regex": format!(r"\w{{20}}{n}")}}))});
    let answer = refuses(FILTER, "4 patterns", [4, 5], |count| json!({"filter": filter(count)}));
    assert_eq!(answer["valid"], true);
    refuses("nwp-subscribe-frame", "4 patterns", [1, 5], |count| {
        json!({
            "frame": {"subscription_id": "s", "anchor_ref": "a", "filter": filter(count)},
            "node_capabilities": {"subscribe_filter": true},
        })
    });
}

#[test]
fn a_filter_ignores_case_in_few_wide_classes() {
    for class in [r"[\D]", r"\pL", "[ -\u{10ffff}]", "[[^a]]"] {
        let answer = refuses(FILTER, "32 wide classes", ["(?s:", "(?i:"], |opening| {
            let pattern = format!("{opening}{})", class.repeat(33));
            json!({"filter": {"a": {"$regex": pattern}}})
        });
        assert_eq!(answer["valid"], true, "{class}");
    }
    let address = json!({"filter": {"a": {"$regex": r"(?i)^[\w.]+@[a-z]+$"}}, "record": {"a": "A.b@C"}});
    assert_eq!(evaluate(FILTER, &address).unwrap()["matches"], true);
}

#[test]
fn many_queries_do_not_each_list_many_bridges() {
    let now = "2026-03-01T10:00:00Z";
    let bridge = |n| {
        let nid = format!("urn:nps:node:example.org:{n}");
        let frame = json!({"nid": nid, "timestamp": now, "ttl": 60, "graph_seq": 1, "node_type": "bridge", "bridge_protocols": ["mcp"]});
        json!({"signature_valid": true, "frame": frame})
    };
    let answer = refuses("ndp-registry-consistency", "bytes of `bridge_results`", [100, 500], |count| {
        let queries = list(count, |_| json!({"direction": "outbound", "protocol": "mcp"}));
        json!({"now": now, "profile": "local-dev", "announces": list(count, bridge), "bridge_queries": queries})
    });
    assert_eq!(answer["bridge_results"][99], answer["live_nids"]);
    assert_eq!(answer["live_nids"].as_array().unwrap().len(), 100);
}

#[test]
fn many_node_patterns_do_not_meet_many_others() {
    let nodes = |count, last: &str| list(count, |n| json!(format!("nwp://example.org/{n}/{last}")));
    let answer = refuses(
        "nop-runtime-security-vectors",
        "slashes in node patterns",
        [100, 2_000],
        |count| json!({"parent_scope": {"nodes": nodes(count, "*")}, "delegated_scope": {"nodes": nodes(count, "a")}}),
    );
    assert_eq!(answer["error"], Value::Null);
    refuses("nip-alpha19-renewal-revocation", "slashes in node patterns", [100, 2_000], |count| {
        let authority = |last| json!({"capabilities": [], "scope": nodes(count, last)});
        json!({"current": authority("*"), "requested": authority("a")})
    });
}

#[test]
fn many_deep_node_patterns_do_not_meet_a_deep_url() {
    let url = format!("nwp://example.org{}", "/a".repeat(1_000));
    let nodes = |count| list(count, |n| json!(format!("{url}/{n}")));
    let (complaint, counts) = ("slashes in node patterns", [1, 60]);
    refuses(
        "nip-scope-matching",
        complaint,
        counts,
        |count| json!({"scope": {"nodes": nodes(count)}, "request": {"node": url}}),
    );
    refuses(
        "nip-trust-frame",
        complaint,
        counts,
        |count| json!({"trust_frame_nodes": nodes(count), "request_node": url}),
    );
    refuses("nip-ident-signature", complaint, counts, |count| {
        let mut input = input_of("nip/ident_signature.json", "nip.ident.admitted");
        input["ident_frame"]["scope"]["nodes"] = nodes(count);
        input["target_node"] = url.clone().into();
        input
    });
}

#[test]
fn a_node_id_is_short() {
    let attempts = json!([{"kind": "success"}]);
    let (complaint, ids) = ("1024 bytes in a node id", [1024, 1025].map(|bytes| "n".repeat(bytes)));
    refuses(ORCHESTRATOR, complaint, ids.clone(), |id| json!({"nodes": [{"id": id, "attempts": attempts}]}));
    refuses("nop-dag-validation", complaint, ids.clone(), |id| json!({"dag": {"nodes": [{"id": id}]}}));
    refuses(
        "nop-dag-validation",
        complaint,
        ids,
        |id| json!({"dag_generator": {"kind": "linear_chain", "node_count_to_generate": 2, "id_prefix": id}}),
    );
}

#[test]
fn a_large_result_is_not_named_many_times() {
    let paths = ["$.a"; 100];
    for (member, expression) in [
        ("condition", json!(format!("1 in [{}]", paths.join(",")))),
        ("input_mapping", json!({"all": paths[..]})),
    ] {
        let answer = refuses(ORCHESTRATOR, "conditions and mappings", [1_000, 100_000], |bytes| {
            json!({"nodes": [
                {"id": "a", "attempts": [{"kind": "success", "result": "x".repeat(bytes)}]},
                {"id": "b", "depends_on": ["a"], "attempts": [{"kind": "success"}], member: expression},
            ]})
        });
        assert_eq!(answer["terminal_state"], "completed");
    }
}

#[test]
fn a_stop_reason_is_one_of_those_specified() {
    for reason in ["end_turn", "tool_use", "tool_calls", "max_tokens", "length", "error"] {
        let answer = refuses("nwp-llm-context", "unknown variant `Error`", [reason, "Error"], |reason| {
            let mut input = input_of("nwp/llm_context.json", "nwp.context.abort.stop_reason");
            input["terminal_result"]["stop_reason"] = reason.into();
            input
        });
        assert_eq!(answer["committed"], reason != "error", "{reason}");
    }
}

#[test]
fn a_node_has_one_result_and_one_place_in_the_order() {
    let operation = "nop-alpha19-replay-retention";
    let result = |id| json!({"node_id": id, "state": "completed", "value": {"score": 1}});
    refuses(operation, "in `results` twice", ["b", "a"], |id| json!({"results": [result("a"), result(id)]}));
    refuses(
        operation,
        "in `topology_order` twice",
        ["b", "a"],
        |id| json!({"results": [result("a")], "topology_order": ["a", id]}),
    );
}

#[test]
fn a_wide_class_counts_for_each_alternation_around_it() {
    refuses(FILTER, "32 wide classes", [2, 17], |depth| {
        let pattern = (0..depth).fold(r"(?i:\pL\pN)".to_owned(), |inner, _| format!("(x{inner}|b)"));
        json!({"filter": {"x": {"$regex": pattern}}})
    });
}

#[test]
fn half_of_a_recovery_rule_is_not_taken_for_another() {
    let inputs = |good: Value, lacking: &str| {
        let mut bad = good.clone();
        bad.as_object_mut().unwrap().remove(lacking);
        [good, bad]
    };
    let commit =
        json!({"commit": "io_error", "persisted_seq": 3, "incoming_seq": 5, "restored_highest_seq": 3});
    refuses(RECOVERY, "`commit` needs", inputs(commit, "persisted_seq"), |input| input);
    let restart = json!({"restored_highest_seq": 3, "incoming_seq": 5, "profiles": []});
    refuses(RECOVERY, "needs `incoming_seq`", inputs(restart, "incoming_seq"), |input| input);
}

#[test]
fn an_unrecognised_object_is_no_valid_manifest() {
    refuses("nwp-alpha19-hardening", "or metadata", ["stability", "colour"], |member| json!({member: null}));
    refuses(
        "nwp-llm-context",
        "`manifest` needs",
        ["profile_version", "colour"],
        |member| json!({"manifest": {member: "0.1"}}),
    );
}

fn without_keys(mut input: Value) -> Value {
    input.as_object_mut().unwrap().retain(|name, _| !name.ends_with("public_key"));
    input
}

#[test]
fn an_expiry_may_be_the_last_second_of_the_year_9999() {
    let expiring = |file, id, frame: &str, time: &str| {
        let mut input = without_keys(input_of(file, id));
        input[frame]["expires_at"] = time.into();
        input
    };
    let (never, no_date) = ("9999-12-31T23:59:59Z", "9999-12-32T23:59:59Z");
    let answer = refuses("nip-ident-signature", "expires_at", [never, no_date], |time| {
        expiring("nip/ident_signature.json", "nip.ident.admitted", "ident_frame", time)
    });
    assert_eq!(answer["error"], Value::Null);
    for (time, error) in [(never, Value::Null), (no_date, json!("NIP-TRUST-FRAME-INVALID"))] {
        let input = expiring("nip/trust_frame.json", "nip.trust.valid", "trust_frame", time);
        assert_eq!(evaluate("nip-trust-frame", &input).unwrap()["error"], error, "{time}");
    }
}

#[test]
fn without_its_key_a_frame_is_neither_admitted_nor_blamed() {
    for (id, verdict) in
        [("nip.revoke.applied", "local_revocation_applied"), ("nip.revoke.effect.other_nid", "match")]
    {
        let input = input_of("nip/revoke_frame.json", id);
        assert_eq!(evaluate("nip-revoke-frame", &input).unwrap()[verdict], true);
        let output = evaluate("nip-revoke-frame", &without_keys(input)).unwrap();
        assert_eq!([&output[verdict], &output["error"]], [&json!(false), &Value::Null]);
    }
}

/// These rules have no vector of ours, because a published one says otherwise.
#[test]
fn the_reference_follows_the_specification_where_a_published_vector_does_not() {
    let runtime = |input| evaluate("nop-runtime-security-vectors", &input).unwrap();
    let mut renewal = input_of("nop/runtime_security.json", "nop.lease.renewal");
    renewal["events"][2]["at"] = 39.into();
    assert_eq!(runtime(renewal)["outcomes"], json!(["granted", "granted", "conflict", "reclaimed"]));

    let spec = json!({"image": "worker:1", "idle_timeout_seconds": 61, "max_runtime_seconds": 60});
    assert_eq!(runtime(json!({"spawn_spec": spec}))["error"], Value::Null);

    let mut advisory = input_of("nip/renewal_revocation.json", "nip.alpha19.advisory.clean");
    advisory["certificate_extensions"] = json!({"capabilities": ["nwp:query"]});
    assert_eq!(evaluate("nip-alpha19-renewal-revocation", &advisory).unwrap()["findings"], json!([]));
}
