//! Following one piece of work to its end, from worker to worker.

use std::sync::Arc;
use std::time::{Duration, Instant};

use stepwell_catalog::{Catalog, CatalogError, Cursor, LogLevel, News, Status};
use stepwell_model::Diagnostic;
use stepwell_runner::Rejection;
use tokio::sync::{Notify, mpsc, watch};

use super::{Answer, Inbox, ask};
use crate::run::Again;
use crate::work::{Done, Note, Scene, stopped};

/// For a notification that went missing, and for work that was told to stop and whose worker is gone.
const SLOW_POLL: Duration = Duration::from_secs(2);
const AFTER_AN_ERROR: Duration = Duration::from_millis(250);
const LONGEST_OUTAGE: Duration = Duration::from_secs(600);

pub struct Following {
    inbox: Arc<Inbox>,
    work: u64,
    bell: Arc<Notify>,
    /// It is stopped once the catalog has long been without workers.
    is_impatient: bool,
    is_deserted: bool,
    /// How often a worker has taken it.
    turns: u32,
    /// The run whose events are being passed on.
    run: Option<u64>,
    /// How many of them there have been, as each log level would count them.
    passed: [usize; LogLevel::ALL.len()],
    /// The last run that was said to wait for another worker.
    unattended: Option<u64>,
}

impl Following {
    pub(super) fn new(inbox: Arc<Inbox>, work: u64) -> Self {
        let bell = inbox.bells.lock().entry(work).or_default().clone();
        Self {
            inbox,
            work,
            bell,
            is_impatient: false,
            is_deserted: false,
            turns: 0,
            run: None,
            unattended: None,
            passed: Default::default(),
        }
    }

    /// Gives the status of the last run. `stops` counts the requests to stop it.
    pub async fn follow(mut self, notes: mpsc::Sender<Note>, stops: watch::Receiver<u32>) -> Result<Status, Rejection> {
        self.until_done(&Scene::here(notes, stops)).await.map(|done| done.status())
    }

    /// For work that can do without workers. None if they all went for good before one took it.
    pub(crate) async fn unless_deserted(mut self, scene: &Scene) -> Option<Answer> {
        self.is_impatient = true;
        match self.until_done(scene).await {
            Ok(Done::Stopped) if self.is_deserted => (self.turns > 0)
                .then(|| Ok(Done::failure("its worker was lost, and no other has come".into(), Again::IfAsked))),
            answer => Some(answer),
        }
    }

    pub(crate) async fn until_done(&mut self, scene: &Scene) -> Answer {
        let (work, mut position, mut stops) = (self.work, 0, 0);
        loop {
            let asked = *scene.stops.borrow();
            if asked > stops {
                stops = asked;
                self.insist(move |catalog| catalog.stop_work(work, asked)).await?;
            }
            let news = self.insist(move |catalog| catalog.news(work, position)).await?;
            (position, self.turns) = (news.position, news.turns);
            for notes in &news.notes {
                for note in serde_json::Deserializer::from_slice(notes).into_iter() {
                    let note = note.map_err(unreadable)?;
                    if let Note::Run { run, .. } = note
                        && news.first_run != Some(run)
                    {
                        self.catch_up(&news, Some(run), scene).await?;
                    }
                    self.pass_on(note, scene).await;
                }
            }
            if news.has_ended {
                return self.conclude(&news, scene).await;
            }
            if news.has_more {
                continue;
            }
            tokio::select! {
                () = self.bell.notified() => {}
                () = stopped(&scene.stops, stops + 1) => {}
                () = tokio::time::sleep(SLOW_POLL) => {
                    self.is_deserted |= self.is_impatient && !self.insist(Catalog::expects_workers).await?;
                    if news.is_stopping || self.is_deserted {
                        self.insist(move |catalog| catalog.stop_work(work, 1)).await?;
                    } else {
                        self.tell_if_unattended(&news, scene).await?;
                    }
                }
            }
        }
    }

