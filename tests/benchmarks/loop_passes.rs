//! A loop around one `set` step: what a pass costs, and whether memory grows with the passes.

use serde_json::json;

use crate::bench::Bench;

const PASSES: [usize; 2] = [10_000, 100_000];
const ROUNDS: usize = 3;

pub fn run(bench: &Bench) {
    let commands = PASSES.map(|passes| {
        let header = json!({"init": "@i = 0", "while": format!("@i < {passes}"), "next": "@i = @i + 1"});
        let each = json!({"name": "Loop", "for": header, "steps": [{"name": "Add", "set": "@sum = @sum + @i"}]});
        bench.package(&format!("loop-{passes}"), json!({"variables": {"i": 0, "sum": 0}, "steps": [each]}))
    });
    let medians = bench.medians(&commands, ROUNDS);
    for ((passes, command), seconds) in PASSES.iter().zip(&commands).zip(&medians) {
        println!("{passes:>7} passes{seconds:>8.2} s   peak memory {}", bench.peak_memory(command));
    }
    println!("one more pass {:.0} µs", (medians[1] - medians[0]) / (PASSES[1] - PASSES[0]) as f64 * 1e6);
}
