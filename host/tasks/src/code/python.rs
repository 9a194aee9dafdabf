//! A Python task's source, with every module that it imports.

use std::path::Path;

use stepwell_model::Diagnostic;
use stepwell_model::plan::Code;
use stepwell_python::{Installation, Scripts};
use stepwell_sandbox::Sandbox;

use super::{Loaded, Reader};

/// Looks for the interpreter at the first Python script.
pub(super) struct Python<'a> {
    sandbox: &'a Sandbox,
    cache: &'a Path,
    scripts: Option<Scripts<'a>>,
}

impl<'a> Python<'a> {
    pub fn new(sandbox: &'a Sandbox, cache: &'a Path) -> Self {
        Self { sandbox, cache, scripts: None }
    }

    pub async fn load(&mut self, reader: &mut Reader<'a>, code: &Code) -> Result<Loaded, Diagnostic> {
        let scripts = match &mut self.scripts {
            Some(scripts) => scripts,
            none => {
                let installation = Installation::in_cache(self.cache);
                let scripts = Scripts::new(&installation, self.sandbox, reader.tree, reader.limits).await;
                none.insert(scripts.map_err(|error| code.place.error(error.to_string()).maybe_hint(error.hint()))?)
            }
        };
        let mut read = |file: &Path| reader.read(file).inspect(|bytes| reader.pin(file, blake3::hash(bytes)));
        let script = scripts.prepare(code, &mut read).await?;
        Ok(Loaded { program: scripts.interpreter(), script: Some(script) })
    }
}
