//! `stepwell dtexec`

use std::path::Path;

use clap::{CommandFactory, Parser};
use stepwell_catalog::{LogLevel, Status};
use stepwell_dtexec::{Error, Invocation, Ready};
use stepwell_runner::{Request, Runner};

use super::launch;
use crate::arguments::{LogOptions, RequestOptions};
use crate::exit::{self, Exit, Outcome, Problem};
use crate::output::Console;
use crate::signals;

#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct Dtexec {
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    words: Vec<String>,
}

/// The options that may stand anywhere among dtexec's own, which `stepwell dtexec /?` lists.
#[derive(Parser)]
#[command(name = "stepwell dtexec", no_binary_name = true, max_term_width = 110)]
struct Additions {
    /// Which events are recorded
    #[arg(long, value_name = "LEVEL", default_value = "basic", ignore_case = true, value_parser = launch::log_level())]
    log_level: LogLevel,
    #[command(flatten)]
    request: RequestOptions,
    #[command(flatten)]
    logs: LogOptions,
}

impl Dtexec {
    pub fn execute(self) -> Outcome {
        let (words, additions) = separate(self.words);
        let additions = match Additions::try_parse_from(additions) {
            Ok(additions) => additions,
            Err(error) => {
                let _ = error.print();
                return Ok(if error.use_stderr() { Exit::Usage } else { Exit::Success });
            }
        };
        let request = Request { log_level: additions.log_level, ..additions.request.load()? };
        let request = Request { logging: additions.logs.load()?, ..request };
        let mut console = Console::open();
        let exit = match Invocation::parse(words, Path::new("")) {
            Ok(Invocation { help: Some(topic), .. }) => {
                console.line(&stepwell_dtexec::help(&topic));
                console.line("Grants are `--` options, which `stepwell dtexec --help` lists.");
                Exit::Success
            }
            Ok(invocation) => {
                return launch::with_runner(async |runner| run(runner, &invocation, request, console).await);
            }
            Err(mistake) => {
                console.error(&mistake);
                Exit::Usage
            }
        };
        console.close()?;
        Ok(exit)
    }
}

/// Into dtexec's words, and the `--` options with their values.
fn separate(words: Vec<String>) -> (Vec<String>, Vec<String>) {
    let (mut command, mut words) = (Additions::command(), words.into_iter());
    command.build();
    let (mut own, mut additions) = (Vec::new(), Vec::new());
    while let Some(word) = words.next() {
        let name = word.strip_prefix("--").and_then(|option| option.split('=').next());
        match command.get_arguments().find(|option| name.is_some() && option.get_long() == name) {
            None => own.push(word),
            Some(option) => {
                let takes_next = option.get_action().takes_values() && !word.contains('=');
                additions.push(word);
                additions.extend(if takes_next { words.next() } else { None });
            }
        }
    }
    (own, additions)
}

async fn run(runner: &Runner, invocation: &Invocation, request: Request, mut console: Console) -> Outcome {
    let (signalled, mut warnings) = (signals::forward()?, Vec::new());
    console.reporting = invocation.reporting.clone();
    console.start();
    let ready = match invocation.validate_only {
        true => invocation.validate(runner, request, &mut warnings).await.map(|_| None),
        false => invocation.prepare(runner, request, None, &mut warnings).await.map(Some),
    };
    warnings.iter().for_each(|warning| console.warn(warning));
    let Ready { prepared, mut checkpoint } = match ready {
        Ok(Some(ready)) => ready,
        other => return end_without_run(other.err(), console),
    };
    let catalog = runner.catalog()?;
    let exit = launch::follow(prepared, &signalled, |origin| {
        if let Some(Err(unwritten)) = checkpoint.as_mut().map(|checkpoint| checkpoint.begin(catalog, origin.run)) {
            console.error(&unwritten);
        }
        console.follow(origin, invocation.is_in_catalog())
    });
    let exit = exit.await?;
    if let Some(Err(left)) = checkpoint.filter(|_| exit == Exit::Success).map(|checkpoint| checkpoint.remove()) {
        exit::report(&[left.into_warning()]);
    }
    Ok(exit)
}

fn end_without_run(error: Option<Error>, mut console: Console) -> Outcome {
    let Problem { exit, diagnostics } = match error {
        None => Problem { exit: Exit::Success, diagnostics: Vec::new() },
        Some(Error::Failed(cause)) => Problem::new(Exit::Failure, cause),
        Some(Error::Rejected(rejection)) => Problem::rejected(rejection),
    };
    diagnostics.iter().for_each(|cause| console.error(cause));
    match exit {
        Exit::Success => console.verdict(Status::Success),
        Exit::Failure | Exit::Stopped => console.verdict(Status::Failure),
        Exit::NotFound | Exit::Rejected => console.line("Could not load package."),
        Exit::Usage => {}
    }
    console.times();
    console.close()?;
    Ok(exit)
}
