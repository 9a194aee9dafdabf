//! `stepwell check`

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use console::{Alignment, measure_text_width, pad_str, style};
use stepwell_access::{Grants, smallest_proxy};
use stepwell_expr::ValueType;
use stepwell_runner::{Report, Request};
use stepwell_server::views::{ConnectionView, PackageView, ParameterView};

use super::launch;
use crate::arguments::RequestOptions;
use crate::exit::{self, Outcome, Problem};
use crate::output::text::one_line;

#[derive(clap::Args)]
pub struct Check {
    /// The package
    file: PathBuf,
    /// Write the smallest proxy that grants what the package asks for to this new file
    #[arg(long, value_name = "FILE")]
    write_proxy: Option<PathBuf>,
    #[command(flatten)]
    request: RequestOptions,
}

impl Check {
    pub fn execute(self) -> Outcome {
        let request = Request { package: self.file, ..self.request.load()? };
        launch::with_runner(async |runner| {
            let report = runner.check(request.clone()).await.map_err(Problem::rejected)?;
            exit::report(&report.plan.warnings);
            let granted = if report.granted { ", and the grants are enough" } else { "" };
            let verdict = format!("{} is valid{granted}.", one_line(&report.plan.package.step.name));
            let asks = PackageView::new(&report.plan, &report.inputs);
            let mut sections = vec![
                section("Parameters", asks.parameters.into_iter().map(parameter).collect()),
                section("Connections", asks.connections.into_iter().map(connection).collect()),
                section("Proxies named by run_as", asks.proxies.into_iter().map(|name| vec![name]).collect()),
                Some(verdict),
            ];
            if let Some(file) = &self.write_proxy {
                write_proxy(&report, file).with_context(|| format!("cannot write {}", file.display()))?;
                sections.push(Some(format!("Wrote {0}. Read it, then run with --proxy {0}", file.display())));
                // A proxy that lies in a folder which it grants is refused.
                let proxies = Vec::from_iter(stepwell_access::Proxy::load(file));
                let with_proxy = Request { grants: Grants { proxies, ..Grants::default() }, ..request };
                if report.needs.proxies.is_empty()
                    && let Err(rejection) = runner.check(with_proxy).await
                {
                    exit::report(
                        &rejection.into_diagnostics().into_iter().map(|one| one.into_warning()).collect::<Vec<_>>(),
                    );
                }
            }
            super::say(&sections.into_iter().flatten().collect::<Vec<_>>().join("\n\n"))
        })
    }
}

fn parameter(
    ParameterView { name, value_type, required, sensitive, default, description, .. }: ParameterView,
) -> Vec<String> {
    let value = match (default, required, sensitive) {
        (Some(text), ..) if value_type == ValueType::String.to_string() => format!("default \"{text}\""),
        (Some(text), ..) => format!("default {text}"),
        (None, true, true) => "required, sensitive".to_owned(),
        (None, true, false) => "required".to_owned(),
        (None, false, true) => "sensitive".to_owned(),
        (None, false, false) => "default null".to_owned(),
    };
    vec![name, value_type, value, description.unwrap_or_default()]
}

fn connection(ConnectionView { name, kind, mode, address, computed, run_as, flag }: ConnectionView) -> Vec<String> {
    let how = match run_as {
        Some(proxy) => format!("granted by the proxy {proxy}"),
        None if computed => "an expression: its grant is checked as each step starts".to_owned(),
        None => flag.unwrap_or_default(),
    };
    vec![name, mode.map_or(kind.to_owned(), |mode| format!("{kind}, {mode}")), address, how]
}

fn section(title: &str, rows: Vec<Vec<String>>) -> Option<String> {
    let width = |column: usize| rows.iter().map(|row| measure_text_width(&one_line(&row[column]))).max().unwrap_or(0);
    let widths: Vec<usize> = (0..rows.first()?.len()).map(|column| width(column).min(40)).collect();
    let mut text = style(title).bold().to_string();
    for row in &rows {
        let cells = row
            .iter()
            .zip(&widths)
            .map(|(cell, width)| pad_str(&one_line(cell), *width, Alignment::Left, None).into_owned());
        text += format!("\n  {}", cells.collect::<Vec<_>>().join("  ")).trim_end();
    }
    Some(text)
}

/// Connections under `run_as` are another proxy's to grant.
fn write_proxy(report: &Report, file: &Path) -> anyhow::Result<()> {
    let own = report.needs.connections.iter().filter(|need| need.run_as.is_none());
    let requests: Vec<_> = own.map(|need| need.request.clone()).collect();
    let proxy = smallest_proxy(&file.file_stem().unwrap_or_default().to_string_lossy(), &requests)?;
    Ok(File::create_new(file)?.write_all(proxy.as_bytes())?)
}
