//! `stepwell:dts/mail`.

use stepwell_access::{AccessError, Attachment, Mail};
use stepwell_model::{Fault, Message};
use wasmtime::Result;
use wasmtime::component::{HasSelf, Linker};

use self::stepwell::dts::mail;
use crate::bindings::types;
use crate::host::Host;

wasmtime::component::bindgen!({
    path: "../../wit",
    interfaces: "import stepwell:dts/mail@1.0.0;",
    imports: { default: async },
    with: { "stepwell:dts/types": crate::bindings::types },
});

pub fn link(linker: &mut Linker<Host>) -> Result<()> {
    mail::add_to_linker::<_, HasSelf<_>>(linker, |host| host)
}

impl mail::Host for Host {
    async fn send(&mut self, connection: String, message: mail::Message) -> Result<(), types::Error> {
        let mail::Message { from, to, cc, subject, body, attachments } = message;
        let attachments =
            attachments.into_iter().map(|mail::Attachment { name, content }| Attachment { name, content });
        let mail = Mail { from, to, cc, subject, body, attachments: attachments.collect() };
        let sent = async { self.mailer.send(self.connections.smtp(&connection)?, mail, &self.limits).await }.await;
        if let Err(AccessError::Refused(refusal)) = &sent {
            self.fire(Message::Denied(refusal.to_string())).await;
        }
        sent.map_err(|error| Fault::from(error).into())
    }
}
