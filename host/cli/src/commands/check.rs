//! `stepwell check`

use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Context;
use console::{Alignment, measure_text_width, pad_str, style};
use stepwell_access::{Access, Grants, smallest_proxy};
use stepwell_expr::Value;
use stepwell_model::plan::Setting;
use stepwell_model::{ConnectionKind, ConnectionRequest};
use stepwell_runner::{Report, Request};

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
            let proxies = report.needs.proxies.iter().map(|(name, _)| vec![name.to_string()]).collect();
            let mut sections = vec![
                section("Parameters", parameters(&report)),
                section("Connections", connections(&report)?),
                section("Proxies named by run_as", proxies),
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

fn parameters(report: &Report) -> Vec<Vec<String>> {
    let rows = report.plan.parameters().map(|parameter| {
        let value = match (parameter.required, parameter.sensitive, &parameter.initial) {
            (true, true, _) => "required, sensitive".to_owned(),
            (true, false, _) => "required".to_owned(),
            (false, true, _) => "sensitive".to_owned(),
            (false, false, Value::String(text)) => format!("default \"{text}\""),
            (false, false, value) => format!("default {value}"),
        };
        let description = parameter.description.clone().unwrap_or_default();
        vec![parameter.short_name().to_owned(), parameter.value_type.to_string(), value, description]
    });
    rows.collect()
}

fn connections(report: &Report) -> anyhow::Result<Vec<Vec<String>>> {
    // With nothing granted, each refusal names the flag that is needed.
    let nothing = Access::new(Grants::default(), Vec::new())?;
    let mut rows = Vec::new();
    for need in &report.needs.connections {
        let how = match &need.run_as {
            Some(proxy) => format!("granted by the proxy {proxy}"),
            None => {
                nothing.proxy(None)?.permit(&need.request).err().and_then(|refusal| refusal.cure).unwrap_or_default()
            }
        };
        rows.push(vec![need.request.name.clone(), kind(&need.request), need.request.address.clone(), how]);
    }
    for connection in &report.plan.package.connections {
        if let Setting::Computed(address) = &connection.address
            && report.inputs.request(&report.plan, connection).is_none()
        {
            let how = "an expression: its grant is checked as each step starts".to_owned();
            rows.push(vec![
                connection.name.clone(),
                kind(&connection.request(String::new())),
                address.text.clone(),
                how,
            ]);
        }
    }
    Ok(rows)
}

/// A server's login, not the connection, decides what may be written there.
fn kind(request: &ConnectionRequest) -> String {
    let is_file = request.kind == ConnectionKind::Folder || request.address.starts_with("sqlite:");
    let mode = if request.write {
        ", writable"
    } else if is_file {
        ", read-only"
    } else {
        ""
    };
    format!("{}{mode}", request.kind.name())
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
