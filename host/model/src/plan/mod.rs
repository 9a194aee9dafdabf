//! A checked package: every name resolved, every expression compiled, every child package loaded.

mod container;
pub mod flow;
mod listed;
mod package;
mod setting;
mod step;
mod system;
mod task;
mod variable;

pub use container::{Awaited, Child, ChildCall, Collection, Constraint, ForLoop, Foreach, Graph, Join, Part, Selector};
pub use listed::{Listed, Named};
pub use package::{Code, CodeId, CodeOrigin, Connection, ConnectionId, Language, Package, Place, Plan, Project};
pub use setting::{AtLimit, Count, Expr, Forced, MaxErrors, Settable, Setting};
pub use step::{Body, ControlQuery, Policy, Retry, Step, StopWhen, Trigger};
pub use system::SystemVariable;
pub use task::{FileAction, FileTask, MailTask, ScriptTask, SqlInto, SqlParameter, SqlTask, Task};
pub use variable::{Assign, PersistKey, Reference, Variable, VariableId, bare_name};
