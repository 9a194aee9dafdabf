//! A whole process that runs one step, with its code already compiled.

use crate::bench::{Bench, Task};
use crate::peers::BUBBLEWRAP;

const ROUNDS: usize = 51;

pub fn run(bench: &Bench) {
    let ours =
        [Task::Rust, Task::JavaScript].map(|task| (format!("Stepwell, {}", task.name()), bench.steps(task, 1, false)));
    let peer = BUBBLEWRAP.is_present(bench).then(|| (BUBBLEWRAP.name.into(), (BUBBLEWRAP.chain)(bench, 1)));
    let (names, commands): (Vec<_>, Vec<_>) = ours.into_iter().chain(peer).unzip();
    for ((name, command), seconds) in names.iter().zip(&commands).zip(bench.medians(&commands, ROUNDS)) {
        println!("{name:34}{:>7.1} ms   peak memory {}", seconds * 1e3, bench.peak_memory(command));
    }
}
