//! Doing one piece of work: a package's run, or an attempt of a job's step. It is the same code in a job's own
//! process and on a worker.

mod hold;
mod note;
mod scene;
mod station;

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use stepwell_catalog::Status;
use stepwell_model::Fault;

pub(crate) use hold::Hold;
pub use note::Note;
pub(crate) use scene::{Scene, stopped};
pub(crate) use station::Station;

use crate::job::Occasion;
use crate::run::Again;
use crate::targets::{Address, Rows, Target};

/// What an attempt is to do. `earlier` is the run of the attempt before.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) enum Task {
    Package {
        earlier: Option<u64>,
    },
    /// Finds the databases of a server or a pattern.
    List {
        address: Address,
        run_as: Option<String>,
        found: Vec<Address>,
    },
    Target {
        target: Target,
        earlier: Option<u64>,
    },
}

/// An attempt as it goes to a worker, which reads the job and its bindings for itself.
#[derive(Serialize, Deserialize)]
pub(crate) struct Errand {
    pub job: String,
    pub occasion: Occasion,
    /// The stored proxies that the job's process was given, with None in the place of each file.
    pub proxies: Vec<Option<String>>,
    pub task: Task,
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Done {
    Success(String),
    Found(Vec<Address>),
    Stopped,
    /// After its SQL, and before these rows were known to be in the output.
    StoppedWith(Arc<Rows>),
    /// Its events say why.
    RunFailed {
        on_read_only_target: bool,
    },
    /// The message is masked.
    Failed {
        code: i32,
        message: String,
        again: Again,
        unwritten: Option<Arc<Rows>>,
    },
}

impl Task {
    pub fn follows(&mut self, run: Option<u64>) {
        if let Self::Package { earlier } | Self::Target { earlier, .. } = self {
            *earlier = run.or(*earlier);
        }
    }

    /// Counts them.
    pub fn found(&mut self, addresses: Vec<Address>) -> usize {
        let count = addresses.len();
        if let Self::List { found, .. } = self {
            *found = addresses;
        }
        count
    }

    pub fn leaves(&mut self, unwritten: Option<Arc<Rows>>) {
        if let Self::Target { target, .. } = self {
            target.unwritten = unwritten;
        }
    }
}

impl Done {
    pub fn failure(message: String, again: Again) -> Done {
        Done::Failed { code: Fault::GENERAL, message, again, unwritten: None }
    }

    /// None unless the run came to its end.
    pub fn of_run(status: Status) -> Option<Done> {
        match status {
            Status::Success => Some(Done::Success(String::new())),
            Status::Failure => Some(Done::RunFailed { on_read_only_target: false }),
            Status::Stopped => Some(Done::Stopped),
            Status::Queued | Status::Running | Status::Interrupted => None,
        }
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Success(_) | Self::Found(_) => Status::Success,
            Self::Stopped | Self::StoppedWith(_) => Status::Stopped,
            Self::RunFailed { .. } | Self::Failed { .. } => Status::Failure,
        }
    }
}
