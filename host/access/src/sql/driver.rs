//! What each database must provide, and the rules that hold above all of them.

use std::sync::Arc;
use std::time::Duration;

use stepwell_model::units::Size;
use stepwell_model::{Fault, Limits};

use super::lexer::Dialect;
use super::load::{Feed, Job, Target};
use super::quota::Quota;
use super::request::{Outcome, Parameter, Request};
use super::sink::Sink;
use super::statement::{Control, Statement, Statements};
use crate::{AccessError, Server};

pub(super) const LOGIN_TIMEOUT: Duration = Duration::from_secs(30);

/// One kind of database. It lives on its session's thread, and may block.
pub(super) trait Driver: Sized {
    type Permit;
    const DIALECT: Dialect;

    async fn connect(permit: &Self::Permit, allowance: &Allowance, shared: bool) -> Result<Self, Fault>;

    /// Runs one statement and counts the rows that it changed. When `sink.cancel` fires, it ends the statement on
    /// the server and, if it can, leaves the connection fit for the next.
    async fn run(
        &mut self,
        statement: &Statement<'_>,
        parameters: &[Parameter],
        sink: &mut Sink<'_>,
    ) -> Result<u64, Fault>;

    /// Inserts all that `feed` gives, within the open transaction.
    async fn insert(&mut self, target: &Target<'_>, feed: &mut Feed<'_>) -> Result<(), Fault>;

    fn in_transaction(&self) -> bool;

    fn begin_text(&self) -> &'static str {
        "BEGIN"
    }

    fn commit_text(&self) -> &'static str {
        "COMMIT"
    }

    /// Ends the connection, which rolls back what is open.
    async fn close(self) {}
}

pub(super) enum Work {
    Query(Request),
    Execute(Request),
    Load(Box<Job>),
    Begin,
    Commit,
    Rollback,
}

/// What one session may spend.
#[derive(Clone)]
pub(super) struct Allowance {
    pub(super) limits: Arc<Limits>,
    /// The bytes of one row, text or list of parameters.
    pub(super) row: usize,
    /// Rows that wait for their reader.
    pub(super) memory: Quota,
    /// The growth of a SQLite file, and temporary files.
    pub(super) disk: Quota,
}

impl Allowance {
    /// No database here holds a larger value, and a batch's offsets rely on it.
    const LARGEST_ROW: usize = 1_000_000_000;

    pub(super) fn new(limits: Arc<Limits>) -> Self {
        let row = limits.sql_row.bytes().min(Self::LARGEST_ROW);
        Self { row, memory: Quota::new(limits.sql_memory.0), disk: Quota::new(limits.disk.0), limits }
    }

    pub(super) fn too_large(&self, what: &str) -> Fault {
        over(format_args!("{what} is larger than {}", Size(self.row as u64)), "sql_row")
    }
}

/// One connection from first statement to last.
pub(super) struct Conversation<'a, D: Driver> {
    permit: &'a D::Permit,
    allowance: &'a Allowance,
    pub(super) shared: bool,
    driver: Option<D>,
    /// Why the connection is gone. It is never opened again, as the session's state went with it.
    cut: Option<&'static str>,
    /// Why the database ended a transaction that its user still takes to be open. Statements are refused meanwhile,
    /// since each would commit by itself.
    pub(super) lost: Option<String>,
}

impl<'a, D: Driver> Conversation<'a, D> {
    pub(super) fn new(permit: &'a D::Permit, allowance: &'a Allowance, shared: bool) -> Self {
        Self { permit, allowance, shared, driver: None, cut: None, lost: None }
    }

    pub(super) fn cut(&mut self, reason: &'static str) {
        (self.driver, self.cut) = (None, Some(reason));
    }

    pub(super) async fn close(&mut self) {
        if let Some(driver) = self.driver.take() {
            driver.close().await;
        }
    }

    pub(super) async fn perform(&mut self, work: &Work, sink: &mut Sink<'_>) -> Result<Outcome, Fault> {
        let open = self.in_transaction();
        let own = |text: &str| Request::new(text, []);
        let changed = match work {
            Work::Query(request) | Work::Execute(request) => {
                let statements = self.check(request)?;
                self.run(request, statements, sink).await?
            }
            Work::Load(job) => self.load(job, sink).await.map(|()| 0)?,
            Work::Begin if open => return Err(Fault::new("a transaction is open already; commit or roll back first")),
            Work::Commit if !open && self.cut.is_none() => return Err(Fault::new("there is no transaction to commit")),
            Work::Rollback if !open => 0,
            Work::Begin => {
                let text = self.connect(sink).await?.begin_text();
                self.run(&own(text), 1, sink).await?
            }
            Work::Commit => {
                let text = self.connect(sink).await?.commit_text();
                self.run(&own(text), 1, sink).await?
            }
            Work::Rollback => self.run(&own("ROLLBACK"), 1, sink).await?,
        };
        let outputs = std::mem::take(&mut sink.outputs);
        Ok(Outcome { changed, outputs, uncommitted: !self.shared && self.in_transaction() })
    }

