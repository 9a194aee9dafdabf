//! `lookup`: a query's rows, held in memory by key.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::io::Write;

use stepwell_access::AccessError;
use stepwell_access::sql::{Batch, Cell};
use stepwell_expr::ValueType;
use stepwell_model::Failure;
use stepwell_model::plan::flow::{Lookup, Missing};

use crate::flow::coerce::Scratch;
use crate::flow::column::{Column, Index};
use crate::flow::pipe::{Pipe, Row, each_row};
use crate::flow::rejects::Bad;
use crate::flow::{Assembly, failure};

/// About what the index takes for a row, besides a copy of its key.
const INDEX_ENTRY: usize = 96;

#[derive(Default)]
pub(in crate::flow) struct Fetched {
    columns: Vec<Column>,
    batches: Vec<Batch>,
}

#[derive(Clone, Copy)]
struct Found {
    batch: u32,
    row: u32,
    /// Another row has the same key, and other values to take.
    is_ambiguous: bool,
}

impl Assembly<'_> {
    pub(in crate::flow) async fn fetch(&self, lookup: &Lookup) -> Result<Fetched, Failure> {
        let (_database, mut cursor, columns, mut next) = self.open(&lookup.query).await?;
        // Each lookup gets an equal part, so that more of them take no more memory.
        let lookups =
            self.task.transforms.iter().filter(|one| matches!(one, stepwell_model::plan::flow::Transform::Lookup(_)));
        let (most, mut size, mut batches) = (self.shared.limits.sql_memory, 0, Vec::new());
        let share = most.bytes() / lookups.count();
        while let Some(batch) = next {
            size += 2 * batch.size() + INDEX_ENTRY * batch.rows();
            if size > share {
                let what = format!("the flow's lookups need more than {most} of memory: select fewer rows or columns");
                return Err(AccessError::limit(what, "sql_memory").into());
            }
            batches.push(batch);
            next = cursor.next().await?;
        }
        Ok(Fetched { columns, batches })
    }

    pub(in crate::flow) fn lookup(&self, input: Pipe, lookup: &Lookup, fetched: Fetched) -> Result<Pipe, Failure> {
        let fetched_names = Index::of(&fetched.columns);
        let theirs = |pairs: &[(String, String)]| {
            let find =
                |(own, name): &(String, String)| Ok((own.clone(), fetched_names.find(name, "the lookup's query")?));
            pairs.iter().map(find).collect::<Result<Vec<_>, String>>().map_err(failure)
        };
        let (matches, take, missing) = (theirs(&lookup.matches)?, theirs(&lookup.take)?, lookup.missing);
        each_row(&self.shared, input, move |given| {
            let mut names = Index::of(given);
            let own = matches.iter().map(|(name, _)| names.named_by("match", name)).collect::<Result<Vec<_>, _>>()?;
            let (mut columns, mut taken) = (given.to_vec(), vec![None; given.len()]);
            for (name, from) in &take {
                let at = names.put(&mut columns, Column { name: name.clone(), ..fetched.columns[*from].clone() });
                taken.resize(columns.len(), None);
                taken[at] = Some(*from);
            }
            let mut key = Key::new(matches.iter().map(|(_, at)| fetched.columns[*at].value_type));
            let index = fetched.index(&mut key, &matches, &take);
            Ok((columns, move |row: Row<'_>, out: &mut Batch| {
                let found =
                    key.of(own.iter().map(|at| (row.cell(*at), &row.columns()[*at]))).and_then(|key| index.get(key));
                let bad = |reason: &str| Err(Bad::value(&row.columns()[own[0]], row.cell(own[0]), reason));
                if found.is_none() {
                    key.check_doubts(row, &own)?;
                }
                match (found, missing) {
                    (Some(Found { is_ambiguous: true, .. }), _) => {
                        return bad("the lookup has several rows for it, which differ");
                    }
                    (None, Missing::Reject) => return bad("the lookup has no row for it"),
                    (None, Missing::Drop) => return Ok(false),
                    _ => {}
                }
                for (at, from) in taken.iter().enumerate() {
                    out.push(from.map_or_else(
                        || row.cell(at),
                        |from| found.map_or(Cell::Null, |found| fetched.cell(*found, from)),
                    ));
                }
                Ok(true)
            }))
        })
    }
}

impl Fetched {
    fn cell(&self, found: Found, column: usize) -> Cell<'_> {
        self.batches[found.batch as usize].cell(found.row as usize * self.columns.len() + column)
    }

    fn index(&self, key: &mut Key, matches: &[(String, usize)], take: &[(String, usize)]) -> HashMap<Box<[u8]>, Found> {
        let mut index = HashMap::with_capacity(self.batches.iter().map(Batch::rows).sum());
        for (rows, batch) in self.batches.iter().zip(0..) {
            for found in (0..).take(rows.rows()).map(|row| Found { batch, row, is_ambiguous: false }) {
                let Some(key) = key.of(matches.iter().map(|(_, at)| (self.cell(found, *at), &self.columns[*at])))
                else {
                    continue;
                };
                match index.entry(key.into()) {
                    Entry::Vacant(place) => _ = place.insert(found),
                    Entry::Occupied(mut place) => {
                        let first: &mut Found = place.get_mut();
                        first.is_ambiguous |=
                            take.iter().any(|(_, at)| self.cell(*first, *at) != self.cell(found, *at));
                    }
                }
            }
        }
        index
    }
}

/// Spells values so that equal ones are spelt alike, in the types of the query's columns.
struct Key {
    types: Vec<ValueType>,
    spelt: Vec<u8>,
    scratch: Scratch,
}

impl Key {
    fn new(types: impl Iterator<Item = Option<ValueType>>) -> Self {
        let types = types.map(|of| of.unwrap_or(ValueType::String)).collect();
        Self { types, spelt: Vec::new(), scratch: Scratch::default() }
    }

    /// Text that could be either of two numbers must not pass for a key without a match.
    fn check_doubts(&self, row: Row<'_>, own: &[usize]) -> Result<(), Bad> {
        for (at, _) in own.iter().zip(&self.types).filter(|(_, to)| to.is_number()) {
            let column = &row.columns()[*at];
            if let (Some(notation), cell @ Cell::Text(text)) = (column.notation, row.cell(*at))
                && notation.is_ambiguous(text.trim())
            {
                return Err(Bad::value(column, cell, notation.refusal(text.trim())));
            }
        }
        Ok(())
    }

    /// None for what matches nothing: null, or a value that is not of the type.
    fn of<'a>(&mut self, values: impl Iterator<Item = (Cell<'a>, &'a Column)>) -> Option<&[u8]> {
        self.spelt.clear();
        for ((cell, column), to) in values.zip(&self.types) {
            match self.scratch.coerce(cell, column, *to).ok()? {
                Cell::Null => return None,
                Cell::Int64(number) => self.spelt.extend(number.to_le_bytes()),
                Cell::Decimal(text) if text.contains('.') => {
                    self.spelt.extend(text.trim_end_matches('0').trim_end_matches('.').as_bytes())
                }
                Cell::Text(text) | Cell::Decimal(text) | Cell::DateTime(text) => self.spelt.extend(text.as_bytes()),
                other => write!(self.spelt, "{}", other.to_value()).ok()?,
            }
            // No text holds this byte.
            self.spelt.push(0xFF);
        }
        Some(&self.spelt)
    }
}
