//! A new package with one task, its test, and what an editor needs.

use std::path::Path;

use stepwell_model::Diagnostic;

use crate::bundle::{Bundle, Existing, embedded};

#[derive(Debug)]
pub struct Language {
    pub name: &'static str,
    /// The file to edit.
    pub task: &'static str,
    /// The file that the step runs.
    script: &'static str,
    /// Embedded folders, and where each goes.
    sdk: &'static [(&'static str, &'static str)],
    build: &'static [&'static str],
}

pub static LANGUAGES: &[Language] = &[
    Language { name: "js", task: "task.js", script: "task.js", sdk: &[("js", "sdk/")], build: &[] },
    // Type checkers find a stub beside the script without being told.
    Language { name: "python", task: "task.py", script: "task.py", sdk: &[("python", "")], build: &[] },
    Language {
        name: "rust",
        task: "src/lib.rs",
        script: "target/wasm32-wasip2/release/step.wasm",
        sdk: &[("rust", "sdk/rust/"), ("wit", "wit/")],
        build: &["rustup target add wasm32-wasip2", "cargo build --release"],
    },
    Language { name: "c", task: "main.c", script: "task.wasm", sdk: &[("c", "sdk/")], build: &["make"] },
];

impl Language {
    /// Gives the commands to type next.
    pub fn scaffold(&self, folder: &Path) -> Result<Vec<String>, Diagnostic> {
        let whole = std::path::absolute(folder).unwrap_or_default();
        let name = whole.file_name().and_then(|name| name.to_str());
        let name = name.filter(|name| !name.trim().is_empty() && !name.starts_with('@')).ok_or_else(|| {
            Diagnostic::new(format!("`{}` does not end in a name that a package can have", folder.display()))
        })?;
        let mut bundle = self.sdk.iter().fold(Bundle::default(), |all, (from, to)| all.with_folder(from, to));
        bundle.add("sdk/package.schema.json", format!("{:#}\n", stepwell_model::schema()));
        let own = format!("templates/{}", self.name);
        for (path, content) in embedded("templates/common").chain(embedded(&own)) {
            let text = String::from_utf8_lossy(content).replace("SCRIPT_FILE", self.script);
            // Under their real names, some templates would take effect in this repository.
            let path = path.trim_end_matches(".in").replace("dot-", ".");
            bundle.add(path, text.replace("PACKAGE_NAME", &serde_json::Value::from(name).to_string()));
        }
        bundle.write(folder, Existing::Refuse)?;

        let enter = format!("cd {}", shlex::try_quote(&folder.to_string_lossy()).unwrap_or_default());
        let then = self.build.iter().chain(&["stepwell test", "stepwell run package.yaml --watch"]);
        Ok(std::iter::once(enter).chain(then.map(ToString::to_string)).collect())
    }
}
