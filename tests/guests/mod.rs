//! Builds the guests in this folder, once, when a test first asks for one.

use std::path::PathBuf;
use std::sync::LazyLock;

use crate::support::build_guests;

/// The component that the crate `name` builds.
pub fn path(name: &str) -> PathBuf {
    static BUILT: LazyLock<PathBuf> = LazyLock::new(|| build_guests("tests/guests"));
    let program = BUILT.join(format!("examples/{name}.wasm"));
    if program.exists() { program } else { BUILT.join(format!("{name}.wasm")) }
}

/// For `Test::file`, since a package's code must lie beneath its folder.
pub fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap()
}
