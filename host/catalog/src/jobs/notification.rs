//! Messages to operators, kept until they are delivered or given up, and when each alert last responded.

use std::time::Duration;

use super::{JobStatus, Presence};
use crate::database::{Read, Row, params};
use crate::rows::{now, number};
use crate::{Catalog, Result};

#[derive(Clone, Debug)]
pub struct Notification {
    pub id: u64,
    pub job_run: u64,
    pub operator: String,
    /// `mail` or `webhook`.
    pub channel: String,
    /// JSON that the catalog only keeps. It must hold no secret.
    pub content: String,
    pub status: JobStatus,
    pub attempts: u32,
    /// Why the last attempt failed.
    pub message: String,
}

const COLUMNS: &str = "id, job_run, operator, channel, content, status, attempts, message";

impl Catalog {
    pub fn add_notification(
        &self,
        agent: &Presence,
        job_run: u64,
        operator: &str,
        channel: &str,
        content: &str,
    ) -> Result<Notification> {
        let insert = format!(
            "INSERT INTO notification (job_run, operator, channel, content, status, agent)
             VALUES (?1, ?2, ?3, ?4, 'queued', ?5) RETURNING {COLUMNS}"
        );
        let values = params![job_run, operator, channel, content, agent.id];
        self.database.transaction(|connection| connection.one(&insert, values, read))
    }

    pub fn record_notification(&self, Notification { id, status, attempts, message, .. }: &Notification) -> Result<()> {
        let update = "UPDATE notification SET status = ?2, attempts = ?3, message = ?4,
                      agent = CASE WHEN ?5 THEN agent END WHERE id = ?1";
        let values = params![id, status.name(), attempts, message, status.is_open()];
        self.database.with(|connection| connection.change(update, values)).map(drop)
    }

    pub fn notifications(&self, job_run: u64) -> Result<Vec<Notification>> {
        let query = format!("SELECT {COLUMNS} FROM notification WHERE job_run = ?1 ORDER BY id");
        self.database.with(|connection| connection.all(&query, [job_run], read))
    }

    /// Takes over those that a process has left undelivered. Each goes to one caller.
    pub fn adopt_notifications(&self, agent: &Presence) -> Result<Vec<Notification>> {
        let holders = "SELECT DISTINCT agent FROM notification WHERE agent IS NOT NULL AND agent <> ?1";
        let take = format!("UPDATE notification SET agent = ?1 WHERE agent = ?2 RETURNING {COLUMNS}");
        let (agents, mut adopted) = (self.agents()?, Vec::new());
        let holders = self.database.with(|connection| connection.all(holders, [agent.id], |row| number(row, 0)))?;
        for holder in holders {
            if !self.database.with(|connection| agents.is_there(connection, holder))? {
                adopted.extend(self.database.transaction(|c| c.all(&take, params![agent.id, holder], read))?);
            }
        }
        Ok(adopted)
    }

    /// True, for one caller, if the alert has not responded within `delay`.
    pub fn claim_alert(&self, alert: &str, delay: Duration) -> Result<bool> {
        let upsert = "INSERT INTO alert_response (alert, responded_ms) VALUES (?1, ?2)
                      ON CONFLICT (alert) DO UPDATE SET responded_ms = ?2 WHERE alert_response.responded_ms <= ?2 - ?3";
        let delay = i64::try_from(delay.as_millis()).unwrap_or(i64::MAX);
        self.database.transaction(|connection| connection.change(upsert, params![alert, now(), delay]))
    }
}

fn read(row: &Row) -> Read<Notification> {
    Ok(Notification {
        id: number(row, 0)?,
        job_run: number(row, 1)?,
        operator: row.get(2)?,
        channel: row.get(3)?,
        content: row.get(4)?,
        status: row.get(5)?,
        attempts: row.get(6)?,
        message: row.get(7)?,
    })
}
