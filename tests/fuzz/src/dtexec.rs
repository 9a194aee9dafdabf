//! dtexec's arguments, command files and property paths. Nothing is run, and nothing is granted.

use std::sync::LazyLock;

use stepwell_dtexec::Invocation;
use stepwell_runner::Request;

use crate::workshop::{WORKSHOP, show};

const PACKAGE: &str = "
parameters: {P: 1, Token: {type: string, sensitive: true}}
variables: {X: 0, Region: north, Day: {type: datetime}}
connections: {Sales: {database: 'mssql://localhost/sales'}, Files: {folder: data}, Mail: {smtp: 'smtp://localhost'}}
handlers: {error: [{name: Mail, steps: []}]}
steps: [{name: Load, variables: {X: 1.5}, steps: [{name: A.b, set: '@X = 2'}]}]
";

/// One that the fuzzer made up could be any file of this machine.
pub fn may_name_a_command_file(text: &str) -> bool {
    let text = text.to_lowercase().replace(['"', '\\'], "");
    text.contains("/com") || text.contains("-com")
}

/// Once with an argument on each line, and once as a command file.
pub fn arguments(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    if may_name_a_command_file(&text.replace('\0', "")) {
        return;
    }
    WORKSHOP.write("commands.txt", input);
    for words in [text.lines().collect(), vec!["/CommandFile", "commands.txt"]] {
        match parse(&words) {
            Ok(invocation) => drop(invocation.help.as_deref().map(stepwell_dtexec::help)),
            Err(error) => show([error]),
        }
    }
}

pub fn property(input: &[u8]) {
    static FILE: LazyLock<String> = LazyLock::new(|| WORKSHOP.write("p.yaml", PACKAGE).display().to_string());
    let Ok(invocation) = parse(&["/File", &FILE, "/Set", &String::from_utf8_lossy(input)]) else { return };
    _ = WORKSHOP.runtime.block_on(invocation.validate(&WORKSHOP.runner, Request::default(), &mut Vec::new()));
}

fn parse(words: &[&str]) -> Result<Invocation, stepwell_model::Diagnostic> {
    Invocation::parse(words.iter().map(|word| (*word).to_owned()).collect(), &WORKSHOP.folder)
}
