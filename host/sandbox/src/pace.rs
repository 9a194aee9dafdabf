//! Keeps a guest from holding its thread, and its fuel count current.
//!
//! Fuel makes computing code yield. Host calls burn next to none, so the clock is read after each of them too.

use std::future::{Future, poll_fn};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::Poll;
use std::time::Instant;

use stepwell_model::BoxFuture;
use wasmtime::{AsContext, CallHook, CallHookHandler, Result, Store, StoreContextMut};

use crate::host::Host;

/// Well under a millisecond of most code.
const FUEL_PER_TURN: u64 = 1_000_000;
const NANOSECONDS_PER_TURN: u64 = 1_000_000;

#[derive(Clone)]
pub struct Pace {
    fuel: u64,
    start: Instant,
    /// Nanoseconds from `start` to the latest poll.
    turn_start: Arc<AtomicU64>,
}

impl Pace {
    pub fn install(store: &mut Store<Host>, fuel: Option<u64>) -> Result<Self> {
        let pace = Self { fuel: fuel.unwrap_or(u64::MAX), start: Instant::now(), turn_start: Arc::default() };
        store.set_fuel(pace.fuel)?;
        store.fuel_async_yield_interval(Some(FUEL_PER_TURN))?;
        store.call_hook_async(pace.clone());
        Ok(pace)
    }

    /// Runs the guest's future, noting when each of its turns starts.
    pub async fn watch<T>(&self, guest: impl Future<Output = T>) -> T {
        let mut guest = pin!(guest);
        poll_fn(|context| {
            self.turn_start.store(self.now(), Ordering::Relaxed);
            guest.as_mut().poll(context)
        })
        .await
    }

    pub fn record_fuel(&self, store: impl AsContext<Data = Host>) {
        let store = store.as_context();
        let burnt = self.fuel - store.get_fuel().unwrap_or(self.fuel);
        store.data().context.usage().fuel.store(burnt, Ordering::Relaxed);
    }

    fn now(&self) -> u64 {
        self.start.elapsed().as_nanos() as u64
    }

    fn turn_is_over(&self) -> bool {
        self.now().saturating_sub(self.turn_start.load(Ordering::Relaxed)) > NANOSECONDS_PER_TURN
    }

    async fn catch_up(&self, mut store: StoreContextMut<'_, Host>) -> Result<()> {
        let Host { output, context, .. } = store.data_mut();
        loop {
            if self.turn_is_over() {
                tokio::task::yield_now().await;
            }
            if !output.fire_next_line(&**context).await {
                return Ok(());
            }
        }
    }
}

// Written without `async_trait`, so that the usual case boxes a future of no size and allocates nothing.
impl CallHookHandler<Host> for Pace {
    fn handle_call_event<'pace, 'store, 'future>(
        &'pace self,
        store: StoreContextMut<'store, Host>,
        event: CallHook,
    ) -> BoxFuture<'future, Result<()>>
    where
        'pace: 'future,
        'store: 'future,
    {
        match event {
            // A yield for fuel is a host call too.
            CallHook::CallingHost => self.record_fuel(&store),
            CallHook::ReturningFromHost if store.data().output.is_waiting() || self.turn_is_over() => {
                return Box::pin(self.catch_up(store));
            }
            _ => {}
        }
        Box::pin(poll_fn(|_| Poll::Ready(Ok(()))))
    }
}
