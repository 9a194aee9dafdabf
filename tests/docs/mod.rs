//! The manual is true: its examples run, its command lines parse, and its links lead somewhere.
//!
//! Every fenced block is tested, or says why it is not. [`markdown::MARKS`] explains how.

mod command_lines;
mod definitions;
mod index;
mod markdown;
mod scripts;
mod walkthroughs;

/// Shows all that is wrong at once, since a page seldom has just one mistake.
#[track_caller]
fn report(problems: impl IntoIterator<Item = String>) {
    let problems: Vec<_> = problems.into_iter().collect();
    assert!(problems.is_empty(), "{}\n\n{}", problems.join("\n\n"), markdown::MARKS);
}
