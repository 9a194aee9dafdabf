//! What must hold of the package before it may run.

use stepwell_model::Diagnostic;
use stepwell_model::plan::Package;

#[derive(Clone, Default)]
pub struct Checks {
    /// Up to three numbers.
    version: Vec<i32>,
    pub package_id: Option<String>,
    pub version_id: Option<String>,
    pub signed: bool,
    pub no_warnings: bool,
}

impl Checks {
    pub fn set_version(&mut self, fields: &[String]) -> Result<(), &'static str> {
        let numbers: Option<Vec<i32>> = fields.iter().map(|field| field.trim().parse().ok()).collect();
        self.version = numbers.filter(|numbers| numbers.len() <= 3).ok_or("it takes major[;minor[;build]]")?;
        Ok(())
    }

    pub fn verify(&self, package: &Package) -> Result<(), Diagnostic> {
        let differs = |what: &str, own: &str, wanted: &str| {
            Err(Diagnostic::new(format!("the package's {what} is {own}, not {wanted}")))
        };
        let dotted = |numbers: &[i32]| numbers.iter().map(i32::to_string).collect::<Vec<_>>().join(".");
        if self.version.is_empty() && self.package_id.is_none() && self.version_id.is_none() {
            return Ok(());
        }
        let (version, id, version_id) = (package.version, package.guid(), package.version_guid());
        if !version.starts_with(&self.version) {
            return differs("version", &dotted(&version), &dotted(&self.version));
        }
        for (what, own, wanted) in [("ID", id, &self.package_id), ("version ID", version_id, &self.version_id)] {
            if let Some(wanted) = wanted.as_deref().filter(|wanted| !same_guid(wanted, &own)) {
                return differs(what, &own, wanted);
            }
        }
        Ok(())
    }
}

pub fn same_guid(one: &str, other: &str) -> bool {
    one.trim_matches(['{', '}']).eq_ignore_ascii_case(other.trim_matches(['{', '}']))
}
