//! Loads code and runs attempts.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use stepwell_model::{Failure, Limits, Reason, TaskResult};
use tokio::sync::OnceCell;
use wasmtime::Engine;

use crate::attempt::Attempt;
use crate::cache::{Cache, Key};
use crate::code::Code;
use crate::compiler::Compiler;
use crate::engines::{Layout, Runtime};
use crate::entry::Entry;
use crate::host::Host;
use crate::load_error::LoadError;
use crate::pace::Pace;
use crate::pool::{Pool, Reservation};
use crate::program::Program;
use crate::{RowPort, ending, os};

pub struct Sandbox {
    layout: Layout,
    runtime: Runtime,
    /// Absent when `runtime` allocates on demand.
    pool: Option<Pool>,
    overflow: OnceLock<Runtime>,
    compiler: Compiler,
    cache: Cache,
    /// So that a server's runs share their code, and those that start together load it once.
    loaded: Mutex<HashMap<Key, Arc<OnceCell<Program>>>>,
}

/// Programs kept for later runs. A run holds on to its own whatever becomes of these.
const MOST_LOADED: usize = 32;

#[derive(Debug, thiserror::Error)]
#[error("cannot start the WebAssembly engine: {0:#}")]
pub struct SandboxError(wasmtime::Error);

impl Sandbox {
    /// Takes the limits on compiling and on the cache from `limits`; each attempt brings its own.
    pub fn new(cache_dir: impl Into<PathBuf>, limits: &Limits) -> Result<Self, SandboxError> {
        let layout = Layout::of_this_process();
        let (runtime, pool) = match Runtime::pooled(layout) {
            Some(runtime) => (runtime, Some(Pool::new())),
            None => (Runtime::on_demand(layout).map_err(SandboxError)?, None),
        };
        let cache = Cache::new(cache_dir.into(), limits.cache.0, runtime.engine.precompile_compatibility_hash());
        Ok(Self {
            layout,
            runtime,
            pool,
            overflow: OnceLock::new(),
            compiler: Compiler::new(limits),
            cache,
            loaded: Mutex::default(),
        })
    }

    /// Compiles the code, unless the cache has it, and checks its imports and exports. None of it runs.
    pub async fn load(&self, code: Code) -> Result<Program, LoadError> {
        os::prepare_process();
        let key = self.cache.key(&code);
        let loading = || async {
            let compiled = match self.cache.get(&key) {
                Some(compiled) => compiled,
                None => self.cache.put(&key, self.compiler.compile(&code).await?),
            };
            Program::new(&self.runtime, compiled)
        };
        self.slot_for(key).get_or_try_init(loading).await.cloned()
    }

    fn slot_for(&self, key: Key) -> Arc<OnceCell<Program>> {
        let mut loaded = self.loaded.lock();
        if loaded.len() >= MOST_LOADED && !loaded.contains_key(&key) {
            loaded.clear();
        }
        loaded.entry(key).or_default().clone()
    }

    /// Runs the program in a fresh instance. The future yields about every millisecond, whatever the guest does,
    /// and dropping it ends the guest.
    pub async fn run(&self, program: &Program, attempt: Attempt) -> TaskResult {
        self.run_with(program, attempt, None).await
    }

    /// [`Sandbox::run`] for a source or a transform.
    pub async fn run_in_flow(&self, program: &Program, attempt: Attempt, rows: Box<dyn RowPort>) -> TaskResult {
        self.run_with(program, attempt, Some(rows)).await
    }

    async fn run_with(&self, program: &Program, attempt: Attempt, rows: Option<Box<dyn RowPort>>) -> TaskResult {
        let cannot_start = |error| Failure::new(Reason::Exception, format!("cannot start the task: {error:#}"));
        // Declared before the store, so that the places are free again before they are counted as free.
        let (engine, entry, _reservation) = self.place(program).map_err(cannot_start)?;
        let fuel = attempt.fuel;
        let mut store = Host::store(engine, attempt);
        store.data_mut().rows = rows;
        let pace = Pace::install(&mut store, fuel).map_err(cannot_start)?;
        let ended = pace.watch(entry.call(&mut store)).await;
        pace.record_fuel(&store);
        let mut host = store.into_data();
        ending::conclude(&mut host, fuel, ended).await
    }

    fn place<'a>(&'a self, program: &'a Program) -> wasmtime::Result<(&'a Engine, &'a Entry, Option<Reservation<'a>>)> {
        let reservation = self.pool.as_ref().map(|pool| pool.reserve(program.places()));
        if !matches!(reservation, Some(None)) {
            return Ok((&self.runtime.engine, program.entry(), reservation.flatten()));
        }
        let overflow = match self.overflow.get() {
            Some(overflow) => overflow,
            None => {
                let overflow = Runtime::on_demand(self.layout)?;
                self.overflow.get_or_init(|| overflow)
            }
        };
        Ok((&overflow.engine, program.overflow_entry(overflow)?, None))
    }
}
