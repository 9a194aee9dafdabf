//! Why there is no interpreter.

use std::io;
use std::path::PathBuf;

use stepwell_sandbox::LoadError;

#[derive(Debug, thiserror::Error)]
pub enum SetupError {
    #[error("setting up Python needs `python3`, which cannot be started: {0}")]
    NoPython(io::Error),
    #[error("setting up Python needs a virtual environment, which `python3` cannot make:\n{0}")]
    NoEnvironment(String),
    #[error("setting up Python needs {tool}, which pip cannot install:\n{0}", tool = crate::sources::TOOL)]
    NoTool(String),
    #[error("cannot build the Python interpreter:\n{0}")]
    Build(String),
    #[error("cannot set up Python in {}: {cause}", folder.display())]
    Folder { folder: PathBuf, cause: io::Error },
    #[error("it is damaged, or not what `stepwell setup python --export` writes in this version of Stepwell")]
    Foreign,
    #[error("cannot load the Python interpreter: {0}")]
    Load(#[from] LoadError),
}

impl SetupError {
    pub fn hint(&self) -> Option<String> {
        let cure = match self {
            Self::NoPython(_) => "install Python 3",
            Self::NoEnvironment(_) => "install Python's venv module (python3-venv on Debian and Ubuntu)",
            Self::NoTool(_) => "check the network and pip's settings",
            Self::Folder { .. } => return Some("set STEPWELL_CACHE to a folder that only you can write".into()),
            Self::Build(_) | Self::Foreign | Self::Load(_) => return None,
        };
        Some(format!(
            "{cure}, or run `stepwell setup python --export FILE` on another machine \
             and `stepwell setup python --from FILE` on this one"
        ))
    }
}
