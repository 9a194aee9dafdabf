use std::os::unix::fs::symlink;

use crate::tests::folders::folder;
use crate::tests::tree;
use crate::{Access, AccessError, Grants};

#[test]
fn patterns_match_files_in_order_and_stay_inside() {
    let top =
        tree(&["key.csv", "in/b.csv", "in/a.csv", "in/.h.csv", "in/x[1].txt", "in/d.csv/c.csv", "in/d.csv/e/f.csv"]);
    let top = top.path();
    for (link, target) in [("in/out.csv", "../key.csv"), ("in/l.csv", "a.csv"), ("in/loop", "."), ("in/up", "..")] {
        symlink(target, top.join(link)).unwrap();
    }
    let access = Access::new(Grants { read: vec![top.join("in")], ..Grants::default() }, vec![]).unwrap();
    let permit = folder(&access, top, "in", false).unwrap();
    for (pattern, files) in [
        ("*.csv", "a.csv b.csv l.csv"),
        (".*", ".h.csv"),
        ("{a,b}.cs?", "a.csv b.csv"),
        ("**/*.csv", "a.csv b.csv d.csv/c.csv d.csv/e/f.csv l.csv"),
        ("**", ".h.csv a.csv b.csv d.csv/c.csv d.csv/e/f.csv l.csv x[1].txt"),
        ("d.csv/**", "d.csv/c.csv d.csv/e/f.csv"),
        ("**/**/e/**/f.csv", "d.csv/e/f.csv"),
        ("x[1].txt", "x[1].txt"),
        ("*/key.csv", ""),
        ("gone/*", ""),
    ] {
        assert_eq!(permit.glob(pattern, 100).unwrap().join(" "), files, "{pattern}");
    }
    assert!(matches!(permit.glob("*", 3), Err(AccessError::Limit(text)) if text.contains("limits.listing")));
    for pattern in ["", "[a", &"{".repeat(300), &"?".repeat(2000)] {
        assert!(permit.glob(pattern, 100).is_err(), "{pattern}");
    }
    assert!(permit.glob(&"?".repeat(1000), 100).unwrap().is_empty());
}
