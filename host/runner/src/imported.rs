//! A .dtsx that is run as it is: translated in memory, with nothing written.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use stepwell_model::Diagnostic;
use stepwell_ssis::import::{self, Topic};

#[derive(Default)]
pub(crate) struct Imported {
    /// The YAML that stands in for each file.
    pub files: HashMap<PathBuf, String>,
    pub warning: Option<Diagnostic>,
}

impl Imported {
    /// Empty unless `package` is a .dtsx. `root` is where `project.yaml` is looked for.
    pub fn of(package: &Path, root: &Path) -> Result<Self, Diagnostic> {
        if !import::is_package(package) {
            return Ok(Self::default());
        }
        let import = import::import(package)?;
        let count = Topic::ALL.into_iter().map(|topic| import.count(topic)).sum::<usize>();
        let warning = (count > 0).then(|| {
            let name = package.file_name().unwrap_or_default().display();
            let warning = Diagnostic::new(format!("{name} is translated from SSIS, and its report is not empty"));
            warning
                .hint("`stepwell import` prints the report, and writes the YAML whose lines messages show")
                .into_warning()
        });
        let place = |name: &str| match name {
            _ if import.packages.iter().any(|own| own == name) => package.to_owned(),
            "project.yaml" => root.join(name),
            _ => package.with_file_name(name),
        };
        Ok(Self { files: import.files.iter().map(|(name, text)| (place(name), text.clone())).collect(), warning })
    }
}
