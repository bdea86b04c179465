"""Mutation testing of the judge, with one build for all mutants.

A copy of the repository is rewritten so that it holds every mutant, and `MUTANT=N` switches one on.
docs/project/mutation-testing.md has the method and the result.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import tree_sitter_rust
from tree_sitter import Language, Node, Parser

REPOSITORY = Path(__file__).resolve().parents[2]
SCOPE = re.compile(r"src/(judge/.*|model/(comparison|place)|json/(equal|number)|run/(judging|unused))\.rs")
BUILD = "cargo test --no-run --locked --message-format=json --no-default-features --features cli,formats"
TARGETS = "--lib --test engine --test lint --test reports"
# Most of these wait for time-outs, and a busy machine could make them fail.
SLOW = re.compile(r"jobs::|adapters::(?!a_misspelt|an_error_never|a_bad_exit|the_defaults)")
# It would leave tests/engine empty in this build. The few tests that need a suite fail, and are left out.
SUITE_GATE = ', feature = "nps", feature = "meshline"))]'
CAUGHT = ("failed", "timed out")

BOUNDARIES = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}
COMPARISONS = {"==", "!=", *BOUNDARIES}
LOGICAL = {"&&", "||"}
# The syntax tree has no types, so a closure is known to be boolean by its body, its name or what takes it.
TAKES_PREDICATE = re.compile(r"all|any|extract_if|filter|r?find|is_\w+_(and|or)|partition|position|retain")
NAMES_PREDICATE = re.compile(r"(is|has|expects|sides|suits)(_\w+)?")
STATEMENTS = {"call_expression", "try_expression", "assignment_expression", "compound_assignment_expr"}

SWITCH = """
mod mutant {
    use std::{env, fs::File, io::Write, sync::{LazyLock, Once}};

    static ACTIVE: LazyLock<Option<usize>> = LazyLock::new(|| env::var("MUTANT").ok()?.parse().ok());
    static LOGGED: [Once; COUNT] = [const { Once::new() }; COUNT];

    pub fn choose(id: usize, original: bool, mutated: bool) -> bool {
        if ACTIVE.is_none() && original != mutated {
            LOGGED[id].call_once(|| {
                let mut log = File::options().append(true).open(env::var("MUTANT_LOG").unwrap()).unwrap();
                log.write_all(format!("{id}\\n").as_bytes()).unwrap();
            });
        }
        if *ACTIVE == Some(id) { mutated } else { original }
    }

