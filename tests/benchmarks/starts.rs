//! The same package through each command that can start it, with its code compiled and without.

use serde_json::json;

use crate::bench::{Bench, STEPWELL, words};

const ROUNDS: usize = 11;
const SIZES: [usize; 3] = [1, 300, 3000];

pub fn run(bench: &Bench) {
    std::fs::create_dir(bench.path("project")).unwrap();
    for size in SIZES {
        let steps: Vec<_> =
            (0..size).map(|step| json!({"name": format!("Step {step}"), "js": step.to_string()})).collect();
        bench.write(&format!("project/{size}.yaml"), &format!("{:#}", json!({"steps": steps})));
        let step = json!({"name": "Run", "package": format!("project/{size}.yaml")});
        bench.write(&format!("job-{size}.yaml"), &json!({"name": "j", "steps": [step]}).to_string());
    }
    bench.seconds(&words(&[STEPWELL, "deploy", "project", "f/p"]));

    println!("ms for a chain of JavaScript steps; cold is one step with an empty cache");
    println!("{:36}{:>8}{:>8}{:>8}{:>8}", "", "cold", SIZES[0], SIZES[1], SIZES[2]);
    for way in [
        "run project/N.yaml",
        "run project/N.yaml --json",
        "run catalog:f/p/N.yaml",
        "dtexec /File project/N.yaml",
        "job run job-N.yaml",
        "check project/N.yaml",
    ] {
        let commands = SIZES.map(|size| {
            let line = way.replace('N', &size.to_string());
            words(&[STEPWELL].into_iter().chain(line.split(' ')).collect::<Vec<_>>())
        });
        let warm = bench.medians(&commands, ROUNDS);
        std::fs::remove_dir_all(bench.path("cache")).unwrap();
        let times = [bench.seconds(&commands[0])].into_iter().chain(warm);
        println!("{way:36}{}", times.map(|seconds| format!("{:>8.1}", seconds * 1e3)).collect::<String>());
    }
}
