//! Stop tokens. They form a tree: what reaches a step reaches all beneath it.

use std::collections::HashMap;
use std::future::{Future, poll_fn};
use std::pin::pin;
use std::sync::atomic::{AtomicBool, AtomicU8, Ordering::SeqCst};
use std::sync::{Arc, Weak};
use std::task::Poll;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

/// Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Cause {
    /// Nothing more starts, and a task that has asked gets its grace.
    Stop = 1,
    /// Tasks end at once.
    Timeout,
    /// A second stop, or a run past its limits: handlers and `finally` end too.
    Abort,
}

#[derive(Default)]
pub(crate) struct Token {
    level: AtomicU8,
    /// Its own deadline came before any other cause.
    expired: AtomicBool,
    /// Only [`Cause::Abort`] reaches it from above.
    sheltered: bool,
    raised: Notify,
    parent: Option<Arc<Token>>,
    children: Mutex<HashMap<usize, Weak<Token>>>,
}

impl Token {
    pub fn child(self: &Arc<Self>) -> Arc<Self> {
        self.adopt(false)
    }

    /// For the handlers and `finally` that run in spite of a stop.
    pub fn sheltered_child(self: &Arc<Self>) -> Arc<Self> {
        self.adopt(true)
    }

    fn adopt(self: &Arc<Self>, sheltered: bool) -> Arc<Self> {
        let mut child = Self::default();
        (child.sheltered, child.parent) = (sheltered, Some(self.clone()));
        let child = Arc::new(child);
        self.children.lock().insert(Arc::as_ptr(&child).addr(), Arc::downgrade(&child));
        if let Some(cause) = [Cause::Abort, Cause::Timeout, Cause::Stop].into_iter().find(|cause| self.has(*cause)) {
            child.inherit(cause);
        }
        child
    }

    fn inherit(&self, cause: Cause) {
        if !self.sheltered || cause == Cause::Abort {
            self.raise(cause);
        }
    }

    pub fn raise(&self, cause: Cause) {
        if self.level.fetch_max(cause as u8, SeqCst) < cause as u8 {
            let children: Vec<_> = self.children.lock().values().filter_map(Weak::upgrade).collect();
            children.iter().for_each(|child| child.inherit(cause));
            self.raised.notify_waiters();
        }
    }

    pub fn has(&self, cause: Cause) -> bool {
        self.level.load(SeqCst) >= cause as u8
    }

    pub fn expired(&self) -> bool {
        self.expired.load(SeqCst)
    }

    pub async fn reaches(&self, cause: Cause) {
        loop {
            let raised = self.raised.notified();
            if self.has(cause) {
                return;
            }
            raised.await;
        }
    }

    /// Drops the work once the token has this cause.
    pub async fn unless<T>(&self, cause: Cause, work: impl Future<Output = T>) -> Option<T> {
        let (mut work, mut reached) = (pin!(work), pin!(self.reaches(cause)));
        poll_fn(|cx| match self.has(cause) {
            true => Poll::Ready(None),
            false => match work.as_mut().poll(cx) {
                Poll::Ready(done) => Poll::Ready(Some(done)),
                Poll::Pending => reached.as_mut().poll(cx).map(|()| None),
            },
        })
        .await
    }

    /// Raises [`Cause::Timeout`] at the deadline, and lets the work wind itself up.
    pub async fn with_deadline<T>(&self, deadline: Option<Instant>, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        if let Some(deadline) = deadline {
            let mut timer = pin!(tokio::time::sleep_until(deadline));
            // The clock is read before each poll: work that keeps waking itself delays tokio's timers.
            let in_time = poll_fn(|cx| match Instant::now() >= deadline {
                true => Poll::Ready(None),
                false => match work.as_mut().poll(cx) {
                    Poll::Ready(done) => Poll::Ready(Some(done)),
                    Poll::Pending => timer.as_mut().poll(cx).map(|()| None),
                },
            });
            if let Some(done) = in_time.await {
                return done;
            }
            self.expired.store(!self.has(Cause::Stop), SeqCst);
            self.raise(Cause::Timeout);
        }
        work.await
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        if let Some(parent) = &self.parent {
            parent.children.lock().remove(&std::ptr::from_ref(self).addr());
        }
    }
}
