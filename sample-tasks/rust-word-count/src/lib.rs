//! Counts the words of a file, and finds the commonest.

use std::collections::BTreeMap;

use stepwell_sdk::{ProgressIterator, Result, events, variables};

stepwell_sdk::task!(count_words);

fn count_words() -> Result<usize> {
    let file: String = variables::get("$Package::File")?;
    let text = std::fs::read_to_string(format!("/texts/{file}"))?.to_lowercase();
    let words: Vec<&str> = text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).collect();

    let mut counts = BTreeMap::<&str, usize>::new();
    for word in words.iter().progress("Counting").every_percent(10) {
        *counts.entry(word).or_default() += 1;
    }

    match counts.into_iter().max_by_key(|(_, count)| *count) {
        Some((word, _)) => variables::set("Commonest", word)?,
        None => events::warning(format!("{file} has no words")),
    }
    Ok(words.len())
}
