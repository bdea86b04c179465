//! Runs each recipe of docs/layout-recipes.md.
#![cfg(feature = "cli")]

mod common;

use common::{Project, code_block};
use serde_json::{Value, json};

const PAGE: &str = include_str!("../docs/layout-recipes.md");

fn parse(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

fn check(title: &str, recipe: &str) {
    let project = Project::new()
        .with("vectors/sample.json", code_block(recipe, "json"))
        .with("runner.toml", code_block(recipe, "toml"));
    let requests: Vec<_> = project.vecrun(&["requests"]).assert(0, "").stdout.lines().map(parse).collect();
    let exchanges: Vec<_> = code_block(recipe, "text").split("→ ").skip(1).collect();
    assert_eq!(requests.len(), exchanges.len(), "{title}");

    for (position, (request, exchange)) in requests.iter().zip(exchanges).enumerate() {
        let (input, outputs) = exchange.split_once('\n').unwrap();
        assert_eq!(request["input"], parse(input), "{title}");
        assert!(
            outputs.contains("← ") && outputs.contains("✗ "),
            "{title}: show {input} passing and failing"
        );
        for (sign, output) in outputs.lines().map(|line| line.split_once(' ').unwrap()) {
            project.write("answers", json!({"id": request["id"], "output": parse(output)}).to_string());
            let report = project.run(&["--answers", "answers"]);
            assert_eq!(report.cases().len(), requests.len(), "{title}");
            assert_eq!(
                report.statuses()[position],
                if sign == "←" { "pass" } else { "fail" },
                "{title}: {output}"
            );
        }
    }
}

#[test]
fn each_recipe_asks_and_judges_as_shown() {
    let page = PAGE.replace("\r\n", "\n");
    let recipes: Vec<_> = page.split("\n## ").skip(1).filter(|section| section.contains("```")).collect();
    assert!(!recipes.is_empty());
    for recipe in recipes {
        check(recipe.lines().next().unwrap(), recipe);
    }
}
