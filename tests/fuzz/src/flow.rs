//! The readers of CSV and JSON Lines, within a whole run. The input's first byte picks their settings.

use stepwell_catalog::{LogLevel, Status};
use stepwell_runner::Request;

use crate::workshop::WORKSHOP;

const TYPED: &str = "columns: {a: int32, b: decimal, c: datetime, d: double, e: bool}";

pub fn csv(input: &[u8]) {
    let german = format!("delimiter: ';', decimal: ',', thousands: '.', {TYPED}");
    let bare = "header: false, skip: 1, trim: true, null_text: ''";
    copy("csv", &["", TYPED, &german, bare, "encoding: utf-16", "encoding: windows-1252, delimiter: ' '"], input);
}

pub fn json_lines(input: &[u8]) {
    copy("jsonl", &["", TYPED], input);
}

fn copy(kind: &str, settings: &[&str], input: &[u8]) {
    let Some((choice, content)) = input.split_first() else { return };
    WORKSHOP.write("data/in", content);
    let from = format!("{{{kind}: /data/in, {}}}", settings[usize::from(*choice) % settings.len()]);
    if run(&from) == Status::Success {
        let written = std::fs::read_to_string(WORKSHOP.folder.join("data/out")).unwrap();
        for line in written.lines() {
            serde_json::from_str::<&serde_json::value::RawValue>(line).expect("a row that was written is not JSON");
        }
    }
}

fn run(from: &str) -> Status {
    let package = format!(
        "connections: {{data: {{folder: data, write: true}}}}\n\
         steps: [{{name: F, flow: {{from: {from}, to: {{jsonl: /data/out}}, rejects: {{csv: /data/rejects}}}}}}]"
    );
    let mut request =
        Request { package: WORKSHOP.write("p.yaml", package), log_level: LogLevel::None, ..Request::default() };
    request.grants.write.push(WORKSHOP.folder.join("data"));
    WORKSHOP.runtime.block_on(async {
        let (sender, mut events) = tokio::sync::mpsc::channel(16);
        tokio::spawn(async move { while events.recv().await.is_some() {} });
        WORKSHOP.runner.prepare(request).await.unwrap().start(sender).unwrap().wait().await.status
    })
}
