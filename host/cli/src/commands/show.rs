//! `stepwell show`

use std::path::PathBuf;

use anyhow::Context;
use stepwell_catalog::{LogLevel, Status};
use stepwell_history::{EventReader, Follower, Read, for_each_event};

use super::history::{self, POLL, RunName};
use crate::exit::{Exit, Outcome};
use crate::output::{Ending, Live, Stdout, Summary, View, write_json_lines};

#[derive(clap::Args)]
pub struct Show {
    /// A number from `stepwell runs`, or `last`
    run: RunName,
    /// List every step, however many there are
    #[arg(long)]
    all: bool,
    /// Print the run's present state as one JSON object, with every step and variable
    #[arg(long)]
    json: bool,
    /// Write the run's web page to this file, which needs no server
    #[arg(long, value_name = "FILE", conflicts_with_all = ["all", "json"])]
    html: Option<PathBuf>,
}

impl Show {
    pub fn execute(self) -> Outcome {
        let catalog = history::catalog()?;
        let id = self.run.find(&catalog)?.id;
        if let Some(file) = &self.html {
            let page = stepwell_server::export_run(&catalog, id)?;
            std::fs::write(file, page).with_context(|| format!("cannot write {}", file.display()))?;
            return Ok(Exit::Success);
        }
        let follower = Follower::open(&catalog, id)?;
        if self.json {
            let mut stdout = Stdout::default();
            write_json_lines(format!("{}\n", serde_json::to_string(&follower.view())?).as_bytes(), &mut stdout);
            stdout.close()?;
            return Ok(Exit::Success);
        }
        let (run, summary) = (follower.run(), Summary::of(&follower));
        let status = run.status;
        let rows = if self.all { usize::MAX } else { Ending::USUAL_ROWS };
        if run.log_level == LogLevel::None {
            let mut stdout = Stdout::default();
            stdout.line(summary.verdict(status) + " Its log level is `none`, so its steps are not recorded.");
            stdout.close()?;
        } else if Live::is_possible() {
            let mut live = Live::new(summary);
            let status = watch(&mut EventReader::new(&catalog, run.run, follower.cursor()), &mut live)?;
            live.finish(&Ending { status, rows })?;
        } else {
            let mut stdout = Stdout::default();
            summary.print(&Ending { status, rows }, None, &mut stdout);
            stdout.close()?;
        }
        Ok(Exit::Success)
    }
}

fn watch(reader: &mut EventReader, live: &mut Live) -> anyhow::Result<Status> {
    loop {
        match reader.read()? {
            Read::Lines(lines) => for_each_event(&lines, |event| live.event(event))?,
            Read::UpToDate(Status::Running | Status::Queued) => std::thread::sleep(POLL),
            Read::UpToDate(status) => return Ok(status),
        }
        live.flush();
    }
}
