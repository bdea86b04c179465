//! The `vecrun` command.

fn main() -> std::process::ExitCode {
    vecrun::cli::main()
}
