//! Completions in the shells that read them, and the man pages in `man`.

use crate::support::{Outcome, Process, Test};

/// What is typed, and one of the words that Tab then offers. The options of commands are defined lazily.
const COMPLETIONS: &[(&str, &str)] = &[
    ("stepwell depl", "deploy"),
    ("stepwell job start --allow-pr", "--allow-private"),
    ("stepwell new a --lang p", "python"),
];

fn completes(shell: &str, script: &str) {
    let test = Test::new();
    test.write("_stepwell", &test.stepwell(&["completions", shell]).exits(0).stdout);
    test.write("complete", script);
    for (typed, offered) in COMPLETIONS {
        let mut command = test.command(shell);
        Process::spawn(command.args(["complete", typed]).env("HOME", test.path(""))).finish().mentions(offered);
    }
}

#[test]
fn bash() {
    let script = r#"
        source ./_stepwell
        COMP_WORDS=($1) COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _stepwell stepwell "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
        echo "${COMPREPLY[@]}""#;
    completes("bash", script);
}

#[test]
fn fish() {
    completes("fish", "source _stepwell; complete --do-complete $argv[1]");
}

/// zsh completes only on a terminal. Once the line is complete, `echo` is put before it.
#[test]
fn zsh() {
    let script = r#"
        zmodload zsh/zpty
        zpty shell zsh -f
        zpty -w shell 'fpath+=($PWD); autoload compinit; compinit -u -D; bindkey -e; echo ready$((6 * 7))'
        zpty -r shell output '*ready42*'
        zpty -w shell "$1"$'\t\C-aecho \C-e >completed; echo done$((6 * 7))'
        zpty -r shell output '*done42*'
        cat completed"#;
    completes("zsh", script);
}

fn read_with_man(test: &Test, arguments: &[&str]) -> Outcome {
    let mut man = test.command("man");
    let shown =
        Process::spawn(man.arg("--warnings").args(arguments).envs([("MANWIDTH", "200"), ("LC_ALL", "C")])).finish();
    shown.exits(0).stderr_is("");
    shown
}

#[test]
fn the_man_page_has_the_commands_the_exit_codes_and_the_environment() {
    let test = Test::new();
    test.write("page.1", &test.stepwell(&["man"]).exits(0).stdout);
    let page = read_with_man(&test, &["--local-file", "page.1"]);
    page.mentions("stepwell-resume(1)").mentions("EXIT STATUS").mentions("5      Rejected").mentions("STEPWELL_CACHE");
}

#[test]
fn each_command_has_a_man_page() {
    let test = Test::new();
    test.stepwell(&["man", "--out", "man/man1"]).exits(0);
    let page = read_with_man(&test, &["--manpath", test.path("man").to_str().unwrap(), "stepwell-job-start"]);
    page.mentions("stepwell job start").mentions("--allow-read").mentions("stepwell-job(1)");
}

#[test]
fn a_folder_that_cannot_be_made_is_named() {
    Test::new().file("taken", "").stepwell(&["man", "--out", "taken"]).exits(1).mentions("cannot write to taken");
}
