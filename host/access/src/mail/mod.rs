//! Mail through an `smtp` connection.

mod message;
mod recipients;
mod sender;

pub use message::{Attachment, Mail};
pub(crate) use recipients::Recipients;
pub use sender::Mailer;
