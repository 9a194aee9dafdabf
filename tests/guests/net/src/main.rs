//! Uses HTTP and mail. Each argument is one action, `verb word word ...`, and prints one line: its answer or its error.

use std::io;
use std::time::Duration;

use stepwell_sdk::{Result, http, mail};
use wasip2::http::outgoing_handler;
use wasip2::http::types::{Fields, Method, OutgoingRequest, Scheme};

fn main() {
    for action in std::env::args().skip(1) {
        match act(&action.split(' ').collect::<Vec<_>>()) {
            Ok(answer) => println!("{answer}"),
            Err(error) => println!("error: {error}"),
        }
    }
}

fn act(words: &[&str]) -> Result<String> {
    let text = |request: http::Request| Ok(request.send()?.error_for_status()?.text()?);
    let api = || http::connection("api");
    match *words {
        ["get", url] => text(http::get(url)),
        ["api", path] => text(api()?.get(path)),
        ["method", method, path] => text(api()?.request(method, path)),
        ["header", name, value, path] => text(api()?.get(path).header(name, value)),
        ["long-header", size, path] => text(api()?.get(path).header("x-long", "x".repeat(size.parse()?))),
        ["query", value, path] => text(api()?.get(path).query("q", value)),
        ["post", size, path] => text(api()?.post(path).body(vec![b'x'; size.parse()?])),
        ["impatient", path] => text(api()?.get(path).timeout(Duration::from_millis(50))),
        ["count", path] => Ok(io::copy(&mut api()?.get(path).send()?, &mut io::sink())?.to_string()),
        ["hoard", path] => {
            let mut unread = Vec::new();
            loop {
                unread.push(api()?.get(path).send()?);
            }
        }
        ["abandon", authority, path] => {
            let request = OutgoingRequest::new(Fields::new());
            request.set_scheme(Some(&Scheme::Http)).unwrap();
            request.set_authority(Some(authority)).unwrap();
            request.set_path_with_query(Some(path)).unwrap();
            drop(outgoing_handler::handle(request, None));
            Ok("abandoned".into())
        }
        ["long-names"] => {
            let (request, name) = (OutgoingRequest::new(Fields::new()), "x".repeat(1 << 20));
            let results = [request.set_authority(Some(&name)), request.set_method(&Method::Other(name))];
            Ok(format!("{results:?}"))
        }
        ["mail", connection, to, subject] => {
            let message = mail::Message::new("etl@a.example", subject).to(to).body("From a task.");
            message.attach("rows.csv", "a,b\n").send(connection)?;
            Ok("sent".into())
        }
        _ => panic!("unknown action {words:?}"),
    }
}
