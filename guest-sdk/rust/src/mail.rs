//! Mail through an `smtp` connection that the step lists in `uses`.
//!
//! ```no_run
//! use stepwell_sdk::mail::Message;
//!
//! Message::new("etl@example.com", "Nightly load")
//!     .to("Operations <ops@example.com>")
//!     .body("The rejected rows are attached.")
//!     .attach("rejects.csv", std::fs::read("/out/rejects.csv")?)
//!     .send("relay")?;
//! # Ok::<(), stepwell_sdk::Error>(())
//! ```

use crate::Fault;
use crate::dts::mail;

/// A plain-text message. Each address is one mailbox, with or without a name.
#[derive(Clone, Debug)]
#[must_use = "nothing is sent until `send`"]
pub struct Message(mail::Message);

impl Message {
    /// Starts a message that has no recipient yet.
    pub fn new(from: impl Into<String>, subject: impl Into<String>) -> Self {
        let (from, subject) = (from.into(), subject.into());
        Self(mail::Message { from, subject, to: vec![], cc: vec![], body: String::new(), attachments: vec![] })
    }

    /// Adds a recipient.
    pub fn to(mut self, address: impl Into<String>) -> Self {
        self.0.to.push(address.into());
        self
    }

    /// Adds a recipient of a copy.
    pub fn cc(mut self, address: impl Into<String>) -> Self {
        self.0.cc.push(address.into());
        self
    }

    /// Sets the text.
    pub fn body(mut self, text: impl Into<String>) -> Self {
        self.0.body = text.into();
        self
    }

    /// Adds a file, whose media type follows from its name.
    pub fn attach(mut self, name: impl Into<String>, content: impl Into<Vec<u8>>) -> Self {
        self.0.attachments.push(mail::Attachment { name: name.into(), content: content.into() });
        self
    }

    /// Returns once the server has accepted the message. If one recipient is refused, nothing is sent.
    pub fn send(&self, connection: &str) -> Result<(), Fault> {
        Ok(mail::send(connection, &self.0)?)
    }
}
