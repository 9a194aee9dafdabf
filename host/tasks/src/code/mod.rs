//! Reading, checking and compiling all of a plan's code before anything runs.

mod javascript;
mod python;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::sync::Arc;

use stepwell_model::plan::{Code, CodeId, CodeOrigin, Language, Plan};
use stepwell_model::{CodeTree, Diagnostic, Limits};
use stepwell_sandbox::{Program, Sandbox, Script};

/// The BLAKE3 digest of each package and code file, by its path.
pub type Pins = BTreeMap<String, String>;

/// A plan's code, as it was when the plan was loaded. Later changes to the files do not reach it.
pub struct Library {
    /// A plan without scripts needs none.
    sandbox: Option<Arc<Sandbox>>,
    loaded: Vec<Loaded>,
    pins: Pins,
}

pub(crate) struct Loaded {
    pub program: Program,
    pub script: Option<Script>,
}

/// Reads code files within the limit on all of them together.
struct Reader<'a> {
    tree: &'a dyn CodeTree,
    limits: &'a Limits,
    bytes: usize,
    pins: Pins,
}

impl Reader<'_> {
    fn read(&mut self, file: &Path) -> Result<Vec<u8>, String> {
        let name = self.tree.name(file);
        let bytes =
            self.tree.read(file, self.limits.code.bytes()).map_err(|error| format!("cannot read {name}: {error}"))?;
        self.bytes += bytes.len();
        if self.bytes > self.limits.code.bytes() {
            return Err(format!("with {name}, the code is larger than {} (`limits.code`)", self.limits.code));
        }
        Ok(bytes)
    }

    fn pin(&mut self, file: &Path, digest: blake3::Hash) {
        self.pins.insert(file.to_string_lossy().into_owned(), digest.to_string());
    }
}

impl Library {
    /// `sandbox` is called only if the plan has a script.
    pub async fn load(
        plan: &Plan,
        tree: &dyn CodeTree,
        limits: &Limits,
        cache: &Path,
        sandbox: impl FnOnce() -> Result<Arc<Sandbox>, Diagnostic>,
    ) -> Result<Self, Diagnostic> {
        let mut reader = Reader { tree, limits, bytes: 0, pins: Pins::new() };
        for (file, source) in &plan.sources {
            reader.pin(file, blake3::hash(source.text().as_bytes()));
        }
        if plan.code.is_empty() {
            return Ok(Self { sandbox: None, loaded: Vec::new(), pins: reader.pins });
        }
        let sandbox = sandbox()?;
        let mut javascript = javascript::Modules::default();
        let mut python = python::Python::new(&sandbox, cache);
        let mut interpreters: HashMap<Language, Program> = HashMap::new();
        let mut loaded = Vec::with_capacity(plan.code.len());
        for code in &plan.code {
            let (script, interpreter) = match (code.language, &code.origin) {
                (Language::WebAssembly, CodeOrigin::File(file)) => {
                    loaded.push(Loaded { program: component(&sandbox, &mut reader, code, file).await?, script: None });
                    continue;
                }
                (Language::JavaScript, _) => (javascript.script(&mut reader, code)?, javascript::interpreter),
                _ => {
                    loaded.push(python.load(&mut reader, code).await?);
                    continue;
                }
            };
            let program = match interpreters.get(&code.language) {
                Some(program) => program.clone(),
                None => {
                    let program = sandbox.load(interpreter()).await;
                    let program =
                        program.map_err(|error| code.place.error(format!("cannot load the interpreter: {error}")))?;
                    interpreters.entry(code.language).or_insert(program).clone()
                }
            };
            loaded.push(Loaded { program, script: Some(script) });
        }
        Ok(Self { sandbox: Some(sandbox.clone()), loaded, pins: reader.pins })
    }

    pub fn pins(&self) -> &Pins {
        &self.pins
    }

    pub(crate) fn get(&self, id: CodeId) -> (&Sandbox, &Loaded) {
        (self.sandbox.as_ref().expect("a plan with code has a sandbox"), &self.loaded[id.0])
    }
}

async fn component(
    sandbox: &Sandbox,
    reader: &mut Reader<'_>,
    code: &Code,
    file: &Path,
) -> Result<Program, Diagnostic> {
    let bytes = stepwell_sandbox::Code::new(reader.read(file).map_err(|message| code.place.error(message))?);
    reader.pin(file, bytes.digest().into());
    sandbox
        .load(bytes)
        .await
        .map_err(|error| code.place.error(format!("cannot run {}: {error}", reader.tree.name(file))))
}
