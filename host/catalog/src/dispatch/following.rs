//! Notes from a worker to whoever follows its work. They are no part of the record.

use std::time::Duration;

use super::{Claim, label};
use crate::database::postgres::NOW_MS;
use crate::database::{Connection, Read, params};
use crate::rows::{number, optional};
use crate::{Catalog, CatalogError, Result};

const MOST_IN_A_READ: u64 = 16;
/// A follower removes what it has read once in so many posts.
const POSTS_KEPT: u64 = 32;
/// How long the end of a piece of work waits for a follower that has gone silent.
const UNCLAIMED_FOR: Duration = Duration::from_secs(24 * 3600);

#[derive(Default)]
pub struct News {
    pub notes: Vec<Vec<u8>>,
    /// To ask from the next time.
    pub position: u64,
    pub has_more: bool,
    /// And these are its last notes.
    pub has_ended: bool,
    /// Work that was stopped while no worker had it has none.
    pub answer: Option<Vec<u8>>,
    pub is_stopping: bool,
    /// How often a worker has taken it.
    pub turns: u32,
    pub first_run: Option<u64>,
}

impl Catalog {
    /// `number` counts the turn's posts from 1, and one that is sent twice is kept once.
    pub fn post_notes(&self, claim: &Claim, number: u32, notes: &[u8]) -> Result<()> {
        let sealed = self.seal(&label("notes", claim.work), notes)?;
        self.database.with(|connection| post(connection, claim, number, &sealed))
    }

    /// What has been posted after `position`, which is 0 at first.
    pub fn news(&self, work: u64, position: u64) -> Result<News> {
        let query = "SELECT ended_ms IS NOT NULL, CASE WHEN ended_ms IS NOT NULL THEN work.sealed END, stops > 0, turn,
                         first_run, note.position, note.sealed
                     FROM work LEFT JOIN (SELECT position, sealed FROM work_note WHERE work = ?1 AND position > ?2
                         ORDER BY position LIMIT ?3) AS note ON true
                     WHERE id = ?1 ORDER BY note.position";
        let mut news = News { position, ..News::default() };
        let rows = self.database.with(|connection| {
            connection.all(query, [work, position, MOST_IN_A_READ], |row| {
                (news.has_ended, news.answer, news.is_stopping) = (row.get(0)?, row.get(1)?, row.get(2)?);
                (news.turns, news.first_run) = (row.get(3)?, optional(number, row, 4)?);
                news.position = optional(number, row, 5)?.unwrap_or(position);
                row.get::<Option<Vec<u8>>>(6)
            })
        })?;
        if rows.is_empty() {
            return Err(CatalogError::Missing { kind: "work", name: work.to_string() });
        }
        news.has_more = rows.len() as u64 == MOST_IN_A_READ;
        news.has_ended &= !news.has_more;
        let notes = rows.into_iter().flatten().map(|sealed| self.unseal(&label("notes", work), sealed));
        news.notes = notes.collect::<Result<_>>()?;
        news.answer = news.answer.map(|sealed| self.unseal(&label("answer", work), sealed)).transpose()?;
        if !news.has_ended && position > 0 && news.position / POSTS_KEPT != position / POSTS_KEPT {
            let remove = "DELETE FROM work_note WHERE work = ?1 AND position <= ?2";
            self.database.with(|connection| connection.change(remove, [work, position]))?;
        }
        Ok(news)
    }

    /// For the follower of work that has ended.
    pub fn forget_work(&self, work: u64) -> Result<()> {
        let remove = "WITH notes AS (DELETE FROM work_note WHERE work = ?1) DELETE FROM work WHERE id = ?1";
        self.database.with(|connection| connection.change(remove, [work])).map(drop)
    }

    /// Removes what followers that died have left, and the links between runs that are pruned.
    pub fn sweep_work(&self) -> Result<()> {
        let remove = format!(
            "WITH old AS (DELETE FROM work WHERE ended_ms < {NOW_MS} - ?1 RETURNING id),
             notes AS (DELETE FROM work_note WHERE work IN (SELECT id FROM old))
             DELETE FROM takeover WHERE successor < (SELECT min(id) FROM run)"
        );
        self.database.with(|connection| connection.change(&remove, [UNCLAIMED_FOR.as_millis() as u64])).map(drop)
    }
}

pub(super) fn post(connection: &Connection, claim: &Claim, number: u32, sealed: &[u8]) -> Read<()> {
    let post = "WITH held AS (SELECT id, channel FROM work WHERE id = ?1 AND turn = ?2 AND worker IS NOT NULL FOR SHARE),
                posted AS (INSERT INTO work_note (work, position, sealed) SELECT id, ?3, ?4 FROM held ON CONFLICT DO NOTHING)
                SELECT pg_notify(channel, CAST(id AS text)) FROM held";
    let position = u64::from(claim.turn) << u32::BITS | u64::from(number);
    connection.change(post, params![claim.work, claim.turn, position, sealed]).map(drop)
}
