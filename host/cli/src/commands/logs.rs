//! `stepwell logs`

use stepwell_catalog::Status;

use super::history::{self, POLL, Read, Reader, RunName};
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
        let mut reader = Reader::new(&catalog, self.run.find(&catalog)?.id);
        let (mut stdout, mut plain) = (Stdout::default(), Lines::default());
        while !stdout.is_closed() {
            match reader.read()? {
                Read::Lines(lines) if self.json => write_json_lines(lines.as_bytes(), &mut stdout),
                Read::Lines(lines) => history::for_each_event(&lines, |event| plain.print(event, &mut stdout))?,
                Read::UpToDate(Status::Running) if self.follow => std::thread::sleep(POLL),
                Read::UpToDate(_) => break,
            }
            stdout.flush();
        }
        stdout.close()?;
        Ok(Exit::Success)
    }
}
