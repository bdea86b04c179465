//! The lines of the adapter protocol, which recorded answers share.

use super::{Answer, Outcome, Request};
use crate::{
    base::text::excerpt,
    json::{self, Raw},
};

/// A request as one line, without the line break.
pub(crate) fn request_line(id: &str, request: &Request<'_>) -> String {
    let line = format!(
        r#"{{"id":"{id}","operation":{},"input":{}}}"#,
        json::quote(&request.operation),
        request.input
    );
    if line.is_ascii() {
        return line;
    }
    // JSON allows these in strings, but the line readers of some languages break at them.
    line.replace('\u{85}', "\\u0085").replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}

/// The id and answer of a reply. A line that names no request is an error, which says what it is
/// instead; a line that names one and is otherwise wrong costs only that request.
pub(crate) fn parse_reply(line: &str) -> Result<(String, Answer), String> {
    let reply = Raw::parse(line).map_err(|error| format!("not JSON ({})", json::without_position(&error)))?;
    let mut members =
        [("id", None), ("output", None), ("unsupported", None), ("error", None), ("unobservable", None)];
    let mut repeated = None;
    for child in reply.children() {
        let name = child.key.token();
        if let Some((name, value)) = members.iter_mut().find(|(known, _)| *known == name)
            && value.replace(child.value).is_some()
        {
            repeated = Some(*name);
        }
    }
    let [id, output, unsupported, error, unobservable] = members.map(|(_, value)| value);
    let id = id.and_then(Raw::string).ok_or("not a reply (it needs the request's `id`, as a string)")?;
    // Serialisers of fixed structs write their defaults for the members that a reply does not use.
    let given = |value: &Raw<'_>| !matches!(value.text(), "null" | "false" | r#""""#);
    let outcome = match (repeated, output, unsupported.filter(given), error.filter(given)) {
        (Some(name), ..) => Outcome::Crash(format!("the reply has the duplicate key `{name}`")),
        (_, Some(output), None, None) => Outcome::Output(output.text().to_owned()),
        (_, output, Some(why), None) if output.filter(given).is_none() => {
            Outcome::Unsupported(why.label().into_owned())
        }
        (_, output, None, Some(why)) if output.filter(given).is_none() => {
            Outcome::Error(format!("the implementation reported an error: {}", why.label()))
        }
        _ => Outcome::Crash(format!(
            "a reply needs exactly one of `output`, `unsupported` and `error`, but was: {}",
            excerpt(line)
        )),
    };
    let pointers = unobservable
        .filter(given)
        .map_or(Ok(Vec::new()), |list| serde_json::from_str::<Vec<String>>(list.text()));
    let answer = match pointers {
        Ok(unobservable) if unobservable.iter().all(|pointer| pointer.starts_with('/')) => {
            Answer { unobservable, ..outcome.into() }
        }
        _ => Outcome::Crash("`unobservable` must be a list of JSON Pointers, such as [\"/status\"]".into())
            .into(),
    };
    Ok((id.into_owned(), answer))
}
