//! What one more step costs: the time of a long chain less that of one step, shared among the further steps.

use crate::bench::{Bench, Task};
use crate::peers::{BUBBLEWRAP, DBOS, EXTISM};

const STEPS: usize = 1000;
const ROUNDS: usize = 5;

pub fn run(bench: &Bench) {
    let tasks = [Task::Rust, Task::JavaScript];
    let peers: Vec<_> = [EXTISM, DBOS, BUBBLEWRAP].into_iter().filter(|peer| peer.is_present(bench)).collect();
    let ours = tasks.iter().flat_map(|task| [1, STEPS].map(|steps| bench.steps(*task, steps, false)));
    let theirs = peers.iter().flat_map(|peer| [1, STEPS].map(|steps| (peer.chain)(bench, steps)));
    let medians = bench.medians(&ours.chain(theirs).collect::<Vec<_>>(), ROUNDS);
    let costs: Vec<f64> = medians.chunks(2).map(|pair| (pair[1] - pair[0]) / (STEPS - 1) as f64).collect();

    println!("{:34}{:>12}{:>12}{:>14}", "", "one more", "Rust steps", "JS steps");
    let names =
        tasks.iter().map(|task| format!("Stepwell, {}", task.name())).chain(peers.iter().map(|peer| peer.name.into()));
    for (name, cost) in names.zip(&costs) {
        println!("{name:34}{:>9.0} µs{:>12.1}{:>14.1}", cost * 1e6, cost / costs[0], cost / costs[1]);
    }
}
