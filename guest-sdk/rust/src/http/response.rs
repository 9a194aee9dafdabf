use std::io::{self, Read};

use wasip2::http::types::{ErrorCode, IncomingBody, IncomingResponse, http_error_code};
use wasip2::io::streams::{InputStream, StreamError};

use crate::Fault;

/// A response whose body is still to be read: whole, or piece by piece through [`Read`].
#[derive(Debug)]
pub struct Response {
    url: String,
    status: u16,
    headers: Vec<(String, String)>,
    // A stream must be dropped before its body.
    stream: InputStream,
    _body: IncomingBody,
}

impl Response {
    pub(super) fn new(url: String, response: IncomingResponse) -> Result<Self, Fault> {
        let taken = |()| Fault::new("the response's body is gone");
        let headers = response.headers().entries();
        let headers = headers.into_iter().map(|(name, value)| (name, String::from_utf8_lossy(&value).into())).collect();
        let body = response.consume().map_err(taken)?;
        Ok(Self { url, status: response.status(), headers, stream: body.stream().map_err(taken)?, _body: body })
    }

    /// The URL that answered, after any redirects.
    pub fn url(&self) -> &str {
        &self.url
    }

    /// Such as 200.
    pub fn status(&self) -> u16 {
        self.status
    }

    /// The first header of this name, in any letter case.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers().find(|(held, _)| held.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    /// All headers, with names in lower case.
    pub fn headers(&self) -> impl Iterator<Item = (&str, &str)> {
        self.headers.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Makes a status of 400 or more a fault with that code. It leaves out the query, which often holds a key.
    pub fn error_for_status(self) -> Result<Self, Fault> {
        if self.status < 400 {
            return Ok(self);
        }
        let url = self.url.split('?').next().unwrap_or_default();
        Err(Fault { code: self.status.into(), message: format!("{url} answered with the status {}", self.status) })
    }

    /// The whole body.
    pub fn bytes(mut self) -> Result<Vec<u8>, Fault> {
        let mut bytes = Vec::new();
        self.read_to_end(&mut bytes).map_err(|error| Fault::new(error.to_string()))?;
        Ok(bytes)
    }

    /// The whole body as UTF-8, without a byte order mark.
    pub fn text(self) -> Result<String, Fault> {
        let mut text = String::from_utf8(self.bytes()?).map_err(|_| Fault::new("the response is not UTF-8 text"))?;
        if text.starts_with('\u{feff}') {
            text.remove(0);
        }
        Ok(text)
    }
}

impl Read for Response {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            match self.stream.blocking_read(buffer.len() as u64) {
                Ok(bytes) if bytes.is_empty() && !buffer.is_empty() => {}
                Ok(bytes) => return bytes.as_slice().read(buffer),
                Err(StreamError::Closed) => return Ok(0),
                Err(StreamError::LastOperationFailed(error)) => {
                    let fault = http_error_code(&error).map_or_else(|| Fault::new(error.to_debug_string()), describe);
                    return Err(io::Error::other(fault));
                }
            }
        }
    }
}

pub(super) fn describe(code: ErrorCode) -> Fault {
    match code {
        ErrorCode::InternalError(Some(message)) => Fault::new(message),
        other => Fault::new(format!("the request failed: {other:?}")),
    }
}
