use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use stepwell_model::ConnectionKind::{Database, Folder, Http};

use crate::tests::{request, tree};
use crate::{Access, FolderPermit, Grants, Permit, Proxy, Refusal, smallest_proxy};

pub(super) fn folder(access: &Access, top: &Path, path: &str, write: bool) -> Result<FolderPermit, Refusal> {
    match access.proxy(None)?.permit(&request(Folder, path, write, top))? {
        Permit::Folder(permit) => Ok(permit),
        other => panic!("{other:?}"),
    }
}

fn granting(top: &Path, read: &[&str], write: &[&str]) -> Access {
    let paths = |names: &[&str]| names.iter().map(|name| top.join(name)).collect();
    Access::new(Grants { read: paths(read), write: paths(write), ..Grants::default() }, vec![]).unwrap()
}

#[test]
fn a_grant_covers_what_really_lies_beneath_it() {
    let top = tree(&["in/sub/a", "in-private/key"]);
    let top = top.path();
    symlink("../in-private", top.join("in/out")).unwrap();
    symlink(top.join("in/sub"), top.join("in/within")).unwrap();
    symlink("in", top.join("alias")).unwrap();
    let access = granting(top, &["alias"], &[]);
    for path in ["in/sub", "in/within", "alias/sub", "in-private/../in/sub", "in/gone/../sub"] {
        assert!(folder(&access, top, path, false).unwrap().dir().unwrap().exists("a"), "{path}");
    }
    for path in [".", "in/..", "in-private", "in/out", "in/out/gone", "in/gone/../out", "in/gone/../../in-private"] {
        assert!(folder(&access, top, path, false).is_err(), "{path}");
    }
    assert!(folder(&access, top, "in", true).unwrap_err().to_string().contains("--allow-write"));
}

#[test]
fn a_permit_keeps_its_folder_when_a_link_takes_the_name() {
    let top = tree(&["in/sub/a", "private/key"]);
    let top = top.path();
    let permit = folder(&granting(top, &["in"], &[]), top, "in/sub", false).unwrap();
    fs::rename(top.join("in/sub"), top.join("in/old")).unwrap();
    symlink("../private", top.join("in/sub")).unwrap();
    assert!(permit.dir().unwrap().exists("a") && !permit.dir().unwrap().exists("key"));
}

#[test]
fn a_missing_folder_is_made_when_first_written_and_never_through_a_link() {
    let top = tree(&["private/"]);
    let top = top.path();
    let access = granting(top, &[], &["out"]);
    let [reader, writer, late] = [("out/a/b", false), ("out/a/b", true), ("out/late", true)]
        .map(|(path, write)| folder(&access, top, path, write).unwrap());
    assert!(reader.dir().unwrap_err().to_string().contains("does not exist"));
    assert!(!top.join("out").exists());
    writer.dir().unwrap().write("x", "").unwrap();
    assert!(reader.dir().unwrap().exists("x"));
    symlink("../private", top.join("out/late")).unwrap();
    assert!(late.dir().is_err());
}

#[test]
fn protected_paths_need_not_exist_and_spare_a_database_beside_them() {
    let top = tree(&["state/", "other/"]);
    let top = top.path();
    symlink("state", top.join("door")).unwrap();
    let access = Access::new(Grants { all: true, ..Grants::default() }, vec![top.join("state/home")]).unwrap();
    for path in [".", "state", "state/home", "state/home/x", "door/home"] {
        assert!(folder(&access, top, path, false).unwrap_err().cause.contains("Stepwell's own"), "{path}");
    }
    assert!(folder(&access, top, "other", true).is_ok() && folder(&access, top, "state/home2", true).is_ok());
    let database = |address| access.proxy(None).unwrap().permit(&request(Database, address, true, top));
    assert!(database("sqlite:state/a.db").is_ok());
    assert!(database("sqlite:door/home/catalog.db").is_err());
}

#[test]
fn the_smallest_proxy_grants_its_requests_and_no_more() {
    let top = tree(&["in/", "out/"]);
    let top = top.path();
    let requests = [
        request(Folder, "in", false, top),
        request(Folder, "in/sub", false, top),
        request(Folder, "out/sub", false, top),
        request(Database, "sqlite:out/a.db", true, top),
        request(Http, "https://a.example/v1/orders", false, top),
        request(Http, "https://a.example/v1/", false, top),
        request(Database, "postgres://db.example/sales", false, top),
    ];
    let yaml = smallest_proxy("etl", &requests).unwrap();
    let written: serde_json::Value = serde_saphyr::from_str(&yaml).unwrap();
    let net = ["https://a.example/v1/", "postgres://db.example/sales"];
    assert_eq!(
        written,
        serde_json::json!({"name": "etl", "read": [top.join("in")], "write": [top.join("out")], "net": net})
    );

    fs::write(top.join("etl.yaml"), yaml).unwrap();
    let proxies = vec![Proxy::load(top.join("etl.yaml")).unwrap()];
    let access = Access::new(Grants { proxies, ..Grants::default() }, vec![]).unwrap();
    assert!(requests.iter().all(|request| access.proxy(Some("etl")).unwrap().permit(request).is_ok()));
}