    pub fn negate(id: usize, original: bool) -> bool {
        choose(id, original, !original)
    }
}
"""


@dataclass(frozen=True)
class Mutant:
    function: str
    line: int
    change: str
    code: str
    # Tells equal code in one function apart.
    repeat: int

    @property
    def key(self) -> str:
        """A name that outlasts edits elsewhere in the file."""
        return f"{self.function} {self.change} #{self.repeat}: {self.code}"


@dataclass(frozen=True)
class Test:
    program: str
    name: str


def text(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def operator(node: Node) -> str:
    if node.type == "unary_expression":
        return text(node.children[0])
    return text(field(node, "operator")) if node.type == "binary_expression" else ""


def is_predicate(closure: Node, body: Node) -> bool:
    while body.type == "block" and body.named_children:
        body = body.named_children[-1]
    owner = closure.parent
    method = field(field(owner.parent if owner else None, "function"), "field")
    return (
        operator(body) in {"!", *COMPARISONS, *LOGICAL}
        or bool(TAKES_PREDICATE.fullmatch(text(method)))
        or bool(NAMES_PREDICATE.fullmatch(text(field(owner, "pattern"))))
    )


def is_condition(node: Node) -> bool:
    parent = node.parent
    if not parent or not node.is_named or node.type in {"let_condition", "let_chain", "line_comment"}:
        return False
    if parent.type == "closure_expression":
        return node == field(parent, "body") and is_predicate(parent, node)
    if parent.type == "field_expression" and node == field(parent, "value"):
        method = text(field(parent, "field"))
        arguments = text(field(parent.parent, "arguments"))
        return method == "then_some" or (method == "then" and arguments.startswith("(||"))
    return node == field(parent, "condition") or parent.type == "let_chain" or operator(parent) in LOGICAL


class Rewriter:
    def __init__(self) -> None:
        self.mutants: list[Mutant] = []
        self.repeats: Counter[tuple[str, str, str]] = Counter()

    def file(self, path: str, source: bytes) -> bytes:
        root = Parser(Language(tree_sitter_rust.language())).parse(source).root_node
        if root.has_error:
            raise SystemExit(f"{path} cannot be parsed")
        return self.rewrite(root, source, path).encode()

    def rewrite(self, node: Node, source: bytes, function: str) -> str:
        if node.type == "attribute_item" or (node.type == "mod_item" and field(node, "body")):
            return text(node)
        if node.type == "function_item":
            function += "::" + text(field(node, "name"))
        code, end = "", node.start_byte
        for child in node.children:
            code += source[end : child.start_byte].decode() + self.rewrite(child, source, function)
            end = child.end_byte
        return self.mutate(node, code + source[end : node.end_byte].decode(), function)

    def mutate(self, node: Node, code: str, function: str) -> str:
        """`code`, which is the node with the mutants of its parts, with the node's own too."""

        def switch(kind: str, change: str, *arguments: str) -> str:
            original = " ".join(text(node).split())
            self.repeats[function, change, original] += 1
            repeat = self.repeats[function, change, original]
            self.mutants.append(Mutant(function, node.start_point.row + 1, change, original, repeat))
            return f"crate::mutant::{kind}({len(self.mutants) - 1}, {', '.join(arguments)})"

        sign = operator(node)
        if sign in BOUNDARIES:
            moved = f"{text(field(node, 'left'))} {BOUNDARIES[sign]} {text(field(node, 'right'))}"
            code = switch("choose", BOUNDARIES[sign], code, moved)
        if sign in COMPARISONS or sign == "!":
            code = switch("negate", "negated", code)
        is_body = node == field(node.parent, "body") and text(field(node.parent, "return_type")) == "bool"
        if is_body or is_condition(node):
            code = f"(|| -> bool {code})()" if is_body else code
            for value in ("true", "false"):
                code = switch("choose", value, code, value)
            return f"{{ {code} }}" if is_body else code
        if node.type == "expression_statement" and node.children[0].type in STATEMENTS:
            return f"if {switch('choose', 'dropped', 'true', 'false')} {{ {code} }}"
        return code


def copy_with_mutants(tree: Path) -> list[Mutant]:
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    paths = subprocess.check_output(listing, cwd=REPOSITORY, text=True).split("\0")
    files = {path: (REPOSITORY / path).read_bytes() for path in paths if (REPOSITORY / path).is_file()}
    rewriter = Rewriter()
    for path in sorted(filter(SCOPE.fullmatch, files)):
        files[path] = rewriter.file(path, files[path])
    files["src/lib.rs"] += SWITCH.replace("COUNT", str(len(rewriter.mutants))).encode()
    files["tests/engine/main.rs"] = files["tests/engine/main.rs"].replace(SUITE_GATE.encode(), b"))]")
    for path, content in files.items():
        copy = tree / path
        # Cargo would rebuild a file that is only written again.
        if not copy.exists() or copy.read_bytes() != content:
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(content)
    return rewriter.mutants


