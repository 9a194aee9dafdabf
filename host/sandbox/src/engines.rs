//! wasmtime's settings. The compiler and both allocators share them, so one compiled form serves all.

use wasmtime::component::Linker;
use wasmtime::{Config, Engine, InstanceAllocationStrategy, Result};

use crate::host::{self, Host};
use crate::{os, pool};

pub const WASM_STACK: usize = 1 << 20;
/// Host calls run on the guest's stack, and overflowing it there would end the process.
const HOST_STACK: usize = 2 << 20;

/// How linear memories lie in the address space. Compiled code depends on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// 4 GiB reserved for each, which spares the bounds checks.
    Guarded,
    /// Only what is used, for a process under `ulimit -v`.
    Compact,
}

impl Layout {
    /// A child inherits the limit, so it comes to the same answer.
    pub fn of_this_process() -> Self {
        const ENOUGH: u64 = 8 << 40;
        if os::address_space_limit().is_some_and(|limit| limit < ENOUGH) { Self::Compact } else { Self::Guarded }
    }

    pub fn config(self) -> Config {
        let mut config = Config::new();
        config.consume_fuel(true).max_wasm_stack(WASM_STACK).async_stack_size(WASM_STACK + HOST_STACK);
        config.concurrency_support(true).wasm_component_model_async(true).wasm_memory64(false);
        // Only debuggers read these, and they slow the loading of compiled code.
        config.generate_address_map(false).native_unwind_info(cfg!(windows));
        if self == Self::Compact {
            config.memory_reservation(0).memory_guard_size(64 << 10).memory_reservation_for_growth(16 << 20);
        }
        config
    }
}

/// An engine with the host's imports.
pub struct Runtime {
    pub engine: Engine,
    pub linker: Linker<Host>,
}

impl Runtime {
    pub fn pooled(layout: Layout) -> Option<Self> {
        if layout == Layout::Compact {
            return None;
        }
        Self::new(layout.config().allocation_strategy(InstanceAllocationStrategy::Pooling(pool::config())))
            .inspect_err(|error| tracing::debug!("allocating on demand, as no pool can be reserved: {error:#}"))
            .ok()
    }

    pub fn on_demand(layout: Layout) -> Result<Self> {
        Self::new(&layout.config())
    }

    fn new(config: &Config) -> Result<Self> {
        let engine = Engine::new(config)?;
        Ok(Self { linker: host::linker(&engine)?, engine })
    }
}
