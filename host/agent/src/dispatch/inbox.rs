//! Where a process hears of the work that it has sent. One connection listens for all of it.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;
use stepwell_catalog::Catalog;
use stepwell_runner::{Rejection, Runner};
use tokio::sync::Notify;

use super::{Following, Labels, Parcel, Submission, Submitted, queue_run};

pub struct Inbox {
    pub(super) catalog: Catalog,
    channel: String,
    /// By the work's number.
    pub(super) bells: Mutex<HashMap<u64, Arc<Notify>>>,
}

impl Inbox {
    /// Needs a tokio runtime.
    pub fn open(catalog: Catalog) -> stepwell_catalog::Result<Arc<Inbox>> {
        let channel = format!("stepwell_{}", uuid::Uuid::new_v4().simple());
        let mut listener = catalog.listen(&channel)?;
        let inbox = Arc::new(Inbox { catalog, channel, bells: Mutex::default() });
        let listening = Arc::downgrade(&inbox);
        tokio::spawn(async move {
            while let (work, Some(inbox)) = (listener.next().await, listening.upgrade()) {
                inbox.ring(work.parse().ok());
            }
        });
        Ok(inbox)
    }

    /// Like [`super::submit`], for a run that is to be followed.
    pub fn submit(
        self: &Arc<Self>,
        runner: &Runner,
        submission: Submission,
    ) -> Result<(Submitted, Following), Rejection> {
        let (submitted, work) = queue_run(runner, submission, Some(&self.channel))?;
        Ok((submitted, Following::new(self.clone(), work)))
    }

    pub(crate) fn send(self: &Arc<Self>, parcel: &Parcel, labels: &Labels) -> Result<Following, Rejection> {
        let sent = parcel.send(&self.catalog, labels, Some(&self.channel))?;
        Ok(Following::new(self.clone(), sent.work))
    }

    /// Without a number, there may be news of any work.
    fn ring(&self, work: Option<u64>) {
        let bells = self.bells.lock();
        match work {
            Some(work) => bells.get(&work).into_iter().for_each(|bell| bell.notify_one()),
            None => bells.values().for_each(|bell| bell.notify_one()),
        }
    }
}
