//! Builds the guests in this folder, once, when a test first asks for one.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Once;

use crate::support::{repository, scratch};

/// The component that the crate `name` builds.
pub fn path(name: &str) -> PathBuf {
    static BUILT: Once = Once::new();
    BUILT.call_once(|| {
        let built = Command::new(env!("CARGO"))
            .args(["build", "--release", "--target", "wasm32-wasip2", "--target-dir"])
            .arg(scratch("guests"))
            .current_dir(repository("tests/guests"))
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&built.stderr);
        assert!(built.status.success(), "the guests need `rustup target add wasm32-wasip2`, and to compile:\n{said}");
    });
    scratch("guests/wasm32-wasip2/release").join(format!("{name}.wasm"))
}

/// For `Test::file`, since a package's code must lie beneath its folder.
pub fn bytes(name: &str) -> Vec<u8> {
    std::fs::read(path(name)).unwrap()
}
