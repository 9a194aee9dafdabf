//! The README and the tutorial, typed into a shell from top to bottom.
//!
//! In the output that they show, `...` stands for any lines, or for any part of a line. Times, fuel and the width of
//! columns may differ. A command that fails must be followed by `echo $?`.

use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};

use regex_lite::Regex;

use super::markdown::{Block, MARKS, Page};
use crate::languages::toolchains::succeed;
use crate::support::{BINARY, Process, Signal, Test, repository};

const SHOWN_FOLDER: &str = "/home/you";
const SHOWN_ADDRESS: &str = "127.0.0.1:8080";

struct Terminal {
    test: Test,
    folder: String,
    last_exit: i32,
    address: String,
    server: Option<Process>,
}

impl Terminal {
    fn open(test: Test) -> Terminal {
        let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
        Terminal { folder: test.path("").display().to_string(), test, last_exit: 0, address, server: None }
    }

    fn follow(&mut self, page: &str) {
        for block in Page::read(page).blocks {
            match (block.mark.strip_prefix("file "), &*block.mark, &*block.language) {
                (Some(name), ..) => self.test.write(&format!("{}/{name}", self.folder), &block.text),
                (_, "", "sh" | "console") => self.enter_all(&block),
                _ => panic!("{block}: this is neither a file nor commands\n\n{MARKS}"),
            }
        }
    }

    /// A page of the server, as it is after following the sign-in link.
    fn browse(&self, path: &str) -> String {
        let printed = self.test.read("../server").unwrap();
        let link = printed.split_whitespace().find(|word| word.contains("?token=")).unwrap();
        let browser = ureq::Agent::config_builder().max_redirects(0).proxy(None).build().new_agent();
        let signed_in = browser.get(link).call().unwrap();
        let cookie = signed_in.headers()["set-cookie"].to_str().unwrap().split(';').next().unwrap();
        let page = browser.get(format!("http://{}{path}", self.address)).header("cookie", cookie).call();
        page.unwrap().body_mut().read_to_string().unwrap()
    }

    fn enter_all(&mut self, block: &Block) {
        let commands = block.commands();
        for (position, (command, shown)) in commands.iter().enumerate() {
            let output =
                if command.starts_with("stepwell serve") { self.serve(command, shown) } else { self.enter(command) };
            let exit_is_shown = commands.get(position + 1).is_some_and(|(next, _)| next == "echo $?");
            assert!(self.last_exit == 0 || exit_is_shown, "{block}: `{command}` exits {}\n{output}", self.last_exit);
            assert!(block.language == "sh" || self.fits(&output, shown), "{block}: `{command}` prints\n{output}");
        }
    }

    fn shell(&self, script: &str) -> Command {
        let script = script.replace("cargo run --release --", "stepwell").replace(SHOWN_ADDRESS, &self.address);
        let path = format!("{}:{}", Path::new(BINARY).parent().unwrap().display(), std::env::var("PATH").unwrap());
        let mut shell = self.test.command("bash");
        shell.args(["-c", &script]).current_dir(&self.folder).env("PATH", path).env("NOTES", self.test.path(".."));
        shell
    }

    fn enter(&mut self, command: &str) -> String {
        let before = format!("exec 2>&1; trap 'printf %s \"$PWD\" >\"$NOTES/folder\"' EXIT; (exit {})", self.last_exit);
        let outcome = Process::spawn(&mut self.shell(&format!("{before}\n{command}"))).finish();
        (self.folder, self.last_exit) = (self.test.read("../folder").unwrap(), outcome.code);
        outcome.stdout
    }

    /// Leaves the server running, as in a terminal of its own, once it has printed what is shown.
    fn serve(&mut self, command: &str, shown: &str) -> String {
        self.server = Some(Process::spawn(&mut self.shell(&format!("exec >\"$NOTES/server\" 2>&1 {command}"))));
        let deadline = Instant::now() + Duration::from_secs(60);
        loop {
            let output = self.test.read("../server").unwrap_or_default();
            if self.fits(&output, shown) || Instant::now() > deadline {
                return output;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    fn fits(&self, output: &str, shown: &str) -> bool {
        let output = output.replace(self.test.path("").to_str().unwrap(), &format!("{SHOWN_FOLDER}/"));
        fits(&output.replace(&self.address, SHOWN_ADDRESS), shown)
    }
}

fn fits(output: &str, shown: &str) -> bool {
    let pattern = |line: &str| match line {
        "..." => r"(?:.*\n)*".to_owned(),
        _ => line.split("...").map(regex_lite::escape).collect::<Vec<_>>().join(".*") + r"\n",
    };
    let pattern: String = steady(shown).lines().map(pattern).collect();
    Regex::new(&format!("^{pattern}$")).unwrap().is_match(&steady(output))
}

/// The text without what differs from run to run.
fn steady(text: &str) -> String {
    let changing = r"\d{4}-\d\d-\d\d[T ][\d:.]+Z?|\b\d[\d.]*(µs|ms|s)\b|\d[\d,.]*[kMG]? fuel";
    let text = Regex::new(changing).unwrap().replace_all(text, "#");
    text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ") + "\n").collect()
}

#[test]
fn the_readme() {
    let test = Test::new().folder("sample-tasks");
    succeed(test.command("cp").arg("-r").arg(repository("sample-tasks/sales-report")).arg("sample-tasks"));
    Terminal::open(test).follow("README.md");
}

#[test]
fn the_tutorial() {
    let mut terminal = Terminal::open(Test::new());
    terminal.follow("docs/tutorial.md");
    for (page, text) in [("/runs/2", "it is not a number"), ("/runs/3", "resumes"), ("/jobs", "nightly")] {
        assert!(terminal.browse(page).to_lowercase().contains(text), "{page} lacks {text:?}");
    }
    terminal.server.unwrap().signal(Signal::INT).finish().exits(0);
}

#[test]
fn output_may_differ_only_where_it_is_meant_to() {
    let output = "start\n2030-05-06T07:08:09.010Z  4 rows in 12ms\n";
    assert!(fits(output, "...\n2027-01-02T03:04:05.678Z 4 rows in 1.5s\n") && fits(output, "start\n... rows ...\n"));
    assert!(!fits(output, "...\n2027-01-02T03:04:05.678Z 5 rows in 1.5s\n") && !fits(output, "start\n"));
}
