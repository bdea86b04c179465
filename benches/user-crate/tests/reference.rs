//! The handshake vectors in `$VECRUN_PATH`, answered by vecrun's own typed evaluator.

fn main() -> std::process::ExitCode {
    vecrun::Harness::new().run()
}
