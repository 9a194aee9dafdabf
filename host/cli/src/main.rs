//! The `stepwell` command: arguments in, terminal output out.

mod arguments;
mod commands;
mod exit;
mod folders;
mod output;
mod signals;

use std::process::ExitCode;

use clap::Parser;
use tracing_subscriber::filter::LevelFilter;

use commands::Command;
use exit::Exit;

fn main() -> ExitCode {
    if std::env::args_os().nth(1).is_some_and(|word| word == stepwell_sandbox::COMPILE_COMMAND) {
        stepwell_sandbox::compile_child_main();
    }
    if std::env::args_os().nth(1).is_some_and(|word| word == stepwell_javascript::PARSE_COMMAND) {
        stepwell_javascript::parse_child_main();
    }
    stepwell_access::sql::meter_sqlite_memory();
    let level = std::env::var("STEPWELL_TRACE").ok().and_then(|level| level.parse().ok()).unwrap_or(LevelFilter::WARN);
    tracing_subscriber::fmt().with_max_level(level).with_writer(std::io::stderr).log_internal_errors(false).init();
    let exit = match Command::try_parse_from(words()) {
        Ok(command) => command.execute().unwrap_or_else(|problem| {
            exit::report(&problem.diagnostics);
            problem.exit
        }),
        Err(error) => {
            let _ = error.print();
            if error.use_stderr() { Exit::Usage } else { Exit::Success }
        }
    };
    ExitCode::from(exit as u8)
}

/// Through a link or a copy named `dtexec`, the binary is that command.
fn words() -> Vec<std::ffi::OsString> {
    let mut words: Vec<_> = std::env::args_os().collect();
    let name = words.first().and_then(|program| std::path::Path::new(program).file_stem());
    if name.is_some_and(|name| name.eq_ignore_ascii_case("dtexec")) {
        words.insert(1, "dtexec".into());
    }
    words
}
