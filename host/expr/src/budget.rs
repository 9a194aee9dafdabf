//! Bounds on what one evaluation may spend. Expressions have no loops, so only text and bytes can be costly.

use crate::error::{ExprError, Outcome};

pub(crate) const DEFAULT_MAX_SIZE: usize = 64 << 20;

/// How many values of the largest size one evaluation may read or build.
const WORK_PER_SIZE: usize = 8;

pub(crate) struct Budget {
    max_size: usize,
    max_work: usize,
    spent: usize,
}

impl Budget {
    pub fn new(max_size: usize) -> Self {
        Self { max_size, max_work: max_size.saturating_mul(WORK_PER_SIZE), spent: 0 }
    }

    /// Call before building a value of `size` bytes.
    pub fn admit(&self, size: usize) -> Outcome<()> {
        if size > self.max_size {
            return Err(ExprError::new(format!("the result is over the size limit of {}", show(self.max_size))));
        }
        Ok(())
    }

    pub fn spend(&mut self, bytes: usize) -> Outcome<()> {
        self.spent = self.spent.saturating_add(bytes);
        if self.spent > self.max_work {
            let limit = show(self.max_work);
            return Err(ExprError::new(format!("the expression is over the work limit of {limit} read and written")));
        }
        Ok(())
    }

    /// Accounts for a value that has been built.
    pub fn built(&mut self, size: usize) -> Outcome<()> {
        self.admit(size)?;
        self.spend(size)
    }
}

fn show(bytes: usize) -> String {
    if bytes.is_multiple_of(1 << 20) { format!("{}MiB", bytes >> 20) } else { format!("{bytes} bytes") }
}
