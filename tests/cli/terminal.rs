//! The live view, as a real terminal emulator draws it.

use std::time::{Duration, Instant};

use crate::support::{BINARY, Test};

const ROWS: usize = 16;
const COLUMNS: usize = 80;

/// A tmux server of this test's own, with one window.
struct Terminal<'a>(&'a Test);

impl Terminal<'_> {
    fn open<'a>(test: &'a Test, args: &str) -> Terminal<'a> {
        let terminal = Terminal(test);
        let script = format!("trap : INT; \"$0\" {args}; echo \"exit $?\"; sleep 600");
        let (columns, rows) = (COLUMNS.to_string(), ROWS.to_string());
        terminal.tmux(&["new-session", "-d", "-x", &columns, "-y", &rows, "bash", "-c", &script, BINARY]);
        terminal
    }

    fn tmux(&self, args: &[&str]) -> String {
        let own = ["-u", "-f", "/dev/null", "-S", "tmux.socket"];
        let output = self.0.command("tmux").env_remove("TMUX").args(own).args(args).output();
        let output = output.expect("these tests need tmux, which tests/setup installs");
        assert!(output.status.success() || std::thread::panicking(), "{output:?}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// The screen and all that has scrolled off it, once it has `text`.
    fn when(&self, text: &str) -> String {
        let start = Instant::now();
        loop {
            let screen = self.tmux(&["capture-pane", "-p", "-S", "-"]);
            if screen.contains(text) {
                return screen;
            }
            assert!(start.elapsed() < Duration::from_secs(120), "no {text:?} on the screen:\n{screen}");
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

impl Drop for Terminal<'_> {
    fn drop(&mut self) {
        self.tmux(&["kill-server"]);
    }
}

const LOAD: &str = r"
    console.log('hello \x1b[2J');
    dts.sleep(200);
    dts.events.fireProgress('Reading ' + '表'.repeat(80), 1, 4000);
    dts.sleep(600000);
";

#[test]
fn the_tree_is_redrawn_in_place_and_ctrl_c_leaves_a_summary() {
    let test = Test::package("steps: [{name: Quick, js: '1'}, {name: Load, script: load.js}]").file("load.js", LOAD);
    let terminal = Terminal::open(&test, "run p.yaml");
    let screen = terminal.when(" left ");
    let line = screen.lines().find(|line| line.contains(" left ")).unwrap();
    assert!(["Load", "──", " 1% ", "k/s", "…"].iter().all(|part| line.contains(part)), "{screen}");
    terminal.tmux(&["send-keys", "C-c"]);
    let screen = terminal.when("exit 3");
    for once in [r"/Load: hello \u{1b}[2J", "✓ Quick", "■ Load", "Run 1 of p was stopped"] {
        assert_eq!(screen.matches(once).count(), 1, "{once}\n{screen}");
    }
    assert!(!screen.contains("Reading"), "{screen}");
}

#[test]
fn show_follows_a_run_of_many_steps_within_the_screen() {
    let mut package = String::from("variables: {n: 0}\nsteps:\n");
    package.extend((0..500).map(|step| format!("- {{name: S{step}, set: '@n = 1'}}\n")));
    let test = Test::package(&(package + "- {name: Load, script: load.js}")).file("load.js", LOAD);
    let run = test.start(&[]).wait_for("hello \x1b[2J");
    // A message that is recorded only once `show` has begun would scroll above the tree.
    let _follower = test.spawn(&["logs", "1", "--follow", "--json"]).wait_for("hello \x1b[2J");
    let terminal = Terminal::open(&test, "show 1");
    let screen = terminal.when(" 1% ");
    assert!(screen.lines().count() == ROWS && screen.contains("more steps") && screen.contains("S499"), "{screen}");
    test.stepwell(&["stop", "1"]).exits(0);
    run.finish().exits(3);
    assert!(terminal.when("exit 0").contains("Run 1 of p was stopped"));
}
