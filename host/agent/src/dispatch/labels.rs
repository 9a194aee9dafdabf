//! What a worker has, and work asks for.

use stepwell_catalog::{Catalog, WorkerState};

const LONGEST: usize = 64;

/// In order, and each once.
#[derive(Clone, Debug, Default)]
pub struct Labels(Vec<String>);

impl Labels {
    pub fn new(mut labels: Vec<String>) -> Result<Labels, String> {
        let allowed = |c: char| c.is_alphanumeric() || "-_.:=/".contains(c);
        let is_wrong = |label: &&String| !(1..=LONGEST).contains(&label.chars().count()) || !label.chars().all(allowed);
        if let Some(wrong) = labels.iter().find(is_wrong) {
            return Err(format!(
                "{wrong:?} is not a label: that has 1 to {LONGEST} letters, digits or any of - _ . : = /"
            ));
        }
        labels.sort();
        labels.dedup();
        Ok(Labels(labels))
    }

    /// Says so if no live worker could take work with these labels.
    pub(crate) fn lack(&self, catalog: &Catalog) -> stepwell_catalog::Result<Option<String>> {
        let mut ready = catalog.workers()?.into_iter().filter(|worker| worker.state == WorkerState::Ready);
        Ok((!ready.any(|worker| self.iter().all(|label| worker.labels.contains(label)))).then(|| match &self[..] {
            [] => "no worker is running; start one with `stepwell worker`".into(),
            [label] => format!("no live worker has the label {label}"),
            labels => format!("no live worker has the labels {}", labels.join(", ")),
        }))
    }
}

impl std::ops::Deref for Labels {
    type Target = [String];

    fn deref(&self) -> &[String] {
        &self.0
    }
}
