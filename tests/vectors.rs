//! Every vector under `vectors/`, as a test of its own.

fn main() -> std::process::ExitCode {
    vecrun::Harness::new().run()
}
