//! WebAssembly that is not yet compiled.

use bytes::Bytes;

#[derive(Clone)]
pub struct Code {
    pub(crate) bytes: Bytes,
    pub(crate) digest: [u8; 32],
    /// Only an interpreter may use the component model's async features, whose tasks, streams and stacks no
    /// limit counts.
    pub(crate) is_interpreter: bool,
}

impl Code {
    /// A user's component or preview-1 module.
    pub fn new(bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        Self { digest: blake3::hash(&bytes).into(), bytes, is_interpreter: false }
    }

    /// An interpreter that is built into the binary. Its digest comes with it, so a warm run never reads the bytes.
    pub fn interpreter(bytes: &'static [u8], digest: [u8; 32]) -> Self {
        Self { bytes: Bytes::from_static(bytes), digest, is_interpreter: true }
    }

    /// BLAKE3.
    pub fn digest(&self) -> [u8; 32] {
        self.digest
    }
}
