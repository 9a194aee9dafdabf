//! What is done to rows on their way.

mod expression;
mod lookup;
mod script;
mod typed;
