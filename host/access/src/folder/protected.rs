//! Paths that no grant opens.

use std::path::{Path, PathBuf};

use crate::Refusal;
use crate::folder::resolve;

#[derive(Debug)]
pub(crate) struct Protected(Vec<(PathBuf, &'static str)>);

impl Protected {
    pub fn new() -> Self {
        // The host's environment, and so every `{env}` credential, is a file there.
        let processes = cfg!(target_os = "linux").then(|| ("/proc".into(), "the host's memory and environment"));
        Self(processes.into_iter().collect())
    }

    pub fn add(&mut self, path: &Path, what: &'static str) {
        self.0.extend(resolve(path).map(|real| (real, what)));
        // Whoever can replace a link on the way there chooses what the next run reads.
        for link in path.ancestors().filter(|ancestor| ancestor.is_symlink()) {
            if let (Some(folder), Some(name)) = (link.parent(), link.file_name()) {
                self.0.extend(resolve(&folder.join(".")).map(|folder| (folder.join(name), what)));
            }
        }
    }

    /// Refuses a resolved path that contains a protected one or lies within it.
    pub fn check(&self, path: &Path) -> Result<(), Refusal> {
        match self.0.iter().find(|(protected, _)| protected.starts_with(path) || path.starts_with(protected)) {
            None => Ok(()),
            Some((protected, what)) => {
                Err(Refusal::new(format!("{} would expose {what} ({})", path.display(), protected.display()))
                    .cure("no grant allows that, so keep the two in separate folders"))
            }
        }
    }
}
