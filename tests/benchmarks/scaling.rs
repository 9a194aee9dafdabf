//! Whether ten times the steps take more than ten times as long.

use crate::bench::{Bench, Task};

const STEPS: [usize; 2] = [1000, 10_000];
const ROUNDS: usize = 5;

pub fn run(bench: &Bench) {
    for (shape, parallel) in [("chain", false), ("fan-out", true)] {
        let commands = STEPS.map(|steps| bench.steps(Task::Rust, steps, parallel));
        let medians = bench.medians(&commands, ROUNDS);
        for ((steps, command), seconds) in STEPS.iter().zip(&commands).zip(&medians) {
            let (times, memory) = (seconds / medians[0], bench.peak_memory(command));
            println!("{shape:8}{steps:>7} steps{:>7.0} ms{times:>6.1}x   peak memory {memory}", seconds * 1e3);
        }
    }
}
