//! A number of bytes that holders take from and give back to.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

#[derive(Clone, Debug)]
pub(super) struct Quota(Arc<AtomicU64>);

impl Quota {
    pub(super) fn new(bytes: u64) -> Self {
        Self(Arc::new(AtomicU64::new(bytes)))
    }

    /// A share of nothing yet.
    pub(super) fn share(&self) -> Share {
        Share { quota: self.clone(), bytes: 0 }
    }
}

/// Bytes taken from a quota, which go back when this is dropped.
#[derive(Debug)]
pub(super) struct Share {
    quota: Quota,
    bytes: u64,
}

impl Share {
    /// False, and takes nothing, if the quota has less left.
    #[must_use]
    pub(super) fn grow(&mut self, bytes: u64) -> bool {
        let taken = self.quota.0.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |left| left.checked_sub(bytes));
        if taken.is_ok() {
            self.bytes += bytes;
        }
        taken.is_ok()
    }
}

impl Drop for Share {
    fn drop(&mut self) {
        self.quota.0.fetch_add(self.bytes, Ordering::Relaxed);
    }
}
