//! Texts that stand for numbers, booleans and JSON.

use std::borrow::Cow;

use crate::{
    base::text::excerpt,
    json::{Builder, Raw},
    source::reading::Type,
};

/// Writes a value that has been started. One that is not of its type is a fault, and stays text.
#[inline]
pub(super) fn write(text: &str, kind: Type, out: &mut Builder) {
    let (json, wanted) = match kind {
        Type::Text => {
            out.string(text);
            return;
        }
        Type::Number => (number(text.trim()), "a number"),
        Type::Boolean => (boolean(text.trim()).map(Cow::from), "a boolean"),
        Type::Json => (Raw::parse(text).ok().map(|value| value.text().into()), "JSON"),
    };
    match json {
        Some(json) => out.push(&json),
        None if text.trim().is_empty() => out
            .fault(format!(
                "this is empty, but must be {wanted}; if it may be empty, list it in `read.optional`"
            ))
            .string(text),
        None => out.fault(format!("`{}` is not {wanted}", excerpt(text))).string(text),
    };
}

fn boolean(text: &str) -> Option<&'static str> {
    let is_one_of = |words: [&str; 6]| words.iter().any(|word| word.eq_ignore_ascii_case(text));
    if is_one_of(["true", "yes", "on", "t", "y", "1"]) {
        Some("true")
    } else {
        is_one_of(["false", "no", "off", "f", "n", "0"]).then_some("false")
    }
}

/// A number as JSON spells it, with every digit kept.
pub(super) fn number(text: &str) -> Option<Cow<'_, str>> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let sign = if text.starts_with('-') { "-" } else { "" };
    if let Some(hex) = unsigned.strip_prefix("0x").or_else(|| unsigned.strip_prefix("0X")) {
        let value = u128::from_str_radix(hex, 16).ok().filter(|_| !hex.starts_with('+'))?;
        return Some(format!("{sign}{value}").into());
    }
    let (whole, rest) = split_digits(unsigned);
    let (fraction, exponent) = rest.strip_prefix('.').map_or(("", rest), split_digits);
    if !exponent.is_empty() {
        let power = exponent.strip_prefix(['e', 'E'])?;
        let (digits, rest) = split_digits(power.strip_prefix(['+', '-']).unwrap_or(power));
        if digits.is_empty() || !rest.is_empty() {
            return None;
        }
    }
    if whole.is_empty() && fraction.is_empty() {
        return None;
    }
    let is_bare_point = rest.starts_with('.') && fraction.is_empty();
    let is_plain_whole = whole.len() == 1 || (whole.len() > 1 && !whole.starts_with('0'));
    if is_plain_whole && !is_bare_point && !text.starts_with('+') {
        return Some(text.into());
    }
    let whole = Some(whole.trim_start_matches('0')).filter(|whole| !whole.is_empty()).unwrap_or("0");
    Some(
        if is_bare_point { format!("{sign}{whole}.0{exponent}") } else { format!("{sign}{whole}{rest}") }
            .into(),
    )
}

fn split_digits(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !byte.is_ascii_digit()).unwrap_or(text.len()))
}
