//! What each format costs: `cargo bench --bench formats [-- CASES]`.
//!
//! It times three processes on the same cases: the format's parser alone, vecrun finding the cases in that
//! format, and vecrun finding them in JSON. The difference between the last two is what the format adds.

use std::{
    env, fs,
    hint::black_box,
    path::Path,
    process::{Command, Stdio},
    time::Instant,
};

const RUNS: usize = 7;

/// Each extension, where its cases are, and the text before them, of one, between two, and after them.
const FORMATS: [(&str, &str, [&str; 4]); 7] = [
    ("json", "/*", ["[", r#"{"id": "ID", "key": "KEY", "input": "IN", "output": "OUT"}"#, ",\n", "]"]),
    ("jsonl", "/*", ["", r#"{"id": "ID", "key": "KEY", "input": "IN", "output": "OUT"}"#, "\n", ""]),
    ("jsonc", "/*", ["[", r#"{"id": "ID", "key": "KEY", "input": "IN", "output": "OUT"}"#, ", // c\n", "]"]),
    ("yaml", "/*", ["", "- id: ID\n  key: KEY\n  input: IN\n  output: OUT", "\n", ""]),
    ("toml", "/c/*", ["", "[[c]]\nid = 'ID'\nkey = 'KEY'\ninput = 'IN'\noutput = 'OUT'", "\n", ""]),
    ("csv", "/*", ["id,key,input,output\n", "ID,KEY,IN,OUT", "\n", ""]),
    ("rsp", "/*/cases/*", ["", "id = ID\nkey = KEY\ninput = IN\noutput = OUT", "\n\n", ""]),
];

fn main() -> std::io::Result<()> {
    let arguments: Vec<_> = env::args().skip(1).collect();
    if let [command, path] = &arguments[..]
        && command == "parse"
    {
        parse(path, &fs::read_to_string(path)?);
        return Ok(());
    }
    let count = arguments.iter().find_map(|argument| argument.parse().ok()).unwrap_or(100_000_u128);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("formats");
    fs::create_dir_all(&folder)?;
    println!(
        "| Format | Parser alone | vecrun | Beyond JSON | That, over the parser |\n|---|---|---|---|---|"
    );
    let mut json = None;
    for (extension, cases, [start, case, between, end]) in FORMATS {
        let case = |number: u128| {
            let hex =
                |salt: u128| format!("a{:031x}", (number + salt).wrapping_mul(u128::MAX / 0x9e37_79b9) >> 4);
            let case = case.replace("ID", &format!("case-{number}")).replace("KEY", &hex(1));
            case.replace("IN", &hex(2)).replace("OUT", &hex(3))
        };
        let (file, config) =
            (folder.join(format!("v.{extension}")), folder.join(format!("{extension}.toml")));
        fs::write(&file, [start, &(0..count).map(case).collect::<Vec<_>>().join(between), end].concat())?;
        fs::write(
            &config,
            format!(
                "paths = ['v.{extension}']\n[layouts.v]\nfiles = ['v.*']\ncommentary = ['/*/headers']\nsections = \
                 [{{ cases = '{cases}', title = '', operation = 'o', name = 'id', input = ['key', 'input'], expected = 'output' }}]"
            ),
        )?;
        let parser = best_of(Command::new(env::current_exe()?).arg("parse").arg(&file))?;
        let mut list = Command::new(env!("CARGO_BIN_EXE_vecrun"));
        let whole = best_of(
            list.args(["list", "--exact", "--filter", &format!("v.{extension}::case-0"), "--config"])
                .arg(&config),
        )?;
        let added = whole - *json.get_or_insert(whole);
        println!("| {extension} | {parser:.0} ms | {whole:.0} ms | {added:.0} ms | {:.1} |", added / parser);
    }
    Ok(())
}

/// Milliseconds.
fn best_of(command: &mut Command) -> std::io::Result<f64> {
    let mut best = f64::MAX;
    for _ in 0..RUNS {
        let start = Instant::now();
        assert!(command.stdout(Stdio::null()).status()?.success(), "{command:?}");
        best = best.min(start.elapsed().as_secs_f64() * 1000.0);
    }
    Ok(best)
}

/// Parses as vecrun does, and makes nothing of the result.
fn parse(path: &str, text: &str) {
    let json = |text| _ = black_box(serde_json::from_str::<&serde_json::value::RawValue>(text).unwrap());
    match path.rsplit('.').next().unwrap_or_default() {
        "json" => json(text),
        "jsonl" => text.lines().for_each(json),
        "jsonc" => {
            _ = black_box(jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).unwrap())
        }
        "yaml" => granit_parser::Parser::new_from_str(text).for_each(|event| _ = black_box(event.unwrap())),
        "toml" => _ = black_box(toml::de::DeTable::parse(text).unwrap()),
        "csv" => {
            let (mut reader, mut row) = (csv::Reader::from_reader(text.as_bytes()), csv::StringRecord::new());
            while reader.read_record(black_box(&mut row)).unwrap() {}
        }
        // Blocks have no parser but ours, so this is the least that any would do.
        _ => text.lines().for_each(|line| {
            _ = black_box(line.split_once('=').map(|(key, value)| (key.trim(), value.trim())))
        }),
    }
}