    pub(super) fn in_transaction(&self) -> bool {
        self.lost.is_some() || self.driver.as_ref().is_some_and(D::in_transaction)
    }

    /// Finds what can be found before any statement has run, and counts the statements.
    fn check(&self, request: &Request) -> Result<usize, Fault> {
        let given = request.parameters.len();
        if request.text.len() > self.allowance.row {
            return Err(self.allowance.too_large("the SQL text"));
        }
        if request.parameters.iter().map(|parameter| parameter.value().size()).sum::<usize>() > self.allowance.row {
            return Err(self.allowance.too_large("the list of parameters"));
        }
        if request.text.contains('\0') {
            return Err(Fault::new("the SQL text contains a NUL character; pass such a value as a parameter"));
        }
        let (mut statements, mut marks) = (0, 0);
        for statement in Statements::new(request, D::DIALECT) {
            let statement = statement?;
            if self.shared && statement.control.is_some() {
                return Err(owned_by_container());
            }
            statements += 1;
            marks += statement.marks.len();
        }
        if marks != given {
            let escape = if D::DIALECT == Dialect::Postgres { ", and the operator ? is written ??" } else { "" };
            return Err(Fault::new(format!(
                "the SQL has {marks} `?` but {given} {} given; each ? takes one parameter{escape}",
                if given == 1 { "parameter was" } else { "parameters were" }
            )));
        }
        Ok(statements)
    }

    pub(super) async fn connect(&mut self, sink: &Sink<'_>) -> Result<&mut D, Fault> {
        if let Some(reason) = self.cut {
            return Err(Fault::new(reason));
        }
        match &mut self.driver {
            Some(driver) => Ok(driver),
            none => {
                let connecting = D::connect(self.permit, self.allowance, self.shared);
                Ok(none.insert(sink.cancel.run_until_cancelled(connecting).await.ok_or_else(cancelled)??))
            }
        }
    }

    pub(super) async fn run(
        &mut self,
        request: &Request,
        statements: usize,
        sink: &mut Sink<'_>,
    ) -> Result<u64, Fault> {
        let mut parameters = request.parameters.as_slice();
        let mut changed = 0;
        for (index, statement) in Statements::new(request, D::DIALECT).enumerate() {
            let statement = statement?;
            let (own, rest) = parameters.split_at(statement.marks.len());
            parameters = rest;
            let is_last = index + 1 == statements;
            sink.streams = is_last && statement.reads_only && sink.wants_rows() && sink.outputs.is_empty();
            changed += self.run_one(&statement, own, sink).await.map_err(|fault| match statements {
                1 => fault,
                _ => Fault { message: format!("{fault} (in the statement at line {})", statement.line()), ..fault },
            })?;
        }
        Ok(changed)
    }

    async fn run_one(
        &mut self,
        statement: &Statement<'_>,
        parameters: &[Parameter],
        sink: &mut Sink<'_>,
    ) -> Result<u64, Fault> {
        if sink.cancel.is_cancelled() {
            return Err(cancelled());
        }
        let ends = matches!(statement.control, Some(Control::Commit | Control::Rollback));
        if let Some(cause) = &self.lost {
            let fault = aborted(cause);
            if ends {
                self.lost = None;
            }
            return if statement.control == Some(Control::Rollback) { Ok(0) } else { Err(fault) };
        }
        let shared = self.shared;
        let driver = self.connect(sink).await?;
        let was_open = driver.in_transaction();
        let result = driver.run(statement, parameters, sink).await;
        if was_open && !driver.in_transaction() && !ends {
            match &result {
                Err(fault) => self.lost = Some(fault.message.clone()),
                Ok(_) if shared => {
                    self.lost = Some("a stored procedure or dynamic SQL ended it, and may have committed".into());
                    return Err(owned_by_container());
                }
                Ok(_) => {}
            }
        }
        result
    }
}

/// Why a statement on a server stopped early.
pub(super) enum Halt {
    /// The server reported an error, so the statement is over.
    Server(Fault),
    /// It may still be running.
    Client(Fault),
}

impl From<Fault> for Halt {
    fn from(fault: Fault) -> Self {
        Self::Client(fault)
    }
}

pub(super) fn cancelled() -> Fault {
    Fault::new("the statement was cancelled")
}

pub(super) fn over(what: impl std::fmt::Display, setting: &str) -> Fault {
    AccessError::limit(what, setting).into()
}

pub(super) fn login_timed_out(server: &Server) -> Fault {
    server.failed(format_args!("the login did not finish within {LOGIN_TIMEOUT:?}")).into()
}

pub(super) fn aborted(cause: &str) -> Fault {
    Fault::new(format!("the database has rolled the transaction back, so it cannot go on or be committed: {cause}"))
}

pub(super) fn owned_by_container() -> Fault {
    Fault::new(
        "this connection is in a container's `transaction`, so a task cannot begin, commit or roll back, \
         or use savepoints; fail the step to undo the transaction",
    )
}

/// A value that a result holds and no type here can.
pub(super) fn unreadable(column: &str, problem: impl std::fmt::Display) -> Fault {
    Fault::new(format!("column `{column}` {problem}"))
}