def build(tree: Path) -> Iterator[Test]:
    command = f"{BUILD} {TARGETS}".split()
    built = subprocess.run(command, cwd=tree, stdout=subprocess.PIPE, text=True, check=False)
    messages = [json.loads(line) for line in built.stdout.splitlines()]
    if built.returncode:
        said = (message["message"] for message in messages if "message" in message)
        raise SystemExit("".join(message["rendered"] for message in said if message["level"] == "error"))
    for message in messages:
        if (program := message.get("executable")) and message["profile"]["test"]:
            listed = subprocess.check_output([program, "--list"], text=True)
            names = re.findall(r"^(\S+): test$", listed, re.MULTILINE)
            if not names:
                raise SystemExit(f"{program} has no tests in this build")
            yield from (Test(program, name) for name in names if not SLOW.match(name))


def run(test: Test, tree: Path, limit: float, **variables: str) -> str:
    """`passed`, `failed` or `timed out`."""
    with subprocess.Popen(
        [test.program, "--exact", test.name],
        cwd=tree,
        env=os.environ | {"RUST_BACKTRACE": "0", "PROPTEST_MAX_SHRINK_ITERS": "0"} | variables,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as process:
        try:
            process.communicate(timeout=limit)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            return "timed out"
    return "failed" if process.returncode else "passed"


def baseline(tests: list[Test], tree: Path) -> dict[int, list[tuple[float, Test]]]:
    """For each mutant, the tests in which it would change a value, with their seconds."""
    log = tree.parent / "reached.txt"
    reaching = defaultdict(list)
    for test in tests:
        log.write_text("")
        start = time.monotonic()
        outcome = run(test, tree, 120, MUTANT_LOG=str(log))
        seconds = time.monotonic() - start
        if outcome != "passed":
            print(f"left out, as it {outcome} without a mutant: {test.name}", flush=True)
            continue
        for number in set(log.read_text().split()):
            reaching[int(number)].append((seconds, test))
    return reaching


def try_mutant(number: int, tests: list[tuple[float, Test]], tree: Path, catchers: set[Test]) -> str:
    """Tries the tests that caught a mutant of the same function, and then the rest, each quickest first."""
    for seconds, test in sorted(tests, key=lambda timed: (timed[1] not in catchers, timed[0])):
        outcome = run(test, tree, 5 + 10 * seconds, MUTANT=str(number))
        if outcome != "passed":
            catchers.add(test)
            return f"{outcome}: {test.name}"
    return "survived" if tests else "not reached"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "scratch", type=Path, help="a folder outside the repository, for the copy and results"
    )
    parser.add_argument("--survivors", action="store_true", help="leave out what earlier runs there caught")
    parser.add_argument("--tests", default="", help="use only the tests that this regular expression finds")
    parser.add_argument("--jobs", type=int, default=2, help="how many mutants to try at once")
    arguments = parser.parse_args()
    tree, stored = arguments.scratch.resolve() / "tree", arguments.scratch / "results.json"

    mutants = copy_with_mutants(tree)
    tests = [test for test in build(tree) if re.search(arguments.tests, test.name)]
    print(f"{len(mutants)} mutants, {len(tests)} tests", flush=True)
    reaching = baseline(tests, tree)
    results: dict[str, str] = json.loads(stored.read_text()) if arguments.survivors else {}
    catchers: dict[str, set[Test]] = defaultdict(set)
    left = [n for n, mutant in enumerate(mutants) if not results.get(mutant.key, "").startswith(CAUGHT)]
    with ThreadPoolExecutor(arguments.jobs) as pool:
        outcomes = pool.map(lambda n: try_mutant(n, reaching[n], tree, catchers[mutants[n].function]), left)
        for mutant, result in zip((mutants[n] for n in left), outcomes, strict=True):
            results[mutant.key] = result
            stored.write_text(json.dumps(results, indent=1))
            if not result.startswith(CAUGHT):
                print(
                    f"{result}: {mutant.function}:{mutant.line} {mutant.change}: {mutant.code[:99]}",
                    flush=True,
                )
    counts = Counter(results[mutant.key].partition(":")[0] for mutant in mutants)
    print(", ".join(f"{count} {result}" for result, count in counts.most_common()))


if __name__ == "__main__":
    main()
