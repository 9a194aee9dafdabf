//! A script step: its settings become one run in the sandbox.

use std::sync::Arc;

use stepwell_engine::Attempt;
use stepwell_model::plan::{CodeId, ScriptTask};
use stepwell_model::{Failure, TaskResult};

use crate::Host;

impl Host {
    pub(crate) async fn script(&self, task: &ScriptTask, attempt: &Arc<Attempt>) -> TaskResult {
        let (sandbox, loaded) = self.library.get(task.code);
        let given = self.sandbox_attempt(task, task.code, attempt).await?;
        let run = |context| sandbox.run(&loaded.program, stepwell_sandbox::Attempt { context, ..given });
        crate::line_protocol::LineProtocol::around(task, attempt, run).await
    }

    pub(crate) async fn sandbox_attempt(
        &self,
        task: &ScriptTask,
        code: CodeId,
        attempt: &Arc<Attempt>,
    ) -> Result<stepwell_sandbox::Attempt, Failure> {
        let limits = attempt.limits();
        let permitted = self.permit(attempt, task.uses.iter().copied()).await?;
        let (_, loaded) = self.library.get(code);
        let env = task.env.iter().map(|(name, value)| Ok((name.clone(), attempt.evaluate(value)?)));
        let fuel = attempt.evaluate_optional(&task.fuel)?.map(|count| count.0);
        let memory = attempt.evaluate(&task.memory)?;
        Ok(stepwell_sandbox::Attempt {
            context: attempt.clone(),
            name: attempt.step().name.to_string(),
            args: task.args.iter().map(|arg| attempt.evaluate(arg)).collect::<Result<_, _>>()?,
            env: env.collect::<Result<_, Failure>>()?,
            fuel: fuel.into_iter().chain(limits.fuel).min(),
            memory: limits.memory.map_or(memory, |most| most.min(memory)).0,
            limits: limits.clone(),
            sessions: permitted.sessions(),
            connections: permitted.connections,
            script: loaded.script.clone(),
        })
    }
}
