//! Running a child package beneath its step.

use std::sync::Arc;

use stepwell_model::plan::{Child, ChildCall, Reference, Variable};
use stepwell_model::{Failure, Reason, StepResult, resolve};

use crate::Attempt;
use crate::cell::{Cell, Held};
use crate::env::{Binding, Caller};
use crate::evaluate::{convert, expression_failure};
use crate::loops::exclusively;
use crate::site::Site;

/// Tells whether the child was stopped.
pub(crate) async fn run(attempt: &Arc<Attempt>, site: Site, call: &ChildCall) -> Result<bool, Failure> {
    let child = choose(attempt, call)?;
    let parameter = |(index, declared): (usize, &Arc<Variable>)| -> Result<Binding, Failure> {
        let held = match child.with.get(&index) {
            Some(given) => convert(attempt.scope().value(given)?, declared)?,
            None => Held::plain(declared.initial.clone()),
        };
        Ok(Cell::new(&site.run, declared, &site.key, 0, held).into())
    };
    let parameters = child.package.parameters.iter().enumerate().map(parameter).collect::<Result<_, _>>()?;
    let caller =
        Arc::new(Caller { attempt: attempt.clone(), connections: child.connections.clone(), ended: <_>::default() });
    let mut inside = site.clone();
    let env = inside.env_mut();
    env.package = child.package.clone();
    env.frames = vec![env.frames[0].clone(), parameters];
    env.caller = Some(caller.clone());
    env.occasion = None;

    let result = crate::step::run(&inside, &child.package.step, attempt.execution.alone).await;
    if result == StepResult::Failure {
        attempt.fail(Reason::Child);
    }
    let ended = caller.ended.lock().take();
    if let Some(ended) = ended.filter(|_| result != StepResult::Stopped) {
        let give_back = async {
            for (parent, own) in &child.into {
                attempt.scope().write(*parent, ended.scope().read(Reference::Variable(*own))?).await?;
            }
            Ok(())
        };
        exclusively(attempt, &site, child.into.iter().map(|(parent, _)| *parent).collect(), give_back).await?;
    }
    Ok(result == StepResult::Stopped)
}

fn choose<'a>(attempt: &Attempt, call: &'a ChildCall) -> Result<&'a Child, Failure> {
    let Some(choice) = &call.choice else { return Ok(&call.candidates[0]) };
    let written = attempt.scope().evaluate(choice)?.value.to_string();
    let file = resolve(&call.folder, &written);
    let chosen = call.candidates.iter().find(|child| child.package.file == file);
    chosen.ok_or_else(|| expression_failure(choice, &format!("`{written}` is not one of the packages in `among`")))
}
