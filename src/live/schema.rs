//! The JSON Schema of a scenario file.

use std::{borrow::Cow, collections::BTreeMap};

use schemars::{
    JsonSchema, Schema, SchemaGenerator, schema_for,
    transform::{RecursiveTransform, Transform},
};
use serde_json::{Map, Value, json};

use super::{
    Binding,
    scenario::{Action, Common, Routine, Step},
};

/// Cases to play against a live implementation.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields, title = "vecrun scenario file")]
#[expect(dead_code, reason = "the layout reads the file; this only describes it")]
struct File {
    #[schemars(rename = "$schema")]
    schema: Option<String>,
    /// Marks the file as one of scenarios.
    scenarios: String,
    description: Option<String>,
    /// Constants, which every case has as variables.
    names: Option<Map<String, Value>>,
    /// Values for a `_ref` to point to.
    fixtures: Option<Map<String, Value>>,
    routines: Option<BTreeMap<String, Routine>>,
    cases: Vec<Case>,
}

#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
#[expect(dead_code, reason = "the layout reads the file; this only describes it")]
struct Case {
    id: String,
    description: Option<String>,
    /// The role that the implementation must declare, for the case to apply.
    requires: String,
    /// Where the case rests on vecrun's binding and not on the specification.
    binding: Option<Vec<String>>,
    /// What the case takes on the launcher's word.
    self_reported: Option<Vec<String>>,
    /// Ids of cases in this file, for a `play` step.
    includes: Option<Vec<String>>,
    steps: Vec<Step>,
    /// Every criterion of the steps.
    #[schemars(extend("additionalProperties" = {"const": "met"}))]
    expected: BTreeMap<String, String>,
}

pub(super) fn of_file(binding: &Binding, marker: &str) -> Schema {
    let mut generator = SchemaGenerator::default();
    let transports: Vec<Value> =
        binding.verbs.iter().map(|verb| (verb.schema)(&mut generator).into()).collect();
    let mut schema = generator.into_root_schema_for::<File>();
    schema.ensure_object()["properties"]["scenarios"]["const"] = marker.into();
    RecursiveTransform(allow_references).transform(&mut schema);
    // Each kind of step is closed, so it has to list the members that all steps may have.
    let common = schema_for!(Common).remove("properties").unwrap_or_default();
    let definitions =
        schema.get_mut("$defs").and_then(Value::as_object_mut).expect("steps are defined apart");
    let kinds = [definitions["Step"]["anyOf"].as_array().cloned().unwrap_or_default(), transports].concat();
    definitions["Step"]["anyOf"] = kinds.clone().into();
    definitions["Case"]["properties"]["requires"]["enum"] = binding.requirements().collect();
    definitions["Start"]["properties"]["start"]["enum"] = binding.role_names().collect();
    definitions["Listen"]["properties"]["protocol"]["enum"] = binding.mock_protocols().collect();
    for kind in kinds.iter().filter_map(|kind| kind["$ref"].as_str()?.strip_prefix("#/$defs/")) {
        for name in common.as_object().into_iter().flat_map(Map::keys) {
            definitions[kind]["properties"][name] =
                json!({"$ref": format!("#/$defs/AnyStep/properties/{name}")});
        }
    }
    definitions.insert("AnyStep".into(), json!({"properties": common}));
    schema
}

impl JsonSchema for Step {
    fn schema_name() -> Cow<'static, str> {
        "Step".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Action::json_schema(generator)
    }
}

/// Lets `x_ref` stand for each `x` that the suite's layout lists as a reference.
fn allow_references(schema: &mut Schema) {
    for name in ["config", "with", "matches", "routes", "reply"] {
        let reference = format!("{name}_ref");
        let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
        if !properties.contains_key(name) || properties.contains_key("steps") {
            continue;
        }
        properties.insert(reference.clone(), json!({"type": "string", "format": "json-pointer"}));
        if let Some(Value::Array(required)) = schema.get_mut("required")
            && let Some(position) = required.iter().position(|required| required == name)
        {
            required.remove(position);
            schema.insert("oneOf".into(), json!([{"required": [name]}, {"required": [reference]}]));
        }
    }
}
