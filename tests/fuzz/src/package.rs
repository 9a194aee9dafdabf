//! The package loader, on files that exist only in memory.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use stepwell_model::{CodeTree, Inputs, Limits, mermaid};

use crate::workshop::show;

/// Each part of the input up to a NUL is one of these.
const FILES: [&str; 3] = ["/p.yaml", "/child.yaml", "/project.yaml"];

struct Files<'a>(Vec<&'a [u8]>);

impl CodeTree for Files<'_> {
    fn read(&self, file: &Path, _: usize) -> io::Result<Vec<u8>> {
        let found = FILES.iter().zip(&self.0).find(|(name, _)| Path::new(name) == file);
        found.map(|(_, bytes)| bytes.to_vec()).ok_or(ErrorKind::NotFound.into())
    }

    fn find(&self, _: &Path, _: &str) -> io::Result<Vec<PathBuf>> {
        Ok(vec![FILES[1].into()])
    }

    fn root(&self) -> &Path {
        Path::new("/")
    }

    fn name(&self, file: &Path) -> String {
        file.display().to_string()
    }
}

pub fn load(input: &[u8]) {
    let files = Files(input.splitn(FILES.len(), |byte| *byte == 0).collect());
    match stepwell_model::load(&files, Path::new(FILES[0]), &Limits::default()) {
        Ok(plan) => {
            drop((plan.needs(&Inputs::default()), mermaid(&plan.package)));
            show(plan.warnings);
        }
        Err(error) => show([error]),
    }
}
