//! `stepwell test`

use std::path::PathBuf;
use std::time::Instant;

use console::style;
use stepwell_authoring::{Case, Suite, Tester, Verdict};
use stepwell_model::Diagnostic;

use super::launch;
use crate::arguments::GrantOptions;
use crate::exit::{Exit, Outcome, Problem};
use crate::output::Stdout;
use crate::output::text::{indented, one_line};

#[derive(clap::Args)]
pub struct Test {
    /// Files of cases, or folders to search for *.test.yaml
    #[arg(default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the cases whose names contain this
    #[arg(long, value_name = "TEXT", default_value = "", hide_default_value = true)]
    case: String,
    /// The folder beneath which all code and test data must lie
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
    #[command(flatten)]
    grants: GrantOptions,
}

impl Test {
    pub fn execute(self) -> Outcome {
        let files = Suite::find(&self.paths).map_err(|missing| Problem::new(Exit::NotFound, missing))?;
        let (mut suites, mut diagnostics) = (Vec::new(), Vec::new());
        for file in files {
            Suite::load(file).map_or_else(|mistake| diagnostics.push(mistake), |suite| suites.push(suite));
        }
        if !diagnostics.is_empty() {
            return Err(Problem { exit: Exit::Rejected, diagnostics });
        }
        let cases: Vec<Case> =
            suites.iter().flat_map(Suite::cases).filter(|case| case.name().contains(&self.case)).collect();
        if cases.is_empty() {
            return Err(Problem::new(Exit::NotFound, Diagnostic::new(format!("no case's name has `{}`", self.case))));
        }
        let tester = Tester::new(launch::runner()?, self.grants.load()?, self.root)?;
        let runtime = launch::runtime()?;
        let outcome = runtime.block_on(run(&tester, &cases));
        runtime.shutdown_background();
        outcome
    }
}

async fn run(tester: &Tester, cases: &[Case<'_>]) -> Outcome {
    let (mut stdout, mut failed, mut file, started) = (Stdout::default(), 0, "", Instant::now());
    for case in cases {
        if std::mem::replace(&mut file, case.file()) != case.file() {
            stdout.line(style(one_line(file)).bold().to_string());
            stdout.flush();
        }
        let verdict = tester.run(case).await;
        let passed = verdict.mismatches.is_empty();
        let mark = if passed { style("ok    ").green() } else { style("FAILED").red().bold() };
        stdout.line(format!("  {mark}  {}", one_line(case.name())));
        if !passed {
            failed += 1;
            explain(&verdict, &mut stdout);
        }
        stdout.flush();
    }
    let seconds = started.elapsed().as_secs_f64();
    stdout.line(format!("\n{} passed, {failed} failed, in {seconds:.2}s", cases.len() - failed));
    stdout.close()?;
    Ok(if failed == 0 { Exit::Success } else { Exit::Failure })
}

fn explain(verdict: &Verdict, stdout: &mut Stdout) {
    for mismatch in &verdict.mismatches {
        stdout.line(format!("\n{}", mismatch.diagnostic.render(console::colors_enabled())));
        for line in mismatch.detail.lines() {
            let shown = style(indented(line, 0));
            let shown = match line.chars().next() {
                Some('-') => shown.red(),
                Some('+') => shown.green(),
                _ => shown,
            };
            stdout.line(format!("    {shown}"));
        }
    }
    if !verdict.errors.is_empty() {
        stdout.line("\nThe run's errors:");
        verdict.errors.iter().for_each(|error| stdout.line(format!("    {}", indented(error, 6))));
    }
    stdout.line("");
}
