//! `stepwell logs`

use stepwell_catalog::{Cursor, Status};
use stepwell_history::{EventReader, Read, for_each_event};

use super::history::{self, POLL, RunName};
use crate::exit::{Exit, Outcome};
use crate::output::{Lines, Stdout, write_json_lines};

#[derive(clap::Args)]
pub struct Logs {
    /// A number from `stepwell runs`, or `last`
    run: RunName,
    /// Keep printing until the run ends
    #[arg(short, long)]
    follow: bool,
    /// Print the events as `run --json` does
    #[arg(long)]
    json: bool,
}

impl Logs {
    pub fn execute(self) -> Outcome {
        let catalog = history::catalog()?;
        let mut reader = EventReader::new(&catalog, self.run.find(&catalog)?.id, Cursor::default());
        let (mut stdout, mut plain) = (Stdout::default(), Lines::default());
        while !stdout.is_closed() {
            match reader.read()? {
                Read::Lines(lines) if self.json => write_json_lines(lines.as_bytes(), &mut stdout),
                Read::Lines(lines) => for_each_event(&lines, |event| plain.print(event, &mut stdout))?,
                Read::UpToDate(Status::Running | Status::Queued) if self.follow => std::thread::sleep(POLL),
                Read::UpToDate(_) => break,
            }
            stdout.flush();
        }
        stdout.close()?;
        Ok(Exit::Success)
    }
}
