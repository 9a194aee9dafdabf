//! Child packages and projects.

use super::{package, scripts};
use crate::support::json;

#[test]
fn a_child_takes_parameters_gives_values_back_and_sees_nothing_else() {
    let test = package(
        "
        variables: {n: 21, got: 0}
        steps: [{name: Run, package: sub/child.yaml, with: {In: {expr: '@n'}}, into: {got: Out}}]",
    );
    let child = |value| {
        format!("{{parameters: {{In: 0}}, variables: {{Out: 0}}, steps: [{{name: A, set: '@Out = {value}'}}]}}")
    };
    test.write("sub/child.yaml", child("@[$Package::In] * 2"));
    test.run(&[]).exits(0).variable("got", 42).ends("/Run/child/A", "success");
    test.write("sub/child.yaml", child("@n"));
    test.run(&[]).exits(5).mentions("sub/child.yaml").mentions("no variable `n`");
}

#[test]
fn a_childs_failure_reaches_the_parents_handlers_once() {
    let test = package(
        "
        variables: {e: 0, f: 0}
        handlers: {error: [{name: H, set: '@e = @e + 1'}], task_failed: [{name: H, set: '@f = @f + 1'}]}
        steps: [{name: Run, package: child.yaml}]",
    );
    test.write("child.yaml", scripts("steps: [{name: A, ERR}]"));
    test.run(&[]).exits(1).variable("e", 1).variable("f", 1).ends_with("/", json!({"errors": 1}));
    test.write("child.yaml", scripts("{propagate_errors: false, steps: [{name: A, ERR}]}"));
    test.run(&[]).exits(0).variable("e", 0).fails("/Run", "child");
}

#[test]
fn fail_package_ends_only_the_package_that_defines_it() {
    let test = package(
        "{max_errors: 9, steps: [{name: Run, package: c.yaml}, {name: B, after: {step: Run, result: failure}, OK}]}",
    );
    test.file("c.yaml", scripts("steps: [{name: A, fail_package: true, ERR}]")).run(&[]).exits(0).ends("/B", "success");
}

#[test]
fn among_picks_one_of_the_packages_that_were_checked() {
    let test = package(
        r#"
        variables: {which: ''}
        steps:
          - name: L
            foreach: {items: [b, a, ../p], into: which}
            steps: [{name: Run, package: {expr: '"loads/" + @which + ".yaml"', among: loads/*.yaml}}]"#,
    );
    let test = ["a", "b"].iter().fold(test, |test, name| {
        test.file(&format!("loads/{name}.yaml"), format!("steps: [{{name: A, js: console.log(`{name}`)}}]"))
    });
    test.run(&[]).exits(1).said(&["b", "a"]).mentions("not one of the packages in `among`");
    test.file("loads/broken.yaml", "steps: [{name: A}]").run(&[]).exits(5).mentions("loads/broken.yaml");
}

#[test]
fn a_parents_or_a_projects_connection_serves_a_child() {
    let child = "{connections: {data: {folder: elsewhere}}, steps: [{name: A, uses: [data, shared], \
                 js: 'console.log(dts.files.readText(`/data/a`), dts.files.readText(`/shared/b`))'}]}";
    let test = package(
        "{connections: {inbox: {folder: in}}, steps: [{name: Run, package: sub/c.yaml, connections: {data: inbox}}]}",
    )
    .file("sub/c.yaml", child)
    .file("project.yaml", "connections: {shared: {folder: common}}")
    .file("in/a", "one")
    .file("common/b", "two");
    test.run(&["--allow-read", "in"]).exits(5).mentions("common");
    test.run(&["--allow-read", "in", "--allow-read", "common"]).exits(0).said(&["one two"]);
}

#[test]
fn packages_that_call_each_other_are_rejected() {
    let test = package("steps: [{name: A, package: q.yaml}]").file("q.yaml", "steps: [{name: B, package: p.yaml}]");
    test.run(&[]).exits(5).mentions("a cycle of packages: p.yaml -> q.yaml -> p.yaml");
}

#[test]
fn code_lies_beneath_the_root_and_no_link_leads_out() {
    let test = package("steps: []").file("outside.js", "").file("pkg/p.yaml", "steps: [{name: A, script: link.js}]");
    let test = test.symlink("pkg/link.js", "../outside.js");
    test.stepwell(&["run", "pkg/p.yaml"]).exits(5).mentions("--root");
    test.stepwell(&["run", "pkg/p.yaml", "--root", "."]).exits(0);
}
