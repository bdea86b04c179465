//! Every vector as a test.

fn main() {}
