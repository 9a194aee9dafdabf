//! A message as a task or a step gives it, and its encoding.

use lettre::Message;
use lettre::message::header::{ContentTransferEncoding, ContentType};
use lettre::message::{Body, Mailbox, MultiPart, SinglePart};

use crate::AccessError;

/// Servers commonly take 100 recipients, and the large ones 1,000.
const MOST_RECIPIENTS: usize = 1_000;
const MOST_ATTACHMENTS: usize = 1_000;
/// The longest line that SMTP carries.
const LONGEST_HEADER: usize = 998;

#[derive(Clone, Debug, Default)]
pub struct Mail {
    pub from: String,
    pub to: Vec<String>,
    pub cc: Vec<String>,
    pub subject: String,
    pub body: String,
    pub attachments: Vec<Attachment>,
}

#[derive(Clone, Debug)]
pub struct Attachment {
    pub name: String,
    pub content: Vec<u8>,
}

impl Mail {
    /// Before encoding.
    pub(crate) fn size(&self) -> usize {
        let texts = [&self.from, &self.subject, &self.body].into_iter().chain(&self.to).chain(&self.cc);
        let attached = self.attachments.iter().map(|attachment| attachment.name.len() + attachment.content.len());
        texts.map(String::len).chain(attached).sum()
    }

    pub(crate) fn encode(self) -> Result<Message, AccessError> {
        if !(1..=MOST_RECIPIENTS).contains(&(self.to.len() + self.cc.len())) {
            return Err(AccessError::Failed(format!("a message needs from 1 to {MOST_RECIPIENTS} recipients")));
        }
        if self.attachments.len() > MOST_ATTACHMENTS {
            return Err(AccessError::Failed(format!("a message takes at most {MOST_ATTACHMENTS} attachments")));
        }
        let from = mailbox("from", &self.from)?;
        let id = format!("<{}@{}>", uuid::Uuid::new_v4(), from.email.domain());
        let mut message = Message::builder().message_id(Some(id)).from(from).subject(one_line(&self.subject));
        for address in &self.to {
            message = message.to(mailbox("to", address)?);
        }
        for address in &self.cc {
            message = message.cc(mailbox("cc", address)?);
        }
        // A lone CR is a line's end to some servers and not to others, which could smuggle in a second message.
        let text = SinglePart::plain(self.body.replace("\r\n", "\n").replace('\r', "\n"));
        let built = if self.attachments.is_empty() {
            message.singlepart(text)
        } else {
            let parts = self.attachments.into_iter().map(Attachment::encode);
            message.multipart(parts.fold(MultiPart::mixed().singlepart(text), MultiPart::singlepart))
        };
        built.map_err(|error| AccessError::Failed(format!("cannot build the message: {error}")))
    }
}

impl Attachment {
    fn encode(self) -> SinglePart {
        let media = mime_guess::from_path(&self.name).first_or_octet_stream();
        let media = ContentType::parse(media.as_ref()).unwrap_or(ContentType::TEXT_PLAIN);
        // Only base64 keeps every byte, line ends included.
        let body = Body::new_with_encoding(self.content, ContentTransferEncoding::Base64).unwrap_or_else(Body::new);
        lettre::message::Attachment::new(one_line(&self.name)).body(body, media)
    }
}

fn mailbox(key: &str, text: &str) -> Result<Mailbox, AccessError> {
    let plain = text.len() <= LONGEST_HEADER && !text.contains(char::is_control);
    plain.then(|| text.trim().parse().ok()).flatten().ok_or_else(|| {
        let shown = &text[..text.floor_char_boundary(200)];
        AccessError::Failed(format!(
            "`{key}`: {shown:?} is not one address, like ops@example.com or Ops <ops@example.com>"
        ))
    })
}

/// A subject is often an error's text, and an alert should not be lost over its line breaks or length.
fn one_line(text: &str) -> String {
    text[..text.floor_char_boundary(LONGEST_HEADER - 100)].replace("\r\n", " ").replace(char::is_control, " ")
}
