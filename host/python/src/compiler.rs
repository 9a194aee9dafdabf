//! Source to bytecode, by the interpreter itself in the sandbox. Answers are kept by the source's digest.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use serde::Deserialize;
use stepwell_expr::Value;
use stepwell_model::{BoxFuture, Fault, Limits, Message, Secrets, TaskContext, Usage};
use stepwell_sandbox::{Attempt, Module, Program, Sandbox, Script};

use crate::{Installation, store};

/// The entry's name that asks the interpreter to compile it.
const REQUEST: &str = "compile";
/// Most of what is older was compiled from a script that has changed since, and the rest is soon compiled again.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 3600);

#[derive(Clone, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Compiled {
    Code(Bytecode),
    /// Both numbers start at 1, and the column counts characters.
    Mistake {
        message: String,
        line: usize,
        column: usize,
    },
}

#[derive(Clone, Deserialize)]
pub struct Bytecode {
    /// In base64. Only the interpreter reads it.
    pub bytecode: Arc<str>,
    /// Every dotted name that may be a module. A relative one starts with its dots.
    pub imports: Arc<[String]>,
}

pub struct Compiler<'a> {
    sandbox: &'a Sandbox,
    pub program: Program,
    limits: Arc<Limits>,
    interpreter: blake3::Hash,
    folder: PathBuf,
    known: HashMap<blake3::Hash, Compiled>,
    tidied: bool,
}

impl<'a> Compiler<'a> {
    pub fn new(installation: &Installation, sandbox: &'a Sandbox, program: Program, limits: &Limits) -> Self {
        let (interpreter, folder) = (installation.digest, installation.folder.join("bytecode"));
        let limits = Arc::new(limits.clone());
        Self { sandbox, program, limits, interpreter, folder, known: HashMap::new(), tidied: false }
    }

    /// The error says why the interpreter gave no answer.
    pub async fn compile(&mut self, source: &Arc<str>) -> Result<Compiled, String> {
        let key = blake3::keyed_hash(self.interpreter.as_bytes(), source.as_bytes());
        if let Some(compiled) = self.known.get(&key) {
            return Ok(compiled.clone());
        }
        let file = self.folder.join(key.to_string());
        let answer = match store::read(&file, &key) {
            Some(answer) => answer,
            None => {
                let answer = self.ask(source).await?;
                if !std::mem::replace(&mut self.tidied, true) {
                    store::remove_older(&self.folder, KEPT_FOR);
                }
                if let Err(error) = store::write(&file, &key, &answer) {
                    tracing::debug!("cannot keep bytecode in {}: {error}", self.folder.display());
                }
                answer
            }
        };
        let compiled = serde_json::from_slice(&answer).map_err(|error| error.to_string())?;
        Ok(self.known.entry(key).or_insert(compiled).clone())
    }

    /// Each source has an instance to itself, so that it cannot sway what is kept for another.
    async fn ask(&self, source: &Arc<str>) -> Result<Vec<u8>, String> {
        let module = Module { source: source.clone(), first_line: 1, imports: HashMap::new() };
        let attempt = Attempt {
            context: Arc::new(NoPackage::default()),
            name: REQUEST.into(),
            args: Vec::new(),
            env: Vec::new(),
            fuel: None,
            memory: self.limits.compile_memory.0,
            limits: self.limits.clone(),
            connections: Default::default(),
            sessions: Default::default(),
            script: Some(Script { entry: REQUEST.into(), modules: Arc::new([(REQUEST.into(), module)].into()) }),
        };
        let time = self.limits.compile_time;
        let ended = tokio::time::timeout(time.0, self.sandbox.run(&self.program, attempt)).await;
        let ended = ended.map_err(|_| format!("it takes longer than {time} (`limits.compile_time` in a proxy)"))?;
        match ended.map_err(|failure| failure.to_string())?.execution_value {
            Some(Value::String(answer)) => Ok(answer.as_bytes().to_vec()),
            _ => Err("the interpreter gave no answer".into()),
        }
    }
}

/// The context of an instance that belongs to no run.
#[derive(Default)]
struct NoPackage {
    secrets: Secrets,
    usage: Usage,
}

impl TaskContext for NoPackage {
    fn fire(&self, _: Message) -> BoxFuture<'_, ()> {
        Box::pin(async {})
    }

    fn query_cancel(&self) -> bool {
        false
    }

    fn variable(&self, name: &str) -> Result<Value, Fault> {
        Err(Fault::new(format!("there is no variable {name}")))
    }

    fn set_variable<'a>(&'a self, name: &'a str, _: Value) -> BoxFuture<'a, Result<(), Fault>> {
        Box::pin(async move { self.variable(name).map(drop) })
    }

    fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    fn usage(&self) -> &Usage {
        &self.usage
    }
}
