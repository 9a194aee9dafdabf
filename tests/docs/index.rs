//! All that there is can be found, and nothing is left out of the tests unnoticed.

use std::path::Path;

use regex_lite::Regex;

use super::command_lines::subcommands;
use super::markdown::{Block, Page};
use super::report;
use crate::support::{Test, repository};

fn links(page: &Page) -> Vec<String> {
    let prose = Regex::new("`[^`]*`").unwrap().replace_all(&page.prose, "");
    Regex::new(r"\]\(([^)\s]+)\)").unwrap().captures_iter(&prose).map(|link| link[1].to_owned()).collect()
}

/// As GitHub makes them from headings.
fn anchors(page: &Page) -> Vec<String> {
    let headings = page.prose.lines().filter(|line| line.starts_with('#'));
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
        words.replace(|letter: char| !letter.is_alphanumeric() && !"-_".contains(letter), "")
    };
    headings.map(anchor).collect()
}

fn resolves(page: &Page, link: &str) -> bool {
    let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
    let file = if file.is_empty() { page.path.clone().into() } else { Path::new(&page.path).with_file_name(file) };
    let file = file.to_str().unwrap();
    repository(file).exists() && (anchor.is_empty() || anchors(&Page::read(file)).iter().any(|known| known == anchor))
}

#[test]
fn links_and_anchors_resolve() {
    let broken = |page: Page| {
        let local = links(&page).into_iter().filter(|link| !link.contains("://"));
        local.filter(|link| !resolves(&page, link)).map(|link| format!("{}: {link}", page.path)).collect::<Vec<_>>()
    };
    assert_eq!(Page::all().into_iter().flat_map(broken).collect::<Vec<_>>(), [""; 0], "these links lead nowhere");
}

#[test]
fn every_page_is_in_the_table_of_the_readme() {
    let readme = Page::read("README.md").prose;
    let table: String = readme.lines().filter(|line| line.starts_with('|')).collect();
    let mut missing: Vec<_> = Page::all().into_iter().map(|page| page.path).collect();
    missing.retain(|path| path != "README.md" && !table.contains(&format!("]({path})")));
    assert_eq!(missing, [""; 0], "the table in README.md lacks these pages");
}

#[test]
fn every_command_is_on_the_page_of_the_command_line() {
    let page = Page::read("docs/cli.md").prose;
    let mut missing = subcommands(&Test::new().stepwell(&["--help"]).stdout);
    assert!(missing.contains(&"run".to_owned()), "{missing:?}");
    missing.retain(|name| !Regex::new(&format!("`(stepwell )?{name}[` ]")).unwrap().is_match(&page));
    assert_eq!(missing, [""; 0], "docs/cli.md lacks these commands");
}

#[test]
fn the_man_page_names_the_environment_that_the_manual_does() {
    let man = Test::new().stepwell(&["man"]);
    let page = Page::read("docs/cli.md").prose;
    for variable in Regex::new(r"STEPWELL_\w+").unwrap().find_iter(&page) {
        man.mentions(variable.as_str());
    }
}

#[test]
fn json_parses() {
    let parse = |block: Block| {
        let mut values = serde_json::Deserializer::from_str(&block.text).into_iter::<serde_json::Value>();
        values.find_map(Result::err).map(|error| format!("{block}: {error}"))
    };
    report(Block::standing_alone().filter(|block| block.language == "json").filter_map(parse));
}

#[test]
fn a_block_that_no_test_reads_says_why() {
    let tested = ["sh", "console", "json", "yaml", "js", "python", "rust", "c"];
    let untested = Block::standing_alone().filter(|block| !tested.contains(&&*block.language));
    report(untested.map(|block| format!("{block}: no test reads a `{}` block", block.language)));
}
