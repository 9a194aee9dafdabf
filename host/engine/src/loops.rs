//! `for` and `foreach`.

use std::future::Future;
use std::sync::Arc;

use futures::StreamExt;
use futures::stream::FuturesUnordered;
use stepwell_expr::{Json, Value, ValueType};
use stepwell_model::journal::{Entry, Fact};
use stepwell_model::plan::{Assign, Collection, ForLoop, Foreach, Graph, Reference, Selector, VariableId};
use stepwell_model::{Failure, Fault, Message, Reason, Remark, TaskContext};

use crate::Attempt;
use crate::cell::{Cell, Held};
use crate::evaluate::{Scope, from_outside};
use crate::site::Site;
use crate::task::reserve;
use crate::token::Cause;
use crate::turns::{Gate, Haste};

/// SSIS's number for a `foreach` that finds no file.
const NO_FILES: i32 = 0x8001_C004_u32.cast_signed();

/// One item of a collection.
struct Item {
    json: Json,
    secret: bool,
}

struct Loop<'a> {
    attempt: &'a Arc<Attempt>,
    site: Site,
    body: &'a Graph,
    child_stopped: bool,
}

impl Loop<'_> {
    /// Whether the loop itself allows a further pass.
    fn goes_on(&self) -> bool {
        let attempt = self.attempt;
        let failed = attempt.is_at_limit() || attempt.counts.lock().failed.is_some();
        !failed && (!self.child_stopped || attempt.rules().absorbs_stops) && !attempt.token.has(Cause::Stop)
    }

    fn pass(&self, number: u64) -> Site {
        let mut site = Site { key: self.site.key.pass(number), ..self.site.clone() };
        site.env_mut().passes.push(number);
        site
    }

    /// In a resumed run, gives the header's variables the values of a pass that had begun, and says if it had.
    fn recall(&self, pass: &Site, variables: impl Iterator<Item = VariableId>) -> bool {
        let as_of = self.site.run.setup.resume.ended_at(&pass.key);
        if as_of.is_some() {
            for cell in variables.map(|id| pass.env.cell(id)) {
                cell.replace(&pass.run, cell.get(as_of));
            }
        }
        as_of.is_some()
    }

    fn note_pass(&self, pass: &Site) {
        pass.run.note(&Entry { key: pass.key.clone(), fact: Fact::Pass, writes: self.attempt.execution.take_writes() });
    }

    async fn assign(&self, assignments: &[Assign]) -> Result<(), Failure> {
        let targets = assignments.iter().map(|assign| assign.target).collect();
        exclusively(self.attempt, &self.site, targets, self.attempt.scope().assign(assignments)).await
    }
}

async fn run_pass(site: Site, body: &Graph, alone: bool) -> bool {
    if body.parts.is_empty() {
        site.run.count_step().await;
    }
    crate::graph::run(&site, body, alone).await
}

/// A container's own writes wait for the steps that write the same variables, but hold no one up for longer than
/// they take. A stop ends the wait, and the write is then left out.
pub(crate) async fn exclusively(
    attempt: &Attempt,
    site: &Site,
    mut variables: Vec<VariableId>,
    write: impl Future<Output = Result<(), Failure>>,
) -> Result<(), Failure> {
    variables.sort_unstable();
    variables.dedup();
    let waiting = async {
        let reservation = reserve(&site.run, &site.env, &variables).await;
        // Not kept, since a handler of `variable_changed` may need them.
        drop(site.run.turns.take(site.env.variable_gates(&variables).collect(), Haste::First).await);
        reservation
    };
    match attempt.token.unless(Cause::Stop, waiting).await {
        Some(_reservation) => write.await,
        None => Ok(()),
    }
}

pub(crate) async fn run_for(attempt: &Arc<Attempt>, site: Site, header: &ForLoop) -> Result<bool, Failure> {
    let mut state = Loop { attempt, site, body: &header.body, child_stopped: false };
    for number in 1.. {
        if !state.goes_on() || (number > 1 && header.first_pass_only) {
            break;
        }
        let pass = state.pass(number);
        if !state.recall(&pass, header.init.iter().chain(&header.next).map(|assign| assign.target)) {
            state.assign(if number == 1 { &header.init } else { &header.next }).await?;
            if !state.goes_on() || !attempt.scope().test(&header.condition)? || !state.site.may_start() {
                break;
            }
            state.note_pass(&pass);
        }
        state.child_stopped |= run_pass(pass, state.body, attempt.execution.alone).await;
    }
    Ok(state.child_stopped)
}

