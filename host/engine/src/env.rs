//! What a step inherits from those around it.

use std::sync::Arc;

use parking_lot::Mutex;
use stepwell_model::Limits;
use stepwell_model::plan::{ConnectionId, Package, VariableId};

use crate::Attempt;
use crate::cell::Cell;
use crate::handlers::Occasion;
use crate::transaction::Shared;
use crate::turns::Gate;

#[derive(Clone)]
pub(crate) struct Env {
    pub package: Arc<Package>,
    pub caller: Option<Arc<Caller>>,
    pub frames: Vec<Frame>,
    /// The run's ceiling, and one for each enclosing `max_concurrent`.
    pub slots: Vec<Arc<Gate>>,
    /// Applies until some container sets `max_concurrent`.
    pub default_slots: Option<Arc<Gate>>,
    pub transactions: Vec<Arc<Shared>>,
    pub run_as: Option<Arc<str>>,
    pub limits: Arc<Limits>,
    pub passes: Vec<u64>,
    /// The event that the enclosing handler of this package runs for.
    pub occasion: Option<Arc<Occasion>>,
    /// How many handlers enclose the step.
    pub handler_depth: u32,
}

/// The step that runs a child package.
pub(crate) struct Caller {
    pub attempt: Arc<Attempt>,
    /// The child's connection, and the caller's that stands in for it.
    pub connections: Vec<(ConnectionId, ConnectionId)>,
    /// The child's last attempt, left here for its variables until the caller takes it.
    pub ended: Mutex<Option<Arc<Attempt>>>,
}

pub(crate) type Frame = Arc<[Binding]>;

#[derive(Clone)]
pub(crate) struct Binding {
    pub cell: Arc<Cell>,
    /// Held from a writer's start to its end. A container that holds it gives its steps a new one, so that none
    /// waits for its own ancestor.
    pub reservation: Arc<Gate>,
}

impl From<Cell> for Binding {
    fn from(cell: Cell) -> Self {
        Self { cell: Arc::new(cell), reservation: Gate::new(1) }
    }
}

impl Env {
    pub fn binding(&self, id: VariableId) -> &Binding {
        &self.frames[id.frame][id.index]
    }

    pub fn cell(&self, id: VariableId) -> &Arc<Cell> {
        &self.binding(id).cell
    }

    /// Changes a binding for this env and those made from it, and no other.
    pub fn binding_mut(&mut self, id: VariableId) -> &mut Binding {
        &mut Arc::make_mut(&mut self.frames[id.frame])[id.index]
    }

    pub fn reservations(&self, ids: &[VariableId]) -> Vec<Arc<Gate>> {
        ids.iter().map(|id| self.binding(*id).reservation.clone()).collect()
    }

    /// Held by a task while it executes.
    pub fn variable_gates(&self, ids: &[VariableId]) -> impl Iterator<Item = Arc<Gate>> {
        ids.iter().map(|id| self.cell(*id).executing.clone())
    }

    pub fn slot_gates(&self) -> impl Iterator<Item = Arc<Gate>> {
        self.slots.iter().chain(&self.default_slots).cloned()
    }
}
