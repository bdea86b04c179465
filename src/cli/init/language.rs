//! The adapters to start from, which are in `starters/`, and the stubs that take their example's place.

use std::collections::HashSet;

use clap::ValueEnum;

use super::{NewFile, suite::Needed};
use crate::{
    authoring::draft::{slug, unused_name},
    json,
};

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub(super) enum Language {
    Python,
    Javascript,
    Rust,
    Go,
    Java,
}

/// An adapter to start from.
pub(super) struct Starter {
    language: Language,
    pub name: &'static str,
    /// Its table's keys in `runner.toml`.
    pub settings: &'static str,
    /// The file with the operations.
    pub source: NewFile<'static>,
    pub support: &'static [NewFile<'static>],
    /// How the example's function starts in the source, and how what follows it starts.
    example: (&'static str, &'static str),
    /// What starts a line of comment.
    comment: &'static str,
    /// What takes the example's place, with `NOTES` and `FUNCTION` to fill in.
    stub: &'static str,
    /// The example's function.
    function: &'static str,
}

/// How the example's operation is written in every source, on the one line that offers it.
const EXAMPLE_OPERATION: &str = "\"parse-port\"";
/// The most characters of a request or an answer in a comment.
const COMMENT_CHARS: usize = 1000;

impl Language {
    pub fn starter(self) -> Starter {
        match self {
            Self::Python => Starter {
                language: self,
                name: "python",
                settings: if cfg!(windows) {
                    r#"command = "python adapter.py""#
                } else {
                    r#"command = "python3 adapter.py""#
                },
                source: ("adapter.py", include_str!("starters/adapter.py")),
                support: &[],
                example: ("def parse_port", "OPERATIONS:"),
                comment: "    #",
                stub: "def FUNCTION(given: Any) -> Any:\nNOTES    raise NotImplementedError(\"write FUNCTION in adapter.py\")\n\n\n",
                function: "parse_port",
            },
            Self::Javascript => Starter {
                language: self,
                name: "javascript",
                settings: r#"command = "node adapter.mjs""#,
                source: ("adapter.mjs", include_str!("starters/adapter.mjs")),
                support: &[],
                example: ("/**\n * An example", "/** @type"),
                comment: "  //",
                stub: "/** @param {any} input */\nfunction FUNCTION(input) {\nNOTES  throw new Error(\"write FUNCTION in adapter.mjs\");\n}\n\n",
                function: "parsePort",
            },
            Self::Rust => Starter {
                language: self,
                name: "rust",
                settings: "command = \"cargo run --quiet --manifest-path adapter/Cargo.toml\"\n\
                           # Seconds to wait for the first reply, which waits for the build.\n\
                           start_timeout = 300",
                source: ("adapter/src/main.rs", include_str!("starters/adapter.rs")),
                support: &[
                    ("adapter/Cargo.toml", include_str!("starters/adapter.cargo.toml")),
                    ("adapter/.gitignore", "/target\n"),
                ],
                example: ("/// An example", "fn reply"),
                comment: "    //",
                stub: "fn FUNCTION(_input: &Value) -> Fallible<Value> {\nNOTES    Err(\"write FUNCTION in adapter/src/main.rs\".into())\n}\n\n",
                function: "parse_port",
            },
            Self::Go => Starter {
                language: self,
                name: "go",
                settings: "command = \"go run .\"\nfolder = \"adapter\"\n\
                           # Seconds to wait for the first reply, which waits for the build.\n\
                           start_timeout = 300",
                source: ("adapter/main.go", include_str!("starters/adapter.go")),
                support: &[("adapter/go.mod", "module vecrun-adapter\n\ngo 1.18\n")],
                example: ("// An example", "var operations"),
                comment: "\t//",
                stub: "func FUNCTION(input json.RawMessage) (any, error) {\nNOTES\treturn nil, fmt.Errorf(\"write FUNCTION in adapter/main.go\")\n}\n\n",
                function: "parsePort",
            },
            Self::Java => Starter {
                language: self,
                name: "java",
                settings: "# To add the code under test: java -cp its.jar Adapter.java\ncommand = \"java Adapter.java\"",
                source: ("Adapter.java", include_str!("starters/Adapter.java")),
                support: &[],
                example: ("    /** An example", "    static Map<String, Operation> operations"),
                comment: "        //",
                stub: "    static Object FUNCTION(Object input) throws Exception {\nNOTES        throw new UnsupportedOperationException(\"write FUNCTION in Adapter.java\");\n    }\n\n",
                function: "parsePort",
            },
        }
    }
}

