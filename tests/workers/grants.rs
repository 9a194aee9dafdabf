//! What a sender can give a worker, and what it cannot.

use super::cluster::{Cluster, PACKAGE, mark};
use crate::jobs::apply;

#[test]
fn nothing_but_a_stored_proxy_grants_anything() {
    let cluster = Cluster::new(&format!("steps: [{{{}}}]", mark("A")));
    let refused = [
        "--allow-all",
        "--allow-write=out",
        "--allow-private",
        "--proxy=applied-proxy.yaml",
        "--log=text:out/log",
        "--log=syslog",
        "--dump-on-error",
        "--dump-dir=out",
        "--watch",
        "--label=a,b",
    ];
    for flag in refused {
        cluster.stepwell(&["run", PACKAGE, "--remote", flag]).exits(6);
    }
    cluster.stepwell(&["run", "app/p.yaml", "--remote"]).exits(6).mentions("deploy");
    assert_eq!(cluster.statuses(), "");

    let queued = cluster.send(&[]);
    cluster.comes_to("queued");
    apply(&cluster, "proxy", "{name: writer, read: [out]}").exits(0);
    let _worker = cluster.worker("w", &[]);
    queued.finish().exits(5).mentions("is not granted").never_mentions("--allow");
    cluster.stepwell(&["run", PACKAGE, "--remote"]).exits(5).mentions("stored proxy");
    assert_eq!(cluster.marks(), "");
}

#[test]
fn files_are_read_by_the_sender_and_secrets_travel_sealed() {
    let cluster = Cluster::new(
        r#"
        parameters: {a: {type: string, sensitive: true}, b: {type: string, sensitive: true}, c: {type: string, sensitive: true}}
        steps:
          - name: A
            read: ["$Package::a", "$Package::b", "$Package::c"]
            uses: [out]
            js: dts.files.append("/out/marks", ["a", "b", "c"].map((name) => dts.variables.get(`$Package::${name}`)).join())
        "#,
    );
    cluster.write("values.yaml", "b: hidden-two");
    cluster.write("prod.yaml", "parameters: {c: {value: hidden-three, sensitive: true}}");
    cluster.detach(&["--param=a=hidden-one", "--param-file=values.yaml", "--environment=prod.yaml", "--label=x"]);
    ["values.yaml", "prod.yaml"].iter().for_each(|file| std::fs::remove_file(cluster.path(file)).unwrap());

    let message = cluster.query("SELECT message - 'work', jsonb_typeof(message->'work'), headers FROM pgmq.q_stepwell");
    assert_eq!(message, r#"{"labels": ["x"]}|number|"#);
    let stored = cluster.query("SELECT encode(sealed, 'escape'), w, r FROM work w JOIN run r ON r.id = w.run");
    assert!(stored.contains("queued") && !stored.contains("hidden"), "{stored}");

    let _worker = cluster.worker("w", &["--label=x"]);
    cluster.comes_to("success");
    assert_eq!(cluster.marks(), "hidden-one,hidden-two,hidden-three");
    assert!(!cluster.server.dump(&cluster.database).contains("hidden"));
    cluster.is_tidy();
}

#[test]
fn a_worker_without_the_key_does_not_start() {
    let cluster = Cluster::new("steps: [{name: A, js: '0'}]");
    std::fs::remove_file(cluster.home().join("catalog.key")).unwrap();
    cluster.stepwell(&["worker"]).exits(1).mentions("STEPWELL_KEY_FILE");
}
