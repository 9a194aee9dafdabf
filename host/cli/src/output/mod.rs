//! Events as a person or a program reads them.

mod drain;
mod dtexec;
mod job;
mod json;
mod lines;
mod live;
mod rows;
mod screen;
mod stdout;
mod summary;
mod table;

use stepwell_model::Event;

pub use drain::Drain;
pub use dtexec::Console;
pub use job::{Detail, JobView};
pub use json::{Json, write_json_lines};
pub use lines::{Lines, Plain};
pub use live::Live;
pub use stdout::Stdout;
pub use stepwell_history::figures;
pub use stepwell_model::text;
pub use summary::{Ending, Summary};
pub use table::status_style;

/// One way to show a run while it happens.
pub trait View: Send {
    fn event(&mut self, event: &Event);

    /// Called whenever no event is waiting.
    fn flush(&mut self);

    /// Whether it changes with time alone, and so needs `flush` while nothing happens.
    fn is_animated(&self) -> bool {
        false
    }

    fn finish(&mut self, ending: &Ending) -> anyhow::Result<()>;
}