    async fn tell_if_unattended(&mut self, news: &News, scene: &Scene) -> Result<(), Rejection> {
        let Some(id) = self.run.filter(|_| self.unattended != self.run) else { return Ok(()) };
        let run = ask(&self.inbox.catalog, move |catalog| catalog.run(id)).await;
        if run.is_ok_and(|run| run.status == Status::Interrupted) {
            self.unattended = Some(id);
            self.catch_up(news, Some(id + 1), scene).await?;
            let warning = format!("run {id} has lost its worker, and waits for another");
            scene.note(Note::Unattended { warning }).await;
        }
        Ok(())
    }

    async fn conclude(&mut self, news: &News, scene: &Scene) -> Answer {
        let answer = news.answer.as_deref().map(serde_json::from_slice::<Answer>).transpose().map_err(unreadable)?;
        let mut last = None;
        if answer.is_none() || news.turns > 1 && matches!(answer, Some(Ok(_))) {
            last = self.catch_up(news, None, scene).await?;
        }
        let work = self.work;
        // What is left now is swept away later.
        ask(&self.inbox.catalog, move |catalog| catalog.forget_work(work)).await.ok();
        // Work that ended without an answer was stopped while no worker had it, perhaps after its run's end.
        answer.unwrap_or_else(|| Ok(last.and_then(Done::of_run).unwrap_or(Done::Stopped)))
    }

    async fn pass_on(&mut self, note: Note, scene: &Scene) {
        match &note {
            Note::Run { run, .. } => (self.run, self.passed) = (Some(*run), Default::default()),
            Note::Event(event) => {
                let levels = LogLevel::ALL.iter().zip(&mut self.passed);
                levels.for_each(|(level, passed)| *passed += usize::from(level.records(&event.kind)));
            }
            Note::Unburdened | Note::Unattended { .. } => {}
        }
        scene.note(note).await;
    }

    /// Passes on what lost workers recorded and never told, of the runs before `next`. Gives the last one's status.
    async fn catch_up(&mut self, news: &News, next: Option<u64>, scene: &Scene) -> Result<Option<Status>, Rejection> {
        let Some(first) = self.run.or(news.first_run) else { return Ok(None) };
        let mut status = None;
        let chain = self.insist(move |catalog| catalog.chain(first)).await?;
        for id in chain.into_iter().take_while(|id| next.is_none_or(|next| *id < next)) {
            let run = self.insist(move |catalog| catalog.run(id)).await?;
            status = Some(run.status);
            let levels = LogLevel::ALL.into_iter().zip(self.passed);
            let mut known = levels
                .filter(|(level, _)| *level == run.log_level && self.run == Some(id))
                .map(|(_, count)| count)
                .sum();
            let mut cursor = Cursor::default();
            loop {
                let page = self.insist(move |catalog| catalog.events(id, cursor)).await?;
                if page.lines.is_empty() {
                    break;
                }
                if self.run != Some(id) {
                    self.pass_on(Note::Run { run: id, package: run.package.clone(), warnings: Vec::new() }, scene)
                        .await;
                }
                for line in page.lines.lines().skip(known) {
                    self.pass_on(Note::Event(Note::event(line).map_err(unreadable)?), scene).await;
                }
                (cursor, known) = (page.next, known.saturating_sub(page.lines.lines().count()));
            }
        }
        Ok(status)
    }

    /// Asks until the catalog is back.
    async fn insist<T: Send + 'static>(
        &self,
        question: impl Fn(&Catalog) -> Result<T, CatalogError> + Copy + Send + 'static,
    ) -> Result<T, CatalogError> {
        let since = Instant::now();
        loop {
            match ask(&self.inbox.catalog, question).await {
                Err(error) if error.may_pass() && since.elapsed() < LONGEST_OUTAGE => {
                    tokio::time::sleep(AFTER_AN_ERROR).await;
                }
                answer => return answer,
            }
        }
    }
}

impl Drop for Following {
    fn drop(&mut self) {
        self.inbox.bells.lock().remove(&self.work);
    }
}

fn unreadable(error: serde_json::Error) -> Diagnostic {
    Diagnostic::new(format!("a worker's report cannot be read: {error}")).hint("give every machine the same version")
}
