//! `stepwell wit`

use crate::support::{Test, repository};

#[test]
fn the_files_are_the_repository_s_and_the_document_holds_them_all() {
    let test = Test::new();
    test.stepwell(&["wit", "out/wit"]).exits(0);
    let document = test.stepwell(&["wit"]).exits(0).stdout.clone();
    assert_eq!(document.matches("package stepwell:dts@1.0.0;").count(), 1);
    for entry in repository("wit").read_dir().unwrap().map(Result::unwrap) {
        let original = std::fs::read_to_string(entry.path()).unwrap();
        assert_eq!(test.read(&format!("out/wit/{}", entry.file_name().display())).unwrap(), original);
        assert!(document.contains(original.split_once("@1.0.0;").unwrap().1.trim()));
    }
}

#[test]
fn a_changed_file_is_replaced_only_on_request() {
    let test = Test::new();
    test.stepwell(&["wit", "wit"]).exits(0);
    test.stepwell(&["wit", "wit"]).exits(0);
    test.write("wit/task.wit", "mine");
    test.stepwell(&["wit", "wit"]).exits(1).mentions("--overwrite");
    assert_eq!(test.read("wit/task.wit").unwrap(), "mine");
    test.stepwell(&["wit", "wit", "--overwrite"]).exits(0);
    assert!(test.read("wit/task.wit").unwrap().contains("world task"));
}
