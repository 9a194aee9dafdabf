//! Other ways to run a chain of isolated or recorded steps that do nothing.

mod temporal;

pub use temporal::Temporal;

use crate::bench::{Bench, Words, words};

pub struct Peer {
    pub name: &'static str,
    pub install: &'static str,
    pub chain: fn(&Bench, usize) -> Words,
}

pub const EXTISM: Peer = Peer {
    name: "Extism, a new instance per call",
    install: "pip install extism",
    chain: |bench, steps| python(bench, "extism_chain.py", include_str!("extism_chain.py"), steps),
};

pub const DBOS: Peer = Peer {
    name: "DBOS on SQLite",
    install: "pip install dbos",
    chain: |bench, steps| python(bench, "dbos_chain.py", include_str!("dbos_chain.py"), steps),
};

pub const BUBBLEWRAP: Peer =
    Peer { name: "make with bubblewrap", install: "apt-get install bubblewrap make", chain: makefile };

impl Peer {
    /// Says so if it is not.
    pub fn is_present(&self, bench: &Bench) -> bool {
        let present = bench.succeeds(&(self.chain)(bench, 1));
        if !present {
            println!("{}: not run, as it is absent or does not work here ({})", self.name, self.install);
        }
        present
    }
}

fn python(bench: &Bench, file: &str, source: &str, steps: usize) -> Words {
    bench.write(file, source);
    words(&["python3", file, &steps.to_string()])
}

fn makefile(bench: &Bench, steps: usize) -> Words {
    let targets: Vec<String> = (0..steps).map(|step| format!("step{step}")).collect();
    let mounts = "--ro-bind /usr /usr --ro-bind-try /lib /lib --ro-bind-try /lib64 /lib64";
    let rules = format!("all: {0}\n{0}:\n\t@bwrap --unshare-all {mounts} /usr/bin/true\n", targets.join(" "));
    let file = format!("chain-{steps}.mk");
    bench.write(&file, &rules);
    words(&["make", "--no-builtin-rules", "--jobs=1", "--file", &file])
}
