//! Components built against stepwell:dts@1.0.0 keep working. If this fails, change the host, not the WAT.

use super::toolchains::copy_in;

#[test]
fn a_component_of_version_1_0_0_calls_every_function() {
    let test = copy_in("tests/languages/frozen");
    test.write("task.wasm", wat::parse_file(test.path("task.wat")).unwrap());
    test.stepwell(&["test"]).exits(0).mentions("1 passed, 0 failed");
}
