//! The command lines on the reference pages. They name servers and files that are not here, so none is run.

use std::collections::HashMap;

use regex_lite::Regex;

use super::markdown::{Block, Page};
use super::report;
use crate::support::Test;

/// The commands that a help text lists.
pub fn subcommands(help: &str) -> Vec<String> {
    let list = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = list.filter_map(|line| line[2..].split(' ').next()).filter(|name| !["", "help"].contains(name));
    names.map(String::from).collect()
}

/// The arguments of each call of `stepwell` in a line for the shell.
fn calls(line: &str) -> Vec<Vec<String>> {
    let line = line.replace("cargo run --release --", "stepwell").replace("$(stepwell", " ; stepwell");
    let words = shlex::split(&line).unwrap_or_else(|| line.split_whitespace().map(String::from).collect());
    let arguments = |command: &[String]| {
        let is_program = |at: &usize| command[*at] == "stepwell" && (*at == 0 || command[at - 1] != "-u");
        let is_prefix = |word: &String| word.contains('=') || ["sudo", "-u", "stepwell"].contains(&word.as_str());
        let program = (0..command.len()).take_while(|at| is_prefix(&command[*at])).find(is_program)?;
        Some(command[program + 1..].iter().map(|word| word.trim_end_matches(')').to_owned()).collect())
    };
    words.split(|word| ["&&", "&", "|", ";", ">", "<"].contains(&word.as_str())).filter_map(arguments).collect()
}

/// Options and their values are read from left to right, so a request for help is reached only if all are valid.
fn refusal(test: &Test, block: &Block, arguments: &[String]) -> Option<String> {
    let help = if arguments.first().is_some_and(|word| word == "dtexec") { "/?" } else { "--help" };
    block.problem_if_failed(test.stepwell(&arguments.iter().map(String::as_str).chain([help]).collect::<Vec<_>>()))
}

#[test]
fn those_in_blocks_parse() {
    let test = Test::new();
    report(Block::in_languages(&["sh", "console"]).iter().filter_map(|block| {
        let calls: Vec<_> = block.commands().iter().flat_map(|(line, _)| calls(line)).collect();
        match &*block.mark {
            "" if calls.is_empty() => Some(format!("{block}: there is no `stepwell` command to test")),
            "" => calls.iter().find_map(|arguments| refusal(&test, block, arguments)),
            _ => block.unknown_mark(),
        }
    }));
}

/// These may be patterns, such as `stepwell logs RUN [--follow]`, so only their commands and options are looked up.
#[test]
fn those_in_the_text_name_real_commands_and_options() {
    let (test, mut helps) = (Test::new(), HashMap::new());
    let mut help = |command: &[&str]| {
        let ask = || test.stepwell(&[command, &["--help"]].concat());
        let outcome = helps.entry(command.join(" ")).or_insert_with(ask);
        (outcome.code == 0).then(|| outcome.stdout.clone())
    };
    let (span, option) = (Regex::new(r"`stepwell\s([^`]+)`").unwrap(), Regex::new(r"--[a-z-]+").unwrap());
    let mut wrong = Vec::new();
    for page in Page::all() {
        for line in span.captures_iter(&page.prose) {
            let is_name = |word: &&str| word.bytes().all(|letter| letter.is_ascii_lowercase());
            let (mut command, mut text) = (Vec::new(), help(&[]));
            for word in line[1].split_whitespace().take_while(is_name) {
                if text.as_ref().is_some_and(|text| !subcommands(text).is_empty()) {
                    command.push(word);
                    text = help(&command);
                }
            }
            if !text.is_some_and(|text| option.find_iter(&line[1]).all(|option| text.contains(option.as_str()))) {
                wrong.push(format!("{}: {}", page.path, &line[0]));
            }
        }
    }
    assert_eq!(wrong, [""; 0], "these name a command or an option that does not exist");
}

#[test]
fn a_wrong_option_or_value_is_noticed() {
    let (test, block) = (Test::new(), Block::in_languages(&["sh"]).remove(0));
    for line in ["stepwell run a --allow-nothing", "cd a && stepwell serve --grace soon", "stepwell dtexec /Nothing"] {
        assert!(refusal(&test, &block, &calls(line)[0]).is_some(), "{line}");
    }
}
