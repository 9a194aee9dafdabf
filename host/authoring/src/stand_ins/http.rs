//! A web server that gives a case's answers and notes each request.

use std::io;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Map, Value as Json, json};
use stepwell_expr::ValueType;
use stepwell_model::{Diagnostic, Source};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::listener::{Listener, Log, Stream, read_line};
use crate::cases::document::{Answer, StandIn};

const NO_ANSWER: &str = "HTTP/1.1 501 No Answer In The Test Case\r\nconnection: close\r\ncontent-length: 0\r\n\r\n";

struct Canned {
    method: Option<String>,
    path: Option<String>,
    uses_left: u64,
    response: String,
}

pub async fn serve(connection: String, written: &StandIn, source: &Source, log: Log) -> Result<Listener, Diagnostic> {
    let answers = written.answers.iter().flat_map(|answers| &answers.value).map(|answer| Canned::new(answer, source));
    let answers = Arc::new(Mutex::new(answers.collect::<Result<Vec<_>, _>>()?));
    Listener::start("http", move |mut stream| {
        let (connection, answers, log) = (connection.clone(), answers.clone(), log.clone());
        async move {
            let mut request = read_request(&mut stream).await?;
            let response = answers.lock().iter_mut().find_map(|canned| canned.answer(&request));
            request["connection"] = connection.into();
            request["answered"] = response.is_some().into();
            log.lock().push(request);
            stream.write_all(response.as_deref().unwrap_or(NO_ANSWER).as_bytes()).await
        }
    })
    .await
}

impl Canned {
    fn new(answer: &Answer, source: &Source) -> Result<Self, Diagnostic> {
        if let Some(status) = answer.status.as_ref().filter(|status| !(200..600).contains(&status.value)) {
            return Err(source.error(status, "a status runs from 200 to 599"));
        }
        let mut headers = String::new();
        for (name, value) in &answer.headers {
            if name.contains(char::is_control) || value.contains(char::is_control) {
                return Err(source.error(name, "a header cannot hold a line break or another control character"));
            }
            headers.extend([name, ": ", value, "\r\n"]);
        }
        let body = match (&answer.json, &answer.body) {
            (Some(json), Some(_)) => return Err(source.error(json, "an answer has `json` or `body`, not both")),
            (Some(json), None) => json.to_value(Some(ValueType::Json), source)?.to_string(),
            (None, body) => body.clone().unwrap_or_default(),
        };
        if answer.json.is_some() && !answer.headers.keys().any(|name| name.eq_ignore_ascii_case("content-type")) {
            headers += "content-type: application/json\r\n";
        }
        let (status, length) = (answer.status.as_ref().map_or(200, |status| status.value), body.len());
        Ok(Self {
            method: answer.method.as_deref().map(str::to_uppercase),
            path: answer.path.as_ref().map(|path| format!("/{}", path.trim_start_matches('/'))),
            uses_left: answer.times.unwrap_or(u64::MAX),
            response: format!(
                "HTTP/1.1 {status} \r\n{headers}connection: close\r\ncontent-length: {length}\r\n\r\n{body}"
            ),
        })
    }

    /// A path without a query suits a request with any.
    fn answer(&mut self, request: &Json) -> Option<String> {
        let asked = request["path"].as_str()?;
        let same_path = |own: &String| own == asked || asked.split('?').next() == Some(own);
        if !(self.path.as_ref().is_none_or(same_path) && self.method.iter().all(|own| request["method"] == *own)) {
            return None;
        }
        self.uses_left = self.uses_left.checked_sub(1)?;
        Some(self.response.clone())
    }
}

async fn read_request(stream: &mut Stream) -> io::Result<Json> {
    let (mut head, mut lines) = (Vec::new(), 0);
    while !head.ends_with(b"\r\n\r\n") {
        head.extend(read_line(stream).await?);
        lines += 1;
    }
    let mut room = vec![httparse::EMPTY_HEADER; lines];
    let mut request = httparse::Request::new(&mut room);
    request.parse(&head).map_err(io::Error::other)?;
    let field = |header: &httparse::Header| (header.name.to_lowercase(), String::from_utf8_lossy(header.value).into());
    let headers: Map<String, Json> = request.headers.iter().map(field).collect();

    let mut body = Vec::new();
    if headers.contains_key("transfer-encoding") {
        while let Ok(httparse::Status::Complete((_, size))) = httparse::parse_chunk_size(&read_line(stream).await?) {
            (&mut *stream).take(size).read_to_end(&mut body).await?;
            read_line(stream).await?;
            if size == 0 {
                break;
            }
        }
    } else if let Some(length) = headers.get("content-length").and_then(|length| length.as_str()?.parse().ok()) {
        stream.take(length).read_to_end(&mut body).await?;
    }
    let (text, json) = (String::from_utf8_lossy(&body), serde_json::from_slice::<Json>(&body).ok());
    Ok(json!({"method": request.method, "path": request.path, "headers": headers, "body": text, "json": json}))
}
