//! Where a component starts.

use stepwell_model::{Completion, TaskResult};
use wasmtime::component::{Component, InstancePre};
use wasmtime::{Result, Store};
use wasmtime_wasi::I32Exit;
use wasmtime_wasi::p2::bindings::CommandPre;

use crate::bindings::CorePre;
use crate::engines::Runtime;
use crate::host::Host;
use crate::load_error::LoadError;
use crate::values;

/// A component whose imports are resolved and whose export is found, ready for any number of instances.
pub enum Entry {
    Task(CorePre<Host>),
    Command(CommandPre<Host>),
}

impl Entry {
    pub fn link(runtime: &Runtime, component: &Component) -> Result<Self, LoadError> {
        let linked = runtime.linker.instantiate_pre(component);
        Self::find(linked.map_err(|error| LoadError::UnknownImport(format!("{error:#}")))?)
    }

    fn find(linked: InstancePre<Host>) -> Result<Self, LoadError> {
        if linked.component().get_export_index(None, "run").is_some() {
            return CorePre::new(linked).map(Self::Task).map_err(|error| LoadError::WrongRun(format!("{error:#}")));
        }
        CommandPre::new(linked).map(Self::Command).map_err(|_| LoadError::NoRun)
    }

    /// Makes an instance and runs it. The outer error is a trap.
    pub async fn call(&self, store: &mut Store<Host>) -> Result<TaskResult> {
        match self {
            Self::Task(task) => {
                let instance = task.instantiate_async(&mut *store).await?;
                Ok(values::task_result(instance.call_run(store).await?))
            }
            Self::Command(command) => {
                let instance = command.instantiate_async(&mut *store).await?;
                instance.wasi_cli_run().call_run(store).await?.map_err(|()| I32Exit(1))?;
                Ok(Ok(Completion::default()))
            }
        }
    }
}
