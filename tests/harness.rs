//! The libtest interface, tried for real: each test runs this same program as a user's test target.

mod common;

use std::{
    env,
    fs::{self, File},
    process::{Command, ExitCode},
    thread,
    time::Duration,
};

use common::{Finished, Project, shell_adapter, vector_file};
use libtest_mimic::{Arguments, Trial};
use serde_json::{Value, json};
use vecrun::{Closures, Harness, Operation};

/// Set to the kind of test target that this program should act as.
const ROLE: &str = "HARNESS_UNDER_TEST";

fn main() -> ExitCode {
    let echo = |input: Value| Ok(input);
    match env::var(ROLE).as_deref() {
        Ok("evaluator") => return Harness::new().operation(Operation::new("echo", echo)).run(),
        Ok("closures") => {
            let mine = Closures::new("mine").operation("echo", echo).operation("recurse", |n| Ok(recurse(n)));
            let mine = mine.operation("hang", |path: String| {
                fs::write(path, "")?;
                thread::sleep(Duration::MAX);
                Ok(())
            });
            let other = Operation::new("other", echo);
            return Harness::new().operation(other).implementation(mine).run();
        }
        Ok(_) => return Harness::new().run(),
        Err(_) => {}
    }
    let tests: [(&str, fn()); _] = [
        ("a_dropped_in_file_is_a_test_for_each_vector", a_dropped_in_file_is_a_test_for_each_vector),
        ("every_listed_name_runs_alone", every_listed_name_runs_alone),
        ("a_failure_says_how_to_rerun_it", a_failure_says_how_to_rerun_it),
        ("skips_and_known_failures_are_ignored", skips_and_known_failures_are_ignored),
        ("skipping_everything_fails", skipping_everything_fails),
        ("no_vectors_is_a_failure", no_vectors_is_a_failure),
        ("nextest_cases_need_only_the_listing", nextest_cases_need_only_the_listing),
        ("a_case_that_nextest_cannot_find_fails", a_case_that_nextest_cannot_find_fails),
        ("it_takes_what_libtest_takes", it_takes_what_libtest_takes),
        ("closures_can_be_accepted", closures_can_be_accepted),
        ("an_unaccounted_skip_fails_under_nextest_too", an_unaccounted_skip_fails_under_nextest_too),
        #[cfg(unix)]
        ("a_stack_overflow_names_its_case", a_stack_overflow_names_its_case),
        #[cfg(unix)]
        ("one_signal_ends_a_closure_that_hangs", one_signal_ends_a_closure_that_hangs),
        #[cfg(unix)]
        ("listing_starts_no_adapter_and_a_run_only_one", listing_starts_no_adapter_and_a_run_only_one),
    ];
    let trials = tests.map(|(name, test)| {
        Trial::test(name, move || {
            test();
            Ok(())
        })
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit_code()
}

fn target(project: &Project, role: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new(env::current_exe().unwrap());
    command
        .args(arguments)
        .current_dir(project.path(""))
        .env(ROLE, role)
        .env_remove("VECRUN_PATH")
        .env_remove("NEXTEST")
        .env_remove("NEXTEST_RUN_ID");
    command
}

fn test(project: &Project, role: &str, arguments: &[&str]) -> Finished {
    Finished::of(&mut target(project, role, arguments))
}

fn right_and_wrong() -> Project {
    let vectors = [("right", json!(1), json!(1)), ("wrong", json!({"a": 1}), json!({"a": 2}))];
    Project::new().with("vectors/v.json", vector_file("echo", &vectors))
}

fn a_dropped_in_file_is_a_test_for_each_vector() {
    let project = right_and_wrong();
    test(&project, "evaluator", &[]).assert(101, "1 passed; 1 failed");
    project.write("vectors/new/w.json", vector_file("echo", &[("new", json!(1), json!(1))]));
    test(&project, "evaluator", &["--skip", "wrong"])
        .assert(0, "2 passed; 0 failed; 0 ignored; 0 measured; 1 filtered out");
    test(&project, "evaluator", &["some_other_targets_test"]).assert(0, "0 passed");
    Finished::of(target(&project, "evaluator", &[]).env("VECRUN_PATH", "vectors/new"))
        .assert(0, "1 passed; 0 failed");
}

fn every_listed_name_runs_alone() {
    let long = "x".repeat(70_000);
    let ids = ["a", "a::b", "a: test", "two\nlines", "trailing ", "通知", "--list", "[x] y", &long];
    let project =
        Project::new().with("vectors/a b.json", vector_file("echo", &ids.map(|id| (id, json!(1), json!(1)))));
    let listing = test(&project, "closures", &["--list", "--format", "terse"]).stdout;
    assert_eq!(listing.lines().count(), ids.len());
    for line in listing.lines() {
        test(&project, "closures", &["--exact", line.strip_suffix(": test").unwrap()])
            .assert(0, "1 passed; 0 failed");
    }
}

fn a_failure_says_how_to_rerun_it() {
    let finished = test(&right_and_wrong(), "closures", &[]);
    finished.assert(101, "v.json:9:5").assert(101, "expected: 2");
    finished.assert(101, "rerun: cargo test --test harness -- --exact mine::vectors/v.json::wrong");
}

fn skips_and_known_failures_are_ignored() {
    let project = right_and_wrong()
        .with("vectors/other.json", vector_file("other", &[("o", json!(1), json!(1))]))
        .with("runner.toml", "[implementations.mine]\nknown_failures = [{case = 'wrong', reason = 'a bug'}]");
    test(&project, "closures", &[])
        .assert(0, "1 passed; 0 failed; 2 ignored")
        .assert(0, "known_failure: a bug");
    // nextest does not run what is listed as ignored, and a known failure must run.
    assert_eq!(
        test(&project, "closures", &["--list", "--ignored"]).stdout,
        "mine::vectors/other.json::o: test\n"
    );
    project
        .write("runner.toml", "[implementations.mine]\nknown_failures = [{case = 'gone', reason = 'a bug'}]");
    test(&project, "closures", &["--exact", "mine::runner.toml::gone"]).assert(101, "stale known failure");
}

fn skipping_everything_fails() {
    let project =
        Project::new().with("vectors/other.json", vector_file("other", &[("o", json!(1), json!(1))]));
    test(&project, "closures", &[]).assert(1, "nothing was checked");
}

fn no_vectors_is_a_failure() {
    test(&Project::new(), "configured", &[]).assert(101, "cannot read");
    test(&Project::new().with("runner.toml", "paths = []"), "configured", &[]).assert(2, "`paths` is empty");
}

/// One test, since a program has one listing at a time.
fn nextest_cases_need_only_the_listing() {
    let project = right_and_wrong().with("runner.toml", "");
    let in_run = |run: &str, arguments: &[&str]| {
        Finished::of(target(&project, "closures", arguments).env("NEXTEST", "1").env("NEXTEST_RUN_ID", run))
    };
    let case = |run: &str, id: &str| in_run(run, &["--exact", &format!("mine::vectors/v.json::{id}")]);
    let explanation = |finished: Finished| finished.stdout.split_once("test result").unwrap().0.to_owned();
    let from_the_file = explanation(case("first", "wrong"));
    in_run("first", &["--list"]).assert(0, "v.json::right: test");

    case("first", "right").assert(0, "1 passed; 0 failed");
    assert_eq!(explanation(case("first", "wrong")), from_the_file);

    // A falsified position shows whether a case comes from the listing.
    let listing = env::current_exe().unwrap().with_extension("listing");
    let falsify = |run| {
        in_run(run, &["--list"]);
        let mut bytes = fs::read(&listing).unwrap();
        let at = bytes.windows(8).position(|window| window == br#""line":9"#).unwrap();
        bytes[at + 7] = b'7';
        fs::write(&listing, &bytes).unwrap();
        case(run, "wrong").assert(101, "v.json:7:5");
        bytes
    };
    let whole = falsify("second");
    case("third", "wrong").assert(101, "v.json:9:5");
    for cut in [0, 3, whole.len() / 2, whole.len() - 1] {
        fs::write(&listing, &whole[..cut]).unwrap();
        case("second", "wrong").assert(101, "v.json:9:5");
    }

    falsify("fourth");
    project.write("runner.toml", "# changed");
    case("fourth", "wrong").assert(101, "v.json:9:5");

    falsify("fifth");
    let path = project.path("vectors/v.json");
    let modified = fs::metadata(&path).unwrap().modified().unwrap();
    project.write("vectors/v.json", project.read("vectors/v.json").replace(r#""a": 2"#, r#""a": 1"#));
    if cfg!(unix) {
        File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
    }
    case("fifth", "wrong").assert(0, "1 passed; 0 failed");

    // A case that spans files is read again if any of them changes, comes or goes.
    let layout = "[layouts.pairs]\nread.parts = [{ file = '{name}.in', as = 'i' }, { file = '{name}.out', as = 'o' }, \
                  { file = '{name}.more', as = 'm', optional = true }]\n\
                  sections = [{ cases = '', operation = 'echo', input = 'i', expected = 'o' }]";
    project.write("runner.toml", layout);
    project.write("vectors/p.in", "x");
    let pair = || in_run("sixth", &["--exact", "mine::vectors/p.in"]);
    let changes: [(&dyn Fn(), &str); 3] = [
        (&|| project.write("vectors/p.out", "other"), "other"),
        (&|| fs::remove_file(project.path("vectors/p.out")).unwrap(), "lacks its partner"),
        (&|| project.write("vectors/p.more", ""), "unclaimed field `m`"),
    ];
    for (change, failure) in changes {
        project.write("vectors/p.out", "x");
        in_run("sixth", &["--list"]);
        pair().assert(0, "1 passed");
        change();
        pair().assert(101, failure);
    }
}

fn a_case_that_nextest_cannot_find_fails() {
    let project = right_and_wrong();
    let mut command = target(&project, "closures", &["--exact", "mine::vectors/v.json::renamed"]);
    Finished::of(&mut command).assert(0, "0 passed");
    Finished::of(command.env("NEXTEST", "1")).assert(1, "this case has gone since it was listed");
}

#[cfg(unix)]
fn listing_starts_no_adapter_and_a_run_only_one() {
    let project = right_and_wrong()
        .with("runner.toml", "[implementations.sh]\ncommand = 'echo >> starts; sh echo.sh'")
        .with("echo.sh", shell_adapter(r#"reply "$input""#));
    test(&project, "configured", &["--list"]).assert(0, "sh::vectors/v.json::right: test");
    assert!(!project.path("starts").exists());
    test(&project, "configured", &[]).assert(101, "1 passed; 1 failed");
    assert_eq!(project.read("starts"), "\n");
}

fn it_takes_what_libtest_takes() {
    let vectors = ["a1", "a2", "b", "c"].map(|id| (id, json!(1), json!(1)));
    let project = Project::new().with("vectors/v.json", vector_file("echo", &vectors));
    test(&project, "evaluator", &["--no-capture", "::a", "--test-threads", "1", "::b", "--skip", "a2"])
        .assert(0, "2 passed; 0 failed; 0 ignored; 0 measured; 2 filtered out");
    test(&project, "evaluator", &["--exact", "vectors/v.json::b", "vectors/v.json::c", "::a1"])
        .assert(0, "2 passed");

    project
        .write("runner.toml", "implementations.a.command = 'sh a.sh'\nimplementations.b.command = 'sh a.sh'");
    project.write("a.sh", format!("echo in >> log\n{}echo out >> log", shell_adapter("reply 1")));
    if cfg!(unix) {
        Finished::of(target(&project, "configured", &[]).env("RUST_TEST_THREADS", "1")).assert(0, "8 passed");
        assert_eq!(project.read("log"), "in\nout\nin\nout\n");
    }
}

fn closures_can_be_accepted() {
    let project = right_and_wrong();
    Finished::of(target(&project, "closures", &[]).env("VECRUN_ACCEPT", "a bug")).assert(0, "1 new entry");
    test(&project, "closures", &[]).assert(0, "known_failure: a bug");
}

fn an_unaccounted_skip_fails_under_nextest_too() {
    let nextest = |project: &Project, arguments: &[&str]| {
        Finished::of(target(project, "closures", arguments).env("NEXTEST", "1"))
    };
    let project = right_and_wrong().with("vectors/w.json", vector_file("ecko", &[("o", json!(1), json!(1))]));
    assert_eq!(nextest(&project, &["--list", "--ignored"]).stdout, "");
    nextest(&project, &["--exact", "mine::vectors/w.json::o"]).assert(101, "knows the operation `ecko`");

    let idle = Project::new().with("vectors/w.json", vector_file("other", &[("o", json!(1), json!(1))]));
    nextest(&idle, &["--list"]).assert(0, "mine::runner.toml::anything checked: test");
    nextest(&idle, &["--exact", "mine::runner.toml::anything checked"]).assert(101, "nothing is checked");
}

fn recurse(depth: u64) -> u64 {
    if depth == 0 { 0 } else { std::hint::black_box(recurse(depth - 1)) + 1 }
}

#[cfg(unix)]
fn a_stack_overflow_names_its_case() {
    let vectors =
        [("shallow", json!(1), json!(1)), ("deep", json!(u64::MAX), json!(0)), ("last", json!(2), json!(2))];
    let project = Project::new().with("vectors/v.json", vector_file("recurse", &vectors));
    let output = target(&project, "closures", &[]).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(!output.status.success() && stderr.trim_end().ends_with("ran vectors/v.json::deep"), "{stderr}");
    assert_eq!(test(&project, "closures", &["--skip", "deep"]).stderr, "");
}

#[cfg(unix)]
fn one_signal_ends_a_closure_that_hangs() {
    let project = Project::new()
        .with("runner.toml", "implementations.mine.timeout = 600")
        .with("vectors/v.json", vector_file("hang", &[("a", json!("started"), json!(null))]));
    let run = target(&project, "closures", &[]).stdout(std::process::Stdio::piped()).spawn().unwrap();
    while !project.path("started").exists() {
        thread::sleep(Duration::from_millis(10));
    }
    Command::new("sh").args(["-c", &format!("kill -s INT {}", run.id())]).status().unwrap();
    assert!(String::from_utf8_lossy(&run.wait_with_output().unwrap().stdout).contains("interrupted"));
}
