//! What the command does to its folders.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};

use wasip2::filesystem::preopens::get_directories;
use wasip2::filesystem::types::{Descriptor, DescriptorFlags, OpenFlags, PathFlags};

pub fn behave(behaviour: &str, args: &[String]) {
    match behaviour {
        "everyday" => everyday_work().unwrap(),
        "try" => args.iter().for_each(|action| println!("{}", attempt(action).map_or("refused", |()| "done"))),
        "write" => fill(File::create("/out/big").unwrap()),
        "append" => fill(File::options().create(true).append(true).open("/out/big").unwrap()),
        "write-at" => {
            let file = create("big");
            (0..).for_each(|block| assert_eq!(file.write(&[0; 4096], block * 4096), Ok(4096)));
        }
        "set-size" => File::create("/out/big").unwrap().set_len(1 << 40).unwrap(),
        "far-stream" => create("big").write_via_stream(1 << 40).unwrap().blocking_write_and_flush(b"x").unwrap(),
        "far-write" => drop(create("big").write(b"x", 1 << 40)),
        "oversize-write" => create("big").write_via_stream(0).unwrap().write(&vec![0; 8 << 20]).unwrap(),
        "many-files" => (0..).for_each(|n| fs::write(format!("/out/{n}"), "").unwrap()),
        "many-folders" => (0..).for_each(|n| fs::create_dir(format!("/out/{n}")).unwrap()),
        "hold-files" => loop {
            std::mem::forget(File::create("/out/big").unwrap());
        },
        "hold-streams" => loop {
            std::mem::forget(create("big").read_via_stream(0).unwrap());
        },
        "hold-listings" => loop {
            std::mem::forget(folder().read_directory().unwrap());
        },
        "list" => println!("{}", fs::read_dir("/out").unwrap().count()),
        other => panic!("no behaviour `{other}`"),
    }
}

fn folder() -> Descriptor {
    get_directories().into_iter().find(|(_, path)| path == "/out").unwrap().0
}

fn create(name: &str) -> Descriptor {
    let access = DescriptorFlags::READ | DescriptorFlags::WRITE;
    folder().open_at(PathFlags::empty(), name, OpenFlags::CREATE, access).unwrap()
}

fn fill(mut file: File) {
    loop {
        file.write_all(&[0; 100_000]).unwrap();
    }
}

fn attempt(action: &str) -> io::Result<()> {
    match action.split(' ').collect::<Vec<_>>()[..] {
        ["read", path] => fs::read(path).map(drop),
        ["write", path] => fs::write(path, "changed"),
        ["remove", path] => fs::remove_file(path),
        ["mkdir", path] => fs::create_dir(path),
        ["rmdir", path] => fs::remove_dir(path),
        ["move", from, to] => fs::rename(from, to),
        ["hard-link", from, to] => fs::hard_link(from, to),
        ["symlink", target, name] => folder().symlink_at(target, name).map_err(io::Error::other),
        _ => panic!("no action `{action}`"),
    }
}

fn everyday_work() -> io::Result<()> {
    let text = fs::read_to_string("/in/a.txt")?;
    fs::create_dir_all("/out/sub/deep")?;
    fs::write("/out/sub/new.txt", "to be replaced by something shorter")?;
    fs::write("/out/sub/new.txt", text.to_uppercase())?;
    File::options().append(true).open("/out/sub/new.txt")?.write_all(b" and more")?;

    let mut file = File::options().read(true).write(true).open("/out/sub/new.txt")?;
    file.seek(SeekFrom::Start(1))?;
    file.write_all(b"A")?;
    file.set_len(9)?;
    file.sync_all()?;
    file.rewind()?;
    let mut changed = String::new();
    file.read_to_string(&mut changed)?;
    println!("{changed}");

    println!("{:?}", File::create_new("/out/sub/new.txt").unwrap_err().kind());
    println!("{:?}", File::open("/in/missing").unwrap_err().kind());
    fs::copy("/in/big.bin", "/out/big.bin")?;
    // Far more than may be open at once.
    (0..2000).try_for_each(|_| fs::read("/in/a.txt").and(fs::read_dir("/in")).map(drop))?;
    let describe = |entry: fs::DirEntry| Ok(format!("{} {}", entry.path().display(), entry.file_type()?.is_dir()));
    let mut listed = fs::read_dir("/out/sub")?.map(|entry| describe(entry?)).collect::<io::Result<Vec<_>>>()?;
    listed.sort();
    println!("{}", listed.join(", "));
    fs::rename("/out/sub/new.txt", "/out/final.txt")?;
    fs::remove_dir_all("/out/sub")
}
