//! Waking other processes by notification.

use std::sync::Arc;
use std::time::Duration;

use sqlx::Executor;
use sqlx::postgres::{PgListener, PgPoolOptions};
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::task::JoinHandle;

use super::address::{Address, within};
use crate::{Catalog, Result};

const TO_ANSWER: Duration = Duration::from_secs(5);
/// After so long a silence, the connection is tested.
const QUIET: Duration = Duration::from_secs(10);
const BEFORE_NEXT_TRY: Duration = Duration::from_millis(200);
const MOST_UNREAD: usize = 1024;

/// A notification is only a hint to look at the catalog: one that comes while many are unread is dropped.
pub struct Listener {
    payloads: Receiver<String>,
    task: Option<JoinHandle<()>>,
}

impl Catalog {
    /// Listens on a connection of its own, which is made again whenever it breaks. On SQLite, nothing ever comes.
    pub fn listen(&self, channel: &str) -> Result<Listener> {
        let (sender, payloads) = mpsc::channel(MOST_UNREAD);
        let task = self.database.postgres().map(|postgres| {
            postgres.driver.spawn(keep_listening(postgres.address.clone(), channel.to_owned(), sender))
        });
        Ok(Listener { payloads, task })
    }

    pub fn notify(&self, channel: &str, payload: &str) -> Result<()> {
        if self.is_shared() {
            self.database.with(|connection| connection.change("SELECT pg_notify(?1, ?2)", [channel, payload]))?;
        }
        Ok(())
    }
}

impl Listener {
    /// The next payload. An empty one comes each time that listening starts, since others may have been missed.
    /// Any runtime can wait for it, and cancelling loses nothing.
    pub async fn next(&mut self) -> String {
        match self.payloads.recv().await {
            Some(payload) => payload,
            None => std::future::pending().await,
        }
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.task.iter().for_each(JoinHandle::abort);
    }
}

async fn keep_listening(address: Arc<Address>, channel: String, payloads: Sender<String>) {
    loop {
        let _ = pass_on(&address, &channel, &payloads).await;
        tokio::time::sleep(BEFORE_NEXT_TRY).await;
    }
}

/// Until the connection breaks.
async fn pass_on(address: &Address, channel: &str, payloads: &Sender<String>) -> sqlx::Result<()> {
    let pool = PgPoolOptions::new().acquire_timeout(Duration::from_secs(2)).connect_lazy_with(address.options.clone());
    // Once the pool is closed, dropping the listener closes its connection without a warning that it is broken.
    let mut listener = PgListener::connect_with(&pool).await?;
    listener.eager_reconnect(false);
    listener.ignore_pool_close_event(true);
    drop(pool.close());
    within(TO_ANSWER, listener.listen(channel)).await?;
    let _ = payloads.try_send(String::new());
    loop {
        match tokio::time::timeout(QUIET, listener.try_recv()).await {
            Ok(heard) => match heard? {
                Some(notification) => drop(payloads.try_send(notification.payload().to_owned())),
                None => return Ok(()),
            },
            Err(_quiet) => within(TO_ANSWER, listener.execute("SELECT")).await.map(drop)?,
        }
    }
}
