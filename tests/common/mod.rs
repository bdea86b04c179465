//! A project in a temporary folder, and the `vecrun` command run in it.
#![allow(dead_code, reason = "each test program uses its own part of this")]

use std::{
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use serde_json::{Value, json};
use snapbox::{Assert, Data, assert::Action, data::DataFormat};
use tempfile::TempDir;

/// A path in this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A file of the NPS layout, from each vector's id, input and expectation.
pub fn vector_file(operation: &str, vectors: &[(&str, Value, Value)]) -> String {
    let vectors: Vec<_> = vectors
        .iter()
        .map(|(id, input, expected)| json!({"id": id, "input": input, "expected": expected}))
        .collect();
    format!("{:#}\n", json!({"name": operation, "vectors": vectors}))
}

/// A shell adapter. `body` runs for each request with `$line`, `$id` and `$input` set, and may call
/// `reply OUTPUT`.
pub fn shell_adapter(body: &str) -> String {
    format!(
        r#"reply() {{ printf '{{"id":"%s","output":%s}}\n' "$id" "$1"; }}
while IFS= read -r line; do
  id=${{line#*\"id\":\"}}; id=${{id%%\"*}}
  input=${{line#*\"input\":}}; input=${{input%?}}
  {body}
done
"#
    )
}

/// The content of the first code block in `language`.
pub fn code_block<'a>(markdown: &'a str, language: &str) -> &'a str {
    let (_, rest) = markdown.split_once(&format!("```{language}\n")).unwrap();
    rest.split_once("```").unwrap().0
}

/// As Windows PowerShell saves text.
pub fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// Requires a generated file of this repository to hold `content`; `VECRUN_BLESS=1` rewrites it.
#[track_caller]
pub fn assert_generated(path: &str, content: &str) {
    let action = if std::env::var_os("VECRUN_BLESS").is_some() { Action::Overwrite } else { Action::Verify };
    let stored = Data::read_from(&repository(path), Some(DataFormat::Text)).raw();
    Assert::new().action(action).eq(Data::text(content), stored);
}

pub struct Project(TempDir);

impl Project {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// The project, with one more file.
    pub fn with(self, name: &str, content: impl AsRef<[u8]>) -> Self {
        self.write(name, content);
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `vecrun` with these arguments, in the project's folder, not yet started.
    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vecrun"));
        command.args(arguments).current_dir(self.0.path()).env_remove("CLICOLOR_FORCE");
        command
    }

    pub fn vecrun(&self, arguments: &[&str]) -> Finished {
        Finished::of(&mut self.command(arguments))
    }

    /// The JSON report of `vecrun run` with these arguments.
    pub fn run(&self, arguments: &[&str]) -> Report {
        let finished = self.vecrun(&[&["run", "--format", "json"], arguments].concat());
        Report { status: finished.status, json: finished.json() }
    }
}

#[derive(Debug)]
pub struct Finished {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Finished {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            status: output.status.code().unwrap(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }

    /// Requires this exit status, and this text on one of the two streams.
    #[track_caller]
    pub fn assert(&self, status: i32, text: &str) -> &Self {
        assert!(
            self.status == status && (self.stdout.contains(text) || self.stderr.contains(text)),
            "wanted status {status} and `{text}`, got status {}:\n{}\n{}",
            self.status,
            self.stdout,
            self.stderr
        );
        self
    }
}

#[derive(Debug)]
pub struct Report {
    pub status: i32,
    pub json: Value,
}

impl Report {
    pub fn cases(&self) -> &[Value] {
        self.json["cases"].as_array().unwrap()
    }

    pub fn statuses(&self) -> Vec<&str> {
        self.cases().iter().map(|case| case["status"].as_str().unwrap()).collect()
    }

    pub fn names(&self) -> Vec<&str> {
        self.cases().iter().map(|case| case["name"].as_str().unwrap()).collect()
    }

    /// The first result whose name ends so.
    #[track_caller]
    pub fn case(&self, ending: &str) -> &Value {
        let found = self.cases().iter().find(|case| case["name"].as_str().unwrap().ends_with(ending));
        found.unwrap_or_else(|| panic!("no case `{ending}` in {:#}", self.json))
    }

    /// Requires a result to have this status, and this text in its reason.
    #[track_caller]
    pub fn assert(&self, ending: &str, status: &str, reason: &str) -> &Self {
        let case = self.case(ending);
        let holds = case["status"] == status && case["reason"].as_str().unwrap_or_default().contains(reason);
        assert!(holds, "wanted {status} with `{reason}`, got {case:#}");
        self
    }
}
