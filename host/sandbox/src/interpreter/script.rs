//! Hands an interpreter its script, from memory: it never sees the folder that the code came from.

use std::collections::HashMap;
use std::sync::Arc;

use wasmtime::component::Linker;
use wasmtime::{Result, StoreContextMut, format_err};

use super::bindings::script;
use crate::host::Host;

/// What an interpreter is handed.
#[derive(Clone, Debug)]
pub struct Script {
    /// The name of the module to run.
    pub entry: Arc<str>,
    /// By the name that errors show, such as `tasks/load.js`.
    pub modules: Arc<HashMap<String, Module>>,
}

#[derive(Clone, Debug)]
pub struct Module {
    pub source: Arc<str>,
    /// Where the source starts in the file of that name: 1, unless it is written within a package.
    pub first_line: usize,
    /// For each specifier that it imports, the name of that module.
    pub imports: HashMap<String, String>,
}

/// QuickJS's name for evaluated source, and the prelude's specifier for the entry module.
const EVALUATED: &str = "<input>";
const ENTRY_PREFIX: &str = "entry:";

impl Script {
    fn resolve(&self, importer: &str, specifier: &str) -> Option<&str> {
        if specifier.strip_prefix(ENTRY_PREFIX) == Some(&self.entry) {
            return Some(&self.entry);
        }
        let importer = if importer == EVALUATED { &self.entry } else { importer };
        self.modules.get(importer)?.imports.get(specifier).map(String::as_str)
    }
}

impl Host {
    fn module(&self, name: &str) -> Option<&Module> {
        self.script.as_ref()?.modules.get(name)
    }
}

impl script::Host for Host {
    fn entry(&mut self) -> Result<(String, String)> {
        let entry = self.script.as_ref().and_then(|script| script.modules.get_key_value(&*script.entry));
        let (name, module) = entry.ok_or_else(|| format_err!("the task asked for a script, and was given none"))?;
        Ok((name.clone(), (*module.source).to_owned()))
    }

    fn locate(&mut self, name: String, line: u32) -> Result<Option<String>> {
        Ok(self.module(&name).map(|module| format!("{name}:{}", module.first_line + line.saturating_sub(1) as usize)))
    }
}

/// The interface through which componentize-qjs's runtime serves `import`.
pub fn link_module_loader(linker: &mut Linker<Host>) -> Result<()> {
    let answer =
        |text: Option<&str>| Ok((text.map(str::to_owned).ok_or_else(|| "it was not read with the script".to_owned()),));
    let mut loader = linker.instance("local:init/module-loader")?;
    loader.func_wrap("resolve", move |store: StoreContextMut<Host>, (importer, specifier): (String, String)| {
        answer(store.data().script.as_ref().and_then(|script| script.resolve(&importer, &specifier)))
    })?;
    loader.func_wrap("load", move |store: StoreContextMut<Host>, (name,): (String,)| {
        answer(store.data().module(&name).map(|module| &*module.source))
    })
}
