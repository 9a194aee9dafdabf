//! The pooling allocator's size, and who gets a place in it.

use parking_lot::Mutex;
use wasmtime::component::Component;
use wasmtime::{Enabled, PoolingAllocationConfig};

// What one component may consist of. The pool checks these when code is loaded.
pub const MOST_INSTANCES: u32 = 100;
pub const MOST_MEMORIES: u32 = 16;
pub const MOST_TABLES: u32 = 32;
pub const MOST_TABLE_ELEMENTS: usize = 1 << 20;
/// Globals and function references, which the memory limit never sees.
const MOST_INSTANCE_BYTES: usize = 16 << 20;

/// Small, because each stack costs a system call at start-up. Further tasks are allocated on demand.
const CAPACITY: Places = Places { tasks: 16, memories: 32, tables: 64 };
const STACKS_PER_TASK: u32 = 3;

pub fn config() -> PoolingAllocationConfig {
    // Without the scan, every resident byte is cleared after each task, written or not.
    let resident = if PoolingAllocationConfig::is_pagemap_scan_available() { 2 << 20 } else { 128 << 10 };
    let mut pool = PoolingAllocationConfig::new();
    pool.total_component_instances(CAPACITY.tasks)
        .total_core_instances(CAPACITY.tasks * MOST_INSTANCES)
        .total_stacks(CAPACITY.tasks * STACKS_PER_TASK)
        .total_memories(CAPACITY.memories)
        .total_tables(CAPACITY.tables)
        .max_core_instances_per_component(MOST_INSTANCES)
        .max_memories_per_component(MOST_MEMORIES)
        .max_memories_per_module(MOST_MEMORIES)
        .max_tables_per_component(MOST_TABLES)
        .max_tables_per_module(MOST_TABLES)
        .table_elements(MOST_TABLE_ELEMENTS)
        .max_component_instance_size(MOST_INSTANCE_BYTES)
        .max_core_instance_size(MOST_INSTANCE_BYTES)
        // Resetting the pages that a task wrote is cheaper than faulting them in again for the next.
        .pagemap_scan(Enabled::Auto)
        .linear_memory_keep_resident(resident)
        .table_keep_resident(64 << 10);
    pool
}

#[derive(Clone, Copy)]
pub struct Places {
    tasks: u32,
    memories: u32,
    tables: u32,
}

impl Places {
    pub fn needed_by(component: &Component) -> Self {
        let (memories, tables) = component
            .resources_required()
            .map_or((MOST_MEMORIES, MOST_TABLES), |needs| (needs.num_memories, needs.num_tables));
        Self { tasks: 1, memories, tables }
    }
}

/// Counts the free places, so that a task knows before it starts whether the pool can hold all of it.
pub struct Pool(Mutex<Places>);

impl Pool {
    pub fn new() -> Self {
        Self(Mutex::new(CAPACITY))
    }

    pub fn reserve(&self, places: Places) -> Option<Reservation<'_>> {
        let mut free = self.0.lock();
        *free = Places {
            tasks: free.tasks.checked_sub(places.tasks)?,
            memories: free.memories.checked_sub(places.memories)?,
            tables: free.tables.checked_sub(places.tables)?,
        };
        Some(Reservation { pool: self, places })
    }
}

pub struct Reservation<'a> {
    pool: &'a Pool,
    places: Places,
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut free = self.pool.0.lock();
        free.tasks += self.places.tasks;
        free.memories += self.places.memories;
        free.tables += self.places.tables;
    }
}
