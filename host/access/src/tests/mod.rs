//! The rules of granting, with no task and no network: names go to a fake resolver, and nothing is connected to.

mod folders;
mod glob;
mod servers;

use std::path::Path;

use stepwell_model::{ConnectionKind, ConnectionRequest};

fn request(kind: ConnectionKind, address: &str, write: bool, base: &Path) -> ConnectionRequest {
    ConnectionRequest { name: "c".into(), kind, address: address.into(), write, base: base.into() }
}

/// A temporary folder with these files, and a folder for each name that ends in `/`.
fn tree(names: &[&str]) -> tempfile::TempDir {
    let top = tempfile::tempdir_in(std::env::temp_dir().canonicalize().unwrap()).unwrap();
    for name in names {
        let (folder, file) = name.rsplit_once('/').unwrap_or(("", name));
        std::fs::create_dir_all(top.path().join(folder)).unwrap();
        if !file.is_empty() {
            std::fs::write(top.path().join(name), name).unwrap();
        }
    }
    top
}
