//! From text to a checked tree.

mod lexer;
mod literal;
mod parser;
mod type_name;

pub(crate) use parser::Parser;
