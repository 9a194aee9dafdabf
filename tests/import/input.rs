//! Files that cannot be read, and files that are in the way.

use super::imported;
use super::projects::archive;
use super::whole::ORDERS;
use super::xml::{package, script, sequence};
use crate::support::Test;

#[test]
fn an_unreadable_file_is_explained_and_nothing_is_written() {
    let cases: [(&str, Vec<u8>, &str); 9] = [
        ("a.dtsx", "<EncryptedData><CipherData/></EncryptedData>".into(), "encrypted as a whole"),
        ("b.dtsx", "<Executable>AQAAANCMnd8</Executable>".into(), "encrypted as a whole"),
        ("c.dtsx", ORDERS[..900].into(), "not well-formed XML"),
        ("d.dtsx", "<html/>".into(), "not an SSIS package"),
        ("e.dtsx", "<!DOCTYPE a [<!ENTITY b 'c'>]><Executable/>".into(), "DOCTYPE"),
        ("f.dtsx", ["<Executable>".repeat(50_000), "</Executable>".repeat(50_000)].concat().into(), "nest more than"),
        ("g.dtsx", b"<Executable a='\xe9'/>".into(), "not UTF-8"),
        ("h.ispac", "not a zip".into(), "cannot read h.ispac"),
        ("i.ispac", archive(&[("a.dtsx", vec![b' '; (64 << 20) + 1])]), "larger than 64MiB"),
    ];
    for (name, content, cause) in cases {
        let test = Test::new().file(name, content);
        test.stepwell(&["import", name, "--out", "out"]).exits(5).mentions(cause);
        assert!(!test.path("out").exists());
    }
    Test::new().stepwell(&["import", "nowhere.dtsx"]).exits(5).mentions("cannot read nowhere.dtsx");
}

#[test]
fn utf_16_and_windows_line_ends_change_nothing() {
    let (test, _) = imported(Test::new(), ORDERS, 0);
    let saved = format!("\u{feff}{}", ORDERS.replace('\n', "\r\n"));
    test.write("P.dtsx", saved.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    test.stepwell(&["import", "P.dtsx", "--out", "again"]).exits(0);
    assert_eq!(test.read("again/P.yaml"), test.read("P.yaml"));
}

#[test]
fn nothing_is_replaced_unasked() {
    let (test, _) = imported(Test::new(), ORDERS, 0);
    test.stepwell(&["import", "P.dtsx"]).exits(0);
    test.write("P.yaml", "mine");
    test.stepwell(&["import", "P.dtsx"]).exits(6).mentions("--force");
    assert_eq!(test.read("P.yaml").unwrap(), "mine");
    test.stepwell(&["import", "P.dtsx", "--force"]).exits(0);
    assert_ne!(test.read("P.yaml").unwrap(), "mine");
}

#[test]
fn nothing_is_written_through_a_link() {
    let test = Test::new().folder("elsewhere").symlink("P.port", "elsewhere");
    test.write("P.dtsx", package("", &[&script("A", "", "", "")]));
    test.stepwell(&["import", "P.dtsx", "--force"]).exits(6).mentions("P.port is in the way");
    assert!(!test.path("elsewhere/A").exists());
}

#[test]
fn a_package_that_nests_too_deeply_still_gives_one_that_checks() {
    let nested = (0..190).fold(String::new(), |inner, _| sequence("S", "", &[&inner]));
    imported(Test::new(), &package("", &[&nested]), 1);
}

#[test]
fn a_ported_script_outlives_a_forced_import() {
    let (test, _) = imported(Test::new(), &package("", &[&script("A", "", "", "")]), 1);
    test.write("P.port/A/task.js", "mine");
    test.stepwell(&["import", "P.dtsx", "--force"]).exits(1).mentions("task.js is kept");
    assert_eq!(test.read("P.port/A/task.js").unwrap(), "mine");
}
