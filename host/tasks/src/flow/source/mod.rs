//! Where rows come from. A script as a source is in `transform::script`.

mod csv;
mod fields;
mod json_lines;
mod query;
mod text;
