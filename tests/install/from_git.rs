//! `cargo install --git URL` reads every manifest in the repository, and gives up if several packages have a binary.

use std::path::{Path, PathBuf};

use crate::support::repository;

fn packages_with_a_binary(folder: &Path) -> Vec<PathBuf> {
    let has_binary = std::fs::read_to_string(folder.join("Cargo.toml")).is_ok_and(|manifest| {
        let has_one_by_layout = ["src/main.rs", "src/bin"].iter().any(|path| folder.join(path).exists());
        manifest.contains("[[bin]]") || has_one_by_layout && !manifest.contains("autobins = false")
    });
    let is_source = |name: &str| !name.starts_with('.') && !["target", "node_modules"].contains(&name);
    let entries = folder.read_dir().unwrap().map(Result::unwrap).filter(|entry| entry.file_type().unwrap().is_dir());
    let folders = entries.filter(|entry| is_source(&entry.file_name().to_string_lossy()));
    folders.flat_map(|entry| packages_with_a_binary(&entry.path())).chain(has_binary.then(|| folder.into())).collect()
}

#[test]
fn one_package_has_a_binary() {
    let found = packages_with_a_binary(&repository(""));
    assert_eq!(found, [repository("host/cli")], "declare the others' programs under [[example]]");
}
