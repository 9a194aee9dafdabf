//! `stepwell show`

use stepwell_catalog::{LogLevel, Status};

use super::history::{self, POLL, Read, Reader, RunName};
use crate::exit::{Exit, Outcome};
use crate::output::{Ending, Live, Stdout, Summary, View};

#[derive(clap::Args)]
pub struct Show {
    /// A number from `stepwell runs`, or `last`
    run: RunName,
    /// List every step, however many there are
    #[arg(long)]
    all: bool,
}

impl Show {
    pub fn execute(self) -> Outcome {
        let catalog = history::catalog()?;
        let run = self.run.find(&catalog)?;
        let mut reader = Reader::new(&catalog, run.id);
        let mut summary = Summary::new(run.id, &run.package);
        let status = loop {
            match reader.read()? {
                Read::Lines(lines) => history::for_each_event(&lines, |event| summary.event(event))?,
                Read::UpToDate(status) => break status,
            }
        };
        let rows = if self.all { usize::MAX } else { Ending::USUAL_ROWS };
        if run.log_level == LogLevel::None {
            let mut stdout = Stdout::default();
            stdout.line(summary.verdict(status) + " Its log level is `none`, so its steps are not recorded.");
            stdout.close()?;
        } else if Live::is_possible() {
            let mut live = Live::new(summary);
            let status = watch(&mut reader, &mut live)?;
            live.finish(&Ending { status, rows })?;
        } else {
            let mut stdout = Stdout::default();
            summary.print(&Ending { status, rows }, None, &mut stdout);
            stdout.close()?;
        }
        Ok(Exit::Success)
    }
}

fn watch(reader: &mut Reader, live: &mut Live) -> anyhow::Result<Status> {
    loop {
        match reader.read()? {
            Read::Lines(lines) => history::for_each_event(&lines, |event| live.event(event))?,
            Read::UpToDate(Status::Running) => std::thread::sleep(POLL),
            Read::UpToDate(status) => return Ok(status),
        }
        live.flush();
    }
}
