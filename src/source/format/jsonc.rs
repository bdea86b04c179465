//! JSON with comments, and JSON5.

use jsonc_parser::{CollectOptions, ParseOptions, ast::Value, common::Ranged, parse_to_ast};

use super::{Syntax, scalar};
use crate::{json::Builder, source::reading::Type};

pub(super) fn write(text: &str, out: &mut Builder) -> Result<(), Syntax> {
    let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
    let parsed = parse_to_ast(text, &CollectOptions::default(), &options)
        .map_err(|error| (error.range().start, format!("not valid JSON with comments: {}", error.kind())))?;
    write_value(&parsed.value.ok_or_else(|| (0, "the file is empty".to_owned()))?, out);
    Ok(())
}

/// The parser limits the depth.
fn write_value(value: &Value<'_>, out: &mut Builder) {
    out.at(value.start());
    match value {
        Value::StringLit(string) => _ = out.string(&string.value),
        Value::NumberLit(number) => scalar::write(number.value, Type::Number, out),
        Value::BooleanLit(boolean) => _ = out.push(if boolean.value { "true" } else { "false" }),
        Value::NullKeyword(_) => _ = out.push("null"),
        Value::Array(array) => {
            out.push("[");
            array.elements.iter().for_each(|item| write_value(item, out));
            out.push("]");
        }
        Value::Object(object) => {
            out.push("{");
            for member in &object.properties {
                out.at(member.name.start()).name(member.name.as_str());
                write_value(&member.value, out);
            }
            out.push("}");
        }
    }
}
