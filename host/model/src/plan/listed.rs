//! Declarations in their order, which can also be found by name.

use std::collections::HashMap;
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, OnceLock};

use super::{Connection, Variable};

/// Up to so many, a search is quicker than building an index.
const FEW: usize = 16;

pub trait Named {
    fn name(&self) -> &str;
}

impl Named for Variable {
    fn name(&self) -> &str {
        &self.name
    }
}

impl Named for Connection {
    fn name(&self) -> &str {
        &self.name
    }
}

/// No two have one name, and an item that is changed in place must keep its own.
#[derive(Debug)]
pub struct Listed<T> {
    items: Vec<Arc<T>>,
    positions: OnceLock<Arc<HashMap<Box<str>, usize>>>,
}

impl<T: Named> Listed<T> {
    pub fn position(&self, name: &str) -> Option<usize> {
        if self.len() <= FEW {
            return self.iter().position(|item| item.name() == name);
        }
        let index = || Arc::new(self.iter().map(|item| item.name().into()).zip(0..).collect());
        self.positions.get_or_init(index).get(name).copied()
    }

    pub fn named(&self, name: &str) -> Option<&Arc<T>> {
        self.position(name).map(|at| &self[at])
    }
}

impl<T> Default for Listed<T> {
    fn default() -> Self {
        Self::from_iter([])
    }
}

impl<T> FromIterator<Arc<T>> for Listed<T> {
    fn from_iter<I: IntoIterator<Item = Arc<T>>>(items: I) -> Self {
        Self { items: items.into_iter().collect(), positions: OnceLock::new() }
    }
}

impl<T> Deref for Listed<T> {
    type Target = [Arc<T>];

    fn deref(&self) -> &[Arc<T>] {
        &self.items
    }
}

impl<T> DerefMut for Listed<T> {
    fn deref_mut(&mut self) -> &mut [Arc<T>] {
        &mut self.items
    }
}

impl<'a, T> IntoIterator for &'a Listed<T> {
    type Item = &'a Arc<T>;
    type IntoIter = std::slice::Iter<'a, Arc<T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut Listed<T> {
    type Item = &'a mut Arc<T>;
    type IntoIter = std::slice::IterMut<'a, Arc<T>>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.iter_mut()
    }
}

impl Listed<Variable> {
    /// Of parameters in `namespace`, such as `$Package`. The name may lack that, or just its `$`.
    pub fn parameter(&self, namespace: &str, name: &str) -> Option<usize> {
        let short = match name.split_once("::") {
            Some((own, short)) => [namespace, &namespace[1..]].contains(&own).then_some(short)?,
            None => name,
        };
        self.position(&format!("{namespace}::{short}"))
    }
}
