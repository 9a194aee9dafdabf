//! The state behind one instance's imports, and the list of those imports.

use std::sync::Arc;

use stepwell_access::{Connections, Mailer};
use stepwell_model::{Limits, Message, TaskContext};
use wasmtime::component::{HasSelf, Linker, ResourceTable};
use wasmtime::{Engine, Result, Store};
use wasmtime_wasi::{WasiCtx, WasiCtxView, WasiView};

use crate::attempt::Attempt;
use crate::bindings::Core;
use crate::folders::{self, Folders};
use crate::http::{self, Http};
use crate::interpreter::{self, Script};
use crate::mail;
use crate::memory::Memory;
use crate::output::{Channel, Output};

/// One request for more would hold a thread for too long.
const MOST_RANDOM_BYTES: u64 = 16 << 20;

pub struct Host {
    pub context: Arc<dyn TaskContext>,
    pub limits: Arc<Limits>,
    pub connections: Connections,
    pub sessions: stepwell_access::sql::Sessions,
    pub script: Option<Script>,
    pub rows: Option<Box<dyn crate::RowPort>>,
    pub table: ResourceTable,
    pub memory: Memory,
    pub output: Output,
    pub folders: Folders,
    pub http: Http,
    pub mailer: Mailer,
    wasi: WasiCtx,
}

/// Every import that a guest can have. WASI's sockets are linked, because standard libraries import them, and
/// refuse every use.
pub fn linker(engine: &Engine) -> Result<Linker<Host>> {
    let mut linker = Linker::new(engine);
    linker.allow_shadowing(true);
    wasmtime_wasi::p2::add_to_linker_async(&mut linker)?;
    folders::link(&mut linker)?;
    http::link(&mut linker)?;
    mail::link(&mut linker)?;
    crate::rows::link(&mut linker)?;
    crate::sql::link(&mut linker)?;
    Core::add_to_linker::<_, HasSelf<_>>(&mut linker, |host| host)?;
    interpreter::link(&mut linker)?;
    Ok(linker)
}

impl Host {
    /// A store with nothing in it but clocks, randomness and what the attempt brings.
    pub fn store(engine: &Engine, attempt: Attempt) -> Store<Self> {
        let Attempt { context, name, args, env, fuel: _, memory, limits, connections, sessions, script } = attempt;
        let (handles, call) = (usize::try_from(limits.handles).unwrap_or(usize::MAX), limits.call.bytes());
        let output = Output::new(limits.message.bytes());
        let mut wasi = WasiCtx::builder();
        wasi.arg(name).args(&args).envs(&env).max_random_size(MOST_RANDOM_BYTES);
        wasi.stdout(output.pipe(Channel::Stdout)).stderr(output.pipe(Channel::Stderr));
        wasi.allow_tcp(false).allow_udp(false).allow_ip_name_lookup(false);
        let mut table = ResourceTable::new();
        table.set_max_capacity(handles);

        let host = Self {
            memory: Memory::new(memory, context.clone()),
            folders: Folders::new(limits.clone()),
            http: Http::new(&connections, limits.clone(), context.clone()),
            mailer: Mailer::default(),
            wasi: wasi.build(),
            context,
            limits,
            connections,
            sessions,
            script,
            rows: None,
            table,
            output,
        };
        let mut store = Store::new(engine, host);
        store.limiter(|host| &mut host.memory);
        store.set_hostcall_fuel(call);
        // These also count what a guest makes without the host, and each loan of a handle during a call.
        let guest_handles = handles.saturating_mul(4);
        store.set_max_component_handles(guest_handles);
        if let Some(table) = store.concurrent_resource_table() {
            table.set_max_capacity(guest_handles);
        }
        store
    }

    /// Fires an event after all whole lines that the guest has printed.
    pub async fn fire(&mut self, message: Message) {
        self.output.fire(&*self.context, message).await;
    }
}

impl WasiView for Host {
    fn ctx(&mut self) -> WasiCtxView<'_> {
        WasiCtxView { ctx: &mut self.wasi, table: &mut self.table }
    }
}
