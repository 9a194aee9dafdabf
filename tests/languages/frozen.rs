//! Components built against stepwell:dts@1.0.0 keep working. If this fails, change the host, not the WAT.

use super::toolchains::copy_in;

#[test]
fn components_of_version_1_0_0_call_every_function() {
    let test = copy_in("tests/languages/frozen");
    test.write("task.wasm", wat::parse_file(test.path("task.wat")).unwrap());
    test.write("transform.wasm", wat::parse_file(test.path("transform.wat")).unwrap());
    test.stepwell(&["test"]).exits(0).mentions("2 passed, 0 failed");
}