pub(crate) async fn run_foreach(attempt: &Arc<Attempt>, mut site: Site, header: &Foreach) -> Result<bool, Failure> {
    let concurrent = attempt.evaluate_optional(&header.concurrent)?.map(|most| most.0 as usize);
    let width = concurrent.unwrap_or(1);
    if site.env.default_slots.as_ref().is_some_and(|slots| slots.capacity() < width) {
        site.env_mut().default_slots = Some(Gate::new(width));
    }
    let mut items = (1..).zip(collection(attempt, &header.collection).await?).peekable();
    let mut state = Loop { attempt, site, body: &header.body, child_stopped: false };
    let (mut running, mut outcome) = (FuturesUnordered::new(), Ok(()));
    // A pass sets itself up, since that may wait for another pass, which must be polled meanwhile.
    loop {
        let more = running.len() < width && outcome.is_ok() && items.peek().is_some() && state.goes_on();
        if let Some((number, item)) = items.next_if(|_| more && state.site.may_start()) {
            let this = Loop { site: state.site.clone(), ..state };
            let alone = attempt.execution.alone && width == 1;
            attempt.run().add_pending();
            running.push(async move {
                let pass = this.begin_pass(number, &item, header, concurrent.is_some()).await?;
                Ok::<_, Failure>(run_pass(pass, this.body, alone).await)
            });
            continue;
        }
        match running.next().await {
            Some(Ok(stopped)) => state.child_stopped |= stopped,
            Some(Err(failure)) => outcome = outcome.and(Err(failure)),
            None => return outcome.map(|()| state.child_stopped),
        }
        attempt.run().remove_pending();
    }
}

impl Loop<'_> {
    async fn begin_pass(&self, number: u64, item: &Item, header: &Foreach, own_copies: bool) -> Result<Site, Failure> {
        let (mut pass, targets) = (self.pass(number), header.into.iter().map(|(id, _)| *id));
        if own_copies {
            let frame = self.site.env.frames.len() - 1;
            let declared = (0..self.attempt.step().variables.len()).map(|index| VariableId { frame, index });
            for id in declared.chain(targets.clone()) {
                let shared = self.site.env.cell(id);
                let copy = Cell::new(&pass.run, &shared.variable, &pass.key, shared.declarer, shared.get(None));
                *pass.env_mut().binding_mut(id) = copy.into();
            }
        }
        let recalled = self.recall(&pass, targets.clone());
        // A sensitive item was not recorded, so it is given again.
        if !recalled || item.secret {
            let scope = Scope { env: &pass.env, ..self.attempt.scope() };
            let give = async {
                for (id, selector) in &header.into {
                    let part = select(item, selector.as_ref(), pass.env.cell(*id).variable.value_type);
                    let written = async { scope.write(*id, part?).await }.await;
                    written.map_err(|fault| Fault { message: format!("item {number}: {fault}"), ..fault })?;
                }
                Ok(())
            };
            exclusively(self.attempt, &pass, targets.collect(), give).await?;
        }
        if !recalled {
            self.note_pass(&pass);
        }
        Ok(pass)
    }
}

fn select(item: &Item, selector: Option<&Selector>, wanted: ValueType) -> Result<Held, Fault> {
    let part = match selector {
        None => Some(item.json.clone()),
        Some(Selector::Name(key)) => item.json.get(key),
        Some(Selector::Position(position)) => item.json.at(*position),
    };
    let part =
        part.ok_or_else(|| Fault::new(format!("it has no {}", selector.map(Selector::to_string).unwrap_or_default())))?;
    Ok(Held { value: from_outside(Value::Json(part), wanted), secret: item.secret })
}

/// Fixed as the loop starts, and recorded.
async fn collection(attempt: &Arc<Attempt>, collection: &Collection) -> Result<Vec<Item>, Failure> {
    let (run, scope, key) = (attempt.run(), attempt.scope(), &attempt.execution.key);
    if let Some(items) = run.setup.resume.collection(key) {
        return Ok(items.into_iter().map(|json| Item { json, secret: false }).collect());
    }
    let item = |held: Held| {
        let json = Json::of(&held.value).ok_or_else(|| Fault::new("an item has no JSON form"))?;
        Ok(Item { secret: held.reveals(attempt.secrets()), json })
    };
    let items: Vec<Item> = match collection {
        Collection::Items(items) => items.iter().map(|one| item(scope.value(one)?)).collect::<Result<_, Failure>>()?,
        Collection::Variable(id) => {
            let Held { value, secret } = scope.read(Reference::Variable(*id))?;
            let list = if let Value::Json(json) = value { json.items() } else { None };
            let not_a_list =
                || Failure::new(Reason::Expression, format!("`{}` holds no list", attempt.declaration(*id).name));
            let items = list.ok_or_else(not_a_list)?.into_iter();
            items.map(|json| Item { secret: secret || attempt.secrets().is_in(json.as_str()), json }).collect()
        }
        Collection::Files(pattern) => {
            let pattern = attempt.evaluate(pattern)?;
            let listing = attempt.token.unless(Cause::Stop, run.setup.tasks.files(&pattern, attempt));
            let Some(files) = listing.await.transpose()? else { return Ok(Vec::new()) };
            if files.is_empty() {
                let text = format!("no file matches {pattern}");
                attempt.report(Message::Warning(Remark { code: NO_FILES, text, ..Remark::default() }), true).await;
            }
            files.into_iter().map(|file| item(Held::plain(file.into()))).collect::<Result<_, Failure>>()?
        }
    };
    let texts = items.iter().map(|item| (!item.secret).then(|| item.json.to_string())).collect();
    run.note(&Entry { key: key.clone(), fact: Fact::Collection { items: texts }, writes: Vec::new() });
    Ok(items)
}
