//! TOML.

use toml::de::{DeTable, DeValue};

use super::{Syntax, scalar};
use crate::json::Builder;

pub(super) fn write(text: &str, out: &mut Builder) -> Result<(), Syntax> {
    let table = DeTable::parse(text).map_err(|error| {
        (error.span().map_or(0, |span| span.start), format!("not valid TOML: {}", error.message()))
    })?;
    write_table(text, table.get_ref(), out);
    Ok(())
}

/// The parser limits the depth.
fn write_table(text: &str, table: &DeTable<'_>, out: &mut Builder) {
    let mut members: Vec<_> = table.iter().collect();
    members.sort_by_key(|(name, _)| name.span().start);
    out.push("{");
    for (name, value) in members {
        out.at(name.span().start).name(name.get_ref());
        write_value(text, value, out);
    }
    out.push("}");
}

fn write_value(text: &str, value: &toml::Spanned<DeValue<'_>>, out: &mut Builder) {
    out.at(value.span().start);
    let number = |out: &mut Builder, number: Option<&str>| {
        // What JSON has no value for, such as a date or `inf`, stays as it is written.
        _ = match number.and_then(scalar::number) {
            Some(number) => out.push(&number),
            None => out.string(&text[value.span()]),
        }
    };
    match value.get_ref() {
        DeValue::String(string) => _ = out.string(string),
        DeValue::Boolean(boolean) => _ = out.push(if *boolean { "true" } else { "false" }),
        DeValue::Table(table) => write_table(text, table, out),
        DeValue::Array(items) => {
            out.push("[");
            items.iter().for_each(|item| write_value(text, item, out));
            out.push("]");
        }
        DeValue::Integer(integer) if integer.radix() == 10 => number(out, Some(integer.as_str())),
        DeValue::Integer(integer) => {
            let value = u128::from_str_radix(integer.as_str(), integer.radix());
            number(out, value.ok().map(|value| value.to_string()).as_deref());
        }
        DeValue::Float(float) => number(out, Some(float.as_str())),
        DeValue::Datetime(_) => number(out, None),
    }
}
