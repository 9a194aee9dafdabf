//! The one thread that looks after all of a process's runs: it writes their waiting events, passes on requests to stop
//! them, and tells those that are lost. It lasts only while there are runs.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use crate::Result;
use crate::writer::Recording;

const TICK: Duration = Duration::from_millis(40);
/// On PostgreSQL each write waits for the server's disk, so those of many runs go side by side.
const RUNS_FOR_EACH_THREAD: usize = 8;
const MOST_THREADS: usize = 4;

#[derive(Default)]
pub(crate) struct Keeper(Mutex<Kept>);

#[derive(Default)]
struct Kept {
    runs: HashMap<u64, Arc<Recording>>,
    has_thread: bool,
}

impl Keeper {
    pub(crate) fn add(self: &Arc<Self>, recording: &Arc<Recording>) -> Result<()> {
        let mut kept = self.0.lock();
        if !kept.has_thread {
            let keeper = self.clone();
            crate::spawn("record", move || while keeper.tick() {})?;
            kept.has_thread = true;
        }
        kept.runs.insert(recording.run.id, recording.clone());
        Ok(())
    }

    pub(crate) fn remove(&self, run: u64) {
        self.0.lock().runs.remove(&run);
    }

    pub(crate) fn is_idle(&self) -> bool {
        self.0.lock().runs.is_empty()
    }

    /// False once there is no run.
    fn tick(&self) -> bool {
        std::thread::sleep(TICK);
        let runs: Vec<_> = {
            let mut kept = self.0.lock();
            kept.has_thread = !kept.runs.is_empty();
            kept.runs.values().cloned().collect()
        };
        write_events(&runs);
        // A request that could not be read is still there at the next tick.
        let asked = runs.iter().find(|one| !one.run.is_lost()).and_then(|any| any.catalog.asked_to_stop(&any.run).ok());
        for recording in &runs {
            if asked.as_ref().is_some_and(|asked| asked.contains(&recording.run.id)) {
                recording.answer_stops();
            }
            recording.tell_if_lost();
        }
        !runs.is_empty()
    }
}

fn write_events(runs: &[Arc<Recording>]) {
    let behind: Vec<_> = runs.iter().filter(|recording| recording.is_behind()).collect();
    let is_shared = behind.first().is_some_and(|any| any.catalog.is_shared());
    let helpers = if is_shared { (behind.len() / RUNS_FOR_EACH_THREAD).min(MOST_THREADS - 1) } else { 0 };
    let left = Mutex::new(behind);
    let work = || std::iter::from_fn(|| left.lock().pop()).for_each(|recording| recording.catch_up());
    std::thread::scope(|scope| {
        for _ in 0..helpers {
            let _ = std::thread::Builder::new().name("record".into()).spawn_scoped(scope, work);
        }
        work();
    });
}
