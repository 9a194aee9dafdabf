//! A step's variables as they may be shown, for the package's end and for dumps.

use stepwell_expr::Value;
use stepwell_model::plan::{Reference, VariableId};
use stepwell_model::{EventKind, Remark, Snapshot, TaskContext};

use crate::Attempt;

impl Attempt {
    pub(crate) fn masked_value(&self, id: VariableId) -> Value {
        self.scope().read(Reference::Variable(id)).map_or(Value::Null, |held| held.masked(self.secrets()))
    }

    /// None unless the record wants a dump for this event.
    pub(crate) fn snapshot(&self, kind: &EventKind) -> Option<Snapshot> {
        if !self.run().setup.record.wants_dump(kind) {
            return None;
        }
        let mut variables = Vec::new();
        for (frame, bindings) in self.env().frames.iter().enumerate() {
            for (index, binding) in bindings.iter().enumerate() {
                let value = match self.masked_value(VariableId { frame, index }) {
                    large if large.size() > self.limits().message.bytes() => {
                        Value::from(&*self.presentable(large.to_string()))
                    }
                    value => value,
                };
                variables.push((binding.cell.variable.name.clone(), value));
            }
        }
        Some(Snapshot {
            event: crate::run::event(&self.execution.path, self.execution.number, kind.clone()),
            stack: self.usage.stack.get().into_iter().flatten().map(|frame| self.presentable(frame.clone())).collect(),
            variables,
        })
    }

    pub(crate) async fn dump(&self, snapshot: Option<Box<Snapshot>>) {
        if let Some(text) = snapshot.and_then(|snapshot| self.run().setup.record.dump(&snapshot)) {
            self.execution.emit(EventKind::Warning(Remark { text, ..Remark::default() })).await;
        }
    }
}
