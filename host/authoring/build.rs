//! Lists the files that the binary can write out, and generates the C bindings among them.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::Result;
use wit_bindgen_core::Files;
use wit_bindgen_core::wit_parser::Resolve;

/// Each file or folder, and its place among the embedded files.
const SOURCES: &[(&str, &str)] = &[
    ("../../wit", "wit"),
    ("../../guest-sdk/c", "c"),
    ("../../guest-sdk/js/dts.d.ts", "js/dts.d.ts"),
    ("../../guest-sdk/python/dts.pyi", "python/dts.pyi"),
    ("../../guest-sdk/rust/Cargo.toml", "rust/Cargo.toml"),
    ("../../guest-sdk/rust/src", "rust/src"),
    ("templates", "templates"),
];

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut table = String::new();
    for (source, place) in SOURCES {
        println!("cargo::rerun-if-changed={source}");
        list(&std::path::absolute(source)?, place, &mut table)?;
    }
    for (name, content) in c_bindings()?.iter() {
        fs::write(out.join(name), content)?;
        list(&out.join(name), &format!("c/{name}"), &mut table)?;
    }
    Ok(fs::write(out.join("embedded.rs"), format!("&[\n{table}]"))?)
}

fn list(source: &Path, place: &str, table: &mut String) -> Result<()> {
    if !source.is_dir() {
        return Ok(writeln!(table, "({place:?}, include_bytes!({source:?})),")?);
    }
    let mut names = fs::read_dir(source)?.map(|entry| Ok(entry?.file_name())).collect::<Result<Vec<_>>>()?;
    names.sort();
    names.iter().try_for_each(|name| list(&source.join(name), &format!("{place}/{}", name.display()), table))
}

fn c_bindings() -> Result<Files> {
    let (mut resolve, mut files) = (Resolve::default(), Files::default());
    let (package, _) = resolve.push_dir("../../wit")?;
    let world = resolve.select_world(&[package], Some("task"))?;
    wit_bindgen_c::Opts::default().build().generate(&mut resolve, world, &mut files)?;
    Ok(files)
}
