//! Chains that branch from one source, or merge. They run in turn, which must give the rows that one pass gave.

use std::collections::HashSet;

use super::chains::Chain;
use super::components::Kind;
use crate::import::expression::Setting;
use crate::import::tasks::sql_text;
use crate::import::translator::Converted;

/// What a chain does in databases.
#[derive(Default)]
pub struct Footprint {
    /// Of its source and its lookups. Empty for one that is not known.
    queries: Vec<String>,
    pub table: Option<Setting>,
}

impl Footprint {
    /// `saved` is what an expression last gave in the designer.
    pub fn add_query(&mut self, sql: &Setting, saved: &str) {
        self.queries.push(if let Setting::Fixed(text) = sql { text } else { saved }.to_owned());
    }
}

/// Whether any two have a component in common.
pub fn are_joined(chains: &[Chain<'_>]) -> bool {
    let mut seen = HashSet::new();
    !chains.iter().flat_map(Chain::components).all(|component| seen.insert(component.element.number()))
}

pub fn check(chains: &[Chain<'_>], footprints: &[Footprint]) -> Converted<()> {
    let (mut written, mut files) = (HashSet::new(), HashSet::new());
    let (mut sources, mut reread) = (HashSet::new(), HashSet::new());
    reread.extend(chains.iter().map(|chain| chain.source.element.number()).filter(|own| !sources.insert(*own)));
    for (chain, Footprint { queries, table }) in chains.iter().zip(footprints) {
        let refuse = |cause: &str| Err(format!("its rows branch or merge, and {cause}").into());
        let mut merged = chain.components().skip_while(|component| component.kind != Kind::UnionAll);
        if let Some(total) = merged.find(|component| matches!(component.kind, Kind::RowCount | Kind::Recordset)) {
            return refuse(&format!("{} takes those of several chains", total.name()));
        }
        if chain.rejects.is_some_and(|file| !files.insert(file.element.number())) {
            return refuse("several chains would write one file of bad rows");
        }
        let is_reread = reread.contains(&chain.source.element.number());
        for sql in queries {
            if sql.is_empty() {
                return refuse("a query is computed");
            }
            if is_reread && !sql_text::is_repeatable(sql) {
                return refuse(&format!("{} may give other rows when it is read again", chain.source.name()));
            }
            if let Some(table) = sql_text::names(sql).find(|name| written.contains(name)) {
                return refuse(&format!("one chain reads the table {table}, which another writes"));
            }
        }
        match table {
            Some(Setting::Fixed(table)) => written.extend(sql_text::names(table).last()),
            Some(Setting::Computed(_)) => return refuse("a table's name is computed"),
            None => {}
        }
    }
    Ok(())
}
