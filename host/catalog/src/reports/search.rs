//! Finding runs, newest first.

use jiff::Timestamp;

use super::LOST;
use crate::database::{Connection, Param, Read};
use crate::rows::{named, number, text};
use crate::{Catalog, Result, Status};

/// A job with fewer attempts than this has its runs listed. With more, each run is asked for its job, and a page is
/// likely to fill soon.
const FEW_ATTEMPTS: u64 = 10_000;
const MOST_AT_ONCE: usize = 16_384;

/// A run must meet every condition that is given.
#[derive(Clone, Copy, Default)]
pub struct RunSearch<'a> {
    /// Any of these; with none, any.
    pub statuses: &'a [Status],
    pub package: Option<&'a str>,
    pub file: Option<&'a str>,
    /// A part of the package's name or file, in any case.
    pub text: Option<&'a str>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    pub job: Option<&'a str>,
    pub before: Option<u64>,
}

struct Candidate {
    id: u64,
    status: Status,
    has_text: bool,
}

impl Catalog {
    /// The numbers of up to `most` runs. SQLite knows the case of ASCII alone, so `holds_text` has the last word on a
    /// name or a file.
    pub fn search_runs(&self, search: &RunSearch, most: usize, holds_text: impl Fn(&str) -> bool) -> Result<Vec<u64>> {
        let (mut search, mut found, mut limit) = (*search, Vec::new(), most);
        while found.len() < most {
            let page = self.database.with(|connection| candidates(connection, &search, limit, &holds_text))?;
            let running = page.iter().filter(|run| run.status == Status::Running && !search.statuses.is_empty());
            let dead = self.dead_among(running.map(|run| run.id))?;
            let is_wanted = |run: &&Candidate| {
                let status = if dead.contains(&run.id) { Status::Interrupted } else { run.status };
                run.has_text && (search.statuses.is_empty() || search.statuses.contains(&status))
            };
            found.extend(page.iter().filter(is_wanted).map(|run| run.id));
            if page.len() < limit {
                break;
            }
            (search.before, limit) = (page.last().map(|run| run.id), MOST_AT_ONCE.min(limit * 4));
        }
        found.truncate(most);
        Ok(found)
    }

    /// The files that have run under this name.
    pub fn package_files(&self, package: &str, most: usize) -> Result<Vec<String>> {
        let query = format!("SELECT DISTINCT package_key FROM run WHERE package = ?1 LIMIT {most}");
        let mut files = self.database.with(|connection| connection.all(&query, [package], text))?;
        files.sort();
        Ok(files)
    }
}

fn candidates(
    connection: &Connection,
    search: &RunSearch,
    limit: usize,
    holds_text: &impl Fn(&str) -> bool,
) -> Read<Vec<Candidate>> {
    let before = search.before.and_then(|id| i64::try_from(id).ok()).unwrap_or(i64::MAX);
    let [since, until] = [search.since, search.until].map(|time| time.map(Timestamp::as_millisecond));
    let (pattern, limit) = (search.text.map(pattern), limit as i64);
    let like = if matches!(connection, Connection::Sqlite(_)) { "LIKE" } else { "ILIKE" };
    let in_names = format!("(package {like} ? ESCAPE '!' OR package_key {like} ? ESCAPE '!')");
    let of_job = search.job.map(|job| of_job(connection, job)).transpose()?;
    let conditions: [(&str, Option<&dyn Param>); 6] = [
        ("package = ?", search.package.as_ref().map(param)),
        ("package_key = ?", search.file.as_ref().map(param)),
        ("started_ms >= ?", since.as_ref().map(param)),
        ("started_ms < ?", until.as_ref().map(param)),
        (&in_names, pattern.as_ref().map(param)),
        (of_job.as_deref().unwrap_or_default(), search.job.as_ref().map(param)),
    ];
    let mut query = "SELECT id, status, package, package_key FROM run WHERE id < ?1".to_owned();
    if !search.statuses.is_empty() {
        let stored = |status: &Status| {
            let wanted = |status| search.statuses.contains(&status);
            wanted(*status) || (*status == Status::Running && wanted(Status::Interrupted))
        };
        let names = Status::ALL.into_iter().filter(stored).map(|status| format!("'{}'", status.name()));
        query += &format!(" AND status IN ({})", names.collect::<Vec<_>>().join(", "));
    }
    let mut values: Vec<&dyn Param> = vec![&before, &limit];
    for (condition, value) in conditions.into_iter().filter_map(|(condition, value)| Some((condition, value?))) {
        values.push(value);
        query += &format!(" AND {}", condition.replace('?', &format!("?{}", values.len())));
    }
    connection.all(&(query + " ORDER BY id DESC LIMIT ?2"), &values[..], |row| {
        let has_text =
            search.text.is_none() || holds_text(&row.get::<String>(2)?) || holds_text(&row.get::<String>(3)?);
        Ok(Candidate { id: number(row, 0)?, status: named(Status::from_name, row, 1)?, has_text })
    })
}

fn param(value: &impl Param) -> &dyn Param {
    value
}

fn of_job(connection: &Connection, job: &str) -> Read<String> {
    let attempts = "FROM job_attempt AS attempt JOIN job_run ON job_run.id = attempt.job_run WHERE job = ?";
    let count = format!("SELECT count(*) FROM (SELECT 1 {attempts}1 LIMIT {FEW_ATTEMPTS}) AS first_ones");
    let lost = format!("SELECT earlier FROM {LOST} WHERE EXISTS (SELECT 1 {attempts} AND attempt.run = later)");
    let (and_lost, or_lost) = match connection {
        Connection::Sqlite(_) => (String::new(), String::new()),
        Connection::Postgres(_) => (format!(" UNION ALL {lost}"), format!(" OR id IN ({lost})")),
    };
    Ok(match connection.number(&count, [job])? {
        ..FEW_ATTEMPTS => format!("id IN (SELECT attempt.run {attempts}{and_lost})"),
        _ => format!("(EXISTS (SELECT 1 {attempts} AND attempt.run = run.id){or_lost})"),
    })
}

/// For `LIKE`. It finds all that holds the text, and may find more.
fn pattern(text: &str) -> String {
    const MOST_CHARACTERS: usize = 200;
    let piece = |c: char| match c {
        '%' | '_' | '!' => format!("!{c}"),
        ' '..='~' => c.to_string(),
        _ => "_".into(),
    };
    format!("%{}%", text.chars().take(MOST_CHARACTERS).map(piece).collect::<String>())
}
