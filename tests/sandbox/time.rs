use super::{Hazard, command_around, command_component, with_guests};
use crate::support::{Outcome, json};

const SOON: &str = "timeout: 300ms";

fn times_out(hazard: Hazard) -> Outcome {
    hazard.ends("timeout", "300ms")
}

#[test]
fn fuel_ends_a_spinner_and_is_reported() {
    let outcome = Hazard::command("spin", "fuel: 5000000", "").ends("fuel", "`fuel` limit is 5000000");
    outcome.ends_with("/Bad", json!({"fuel": 5_000_000}));
}

#[test]
fn a_spinner_times_out_and_its_fuel_is_still_reported() {
    let outcome = times_out(Hazard::command("spin", SOON, ""));
    assert!(outcome.end("/Bad")["fuel"].as_u64().unwrap() >= 1_000_000);
}

#[test]
fn a_sleeper_times_out() {
    times_out(Hazard::command("sleep", SOON, ""));
}

#[test]
fn a_spinning_start_function_times_out() {
    times_out(Hazard::component(command_component("(func $spin (loop (br 0))) (start $spin)", ""), SOON));
}

#[test]
fn a_loop_of_huge_fills_times_out() {
    times_out(Hazard::command("fill, '100000000'", SOON, ""));
}

#[test]
fn loops_of_slow_host_calls_time_out() {
    times_out(Hazard::command("random, '1000000'", SOON, ""));
    times_out(Hazard::command("poll, '3000'", SOON, ""));
    times_out(Hazard::new(&format!("script: task.wasm, args: [huge-events, '20000000'], {SOON}"), "log: 1MiB"));
}

#[test]
fn slow_host_calls_time_out_without_any_loop() {
    let calls = "(call $random (i64.const 4000000) (i32.const 0))".repeat(50_000);
    let code = command_around(&format!(
        r#"(import "wasi:random/random@0.2.0" (instance $random
             (export "get-random-bytes" (func (param "len" u64) (result (list u8))))))
           (core module $heap
             (memory (export "memory") 100)
             (func (export "realloc") (param i32 i32 i32 i32) (result i32) i32.const 16))
           (core instance $heap (instantiate $heap))
           (alias core export $heap "memory" (core memory $memory))
           (alias core export $heap "realloc" (core func $realloc))
           (core func $random (canon lower (func $random "get-random-bytes") (memory $memory) (realloc $realloc)))
           (core module $main
             (import "" "random" (func $random (param i64 i32)))
             (func (export "run") (result i32) {calls} i32.const 0))
           (core instance $main (instantiate $main (with "" (instance (export "random" (func $random))))))"#
    ));
    times_out(Hazard::component(code, SOON));
}

#[test]
fn one_host_call_is_bounded() {
    Hazard::new("script: task.wasm, args: [huge-events, '2000000']", "call: 1MiB").ends("limit", "limits.call");
    Hazard::command("random, '60000000'", "", "").ends("exception", "exceeds limit 16777216");
}

#[test]
fn floods_of_output_time_out_within_the_log_quota() {
    for flood in ["flood, '0'", "flood, '100000'", "endless-line"] {
        let outcome = times_out(Hazard::command(flood, SOON, "log: 256KiB"));
        assert!(outcome.stdout.len() < 4 << 20, "{flood} printed {} bytes", outcome.stdout.len());
    }
}

/// More than the pool holds, so some are allocated on demand.
#[test]
fn each_of_fifty_spinners_times_out() {
    let spinner = |n| format!("{{name: S{n}, script: command.wasm, args: [spin], {SOON}}}, ");
    let spinners: String = (0..50).map(spinner).collect();
    let good = "{name: Good, script: command.wasm, args: [echo]}";
    let outcome = with_guests(&format!("parallel: true\nmax_concurrent: 51\nsteps: [{spinners}{good}]")).run(&[]);
    outcome.exits(1).ends("/Good", "success");
    for n in 0..50 {
        outcome.fails(&format!("/S{n}"), "timeout");
    }
}