impl Starter {
    /// The source, with a stub for each operation in place of the example.
    pub fn with_stubs(&self, operations: &[Needed]) -> String {
        let source = self.source.1.replace("\r\n", "\n");
        let find = |text| source.find(text).expect("every starter has its example");
        let (start, end, offer) = (find(self.example.0), find(self.example.1), find(EXAMPLE_OPERATION));
        let line_start = source[..offer].rfind('\n').map_or(0, |at| at + 1);
        let line_end = source[offer..].find('\n').map_or(source.len(), |at| offer + at + 1);
        let (mut stubs, mut offers, mut taken) = (String::new(), String::new(), HashSet::new());
        for operation in operations {
            let function = self.function_name(&unused_name(&slug(&operation.name), &mut taken));
            stubs += &self.stub.replace("FUNCTION", &function).replacen("NOTES", &self.notes(operation), 1);
            let offer = source[line_start..line_end].replace(self.function, &function);
            offers += &offer.replacen(EXAMPLE_OPERATION, &self.literal(&operation.name), 1);
        }
        [&source[..start], &stubs, &source[end..line_start], &offers, &source[line_end..]].concat()
    }

    /// With `run` before it, no name is a keyword.
    fn function_name(&self, slug: &str) -> String {
        let word = |word: &str| match word.chars().next() {
            Some(first) if first.is_alphabetic() && !self.function.contains('_') => {
                word[..1].to_uppercase() + &word[1..]
            }
            _ => format!("_{word}"),
        };
        std::iter::once("run".to_owned()).chain(slug.split('-').map(word)).collect()
    }

    fn notes(&self, operation: &Needed) -> String {
        let mut lines =
            vec!["Call the code under test, and only translate. A rejection is an answer too.".to_owned()];
        if operation.is_undecided {
            lines.push("These inputs still hold the fields that are undecided in runner.toml.".to_owned());
        }
        for (input, answer) in &operation.examples {
            lines.push(format!("input:  {}", self.escape(&shorten(input))));
            lines.extend(answer.iter().map(|answer| format!("answer: {}", self.escape(&shorten(answer)))));
        }
        lines.iter().map(|line| format!("{} {line}\n", self.comment)).collect()
    }

    fn literal(&self, text: &str) -> String {
        match self.language {
            Language::Rust => format!("{text:?}"),
            Language::Java => self.escape(&json::quote(text)),
            _ => json::quote(text),
        }
    }

    /// JSON text with nothing that could end a line or a comment. Java may read its source as ASCII.
    fn escape(&self, json: &str) -> String {
        let mut escaped = String::new();
        for character in json.chars() {
            let is_legible = character.is_alphanumeric();
            if matches!(character, ' '..='~') || (is_legible && self.language != Language::Java) {
                escaped.push(character);
            } else {
                escaped
                    .extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}")));
            }
        }
        escaped
    }
}

fn shorten(json: &str) -> String {
    let Some((end, _)) = json.char_indices().nth(COMMENT_CHARS) else { return json.to_owned() };
    // Java does not compile half an escape, even in a comment.
    let start =
        json[..end].trim_end_matches(|character: char| character == 'u' || character.is_ascii_hexdigit());
    format!("{}...", if start.ends_with('\\') { start.trim_end_matches('\\') } else { &json[..end] })
}
