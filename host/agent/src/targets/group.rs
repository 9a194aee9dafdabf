//! A target group: what it includes, and what it excludes, which wins.

use std::path::Path;

use globset::{GlobBuilder, GlobMatcher};
use schemars::JsonSchema;
use serde::Deserialize;
use stepwell_access::{Access, Refusal};
use stepwell_model::{Source, Spanned};

use super::address::{Address, Reach, real_path};
use crate::job::{Checked, Text};

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Group")]
pub(crate) struct GroupEntry {
    pub name: Option<String>,
    #[serde(rename = "description")]
    _description: Option<String>,
    include: Vec<Spanned<MemberEntry>>,
    exclude: Option<Vec<Spanned<MemberEntry>>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "Member")]
struct MemberEntry {
    server: Option<Text>,
    database: Option<Text>,
    run_as: Option<String>,
}

#[derive(Clone, Default)]
pub(crate) struct Group {
    pub include: Vec<Member>,
    pub(super) exclude: Vec<Member>,
}

#[derive(Clone)]
pub(crate) struct Member {
    pub(super) address: Address,
    /// A server or a pattern.
    pub(super) is_many: bool,
    pub(super) run_as: Option<String>,
    /// Of a pattern, for the part after its fixed folders.
    matcher: Option<GlobMatcher>,
}

impl Group {
    pub fn check(entry: Spanned<GroupEntry>, source: &Source, base: &Path) -> Checked<Self> {
        let members = |entries: Vec<Spanned<MemberEntry>>| {
            entries.into_iter().map(|entry| Member::check(entry, source, base)).collect::<Checked<Vec<_>>>()
        };
        Ok(Self { include: members(entry.value.include)?, exclude: members(entry.value.exclude.unwrap_or_default())? })
    }

    /// The members of `exclude` that cover a database, or with `whole_server` all on its server.
    pub(super) fn exclusions(&self, address: &Address, whole_server: bool) -> Vec<&Address> {
        let covers = |member: &&Member| {
            let is_server = member.is_many && member.address.endpoint.is_some();
            (is_server && member.address.gate() == address.gate()) || (!whole_server && member.names(address))
        };
        self.exclude.iter().filter(covers).map(|member| &member.address).collect()
    }
}

impl Member {
    fn check(entry: Spanned<MemberEntry>, source: &Source, base: &Path) -> Checked<Self> {
        let (text, is_server) = match (&entry.server, &entry.database) {
            (Some(server), None) => (server, true),
            (None, Some(database)) => (database, false),
            _ => return Err(source.error(&entry, "a member has exactly one of `server` and `database`")),
        };
        let address = Address::check(text, source, base)?;
        match &address.endpoint {
            None if is_server => return Err(source.error(text, "SQLite has no server; give its files as `database`")),
            Some(endpoint) if !is_server && endpoint.database().is_empty() => {
                return Err(source.error(text, "this names no database").hint("for all on the server, use `server`"));
            }
            _ => {}
        }
        let glob = address.pattern().map(|(_, rest)| GlobBuilder::new(rest).literal_separator(true).build());
        let glob = glob.transpose().map_err(|error| source.error(text, error.to_string()))?;
        let (is_many, matcher) = (is_server || glob.is_some(), glob.map(|glob| glob.compile_matcher()));
        Ok(Self { address, is_many, run_as: entry.value.run_as, matcher })
    }

    fn names(&self, database: &Address) -> bool {
        let (Some((fixed, _)), Some(matcher)) = (self.address.pattern(), &self.matcher) else {
            return self.address.key == database.key;
        };
        // By where the file is, and by where a link to it is.
        let folder = real_path(&self.address.base, fixed);
        let written =
            database.written.strip_prefix("sqlite:").map(|path| stepwell_model::resolve(&database.base, path));
        let mut paths = written.iter().map(|path| path.as_path()).chain([Path::new(&database.key)]);
        paths.any(|path| path.strip_prefix(&folder).is_ok_and(|rest| matcher.is_match(rest)))
    }

    /// `run_as` is the step's.
    pub fn permit(&self, access: &Access, run_as: Option<&str>) -> Result<Reach, Refusal> {
        self.address.reach(access, self.run_as.as_deref().or(run_as))
    }
}
