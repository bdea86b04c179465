//! A log file as a channel.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, Read, Seek, SeekFrom},
    sync::LazyLock,
};

use regex::Regex;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{POLL_INTERVAL, Play};
use crate::live::{MESSAGE_BYTES, Stop, Transport, Try};

/// Opens a channel of the lines that are added to this file from now on.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(in crate::live) struct Follow {
    follow: String,
    /// The name that a field has in the file, by the name to give it.
    #[serde(default)]
    names: Value,
}

impl Transport for Follow {
    fn take(&self, play: &mut Play<'_>, name: Option<&str>) -> Try {
        let path = play.scope.text(&self.follow)?;
        let names: BTreeMap<String, String> = play.scope.typed::<Option<_>>(&self.names)?.unwrap_or_default();
        let mut position = match fs::metadata(&path) {
            Ok(file) if !file.is_file() => return Err(Stop::error("only a plain file can be followed")),
            file => file.map_or(0, |file| file.len()),
        };
        play.open(name, Value::Null, None, |inbox| async move {
            loop {
                for line in new_lines(&path, &mut position)?.lines() {
                    inbox.push(json!({"body": entry(line, &names)}));
                }
                tokio::time::sleep(POLL_INTERVAL).await;
            }
        })
    }
}

/// The whole lines after `position`, which then follows them.
fn new_lines(path: &str, position: &mut u64) -> io::Result<String> {
    // The first entry may be what creates the file.
    if !fs::metadata(path).is_ok_and(|file| file.is_file()) {
        return Ok(String::new());
    }
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(*position))?;
    file.take(MESSAGE_BYTES as u64).read_to_end(&mut bytes)?;
    let whole = memchr::memrchr(b'\n', &bytes).map_or(0, |end| end + 1);
    if whole == 0 && bytes.len() == MESSAGE_BYTES {
        return Err(io::Error::new(
            io::ErrorKind::InvalidData,
            format!("a line is over {MESSAGE_BYTES} bytes"),
        ));
    }
    *position += whole as u64;
    Ok(String::from_utf8_lossy(&bytes[..whole]).into())
}

/// The fields of a line of JSON or logfmt. Any other line stays text.
fn entry(line: &str, names: &BTreeMap<String, String>) -> Value {
    let line = line.trim_start_matches('\u{feff}').trim();
    let Some(mut fields) = serde_json::from_str(line).ok().or_else(|| logfmt(line)) else {
        return line.into();
    };
    let renamed: Vec<_> =
        names.iter().map(|(ours, theirs)| (ours.clone(), fields.get(theirs).cloned().into())).collect();
    fields.extend(renamed);
    fields.into()
}

/// logfmt has no types, so what is written as an integer is one.
fn logfmt(mut line: &str) -> Option<Map<String, Value>> {
    static PAIR: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"^([^\s="]+)=("(?:[^"\\]|\\.)*"|[^\s"]*)(?:\s+|$)"#).expect("it is valid")
    });
    let mut fields = Map::new();
    while !line.is_empty() {
        let (whole, [name, value]) = PAIR.captures(line)?.extract();
        let text: String = serde_json::from_str(value).unwrap_or_else(|_| value.trim_matches('"').into());
        fields.insert(name.into(), text.parse::<i64>().map_or_else(|_| text.into(), Value::from));
        line = &line[whole.len()..];
    }
    Some(fields)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_json_or_logfmt_or_else_text() {
        let names = [("size".to_owned(), "n".to_owned())].into();
        assert_eq!(entry("{\"n\": \"7\"}\r", &names), json!({"n": "7", "size": "7"}));
        assert_eq!(
            entry(r#"type=0x30 n=7 message="a \"b\" c=d" empty="#, &names),
            json!({"type": "0x30", "n": 7, "size": 7, "message": "a \"b\" c=d", "empty": ""})
        );
        assert_eq!(entry("got a frame with n=7", &names), "got a frame with n=7");
    }
}
