//! Seeded random values through references, edits and comparison, held against `serde_json::Value`.

use fastrand::Rng;
use serde_json::{Map, Value, json};
use vecrun::{
    Closures, Harness,
    report::{CaseResult, Status},
};

use crate::with_section;

const CASES: usize = 400;
const NAMES: [&str; 10] = ["a", "b", "", "0", "a/b", "~1", "x_ref", "set", "é\"\\", "}:,😀\n"];

fn name(rng: &mut Rng) -> String {
    NAMES[rng.usize(..NAMES.len())].to_owned()
}

fn object(rng: &mut Rng, depth: usize) -> Map<String, Value> {
    (0..rng.usize(..5)).map(|_| (name(rng), value(rng, depth))).collect()
}

fn value(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 5 } else { 8 }) {
        0 => Value::Null,
        1 => rng.bool().into(),
        2 => rng.i64(-2..3).into(),
        3 => (u64::MAX - rng.u64(..2)).into(),
        4 => name(rng).into(),
        5 => (0..rng.usize(..4)).map(|_| value(rng, depth - 1)).collect(),
        _ => object(rng, depth - 1).into(),
    }
}

/// The pointer to a random value in `root`.
fn pointer(rng: &mut Rng, mut root: &Value) -> String {
    let mut pointer = String::new();
    while rng.usize(..4) > 0 {
        let child = match root {
            Value::Array(items) => {
                rng.choice(items.iter().enumerate()).map(|(at, item)| (at.to_string(), item))
            }
            Value::Object(members) => rng.choice(members).map(|(name, member)| (name.clone(), member)),
            _ => None,
        };
        let Some((token, child)) = child else { break };
        pointer = format!("{pointer}/{}", token.replace('~', "~0").replace('/', "~1"));
        root = child;
    }
    pointer
}

fn echoed(section: &str, file: &Value) -> Vec<CaseResult> {
    let project = with_section(&format!("cases = '/cases/*'\nexpected = 'want'\n{section}"), file);
    let echo = Closures::new("echo").operation("echo", |input: Value| Ok(input));
    let cases =
        Harness::new().config(project.path("runner.toml")).implementation(echo).report().unwrap().cases;
    assert_eq!(cases.len(), CASES);
    cases
}

fn assert_all_pass(results: &[CaseResult]) {
    if let Some(result) = results.iter().find(|result| result.status != Status::Pass) {
        panic!("{result:#?}");
    }
}

#[test]
fn a_reference_restores_the_value_at_its_pointer() {
    let rng = &mut Rng::with_seed(1);
    let shared: Value = (0..200).map(|_| value(rng, 4)).collect();
    let cases: Vec<_> = (0..CASES)
        .map(|_| {
            let position = rng.usize(..200);
            let pointer = format!("/{position}{}", pointer(rng, &shared[position]));
            json!({"x_ref": format!("/shared{pointer}"), "want": shared.pointer(&pointer).unwrap()})
        })
        .collect();
    assert_all_pass(&echoed("references = ['x']\ninput = 'x'", &json!({"shared": shared, "cases": cases})));
}

#[test]
fn an_edit_removes_then_sets_and_spares_the_original() {
    let rng = &mut Rng::with_seed(2);
    let shared: Vec<_> = (0..20).map(|_| object(rng, 2)).collect();
    let cases: Vec<_> = (0..CASES)
        .map(|_| {
            let position = rng.usize(..shared.len());
            let (remove, set): (Vec<_>, _) =
                ((0..rng.usize(..4)).map(|_| name(rng)).collect(), object(rng, 1));
            let mut edited = shared[position].clone();
            edited.retain(|name, _| !remove.contains(name));
            edited.extend(set.clone());
            let want = json!({"x": edited, "was": shared[position]});
            json!({"x_ref": format!("/shared/{position}"), "set": set, "remove": remove, "want": want})
        })
        .collect();
    let section = "references = ['x']\ninput = ['x']\nedits = [{target = 'x', original = 'was', remove = 'remove', set = 'set'}]";
    assert_all_pass(&echoed(section, &json!({"shared": shared, "cases": cases})));
}

#[test]
fn differences_are_exactly_where_two_values_differ() {
    let rng = &mut Rng::with_seed(3);
    let pairs: Vec<_> = (0..CASES)
        .map(|_| {
            let expected = Value::from(object(rng, 3));
            let mut actual = expected.clone();
            for _ in 0..rng.usize(..3) {
                let pointer = pointer(rng, &actual);
                *actual.pointer_mut(&pointer).unwrap() = value(rng, 2);
            }
            (expected, actual)
        })
        .collect();
    let cases: Vec<_> =
        pairs.iter().map(|(expected, actual)| json!({"x": actual, "want": expected})).collect();
    for ((expected, actual), result) in pairs.iter().zip(echoed("input = 'x'", &json!({"cases": cases}))) {
        assert_eq!(result.status, if expected == actual { Status::Pass } else { Status::Fail });
        let pointers: Vec<_> =
            result.differences.iter().map(|difference| difference.pointer.as_str()).collect();
        for difference in &result.differences {
            let sides = [&difference.expected, &difference.actual];
            let sides = sides
                .map(|side| side.as_ref().map(|text| serde_json::from_str::<Value>(text.get()).unwrap()));
            assert_eq!(sides, [expected, actual].map(|value| value.pointer(&difference.pointer).cloned()));
            assert_ne!(sides[0], sides[1]);
        }
        for _ in 0..20 {
            let place = pointer(rng, expected);
            let is_reported =
                pointers.iter().any(|pointer| place.starts_with(pointer) || pointer.starts_with(&place));
            assert!(
                is_reported || expected.pointer(&place) == actual.pointer(&place),
                "{place}: {result:#?}"
            );
        }
    }
}
