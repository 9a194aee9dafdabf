//! One budget over all of an instance's memories and tables.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use stepwell_model::TaskContext;
use wasmtime::{ResourceLimiter, Result};

use crate::pool::{MOST_INSTANCES, MOST_MEMORIES, MOST_TABLE_ELEMENTS, MOST_TABLES};

pub struct Memory {
    pub limit: u64,
    /// A refusal is no trap, so that a guest can do with less. If it then fails, this says why.
    pub refused: bool,
    used: u64,
    context: Arc<dyn TaskContext>,
}

impl Memory {
    pub fn new(limit: u64, context: Arc<dyn TaskContext>) -> Self {
        Self { limit, refused: false, used: 0, context }
    }

    fn take(&mut self, bytes: usize) -> bool {
        let total = self.used.saturating_add(bytes as u64);
        if total > self.limit {
            self.refused = true;
            return false;
        }
        self.used = total;
        self.context.usage().peak_memory.fetch_max(total, Ordering::Relaxed);
        true
    }
}

impl ResourceLimiter for Memory {
    fn memory_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        Ok(maximum.is_none_or(|most| desired <= most) && self.take(desired - current))
    }

    fn table_growing(&mut self, current: usize, desired: usize, maximum: Option<usize>) -> Result<bool> {
        let bytes = (desired - current).saturating_mul(size_of::<usize>());
        let possible = desired <= maximum.unwrap_or(usize::MAX).min(MOST_TABLE_ELEMENTS);
        self.refused |= bytes as u64 > self.limit;
        Ok(possible && self.take(bytes))
    }

    fn instances(&self) -> usize {
        MOST_INSTANCES as usize
    }

    fn tables(&self) -> usize {
        MOST_TABLES as usize
    }

    fn memories(&self) -> usize {
        MOST_MEMORIES as usize
    }
}
