//! Makes the interpreter: QuickJS, snapshotted after it has loaded the prelude.

mod lazy_table;
mod sections;
mod snapshot;

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use componentize_qjs::{ComponentizeOpts, Runtime, componentize};

const PRELUDE: &str = "../../guest-sdk/js/src";

/// Each file of WIT, and its folder in the layout that the WIT parser reads.
const WIT: &[(&str, &str)] = &[
    ("wit/world.wit", "wit"),
    ("wit/wasi.wit", "wit"),
    ("../sandbox/src/interpreter/interpreter.wit", "wit/deps"),
    ("../../wit/types.wit", "wit/deps/dts"),
    ("../../wit/events.wit", "wit/deps/dts"),
    ("../../wit/variables.wit", "wit/deps/dts"),
    ("../../wit/connections.wit", "wit/deps/dts"),
    ("../../wit/mail.wit", "wit/deps/dts"),
];

/// While it takes the snapshot, componentize-qjs links the real `wasi:io` beside a stub of `wasi:http`, whose stream
/// types then differ. So the prelude's WASI goes by a version that nothing provides until the snapshot is taken.
const WASI_VERSION: &str = "@0.2.0";
const STAND_IN_VERSION: &str = "@0.0.0";

fn main() -> Result<()> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let sources = out.join("sources");
    gather(&sources)?;

    let main = sources.join("main.js");
    let options = ComponentizeOpts {
        wit_path: &sources.join("wit"),
        js_source: &fs::read_to_string(&main)?,
        js_path: Some(&main),
        module_root: Some(&sources),
        world_name: None,
        stub_wasi: false,
        disable_gc: false,
        runtime: Runtime::Default,
    };
    let composed = tokio::runtime::Runtime::new()?.block_on(componentize(&options))?;
    let snapshot = snapshot::without_loader_stub(&composed)?;
    let interpreter = lazy_table::apply(&snapshot::rename_imports(snapshot, STAND_IN_VERSION, WASI_VERSION)?)?;
    fs::write(out.join("interpreter.digest"), blake3::hash(&interpreter).as_bytes())?;
    fs::write(out.join("interpreter.wasm"), interpreter)?;
    Ok(())
}

fn gather(root: &Path) -> Result<()> {
    if root.exists() {
        fs::remove_dir_all(root)?;
    }
    println!("cargo::rerun-if-changed={PRELUDE}");
    for entry in fs::read_dir(PRELUDE)? {
        copy(&entry?.path(), root)?;
    }
    for (file, folder) in WIT {
        println!("cargo::rerun-if-changed={file}");
        copy(Path::new(file), &root.join(folder))?;
    }
    Ok(())
}

fn copy(file: &Path, folder: &Path) -> Result<()> {
    let text = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    fs::create_dir_all(folder)?;
    let name = file.file_name().context("a source has no name")?;
    Ok(fs::write(folder.join(name), text.replace(WASI_VERSION, STAND_IN_VERSION))?)
}
