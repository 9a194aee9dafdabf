use std::io::{self, BufRead, BufReader, Write};
use std::sync::{Arc, Mutex};

use super::{Identity, Stream, listen};

#[derive(Clone)]
pub enum Security {
    None,
    StartTls(Identity),
    Implicit(Identity),
}

/// An SMTP server that takes all mail, except for `nobody@`, and never answers about `silent@`.
pub struct Relay {
    pub address: String,
    log: Arc<Log>,
}

#[derive(Default)]
struct Log {
    commands: Mutex<Vec<String>>,
    messages: Mutex<Vec<String>>,
}

impl Relay {
    pub fn start(security: Security) -> Relay {
        let log = Arc::new(Log::default());
        let shared = log.clone();
        Relay { address: listen(move |stream| _ = converse(Box::new(stream), &security, &shared)), log }
    }

    pub fn url(&self) -> String {
        format!("smtp://{}", self.address)
    }

    /// The commands that start so. One that came over TLS starts with `tls `.
    pub fn commands(&self, start: &str) -> Vec<String> {
        self.log.commands.lock().unwrap().iter().filter(|command| command.starts_with(start)).cloned().collect()
    }

    pub fn messages(&self) -> Vec<String> {
        self.log.messages.lock().unwrap().clone()
    }
}

fn converse(stream: Box<dyn Stream>, security: &Security, log: &Log) -> io::Result<()> {
    let (stream, mut mark) = match security {
        Security::Implicit(identity) => (identity.secure(stream), "tls "),
        _ => (stream, ""),
    };
    let mut stream = BufReader::new(stream);
    stream.get_mut().write_all(b"220 ready\r\n")?;
    loop {
        let line = read_until(&mut stream, "\r\n")?;
        log.commands.lock().unwrap().push(format!("{mark}{}", line.trim_end()));
        let reply = match (&line[..4], security) {
            ("EHLO", Security::StartTls(_)) if mark.is_empty() => "250-relay\r\n250-AUTH PLAIN\r\n250 STARTTLS\r\n",
            ("EHLO", _) => "250-relay\r\n250 AUTH PLAIN\r\n",
            ("STAR", Security::StartTls(identity)) => {
                stream.get_mut().write_all(b"220 go on\r\n")?;
                (stream, mark) = (BufReader::new(identity.secure(stream.into_inner())), "tls ");
                ""
            }
            ("AUTH", _) => "235 welcome\r\n",
            ("RCPT", _) if line.contains("<nobody@") => "550 no such user\r\n",
            ("RCPT", _) if line.contains("<silent@") => "",
            ("DATA", _) => {
                stream.get_mut().write_all(b"354 go on\r\n")?;
                let message = read_until(&mut stream, "\r\n.\r\n")?;
                log.messages.lock().unwrap().push(message);
                "250 taken\r\n"
            }
            _ => "250 fine\r\n",
        };
        stream.get_mut().write_all(reply.as_bytes())?;
    }
}

fn read_until(stream: &mut impl BufRead, end: &str) -> io::Result<String> {
    let mut text = String::new();
    while !text.ends_with(end) {
        if stream.read_line(&mut text)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    Ok(text)
}
