//! Waiting for sqlx from any thread, inside an async runtime or not.

use std::io;
use std::sync::{Arc, OnceLock};

use tokio::runtime::{Builder, Handle, Runtime, RuntimeFlavor};
use tokio::task::{JoinHandle, block_in_place, unconstrained};

use crate::{CatalogError, Result};

/// The thread that watches the catalog's sockets and timers. The caller's own runtime cannot, while it waits.
#[derive(Clone, Copy)]
pub(super) struct Driver(&'static Runtime);

impl Driver {
    pub(super) fn shared() -> Result<Driver> {
        static RUNTIME: OnceLock<std::result::Result<Runtime, Arc<io::Error>>> = OnceLock::new();
        let start = || Builder::new_multi_thread().worker_threads(1).thread_name("catalog").enable_all().build();
        let started = RUNTIME.get_or_init(|| start().map_err(Arc::new));
        started.as_ref().map(Driver).map_err(|cause| CatalogError::Thread(cause.clone()))
    }

    /// Polls on this thread. A calling task's budget is never refilled meanwhile, so it must not apply.
    pub(super) fn wait<T>(self, work: impl Future<Output = T>) -> T {
        let _inside = self.0.enter();
        futures::executor::block_on(unconstrained(work))
    }

    pub(super) fn spawn<T: Send + 'static>(self, work: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
        self.0.spawn(work)
    }
}

/// Hands this thread's other tasks to another thread first, if its runtime has any.
pub(crate) fn aside<T>(work: impl FnOnce() -> T) -> T {
    match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
        Ok(RuntimeFlavor::MultiThread) => block_in_place(work),
        _ => work(),
    }
}
