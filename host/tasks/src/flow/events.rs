//! What a flow and its scripts tell the engine.

use std::future::poll_fn;
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use stepwell_engine::Attempt;
use stepwell_expr::Value;
use stepwell_model::{BoxFuture, Fault, Message, Progress, Remark, Secrets, TaskContext, Usage};
use tokio_util::sync::CancellationToken;

use super::pipe::Shared;

const BETWEEN_REPORTS: Duration = Duration::from_millis(500);

/// The engine expects a task to await one handler at a time, and a flow has several speakers.
pub(super) struct Voice {
    attempt: Arc<Attempt>,
    turn: tokio::sync::Mutex<()>,
    scripts: parking_lot::Mutex<Vec<Arc<Usage>>>,
}

impl Voice {
    pub fn new(attempt: Arc<Attempt>) -> Self {
        Self { attempt, turn: tokio::sync::Mutex::default(), scripts: parking_lot::Mutex::default() }
    }

    pub fn for_script(self: &Arc<Self>) -> Arc<dyn TaskContext> {
        let usage = Arc::<Usage>::default();
        self.scripts.lock().push(usage.clone());
        Arc::new(ScriptContext { voice: self.clone(), usage })
    }

    /// Keeps the step's fuel and memory at the sums over its scripts.
    pub async fn metering<T>(&self, scripts: impl Future<Output = T>) -> T {
        let (mut scripts, total) = (pin!(scripts), self.attempt.usage());
        poll_fn(|context| {
            let poll = scripts.as_mut().poll(context);
            let each = self.scripts.lock();
            total.fuel.store(each.iter().map(|usage| usage.fuel.load(Relaxed)).sum(), Relaxed);
            total.peak_memory.store(each.iter().map(|usage| usage.peak_memory.load(Relaxed)).sum(), Relaxed);
            poll
        })
        .await
    }

    pub async fn report_progress(&self, shared: &Shared, over: &CancellationToken) {
        while over.run_until_cancelled(tokio::time::sleep(BETWEEN_REPORTS)).await.is_some() {
            self.progress(shared.percent.load(Relaxed).min(99)).await;
        }
    }

    pub async fn report_end(&self) {
        self.progress(100).await;
        let text = match self.attempt.usage().rows_rejected.load(Relaxed) {
            0 => return,
            1 => "1 bad row went to `rejects`".into(),
            rows => format!("{rows} bad rows went to `rejects`"),
        };
        self.fire(Message::Warning(Remark { text, ..Remark::default() })).await;
    }

    async fn progress(&self, percent: i32) {
        let usage = self.attempt.usage();
        let [read, written, rejected] =
            [&usage.rows_read, &usage.rows_written, &usage.rows_rejected].map(|count| count.load(Relaxed));
        let text = format!("{read} read, {written} written, {rejected} rejected");
        self.fire(Message::Progress(Progress {
            text,
            percent,
            count: Some(read.cast_signed()),
            ..Progress::default()
        }))
        .await;
    }

    async fn fire(&self, message: Message) {
        let _turn = self.turn.lock().await;
        self.attempt.fire(message).await;
    }
}

struct ScriptContext {
    voice: Arc<Voice>,
    usage: Arc<Usage>,
}

impl TaskContext for ScriptContext {
    fn fire(&self, message: Message) -> BoxFuture<'_, ()> {
        Box::pin(self.voice.fire(message))
    }

    fn query_cancel(&self) -> bool {
        self.voice.attempt.query_cancel()
    }

    fn variable(&self, name: &str) -> Result<Value, Fault> {
        self.voice.attempt.variable(name)
    }

    fn set_variable<'a>(&'a self, name: &'a str, value: Value) -> BoxFuture<'a, Result<(), Fault>> {
        Box::pin(async move {
            let _turn = self.voice.turn.lock().await;
            self.voice.attempt.set_variable(name, value).await
        })
    }

    fn secrets(&self) -> &Secrets {
        self.voice.attempt.secrets()
    }

    fn usage(&self) -> &Usage {
        &self.usage
    }
}
