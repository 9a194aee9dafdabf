//! Makes the interpreter: QuickJS, snapshotted after it has loaded the prelude.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context, Result};
use componentize_qjs::{ComponentizeOpts, Runtime, componentize};
use wasmparser::{Parser, Payload};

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
    let interpreter = with_real_wasi(without_loader_stub(&composed)?)?;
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

/// componentize-qjs wraps the snapshot, the largest nested component, with a stub that makes its module loader
/// trap. Unwrapped, it asks the host for modules, so scripts get QuickJS's own `import`.
fn without_loader_stub(composed: &[u8]) -> Result<&[u8]> {
    let mut nested = Vec::new();
    for payload in Parser::new(0).parse_all(composed) {
        if let Payload::ComponentSection { unchecked_range, .. } = payload? {
            nested.push(&composed[unchecked_range]);
        }
    }
    nested.into_iter().max_by_key(|component| component.len()).context("the snapshot is no longer a nested component")
}

/// Both versions have one length, so the imports can be renamed in place.
fn with_real_wasi(component: &[u8]) -> Result<Vec<u8>> {
    let mut renamed = component.to_vec();
    for payload in Parser::new(0).parse_all(component) {
        if let Payload::ComponentImportSection(imports) = payload? {
            for at in imports.range().filter(|&at| component[at..].starts_with(STAND_IN_VERSION.as_bytes())) {
                renamed[at..][..WASI_VERSION.len()].copy_from_slice(WASI_VERSION.as_bytes());
            }
        }
    }
    Ok(renamed)
}
