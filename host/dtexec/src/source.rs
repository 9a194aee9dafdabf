//! Which package is meant.

use std::path::{Path, PathBuf};

#[derive(Clone, Default)]
pub struct Source {
    pub file: Option<PathBuf>,
    pub project: Option<PathBuf>,
    pub package: Option<String>,
    /// The value of `/ISServer`.
    pub deployed: Option<String>,
}

impl Source {
    pub fn check(&self) -> Result<(), &'static str> {
        let given = [self.file.is_some(), self.project.is_some(), self.deployed.is_some()];
        match given.into_iter().filter(|given| *given).count() {
            _ if self.project.is_some() != self.package.is_some() => Err("/Project and /Package go together"),
            _ if self.file.as_deref().is_some_and(|file| has_ending(file, "ispac")) => {
                Err("an .ispac holds a project; give it as /Project, with a /Package")
            }
            0 => Err("name a package with /File, /ISServer, or /Project and /Package; /? lists the options"),
            2.. => Err("/File, /ISServer and /Project exclude one another"),
            _ => Ok(()),
        }
    }

    fn archive(&self) -> Option<&Path> {
        self.project.as_deref().filter(|project| has_ending(project, "ispac") && !project.is_dir())
    }

    /// The project's folder.
    pub fn root(&self) -> Option<PathBuf> {
        let project = self.project.as_deref().filter(|_| self.archive().is_none())?;
        Some(if project.is_file() { Path::new(".").join(project).parent()?.to_owned() } else { project.to_owned() })
    }

    /// In the order to try them: in a project, `Load.dtsx` also finds the `Load.yaml` that was imported from it.
    pub fn candidates(&self) -> Vec<PathBuf> {
        if let Some((archive, name)) = self.archive().zip(self.package.as_ref()) {
            return vec![stepwell_ssis::import::in_archive(archive, name)];
        }
        let named = match (&self.deployed, self.root().zip(self.package.as_ref())) {
            (Some(path), _) => {
                let path = path.replace('\\', "/");
                let path = path.trim_start_matches('/');
                format!("catalog:{}", crate::parse::strip_prefix(path, "SSISDB/").unwrap_or(path)).into()
            }
            (None, Some((root, name))) => root.join(name.replace('\\', "/")),
            (None, None) => return self.file.iter().cloned().collect(),
        };
        let imported =
            if has_ending(&named, "dtsx") { named.with_extension("yaml") } else { named.with_added_extension("yaml") };
        vec![named, imported]
    }
}

fn has_ending(file: &Path, ending: &str) -> bool {
    file.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending))
}
