use std::marker::PhantomData;
use std::rc::Rc;

use super::row::Fetched;
use super::{FromRow, Row};
use crate::Fault;
use crate::dts::sql::{Cursor, PackedRows};

/// The rows of a query. Dropping it ends the query.
pub struct Rows<T = Row> {
    /// `None` after the last row or an error.
    cursor: Option<Cursor>,
    /// The next row to give, which may lie just past the end of its batch.
    next: Row,
    item: PhantomData<fn() -> T>,
}

impl<T> Rows<T> {
    pub(super) fn new(cursor: Cursor) -> Self {
        let packed = PackedRows { kinds: Vec::new(), slots: Vec::new(), text: String::new(), bytes: Vec::new() };
        let fetched = Rc::new(Fetched { columns: cursor.columns().into(), packed });
        Self { cursor: Some(cursor), next: Row { fetched, first: 0 }, item: PhantomData }
    }

    /// The columns' names, in order.
    pub fn columns(&self) -> &[String] {
        self.next.columns()
    }

    /// False if no row is left.
    #[cold]
    fn fetch(&mut self) -> Result<bool, Fault> {
        let Some(cursor) = self.cursor.take() else { return Ok(false) };
        let packed = cursor.next_packed()?;
        if packed.kinds.is_empty() {
            return Ok(false);
        }
        self.cursor = Some(cursor);
        self.next = Row { fetched: Rc::new(Fetched { columns: self.next.fetched.columns.clone(), packed }), first: 0 };
        Ok(true)
    }
}

impl<T: FromRow> Iterator for Rows<T> {
    type Item = Result<T, Fault>;

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        if self.next.first == self.next.fetched.packed.kinds.len() {
            match self.fetch() {
                Ok(true) => {}
                Ok(false) => return None,
                Err(fault) => return Some(Err(fault)),
            }
        }
        let item = T::from_row(&self.next);
        self.next.first += self.next.columns().len();
        Some(item)
    }
}
