//! `stepwell run --watch`

use std::io::{self, Write};

use console::style;
use stepwell_runner::{Reads, Request};

use super::launch::{self, Launch};
use crate::exit::{self, Exit, Outcome, Problem};
use crate::signals;

/// Runs the request whenever a file that it read is saved. Only a signal between two runs ends it.
pub fn watch(launch: &Launch, request: &Request) -> Outcome {
    loop {
        let reads = Reads::default();
        request.parameter_files.iter().chain([&request.package]).for_each(|file| reads.note(file));
        let request = Request { reads: Some(reads.clone()), ..request.clone() };
        // A runtime for each run, so that whatever listened for its signals ends with it.
        let (runtime, runner) = (launch::runtime()?, launch::runner()?);
        runtime.block_on(async {
            if let Err(Problem { diagnostics, .. }) = launch.run_on(&runner, async |on| on.prepare(request).await).await
            {
                exit::report(&diagnostics);
            }
            signals::forward()?;
            let waiting = style("Waiting for a change to the package or its code. Ctrl-C leaves.").for_stderr().dim();
            let _ = writeln!(io::stderr(), "\n{waiting}\n");
            reads.changed().await;
            Ok::<_, Problem>(Exit::Success)
        })?;
        runtime.shutdown_background();
    }
}
