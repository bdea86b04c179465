//! The `vecrun` command.

// A run is mostly small, short-lived allocations on several threads. Only the program chooses; the
// library leaves a user's tests their own allocator.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    vecrun::suites::program().main()
}
