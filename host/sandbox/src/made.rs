//! An interpreter that is made on this machine rather than built into the binary. Its maker supplies the digest.

use crate::{Code, LoadError, Program, Sandbox};

impl Sandbox {
    /// The interpreter, if the cache has it compiled.
    pub async fn find_interpreter(&self, digest: [u8; 32]) -> Option<Program> {
        // The cache is asked first, and empty code is refused before a compiler starts.
        self.load_interpreter(Vec::new(), digest).await.ok()
    }

    pub async fn load_interpreter(&self, component: Vec<u8>, digest: [u8; 32]) -> Result<Program, LoadError> {
        self.load(Code { bytes: component.into(), digest, is_interpreter: true }).await
    }
}
