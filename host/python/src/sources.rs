//! All that the interpreter is made from.

use std::path::Path;
use std::{fs, io};

/// The tool that makes it, as pip names it. It brings CPython 3.14.
pub const TOOL: &str = "componentize-py==0.25.1";
pub const APP: &str = "_stepwell_app";

/// Each file's name and text.
macro_rules! embed {
    ($folder:literal: $($name:literal),+ $(,)?) => {
        &[$(($name, include_str!(concat!("../../../", $folder, "/", $name)))),+]
    };
}

type Files = &'static [(&'static str, &'static str)];

/// By the folder that they have while the interpreter is built.
const SOURCES: &[(&str, Files)] = &[
    ("wit", embed!("host/python/wit": "world.wit")),
    ("wit", embed!("host/javascript/wit": "wasi.wit")),
    ("wit/deps", embed!("host/sandbox/src/interpreter": "interpreter.wit")),
    (
        "wit/deps/dts",
        embed!("wit": "connections.wit", "events.wit", "mail.wit", "sql.wit", "task.wit",
            "transform.wit", "types.wit", "variables.wit"),
    ),
    ("src", embed!("guest-sdk/python/src": "_stepwell_app.py")),
    ("src/_stepwell", MODULES),
];

const MODULES: Files = embed!("guest-sdk/python/src/_stepwell":
    "__init__.py",
    "arguments.py",
    "cells.py",
    "compiler.py",
    "connection.py",
    "connections.py",
    "database.py",
    "event_loop.py",
    "events.py",
    "exchange.py",
    "failure.py",
    "fetch.py",
    "files.py",
    "flow.py",
    "host.py",
    "library.py",
    "lifetime.py",
    "mail.py",
    "modules.py",
    "row.py",
    "task.py",
    "urlopen.py",
    "values.py",
    "variables.py",
);

/// Stands for the interpreter, whose own bytes differ from build to build.
pub fn digest() -> blake3::Hash {
    let mut digest = blake3::Hasher::new();
    digest.update(TOOL.as_bytes());
    for (name, text) in SOURCES.iter().flat_map(|(_, files)| *files) {
        digest.update(name.as_bytes()).update(b"\0").update(text.as_bytes()).update(b"\0");
    }
    digest.finalize()
}

pub fn write(root: &Path) -> io::Result<()> {
    for (folder, files) in SOURCES {
        let folder = root.join(folder);
        fs::create_dir_all(&folder)?;
        files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
    }
    Ok(())
}
