//! Random values through references, edits and comparison, held against `serde_json::Value`.

use proptest::{
    collection::{btree_map, vec},
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};
use serde_json::{Map, Value, json};
use vecrun::{
    Closures, Harness,
    report::{CaseResult, Status},
};

use crate::with_section;

const NAMES: [&str; 10] = ["a", "b", "", "0", "a/b", "~1", "x_ref", "set", "é\"\\", "}:,😀\n"];

fn name() -> impl Strategy<Value = String> {
    select(&NAMES[..]).prop_map(String::from)
}

fn object_of(member: impl Strategy<Value = Value>) -> impl Strategy<Value = Map<String, Value>> {
    btree_map(name(), member, 0..5).prop_map(Map::from_iter)
}

fn value() -> impl Strategy<Value = Value> {
    let scalar = prop_oneof![
        Just(Value::Null),
        any::<bool>().prop_map(Value::from),
        (-2..3).prop_map(Value::from),
        (u64::MAX - 1..).prop_map(Value::from),
        name().prop_map(Value::from),
    ];
    scalar.prop_recursive(4, 40, 4, |inner| {
        prop_oneof![vec(inner.clone(), 0..4).prop_map(Value::from), object_of(inner).prop_map(Value::from)]
    })
}

/// The pointer to each value in `root`, itself included.
fn pointers(root: &Value) -> Vec<String> {
    let children: Vec<_> = match root {
        Value::Array(items) => items.iter().enumerate().map(|(at, item)| (at.to_string(), item)).collect(),
        Value::Object(members) => members.iter().map(|(name, member)| (name.clone(), member)).collect(),
        _ => Vec::new(),
    };
    let below = children.into_iter().flat_map(|(token, child)| {
        let token = token.replace('~', "~0").replace('/', "~1");
        pointers(child).into_iter().map(move |rest| format!("/{token}{rest}"))
    });
    std::iter::once(String::new()).chain(below).collect()
}

/// The result of the one case of a file, for an implementation that answers with its input.
fn echoed(section: &str, shared: Value, case: Value) -> CaseResult {
    let file = json!({"shared": shared, "cases": [case]});
    let project = with_section(&format!("cases = '/cases/*'\nexpected = 'want'\n{section}"), &file);
    let echo = Closures::new("echo").operation("echo", |input: Value| Ok(input));
    let harness = Harness::with_suites(Vec::new()).config(project.path("runner.toml"));
    let [result] = harness.implementation(echo).report().unwrap().cases.try_into().unwrap();
    result
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    // The larger arrays are indexed, and the smaller ones scanned.
    #[test]
    fn a_reference_restores_the_value_at_its_pointer(shared in vec(value(), 1..40), place: Index) {
        let shared = Value::from(shared);
        let pointer = place.get(&pointers(&shared)).clone();
        let case = json!({"x_ref": format!("/shared{pointer}"), "want": shared.pointer(&pointer)});
        let result = echoed("references = ['x']\ninput = 'x'", shared, case);
        prop_assert_eq!(result.status, Status::Pass, "{:#?}", result);
    }

    #[test]
    fn an_edit_removes_then_sets_and_spares_the_original(
        original in object_of(value()),
        remove in vec(name(), 0..4),
        set in object_of(value()),
    ) {
        let mut edited = original.clone();
        edited.retain(|name, _| !remove.contains(name));
        edited.extend(set.clone());
        let case = json!({"x_ref": "/shared", "set": set, "remove": remove, "want": {"x": edited, "was": original}});
        let section = "references = ['x']\ninput = ['x']\nedits = [{target = 'x', original = 'was', remove = 'remove', set = 'set'}]";
        let result = echoed(section, original.into(), case);
        prop_assert_eq!(result.status, Status::Pass, "{:#?}", result);
    }

    #[test]
    fn differences_are_exactly_where_two_values_differ(
        expected in object_of(value()).prop_map(Value::from),
        changes in vec((any::<Index>(), value()), 0..3),
    ) {
        let mut actual = expected.clone();
        for (place, value) in changes {
            *actual.pointer_mut(&place.get(&pointers(&actual)).clone()).unwrap() = value;
        }
        let result = echoed("input = 'x'", Value::Null, json!({"x": actual, "want": expected}));
        prop_assert_eq!(result.status, if expected == actual { Status::Pass } else { Status::Fail });
        for difference in &result.differences {
            let sides = [&difference.expected, &difference.actual]
                .map(|side| side.as_ref().map(|text| serde_json::from_str::<Value>(text.get()).unwrap()));
            prop_assert_ne!(&sides[0], &sides[1]);
            prop_assert_eq!(sides, [&expected, &actual].map(|value| value.pointer(&difference.pointer).cloned()));
        }
        for place in pointers(&expected) {
            let overlaps = |pointer: &String| place.starts_with(pointer) || pointer.starts_with(&place);
            let is_reported = result.differences.iter().any(|difference| overlaps(&difference.pointer));
            prop_assert!(is_reported || expected.pointer(&place) == actual.pointer(&place), "{}", place);
        }
    }
}
