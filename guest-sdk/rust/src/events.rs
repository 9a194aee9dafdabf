//! Tells the host what is happening. Each call returns after the package's handlers for the event have run.
//!
//! The `fire_` functions take the arguments of SSIS's `Dts.Events`; the short ones leave out the code and the
//! sub-component.

use std::fmt::Display;

use crate::Value;
use crate::dts::events;
pub use crate::dts::events::{fire_custom_event, fire_error, fire_information, fire_progress, fire_warning};

/// Reports something worth knowing.
pub fn information(text: impl Display) {
    fire_information(0, "", &text.to_string());
}

/// Reports something that may be wrong. Warnings never fail a step.
pub fn warning(text: impl Display) {
    fire_warning(0, "", &text.to_string());
}

/// Reports an error and goes on. It counts towards the `max_errors` of the step and of each container above it.
pub fn error(text: impl Display) {
    fire_error(0, "", &text.to_string());
}

/// Runs the handlers listed under `custom:NAME`.
pub fn custom(name: &str, text: impl Display, arguments: &[Value]) {
    fire_custom_event(name, &text.to_string(), arguments, "");
}

/// Writes a line to the run's log. It runs no handler.
pub fn log(text: impl Display) {
    events::log(&text.to_string());
}

/// Whether the task has been asked to stop: SSIS's `FireQueryCancel`. A task that has asked at least once gets its
/// step's `grace` to tidy up and return; any other is ended at once.
pub fn should_stop() -> bool {
    events::fire_query_cancel()
}
