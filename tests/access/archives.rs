//! `zip` and `unzip`.

use std::io::{Cursor, Write};

use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::file_step::{contents, run, workspace, write_step};
use super::run_under;

const UNZIP: &str = "unzip: /in/a.zip, to: /out/new";

/// An entry whose content starts with `->` is a link.
fn archive(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut writer = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        if let Some(target) = content.strip_prefix("->") {
            writer.add_symlink(name, target, SimpleFileOptions::default()).unwrap();
        } else {
            writer.start_file(name, SimpleFileOptions::default()).unwrap();
            writer.write_all(content.as_bytes()).unwrap();
        }
    }
    writer.finish().unwrap().into_inner()
}

/// Overwrites a field of the last entry in the archive's directory.
fn patched(mut archive: Vec<u8>, offset: usize, value: u32) -> Vec<u8> {
    let entry = archive.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
    archive[entry + offset..][..4].copy_from_slice(&value.to_le_bytes());
    archive
}

#[test]
fn what_is_packed_comes_back() {
    for (source, unpacked) in [
        ("/in", ".größe=g a.csv=a b.csv=b empty/ sub/c.csv=c"),
        ("/in/sub/c.csv", "c.csv=c"),
        ("/in/*.csv", "a.csv=a b.csv=b"),
    ] {
        let test = workspace().file("in/.größe", "g").folder("in/empty").file("in/a.zip", "an older archive");
        run(&test, &format!("zip: {source}, to: /in/a.zip")).exits(1).mentions("overwrite");
        run(&test, &format!("zip: {source}, to: /in/a.zip, overwrite: true")).exits(0);
        run(&test, UNZIP).exits(0).variable("Count", unpacked.matches('=').count());
        assert_eq!(contents(&test, "out/new"), unpacked);
        run(&test, UNZIP).exits(1).mentions("overwrite");
    }
}

#[test]
fn an_archive_from_windows_keeps_its_folders() {
    let test = workspace().file("in/a.zip", archive(&[("sub\\", ""), ("sub\\a.txt", "a"), ("./b.txt", "b")]));
    run(&test, UNZIP).exits(0);
    assert_eq!(contents(&test, "out/new"), "b.txt=b sub/a.txt=a");
}

#[test]
fn a_bad_archive_unpacks_nothing() {
    const CHECKSUM: usize = 16;
    let test = workspace();
    let after_a_good_one = |name, content| archive(&[("good/a", "a"), (name, content)]);
    for (bytes, message) in [
        (after_a_good_one("../slipped", "x"), "outside the folder"),
        (after_a_good_one("a\\..\\..\\slipped", "x"), "outside the folder"),
        (after_a_good_one(test.path("slipped").to_str().unwrap(), "x"), "outside the folder"),
        (after_a_good_one("link", "->../../key"), "is a link"),
        (after_a_good_one("good/./a", "x"), "twice"),
        (after_a_good_one("good/a/b", "x"), "both a file and a folder"),
        (patched(after_a_good_one("b", "x"), CHECKSUM, 1), "cannot unpack /out/new/b"),
        (after_a_good_one("b", "x")[..60].to_vec(), "/in/a.zip"),
    ] {
        test.write("in/a.zip", bytes);
        run(&test, UNZIP).exits(1).mentions(message);
        assert_eq!((contents(&test, "out"), test.read("slipped")), (String::new(), None), "{message}");
    }
}

#[test]
fn a_bomb_meets_a_limit_whatever_size_it_declares() {
    const SIZE: usize = 24;
    let bomb = archive(&[("a", "a"), ("zeros", &"0".repeat(4 << 20))]);
    let test = workspace().file("in/a.zip", &bomb);
    write_step(&test, UNZIP);
    for limit in ["unzipped", "disk"] {
        run_under(&test, &format!("limits: {{{limit}: 1MiB}}"))
            .fails("/A", "limit")
            .mentions(&format!("limits.{limit}"));
    }
    run_under(&test, "limits: {files: 2}").fails("/A", "limit").mentions("limits.files");
    test.write("in/a.zip", patched(bomb, SIZE, 10));
    run_under(&test, "limits: {unzipped: 1MiB}").exits(1);
    assert_eq!(contents(&test, "out"), "");
}

#[test]
fn a_claim_of_a_billion_entries_is_not_believed() {
    let (entries, start, size) = (1_u64 << 30, 1_u64 << 31, 46_u64 << 30);
    let wide = |numbers: &[u64]| numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>();
    let end_record =
        [&b"PK\x06\x06"[..], &wide(&[44]), &[45, 0, 45, 0], &wide(&[0, entries, entries, size, start])].concat();
    let locator = [&b"PK\x06\x07\0\0\0\0"[..], &wide(&[start + size]), &[1, 0, 0, 0]].concat();
    let end = [&b"PK\x05\x06\0\0\0\0"[..], &[0xff; 12], &[0, 0]].concat();
    let test = workspace();
    let file = std::fs::File::create(test.path("in/a.zip")).unwrap();
    std::os::unix::fs::FileExt::write_all_at(&file, &[end_record, locator, end].concat(), start + size).unwrap();
    run(&test, UNZIP).fails("/A", "limit").mentions("limits.files");
}
