//! A file for each command: its options, and what it prints.

mod agent;
mod backup;
mod catalog;
mod check;
mod completions;
mod definitions;
mod deploy;
mod dtexec;
mod eval;
mod graph;
mod history;
mod import;
mod job;
mod job_history;
mod launch;
mod listing;
mod logs;
mod man;
mod new;
mod project;
mod prune;
mod remote;
mod resume;
mod run;
mod runs;
mod schema;
mod serve;
mod setup;
mod show;
mod sign;
mod stop;
mod test;
mod token;
mod watch;
mod wit;
mod worker;

use clap::Parser;
use stepwell_catalog::Kind;

use crate::exit::{Exit, Outcome};
use crate::output::{Stdout, write_json_lines};

/// Runs packages of sandboxed script tasks.
#[derive(Parser)]
#[command(name = "stepwell", version, defer = true, max_term_width = 110, after_help = AFTER_HELP)]
pub enum Command {
    /// Run a package
    Run(run::Run),
    /// Validate a package without running it, and list what it asks for
    Check(check::Check),
    /// List the recorded runs, newest first
    Runs(runs::Runs),
    /// Show a run's steps; on a terminal, follow it until it ends
    Show(show::Show),
    /// Print a run's events
    Logs(logs::Logs),
    /// Stop a run, or one of its steps
    Stop(stop::Stop),
    /// Continue a run that failed, was stopped or was interrupted
    Resume(resume::Resume),
    /// Remove old runs from the record
    Prune(prune::Prune),
    /// Prepare a language ahead of its first use
    #[command(subcommand)]
    Setup(setup::Setup),
    /// Make a package that runs, with its test
    New(new::New),
    /// Run test cases against stand-in connections
    Test(test::Test),
    /// Write out the interface between tasks and the host
    Wit(wit::Wit),
    /// Store a folder of packages as a project's next version
    Deploy(deploy::Deploy),
    /// List, restore and export deployed projects
    #[command(subcommand)]
    Project(project::Project),
    /// Run, store and schedule jobs
    #[command(subcommand)]
    Job(job::Job),
    /// Fire the schedules of stored jobs, and serve the pages and the API
    Serve(serve::Serve),
    /// Make, list and revoke the tokens that let callers into the server
    #[command(subcommand)]
    Token(token::Token),
    /// Take runs and job steps from a catalog on PostgreSQL
    Worker(worker::Worker),
    /// List the workers
    Workers(listing::Listing),
    /// Store proxies, and bind them to jobs
    #[command(subcommand)]
    Proxy(definitions::Proxy),
    /// Store environments: parameter values and addresses
    #[command(subcommand)]
    Env(definitions::Definitions),
    /// Store operators, whom jobs and alerts notify
    #[command(subcommand)]
    Operator(definitions::Definitions),
    /// Store alerts, which respond to errors in jobs
    #[command(subcommand)]
    Alert(definitions::Definitions),
    /// Store schedules that jobs share
    #[command(subcommand)]
    Schedule(definitions::Definitions),
    /// Store target groups that jobs share
    #[command(subcommand)]
    Targets(definitions::Definitions),
    /// Copy the catalog while it is in use
    Backup(backup::Backup),
    /// Move the catalog to PostgreSQL
    #[command(subcommand)]
    Catalog(catalog::Catalog),
    /// Translate SSIS packages to YAML, and report what is left to do
    Import(import::Import),
    /// Run a package with dtexec's options; `stepwell dtexec /?` lists them
    Dtexec(dtexec::Dtexec),
    /// Sign a package with all its code, or make a key for that
    Sign(sign::Sign),
    /// Try an expression
    Eval(eval::Eval),
    /// Print a package as a Mermaid flowchart
    Graph(graph::Graph),
    /// Print the JSON Schema of packages or of jobs, for editors
    Schema(schema::Schema),
    /// Print the script that completes commands and options in a shell
    Completions(completions::Completions),
    /// Print the man page, or write one for each command
    Man(man::Man),
}

const AFTER_HELP: &str = "\
Exit codes: 0 success, 1 failure, 3 stopped, 4 package not found, 5 rejected, 6 wrong usage.
Runs are recorded in STEPWELL_HOME, or in the PostgreSQL database that STEPWELL_CATALOG names.
Compiled code is kept in STEPWELL_CACHE.";

impl Command {
    pub fn execute(self) -> Outcome {
        match self {
            Self::Run(run) => run.execute(),
            Self::Check(check) => check.execute(),
            Self::Runs(runs) => runs.execute(),
            Self::Show(show) => show.execute(),
            Self::Logs(logs) => logs.execute(),
            Self::Stop(stop) => stop.execute(),
            Self::Resume(resume) => resume.execute(),
            Self::Prune(prune) => prune.execute(),
            Self::Setup(setup) => setup.execute(),
            Self::New(new) => new.execute(),
            Self::Test(test) => test.execute(),
            Self::Wit(wit) => wit.execute(),
            Self::Deploy(deploy) => deploy.execute(),
            Self::Project(project) => project.execute(),
            Self::Job(job) => job.execute(),
            Self::Serve(serve) => serve.execute(),
            Self::Token(token) => token.execute(),
            Self::Worker(worker) => worker.execute(),
            Self::Workers(listing) => worker::list(&listing),
            Self::Proxy(proxy) => proxy.execute(),
            Self::Env(command) => command.execute(Kind::Environment),
            Self::Operator(command) => command.execute(Kind::Operator),
            Self::Alert(command) => command.execute(Kind::Alert),
            Self::Schedule(command) => command.execute(Kind::Schedule),
            Self::Targets(command) => command.execute(Kind::TargetGroup),
            Self::Backup(backup) => backup.execute(),
            Self::Catalog(catalog) => catalog.execute(),
            Self::Import(import) => import.execute(),
            Self::Dtexec(dtexec) => dtexec.execute(),
            Self::Sign(sign) => sign.execute(),
            Self::Eval(eval) => eval.execute(),
            Self::Graph(graph) => graph.execute(),
            Self::Schema(schema) => schema.execute(),
            Self::Completions(completions) => completions.execute(),
            Self::Man(man) => man.execute(),
        }
    }
}

/// Ends a command with its whole output.
fn say(text: &str) -> Outcome {
    let mut stdout = Stdout::default();
    stdout.line(text);
    stdout.close()?;
    Ok(Exit::Success)
}

fn say_json(json: &str) -> Outcome {
    let mut stdout = Stdout::default();
    write_json_lines(format!("{json}\n").as_bytes(), &mut stdout);
    stdout.close()?;
    Ok(Exit::Success)
}
