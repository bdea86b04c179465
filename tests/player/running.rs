//! A node that is already running, and has no launcher.
#![cfg(unix)]

use std::{
    fs,
    io::{self, BufRead, BufReader, Write},
    net::{Shutdown, TcpListener, TcpStream},
    process::{Child, ChildStdout, Command, Stdio},
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, Ordering},
    },
    thread,
    time::Duration,
};

use serde_json::{Value, json};

use crate::common::Project;

const NID: &str = "urn:nps:node:example.com:long-lived";

/// The reference node, started by the test and not by vecrun.
struct Node {
    child: Child,
    replies: BufReader<ChildStdout>,
    endpoints: Value,
}

impl Node {
    fn start(role: &Value, config: &Value) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vecrun"));
        let mut child =
            command.arg("reference-node").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut node =
            Self { replies: BufReader::new(child.stdout.take().unwrap()), child, endpoints: Value::Null };
        node.endpoints =
            node.ask(&json!({"operation": "start", "role": role, "config": config}))["ok"].clone();
        node
    }

    fn ask(&mut self, request: &Value) -> Value {
        writeln!(self.child.stdin.as_ref().unwrap(), "{request}").unwrap();
        serde_json::from_str(&(&mut self.replies).lines().next().unwrap().unwrap()).unwrap()
    }
}

impl Drop for Node {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
    }
}

fn project(settings: &str) -> Project {
    let heading = "paths = ['suite:node-l2', 'suite:node-l1']\n[implementations.one.node]\nversion = '1'\ntime_multiplier = 4";
    Project::new().with("runner.toml", format!("{heading}\nnid = '{NID}'\n{settings}\n"))
}

fn append(project: &Project, line: &str) {
    project.write("runner.toml", project.read("runner.toml") + line + "\n");
}

/// A free port that the system gives to nobody who asks for any.
fn fixed_port() -> u16 {
    let first = 20_000 + (std::process::id() % 10_000) as u16;
    (first..).find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).unwrap()
}

#[test]
fn a_long_lived_ingress_gives_the_same_result_twice() {
    let port = fixed_port();
    let settings = |tls: &str| {
        format!("roles = ['ingress']\nmocks.backend = 'localhost:{port}'\nendpoints.tls = '{tls}'")
    };
    let early = project(&settings("localhost:1"));
    early.run(&["--filter", "TC-N2-Tls-01"]).assert("Tls-01", "skip", "that `vecrun node-keys` writes");
    early.vecrun(&["node-keys"]).assert(0, "trust_anchor.pem");
    let files = ["certificate.pem", "private_key.pem", "trust_anchor.pem", "keys.json", "seed"];
    let read_keys = || files.map(|name| early.read(&format!("vecrun-keys/{name}")));
    let written = read_keys();
    early.vecrun(&["node-keys"]).assert(0, "wrote");
    assert!(written == read_keys());

    let mut config = json!({"nid": NID, "backend": format!("127.0.0.1:{port}")});
    for name in ["certificate", "private_key", "trust_anchor"] {
        config[name] = json!(early.path(&format!("vecrun-keys/{name}.pem")));
    }
    let node = Node::start(&json!("ingress"), &config);
    let project =
        project(&settings(&node.endpoints["tls"].as_str().unwrap().replace("127.0.0.1", "localhost")));
    append(&project, &format!("keys = {}", json!(early.path("vecrun-keys"))));
    let certify = || {
        project
            .vecrun(&["certify", "--family", "tls", "--manifest", "l2.json"])
            .assert(0, "certified for tls alone");
        let manifest: Value = serde_json::from_str(&project.read("l2.json")).unwrap();
        (manifest["cases"].clone(), manifest["vecrun"].clone())
    };
    let first = certify();
    assert_eq!(first, certify());
    assert_eq!(first.1["launcher"], Value::Null);

    drop(node);
    project.vecrun(&["certify", "--family", "tls", "--manifest", "l2.json"]).assert(1, "nothing listens");
}

/// Forwards each connection of a lasting port to where `node` now has the endpoint `name`, and gives the endpoint.
fn front(node: &Arc<Mutex<Option<Node>>>, name: &'static str, path: &str) -> String {
    let (listener, node) = (TcpListener::bind("127.0.0.1:0").unwrap(), node.clone());
    let address = format!("localhost:{}", listener.local_addr().unwrap().port());
    thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let behind =
                node.lock().unwrap().as_ref().map(|node| node.endpoints[name].as_str().unwrap().to_owned());
            let connect =
                |url: String| TcpStream::connect(url.trim_start_matches("http://").split('/').next()?).ok();
            let Some(server) = behind.and_then(connect) else { continue };
            for (mut from, mut to) in
                [(client.try_clone().unwrap(), server.try_clone().unwrap()), (server, client)]
            {
                to.set_nodelay(true).ok();
                thread::spawn(move || drop((io::copy(&mut from, &mut to), to.shutdown(Shutdown::Write))));
            }
        }
    });
    if name == "ncp" { address } else { format!("http://{address}{path}") }
}

