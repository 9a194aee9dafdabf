use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::{Identity, Stream, listen};

/// A web server that answers by the last segment of the path.
pub struct Site {
    pub address: String,
    scheme: &'static str,
    log: Arc<Log>,
}

#[derive(Default)]
struct Log {
    heads: Mutex<Vec<String>>,
    opened: AtomicUsize,
    closed: AtomicUsize,
}

impl Site {
    pub fn plain() -> Site {
        Site::start(None)
    }

    pub fn secure(identity: &Identity) -> Site {
        Site::start(Some(identity.clone()))
    }

    fn start(identity: Option<Identity>) -> Site {
        let (log, scheme) = (Arc::new(Log::default()), if identity.is_some() { "https" } else { "http" });
        let shared = log.clone();
        let address = listen(move |stream| {
            shared.opened.fetch_add(1, Ordering::SeqCst);
            let stream = Box::new(stream);
            let mut stream = BufReader::new(match &identity {
                Some(identity) => identity.secure(stream),
                None => stream,
            });
            while answer(&mut stream, &shared).is_ok() {}
            shared.closed.fetch_add(1, Ordering::SeqCst);
        });
        Site { address, scheme, log }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}://{}{path}", self.scheme, self.address)
    }

    /// Each request's line and headers.
    pub fn heads(&self) -> Vec<String> {
        self.log.heads.lock().unwrap().clone()
    }

    /// Each request as `METHOD TARGET`.
    pub fn requests(&self) -> Vec<String> {
        self.heads().iter().map(|head| head.split(" HTTP/").next().unwrap().to_owned()).collect()
    }

    pub fn opened(&self) -> usize {
        self.log.opened.load(Ordering::SeqCst)
    }

    pub fn closed(&self) -> usize {
        self.log.closed.load(Ordering::SeqCst)
    }
}

fn answer(stream: &mut BufReader<Box<dyn Stream>>, log: &Log) -> io::Result<()> {
    let mut head = String::new();
    while !head.ends_with("\r\n\r\n") {
        if stream.read_line(&mut head)? == 0 {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
    }
    log.heads.lock().unwrap().push(head.clone());
    let header = |name: &str| head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "));
    let length = header("content-length").map_or(0, |length| length.parse().unwrap());
    let received = io::copy(&mut stream.take(length), &mut io::sink())?;
    let target = head.split(' ').nth(1).unwrap();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    let stream = stream.get_mut();
    let (status, extra, body) = match path.rsplit('/').next().unwrap() {
        "whoami" => (200, String::new(), header("authorization").unwrap_or("anonymous").to_owned()),
        "length" => (200, String::new(), format!("got {received}")),
        "go" => (302, format!("location: {query}\r\n"), String::new()),
        "keep-going" => (307, format!("location: {query}\r\n"), String::new()),
        "circle" => (302, "location: circle\r\n".into(), String::new()),
        "wordy" => (200, format!("x-long: {}\r\n", "x".repeat(query.parse().unwrap())), "wordy".into()),
        "missing" => (404, String::new(), String::new()),
        "hang" => return Ok(()),
        "stall" => return stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nhalf"),
        "short" => {
            stream.write_all(b"HTTP/1.1 200 OK\r\ncontent-length: 9\r\n\r\nhalf")?;
            return Err(io::ErrorKind::Other.into());
        }
        "endless" => {
            stream.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
            return io::copy(&mut io::repeat(b'x'), stream).map(drop);
        }
        _ => (200, String::new(), "hello".into()),
    };
    stream.write_all(format!("HTTP/1.1 {status} X\r\n{extra}content-length: {}\r\n\r\n{body}", body.len()).as_bytes())
}
