//! A mail server that accepts every message and delivers none.

use std::io;

use mail_parser::{Address, MessageParser, MimeHeaders};
use serde_json::{Map, Value as Json, json};
use stepwell_model::Diagnostic;
use tokio::io::AsyncWriteExt;

use super::listener::{Listener, Log, Stream, read_line};

pub async fn serve(connection: String, log: Log) -> Result<Listener, Diagnostic> {
    Listener::start("smtp", move |stream| talk(stream, connection.clone(), log.clone())).await
}

async fn talk(mut stream: Stream, connection: String, log: Log) -> io::Result<()> {
    stream.write_all(b"220 ready\r\n").await?;
    loop {
        let reply = match read_line(&mut stream).await?.get(..4) {
            Some(b"EHLO") => "250-hello\r\n250-8BITMIME\r\n250 SMTPUTF8\r\n",
            Some(b"QUIT") => return stream.write_all(b"221 bye\r\n").await,
            Some(b"DATA") => {
                stream.write_all(b"354 go on\r\n").await?;
                let message = read_message(&mut stream).await?;
                log.lock().push(describe(&message, &connection).ok_or(io::ErrorKind::InvalidData)?);
                "250 kept\r\n"
            }
            _ => "250 ok\r\n",
        };
        stream.write_all(reply.as_bytes()).await?;
    }
}

async fn read_message(stream: &mut Stream) -> io::Result<Vec<u8>> {
    let mut message = Vec::new();
    loop {
        match read_line(stream).await?.as_slice() {
            b".\r\n" => return Ok(message),
            line => message.extend(line.strip_prefix(b".").unwrap_or(line)),
        }
    }
}

fn describe(message: &[u8], connection: &str) -> Option<Json> {
    let message = MessageParser::default().parse(message)?;
    let addresses = |header: Option<&Address>| {
        header.iter().flat_map(|all| all.iter()).filter_map(|one| one.address()).collect::<Vec<_>>().join(", ")
    };
    let attachments = message.attachments().map(|part| {
        (part.attachment_name().unwrap_or_default().to_owned(), String::from_utf8_lossy(part.contents()).into())
    });
    Some(json!({
        "connection": connection,
        "from": addresses(message.from()),
        "to": addresses(message.to()),
        "cc": addresses(message.cc()),
        "subject": message.subject().unwrap_or_default(),
        "body": message.body_text(0).unwrap_or_default().replace("\r\n", "\n").trim_end(),
        "attachments": attachments.collect::<Map<String, Json>>(),
    }))
}
