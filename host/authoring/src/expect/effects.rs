//! What a run left in its stand-ins: files, rows, requests and mail.

use std::io::ErrorKind;

use serde_json::Value as Json;
use stepwell_access::Connections;
use stepwell_model::{Limits, Node, Spanned};

use super::Judge;
use super::pattern::abridged;
use crate::cases::document::{Fields, Pattern};
use crate::stand_ins::{StandIns, rows};

impl Judge<'_> {
    pub async fn stand_ins(&mut self, stand_ins: &StandIns) {
        for (path, wanted) in &self.expect.files {
            if let Err((message, detail)) = self.file(stand_ins, path, wanted) {
                self.fail(path, message, detail);
            }
        }
        for query in &self.expect.queries {
            let Some(database) = stand_ins.database(&query.connection) else {
                self.add(self.source.error(&query.connection, "there is no stand-in database of this name"));
                continue;
            };
            match rows(database, &query.sql).await {
                Ok(rows) => self.compare("the query's result", &query.rows, &rows),
                Err(fault) => self.add(self.source.error(&query.sql, format!("the query failed: {fault}"))),
            }
        }
        let requests = stand_ins.requests();
        let unanswered: Vec<_> = requests.iter().filter(|request| request["answered"] == false).collect();
        if !unanswered.is_empty() {
            let message = "the run made a request that none of the case's `answers` suits".to_owned();
            self.fail(&self.case.entry.name, message, summaries(unanswered, &["connection", "method", "path"]));
        }
        self.list("request", self.expect.requests.as_ref(), &requests, &["method", "path"]);
        self.list("mail", self.expect.mail.as_ref(), &stand_ins.mail(), &["to", "subject"]);
    }

    /// On failure, a message and its detail.
    fn file(&mut self, stand_ins: &StandIns, path: &str, wanted: &Pattern) -> Result<(), (String, String)> {
        let plain = |message: String| (message, String::new());
        let located = Connections::split(path).ok().and_then(|(name, file)| Some((stand_ins.folder(name)?, file)));
        let (folder, file) =
            located.ok_or_else(|| plain("the path does not start with /NAME of a stand-in folder".into()))?;
        match (&wanted.value, folder.dir().map_err(|error| plain(error.to_string()))?.read(file)) {
            (Node::Null, Err(error)) if error.kind() == ErrorKind::NotFound => {}
            (Node::Null, Ok(_)) => return Err(plain(format!("{path} exists"))),
            (_, Ok(bytes)) => {
                self.compare(&format!("the file {path}"), wanted, &String::from_utf8_lossy(&bytes).into())
            }
            (_, Err(error)) => {
                let files = folder.glob("**/*", Limits::default().listing).unwrap_or_default();
                let title = if files.is_empty() { "The folder has no files." } else { "The folder has:" };
                let listing = abridged(std::iter::once(title.to_owned()).chain(files));
                return Err((format!("cannot read {path}: {error}"), listing));
            }
        }
        Ok(())
    }

    /// All that was sent, in order.
    fn list(&mut self, noun: &str, wanted: Option<&Spanned<Vec<Fields>>>, actual: &[Json], summary: &[&str]) {
        let Some(wanted) = wanted else { return };
        if wanted.len() != actual.len() {
            let message = format!("the number of {noun}s is {}, not {}", actual.len(), wanted.len());
            return self.fail(wanted, message, summaries(actual, summary));
        }
        for ((fields, actual), number) in wanted.iter().zip(actual).zip(1..) {
            for (key, wanted) in &fields.value {
                let wanted = match &wanted.value {
                    // Transport changes the line breaks that end a mail.
                    Node::Text(text) if noun == "mail" => &wanted.with(Node::Text(text.trim_end().to_owned())),
                    _ => wanted,
                };
                self.compare(&format!("`{}` of {noun} {number}", key.value), wanted, &actual[&key.value]);
            }
        }
    }
}

fn summaries<'a>(items: impl IntoIterator<Item = &'a Json>, keys: &[&str]) -> String {
    let summary = |item: &Json| keys.iter().filter_map(|key| item[key].as_str()).collect::<Vec<_>>().join("  ");
    abridged(items.into_iter().map(summary))
}
