//! The same CPU-heavy work in each language: in the sandbox, and as that language usually runs.
//!
//! A round makes 20,000 numbers, Shell-sorts them and folds them into a checksum. Each program takes the number of
//! rounds and the checksum that it must find. A run of no rounds is subtracted, which leaves out the start-up.

mod bare;

use serde_json::json;

use crate::bench::{Bench, Words, words};

const CHECKSUM: &str = "331262036";
const MEASUREMENTS: usize = 5;
const GO: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/go");
/// Spares every run but the first the build of the Python interpreter.
const LASTING_CACHE: &str = concat!("STEPWELL_CACHE=", env!("CARGO_TARGET_TMPDIR"), "/cache");

struct Language {
    name: &'static str,
    file: &'static str,
    source: &'static str,
    builds: &'static [&'static [&'static str]],
    script: &'static str,
    native: &'static [&'static str],
    /// In the sandbox and natively, so that each takes some tenths of a second.
    rounds: [u32; 2],
}

const LANGUAGES: &[Language] = &[
    Language {
        name: "Rust",
        file: "sort.rs",
        source: include_str!("sort.rs"),
        builds: &[
            &["rustc", "-O", "sort.rs", "-o", "rust"],
            &["rustc", "-O", "--target=wasm32-wasip2", "-Cstrip=symbols", "sort.rs", "-o", "rust.wasm"],
        ],
        script: "rust.wasm",
        native: &["./rust"],
        rounds: [100, 100],
    },
    Language {
        name: "C",
        file: "sort.c",
        source: include_str!("sort.c"),
        builds: &[
            &["clang", "-O2", "sort.c", "-o", "c"],
            &["clang", "-O2", "--target=wasm32-wasi", "-s", "sort.c", "-o", "c.wasm"],
        ],
        script: "c.wasm",
        native: &["./c"],
        rounds: [60, 60],
    },
    Language {
        name: "Go",
        file: "sort.go",
        source: include_str!("sort.go"),
        builds: &[
            &[GO, "build", "-o", "golang", "sort.go"],
            &["env", "GOOS=wasip1", "GOARCH=wasm", GO, "build", "-o", "go.wasm", "sort.go"],
        ],
        script: "go.wasm",
        native: &["./golang"],
        rounds: [40, 60],
    },
    Language {
        name: "JavaScript",
        file: "sort.js",
        source: include_str!("sort.js"),
        builds: &[],
        script: "sort.js",
        native: &["node", "sort.js"],
        rounds: [2, 60],
    },
    Language {
        name: "Python",
        file: "sort.py",
        source: include_str!("sort.py"),
        builds: &[],
        script: "sort.py",
        native: &["python3", "sort.py"],
        rounds: [2, 4],
    },
];

pub fn run(bench: &Bench) {
    println!("{:12}{:>14}{:>14}{:>8}", "one round", "sandbox", "native", "ratio");
    for language in LANGUAGES {
        bench.write(language.file, language.source);
        language.builds.iter().for_each(|build| _ = bench.seconds(&words(build)));
        let natively = |rounds: u32| words(&[language.native, &[&rounds.to_string(), CHECKSUM]].concat());
        let ([inside, outside], script) = (language.rounds, language.script);
        let commands = [sandboxed(bench, script, 0), sandboxed(bench, script, inside), natively(0), natively(outside)];
        let seconds = bench.medians(&commands, MEASUREMENTS);
        let inside = (seconds[1] - seconds[0]) * 1e3 / f64::from(inside);
        let outside = (seconds[3] - seconds[2]) * 1e3 / f64::from(outside);
        println!("{:12}{inside:>11.2} ms{outside:>11.2} ms{:>8.2}", language.name, inside / outside);
    }
    bare::compare(bench);
}

fn sandboxed(bench: &Bench, script: &str, rounds: u32) -> Words {
    let step = json!({"name": "Sort", "script": script, "args": [rounds.to_string(), CHECKSUM]});
    [words(&["env", LASTING_CACHE]), bench.package(&format!("{script}-{rounds}"), json!({"steps": [step]}))].concat()
}
