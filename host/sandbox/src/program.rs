//! Compiled code, linked once for each allocator that runs it.

use std::sync::{Arc, OnceLock};

use wasmtime::Result;
use wasmtime::component::Component;

use crate::compiled::Compiled;
use crate::engines::Runtime;
use crate::entry::Entry;
use crate::load_error::LoadError;
use crate::pool::Places;

/// Cheap to clone. It runs only in the sandbox that loaded it.
#[derive(Clone)]
pub struct Program(Arc<Linked>);

struct Linked {
    component: Component,
    places: Places,
    entry: Entry,
    overflow_entry: OnceLock<Entry>,
}

impl Program {
    pub(crate) fn new(runtime: &Runtime, compiled: Compiled) -> Result<Self, LoadError> {
        let component =
            compiled.load(&runtime.engine).map_err(|error| LoadError::TooLarge(error.root_cause().to_string()))?;
        let (entry, places) = (Entry::link(runtime, &component)?, Places::needed_by(&component));
        Ok(Self(Arc::new(Linked { component, places, entry, overflow_entry: OnceLock::new() })))
    }

    pub(crate) fn places(&self) -> Places {
        self.0.places
    }

    pub(crate) fn entry(&self) -> &Entry {
        &self.0.entry
    }

    /// The same code in the engine that takes over when the pool is full.
    pub(crate) fn overflow_entry(&self, overflow: &Runtime) -> Result<&Entry> {
        if let Some(entry) = self.0.overflow_entry.get() {
            return Ok(entry);
        }
        let copy = Compiled::Bytes(self.0.component.serialize()?).load(&overflow.engine)?;
        let entry = Entry::link(overflow, &copy)?;
        Ok(self.0.overflow_entry.get_or_init(|| entry))
    }
}
