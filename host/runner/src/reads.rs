//! The files that preparing a run looked at, so that their next change can be noticed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;

const POLL: Duration = Duration::from_millis(50);

/// None for a missing file, whose appearance is a change too.
type Stamp = Option<(SystemTime, u64)>;

#[derive(Clone, Debug, Default)]
pub struct Reads(Arc<Mutex<BTreeMap<PathBuf, Stamp>>>);

fn stamp(file: &Path) -> Stamp {
    let metadata = file.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

impl Reads {
    /// Call it before reading the file, so that no save is missed.
    pub fn note(&self, file: &Path) {
        self.0.lock().entry(file.to_owned()).or_insert_with(|| stamp(file));
    }

    /// Waits until a file has changed and all have come to rest, since an editor may save in several writes.
    pub async fn changed(&self) {
        let (files, first): (Vec<_>, Vec<_>) = self.0.lock().clone().into_iter().unzip();
        let mut last = first.clone();
        loop {
            tokio::time::sleep(POLL).await;
            let now: Vec<Stamp> = files.iter().map(|file| stamp(file)).collect();
            if now != first && now == last {
                return;
            }
            last = now;
        }
    }
}
