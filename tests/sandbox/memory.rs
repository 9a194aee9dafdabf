use super::{Hazard, command_around, command_component, start_under, with_guests};

const SMALL: &str = "memory: 32MiB";
const NAMED: &str = "`memory` limit is 32MiB";

#[test]
fn an_abort_after_a_refused_growth_names_the_limit() {
    let outcome = Hazard::command("hoard", SMALL, "").ends("memory", NAMED);
    assert!((30 << 20..=32 << 20).contains(&outcome.end("/Bad")["memory_bytes"].as_u64().unwrap()));
}

#[test]
fn an_error_after_a_refused_growth_names_the_limit() {
    Hazard::new(&format!("script: task.wasm, args: [error-after-refusal], {SMALL}"), "").ends("memory", NAMED);
}

#[test]
fn a_task_may_make_do_with_less() {
    with_guests("steps: [{name: A, script: command.wasm, args: [make-do]}]").run(&[]).exits(0).said(&["true"]);
}

#[test]
fn memories_are_summed() {
    Hazard::component(command_component(&"(memory 100)".repeat(10), ""), SMALL).ends("memory", NAMED);
}

#[test]
fn tables_count_as_memory() {
    let grow = "(if (i32.lt_s (table.grow (ref.null func) (i32.const 200000000)) (i32.const 0)) (then unreachable))";
    Hazard::component(command_component("(table 1 funcref)", grow), SMALL).ends("memory", NAMED);
    Hazard::component(command_component(&"(table 1000000 funcref)".repeat(5), ""), SMALL).ends("memory", NAMED);
}

#[test]
fn handles_from_the_host_are_bounded() {
    Hazard::command("handles", "", "").ends("limit", "limits.handles");
}

#[test]
fn handles_that_a_guest_makes_itself_are_bounded() {
    let code = command_around(
        r#"(type $thing (resource (rep i32)))
           (core func $new (canon resource.new $thing))
           (core module $main
             (import "" "new" (func $new (param i32) (result i32)))
             (func (export "run") (result i32) (loop (drop (call $new (i32.const 0))) (br 0)) i32.const 0))
           (core instance $main (instantiate $main (with "" (instance (export "new" (func $new))))))"#,
    );
    Hazard::component(code, "").ends("limit", "limits.handles");
}

#[test]
fn either_stack_overflows_cleanly() {
    Hazard::component(command_component("(func $again call $again)", "call $again"), "")
        .ends("exception", "1MiB stack");
    Hazard::command("recurse", "", "").ends("exception", "stack overflow");
    Hazard::command("recurse-with-large-frames", "", "").ends("exception", "stack overflow");
}

#[test]
fn tasks_run_in_a_small_address_space() {
    let test = with_guests(
        "
        parallel: true
        steps:
          - {name: A, script: task.wasm, args: [nothing]}
          - {name: B, script: command.wasm, args: [hoard], memory: 64MiB}
        ",
    );
    start_under("-v 4000000", &test, &[]).finish().ends("/A", "success").fails("/B", "memory");
}