/// Plays the cases of `filters` twice against a node that its operator's commands reset, and gives the results.
fn play_twice(
    settings: &str,
    paths: &[(&'static str, &str)],
    filters: &[&str],
    lasting: &[&str],
) -> Vec<(String, Value)> {
    let command = "cat >sent; mv sent request; until [ -e reply ]; do sleep 0.02; done; cat reply; rm reply";
    let project =
        project(&format!("{settings}\nreset = '{command}'\nrestart = '{command}'\ncontrol = '{command}'"));
    let node = Arc::new(Mutex::new(None::<Node>));
    for (name, path) in paths {
        append(&project, &format!("endpoints.{name} = '{}'", front(&node, name, path)));
    }
    project.vecrun(&["node-keys"]).assert(0, "wrote");
    let keys: Value = serde_json::from_str(&project.read("vecrun-keys/keys.json")).unwrap();
    let is_over = AtomicBool::new(false);
    let operate = || {
        while !is_over.load(Ordering::Relaxed) {
            thread::sleep(Duration::from_millis(10));
            let Ok(request) = fs::read_to_string(project.path("request")) else { continue };
            let (mut request, mut node): (Value, _) =
                (serde_json::from_str(&request).unwrap(), node.lock().unwrap());
            let mut reply = Value::Null;
            if request["operation"] == "start" {
                // The node keeps its own NID and the keys that were written out, whatever it is asked.
                request["config"]["nid"] = NID.into();
                lasting.iter().for_each(|name| request["config"][name] = keys[name].clone());
                *node = None;
                *node = Some(Node::start(&request["role"], &request["config"]));
            } else {
                reply = node.as_mut().unwrap().ask(&request);
            }
            fs::remove_file(project.path("request")).unwrap();
            project.write("written", reply.to_string());
            fs::rename(project.path("written"), project.path("reply")).unwrap();
        }
    };
    let arguments: Vec<_> = filters.iter().flat_map(|filter| ["--filter", filter]).collect();
    let play = || {
        let report = project.run(&arguments);
        let outcome = |case: &Value| json!([case["status"], case["reason"], case["differences"]]);
        report
            .cases()
            .iter()
            .map(|case| (case["name"].as_str().unwrap().to_owned(), outcome(case)))
            .collect::<Vec<_>>()
    };
    let results = thread::scope(|scope| {
        scope.spawn(operate);
        let results = scope.spawn(|| [play(), play()]).join();
        is_over.store(true, Ordering::Relaxed);
        results
    });
    *node.lock().unwrap() = None;
    let [first, second] = results.unwrap();
    assert_eq!(first, second);
    first
}

fn statuses(results: &[(String, Value)]) -> Vec<&str> {
    results.iter().map(|(_, outcome)| outcome[0].as_str().unwrap()).collect()
}

#[test]
fn an_anchor_with_a_reset_command_gives_the_same_result_twice() {
    let results = play_twice(
        "roles = ['single-anchor']\nmax_depth = 3\nsettings.retention = 256",
        &[("nwp", ""), ("announce", "/v1/announce")],
        &["AnchorTopo-01", "AnchorTopo-03", "AnchorTopo-05", "AnchorStream-04"],
        &["member_keys"],
    );
    assert_eq!(statuses(&results).iter().filter(|status| **status == "pass").count(), 3, "{results:#?}");
    let (_, skipped) = results.iter().find(|(name, _)| name.ends_with("AnchorStream-04")).unwrap();
    assert!(
        skipped[0] == "skip" && skipped[1].as_str().unwrap().contains("needs `retention` = "),
        "{skipped}"
    );
}

#[test]
fn a_host_is_played_through_its_operators_commands() {
    let results = play_twice(
        "roles = ['host']\nsettings.agents = ['alpha', 'beta']\nconfigurable = ['log_to']",
        &[("ncp", ""), ("inbox", "/v1/inbox"), ("announce", "/v1/announce")],
        &["TC-N1-NIP-02", "TC-N1-NWP-02", "TC-N1-OBS-02"],
        &["member_keys", "trusted_issuers"],
    );
    assert_eq!(statuses(&results), ["pass"; 3], "{results:#?}");
}

#[test]
fn a_case_that_needs_more_than_was_given_says_what() {
    let node = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = node.local_addr().unwrap();
    let project = project(&format!(
        "roles = ['registry', 'bridge', 'host']\nsettings.agents = ['alpha', 'beta']\n\
         endpoints.registry.resolve = 'http://{address}'\nendpoints.ncp = '{address}'"
    ));
    project.vecrun(&["node-keys"]).assert(0, "wrote");
    let filters =
        ["TC-N2-HA-07", "TC-N2-BridgeIn-02", "TC-N1-NCP-01", "TC-N1-NCP-03"].map(|id| ["--filter", id]);
    let report = project.run(filters.as_flattened());
    report
        .assert("HA-07", "skip", "needs a `reset` command")
        .assert("BridgeIn-02", "skip", "`endpoints` for the role bridge")
        .assert("NCP-01", "skip", "a `control` command, for `echo`")
        .assert("NCP-03", "skip", "`default_address` = true");
    append(&project, "reset = 'echo no such service >&2; exit 3'");
    project.run(&filters[0]).assert("HA-07", "error", "no such service");
}

#[test]
fn a_wrong_table_is_refused_before_anything_is_played() {
    for (settings, complaint) in [
        ("endpoints.tls = 'example.com:443'", "not a loopback endpoint"),
        ("endpoints.tls = '192.0.2.1:443'", "not a loopback endpoint"),
        ("endpoints.tls = 'localhost:1'\nmocks.backend = '192.0.2.1:9'", "not a loopback endpoint"),
        ("endpoints.tsl = 'localhost:1'", "which no role has"),
        ("endpoints.tls = 'localhost:1'\nconfigurable = ['backend']", "no `reset` command"),
        ("endpoints.tls = 'localhost:1'\n[implementations.one]\nlauncher = 'true'", "keep one"),
        ("", "no `launcher` or `endpoints`"),
    ] {
        project(&format!("roles = ['ingress']\n{settings}"))
            .vecrun(&["certify", "--manifest", "l2.json"])
            .assert(2, complaint);
    }
}
