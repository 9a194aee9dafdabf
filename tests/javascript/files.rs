use super::{check, task};
use crate::support::Test;

fn with_folders(source: &str) -> Test {
    let connections = "connections: {in: {folder: in}, out: {folder: out, write: true}},";
    task(connections, "uses: [in, out],", &format!("const f = dts.files; {source}")).folder("in").folder("out")
}

#[test]
fn text_reads_the_same_however_it_was_saved() {
    let utf16: Vec<u8> = "\u{feff}é,1\r\n\r\nb\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let source = r#"
        for (const name of ["unix", "windows", "mac", "utf16"]) same([...f.lines(`/in/${name}`)], ["é,1", "", "b"]);
        same([f.readText("/in/windows"), f.readText("/in/empty"), [...f.lines("/in/empty")]], ["é,1\r\n\r\nb\r\n", "", []]);
        refuses(() => f.readText("/in/ansi"), "windows-1252");
        same(f.readText("/in/ansi", { encoding: "windows-1252" }), "é€");
    "#;
    check(
        with_folders(source)
            .file("in/unix", "é,1\n\nb")
            .file("in/windows", "\u{feff}é,1\r\n\r\nb\r\n")
            .file("in/mac", "é,1\r\rb\r")
            .file("in/utf16", utf16)
            .file("in/ansi", b"\xe9\x80")
            .file("in/empty", ""),
    );
}

#[test]
fn a_file_larger_than_memory_streams_through() {
    // Lines of 101 bytes put a character, and a CRLF, across the ends of some of the pieces that are read.
    let line = "€".repeat(33);
    let test = task(
        "connections: {d: {folder: d, write: true}},",
        "uses: [d], memory: 8MiB,",
        "dts.files.writeLines('/d/copy', dts.files.lines('/d/big'))",
    );
    test.write("d/big", format!("{line}\r\n").repeat(100_000));
    test.run(&["--allow-all"]).exits(0);
    assert!(test.read("d/copy") == Some(format!("{line}\n").repeat(100_000)));
}

#[test]
fn files_and_folders_are_made_moved_and_removed() {
    let source = r#"
        f.mkdir("/out/a/b/"); f.mkdir("/out/a");
        f.writeText("/out/a/t.txt", "longer text"); f.writeText("/out/a/t.txt", "é"); f.append("/out/a/t.txt", "!");
        f.rename("/out/a/t.txt", "/out/a/b/u.txt");
        same([f.readText("/out/a/b/u.txt"), f.stat("/out/a/b/u.txt").size, f.exists("/out/a/t.txt")], ["é!", 3, false]);
        const bytes = new Uint8Array(300000).map((_, at) => at % 251);
        f.writeBytes("/out/z.bin", bytes);
        same(f.readBytes("/out/z.bin").join() === bytes.join(), true);
        same(f.list("/out"), ["a", "z.bin"]);
        same(refuses(() => f.remove("/out/a"), "not empty").code, "ENOTEMPTY");
        f.remove("/out/a", { recursive: true }); f.remove("/out/z.bin");
        same(f.list("/out/"), []);
    "#;
    check(with_folders(source));
}

#[test]
fn a_refusal_names_the_path_and_the_cause() {
    let source = r#"
        same(refuses(() => f.readText("/in/none"), "/in/none: there is no such file").code, "ENOENT");
        refuses(() => f.writeText("/in/new", ""), "write: true");
        refuses(() => f.readText("/in/../a.js"), "leads out");
        refuses(() => f.readText("a.js"), "this step has /");
        refuses(() => f.readText("/inner/a"), "`uses`");
        refuses(() => f.readText("/in"), "it is a folder");
        refuses(() => f.remove("/out", { recursive: true }), "own folder");
    "#;
    check(with_folders(source));
}

#[test]
fn no_call_leaves_a_file_open() {
    let source = r#"
        for (let n = 0; n < 200; n++) {
            f.append("/out/log", "a\nb\n");
            const [first] = f.lines("/out/log");
            f.list("/out");
            refuses(() => f.readText("/in/ansi"), "not valid");
        }
    "#;
    check(with_folders(source).file("in/ansi", b"\xe9"));
}
