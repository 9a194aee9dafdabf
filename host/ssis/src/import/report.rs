//! What a person must know, or do, after an import.

use std::fmt;

use indexmap::{IndexMap, IndexSet};

use super::secrets::Secrets;
use super::yaml::needs_escape;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Topic {
    Port,
    Path,
    Login,
    Secret,
    Setting,
    Difference,
}

impl Topic {
    pub const ALL: [Self; 6] = [Self::Port, Self::Path, Self::Login, Self::Secret, Self::Setting, Self::Difference];

    fn title(self) -> &'static str {
        match self {
            Self::Port => "Needs porting",
            Self::Path => "Windows paths to replace",
            Self::Login => "Logins to give in a proxy",
            Self::Secret => "Values that were encrypted or are left out",
            Self::Setting => "Other values to fill in",
            Self::Difference => "Differences from SSIS",
        }
    }
}

/// Of the places that share a finding.
const MOST_LISTED: usize = 5;

#[derive(Clone, Debug)]
pub struct Finding {
    pub topic: Topic,
    /// A step's path, or a connection or variable with its name.
    pub place: String,
    pub text: String,
}

/// The findings for one file.
#[derive(Clone, Debug)]
pub struct Section {
    pub title: String,
    pub findings: Vec<Finding>,
}

impl Section {
    pub(super) fn new(title: String, mut findings: Vec<Finding>, secrets: &Secrets) -> Self {
        let shown = |text: &str| secrets.hide(text).replace(needs_escape, " ");
        for finding in &mut findings {
            (finding.place, finding.text) = (shown(&finding.place), shown(&finding.text));
        }
        Self { title: shown(&title), findings }
    }

    pub fn count(&self, topic: Topic) -> usize {
        self.findings.iter().filter(|finding| finding.topic == topic).count()
    }
}

impl fmt::Display for Section {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title)?;
        for topic in Topic::ALL {
            let mut grouped: IndexMap<&str, IndexSet<&str>> = IndexMap::new();
            for finding in self.findings.iter().filter(|finding| finding.topic == topic) {
                grouped.entry(&finding.text).or_default().insert(&finding.place);
            }
            if !grouped.is_empty() {
                writeln!(f, "\n  {}", topic.title())?;
            }
            for (text, places) in grouped {
                let listed = if topic == Topic::Difference { MOST_LISTED } else { places.len() };
                places.iter().take(listed).try_for_each(|place| writeln!(f, "    {place}"))?;
                if places.len() > listed {
                    writeln!(f, "    and {} more", places.len() - listed)?;
                }
                writeln!(f, "        {text}")?;
            }
        }
        Ok(())
    }
}
