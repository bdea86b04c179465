//! An exchange, laid out for whoever reads a failure.

use serde_json::Value;

use super::scope::as_text;

/// A value that fits in this many characters stays on one line.
const LINE_CHARS: usize = 100;
/// The most lines of one request or message.
const MOST_LINES: usize = 24;
/// The most messages of a list that are shown.
const MOST_MESSAGES: usize = 6;

/// A message, or a list of them, without what would only lengthen a failure.
pub(super) fn essence(value: &Value) -> Value {
    match value {
        Value::Array(items) => items.iter().map(essence).collect(),
        Value::Object(members) if is_message(value) => {
            let is_shown = |(name, member): &(&String, &Value)| match name.as_str() {
                "at_ms" | "sent_ms" | "elapsed_ms" | "number" | "bytes" | "server_sent" => false,
                "headers" | "request" | "encoding" => false,
                "content" => !members.contains_key("body"),
                _ => !member.is_null(),
            };
            members.iter().filter(is_shown).map(|(name, member)| (name.clone(), member.clone())).collect()
        }
        other => other.clone(),
    }
}

/// The request that `message` keeps, if it keeps one.
pub(super) fn sent(message: &Value) -> Vec<String> {
    let request = &message["request"];
    let Some(line) = request["line"].as_str() else { return Vec::new() };
    let headers = request["headers"].as_object().into_iter().flatten();
    let details = headers.map(|(name, value)| format!("{name}: {}", as_text(value)));
    block('→', line, details.chain(body(&request["body"])).collect())
}

/// A message, or each of a list of them.
pub(super) fn received(value: &Value) -> Vec<String> {
    if let Value::Array(messages) = value {
        let earlier = messages.len().saturating_sub(MOST_MESSAGES);
        let omitted = (earlier > 0).then(|| format!("← ({earlier} earlier)"));
        return omitted.into_iter().chain(messages[earlier..].iter().flat_map(received)).collect();
    }
    let (true, Value::Object(mut members)) = (is_message(value), essence(value)) else { return Vec::new() };
    let payload = members.remove("body").or_else(|| members.remove("content")).unwrap_or_default();
    let head: Vec<_> = members.iter().map(|(name, value)| format!("{name} {}", as_text(value))).collect();
    let head = if head.is_empty() { "message".to_owned() } else { head.join(", ") };
    block('←', &head, body(&payload))
}

/// Whether `value` came from the implementation: only such a value has a time of arrival.
pub(super) fn is_message(value: &Value) -> bool {
    value["at_ms"].is_u64()
}

fn block(arrow: char, head: &str, mut lines: Vec<String>) -> Vec<String> {
    if lines.len() > MOST_LINES {
        let more = format!("… and {} more lines", lines.len() - MOST_LINES);
        lines.splice(MOST_LINES.., [more]);
    }
    [format!("{arrow} {head}")].into_iter().chain(lines.iter().map(|line| format!("  {line}"))).collect()
}

fn body(value: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    if !value.is_null() {
        lay_out(0, "", value, &mut lines);
    }
    lines
}

/// JSON without commas at the ends of lines, with each part that is short enough on one line.
fn lay_out(depth: usize, label: &str, value: &Value, lines: &mut Vec<String>) {
    let (indent, text) = ("  ".repeat(depth), value.to_string());
    let fits = indent.len() + label.len() + text.chars().count() <= LINE_CHARS;
    let (open, close, parts): (_, _, Vec<_>) = match value {
        Value::Object(members) if !fits => {
            ('{', '}', members.iter().map(|(name, part)| (format!("{name:?}: "), part)).collect())
        }
        Value::Array(items) if !fits => ('[', ']', items.iter().map(|part| (String::new(), part)).collect()),
        _ => return lines.push(format!("{indent}{label}{}", super::stop::brief(&text))),
    };
    lines.push(format!("{indent}{label}{open}"));
    for (label, part) in parts {
        lay_out(depth + 1, &label, part, lines);
    }
    lines.push(format!("{indent}{close}"));
}
