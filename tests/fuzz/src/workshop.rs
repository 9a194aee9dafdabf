//! What the targets share: an empty working folder, and a runner that keeps its catalog there.

use std::path::PathBuf;
use std::sync::LazyLock;

use stepwell_model::Diagnostic;
use stepwell_runner::Runner;
use tokio::runtime::{Builder, Runtime};

pub struct Workshop {
    pub folder: PathBuf,
    pub runner: Runner,
    pub runtime: Runtime,
}

pub static WORKSHOP: LazyLock<Workshop> = LazyLock::new(|| {
    let folder = PathBuf::from(std::env::var_os("FUZZ_FOLDER").expect("FUZZ_FOLDER is not set; use tests/fuzz/run"));
    std::fs::create_dir_all(folder.join("data")).unwrap();
    let runner = Runner::open(folder.join("home"), folder.join("cache"));
    Workshop { folder, runner, runtime: Builder::new_current_thread().enable_all().build().unwrap() }
});

impl Workshop {
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let file = self.folder.join(name);
        std::fs::write(&file, content).unwrap();
        file
    }
}

/// Drawing the caret is part of what is tried.
pub fn show(diagnostics: impl IntoIterator<Item = Diagnostic>) {
    diagnostics.into_iter().for_each(|diagnostic| drop(diagnostic.to_string()));
}
