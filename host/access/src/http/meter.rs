//! Counts an attempt's requests and bytes.

use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::task::{Context, Poll, ready};
use std::time::Duration;

use bytes::Bytes;
use http::HeaderMap;
use http_body_util::BodyExt;
use hyper::body::{Frame, SizeHint};
use stepwell_model::Limits;
use tokio::time::Sleep;

use crate::AccessError;
use crate::http::Body;

#[derive(Debug)]
pub(super) struct Meter {
    pub limits: Arc<Limits>,
    requests: AtomicU64,
    bytes: AtomicU64,
}

impl Meter {
    pub fn new(limits: Arc<Limits>) -> Arc<Self> {
        Arc::new(Self { limits, requests: AtomicU64::new(0), bytes: AtomicU64::new(0) })
    }

    pub fn count_request(&self) -> Result<(), AccessError> {
        let most = self.limits.http_requests;
        if self.requests.fetch_add(1, Ordering::Relaxed) < most {
            return Ok(());
        }
        Err(AccessError::limit(format_args!("the task has made {most} HTTP requests"), "http_requests"))
    }

    pub fn count_bytes(&self, count: usize) -> Result<(), AccessError> {
        let most = self.limits.http_bytes;
        if self.bytes.fetch_add(count as u64, Ordering::Relaxed) + count as u64 <= most.0 {
            return Ok(());
        }
        Err(AccessError::limit(format_args!("the task has sent and received over {most} by HTTP"), "http_bytes"))
    }

    pub fn check_headers(&self, headers: &HeaderMap) -> Result<(), AccessError> {
        let size: usize = headers.iter().map(|(name, value)| name.as_str().len() + value.len()).sum();
        if size <= self.limits.http_headers.bytes() { Ok(()) } else { Err(self.headers_too_large()) }
    }

    pub fn headers_too_large(&self) -> AccessError {
        AccessError::limit(format_args!("the HTTP headers are over {}", self.limits.http_headers), "http_headers")
    }

    /// Counts a body's bytes, and fails it if it is silent for longer than `patience`.
    pub fn watch(self: &Arc<Self>, body: Body, patience: Option<Duration>) -> Body {
        Metered { body, meter: self.clone(), patience, silence: None }.boxed_unsync()
    }
}

struct Metered {
    body: Body,
    meter: Arc<Meter>,
    patience: Option<Duration>,
    silence: Option<Pin<Box<Sleep>>>,
}

impl hyper::body::Body for Metered {
    type Data = Bytes;
    type Error = AccessError;

    fn poll_frame(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Result<Frame<Bytes>, AccessError>>> {
        let Poll::Ready(frame) = Pin::new(&mut self.body).poll_frame(cx) else {
            let Some(patience) = self.patience else { return Poll::Pending };
            ready!(self.silence.get_or_insert_with(|| Box::pin(tokio::time::sleep(patience))).as_mut().poll(cx));
            return Poll::Ready(Some(Err(AccessError::Failed(format!("the response stalled for {patience:?}")))));
        };
        self.silence = None;
        Poll::Ready(frame.map(|frame| {
            let frame = frame?;
            self.meter.count_bytes(frame.data_ref().map_or(0, Bytes::len))?;
            Ok(frame)
        }))
    }

    fn is_end_stream(&self) -> bool {
        self.body.is_end_stream()
    }

    fn size_hint(&self) -> SizeHint {
        self.body.size_hint()
    }
}
