//! The compiler's output, in memory that nothing outside this process can change or cut short.

use std::fs::File;
use std::io::{self, Read, Seek, Write};

use wasmtime::component::Component;
use wasmtime::{Engine, Result};

use crate::os;

/// Holds only wasmtime's own output: from the compiler, from a component, or from a cache file that was verified.
pub enum Compiled {
    Bytes(Vec<u8>),
    /// wasmtime maps a file as it is, where it would copy bytes once for the code and again for the data.
    MemoryFile(File),
}

impl Compiled {
    pub fn empty() -> Self {
        os::memory_file().map_or(Self::Bytes(Vec::new()), Self::MemoryFile)
    }

    pub fn append(&mut self, more: &[u8]) -> io::Result<()> {
        match self {
            Self::Bytes(bytes) => bytes.write_all(more),
            Self::MemoryFile(file) => file.write_all(more),
        }
    }

    #[allow(unsafe_code)]
    pub fn load(self, engine: &Engine) -> Result<Component> {
        match self {
            // SAFETY: see the type.
            Self::Bytes(bytes) => unsafe { Component::deserialize(engine, bytes) },
            // SAFETY: see the type. The file has no name, and this is its last writer.
            Self::MemoryFile(mut file) => {
                unsafe { Component::deserialize_file(engine, os::path_of(&file)) }.or_else(|_| {
                    // A security policy may forbid running code from such a file.
                    let mut bytes = Vec::new();
                    file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
                    Self::Bytes(bytes).load(engine)
                })
            }
        }
    }
}
