use super::dtexec;
use crate::support::Test;

const FILES: [(&str, &str); 4] = [
    ("p.yaml", "steps: [{name: A, script: a.js}, {name: B, package: lib/child.yaml}]\n"),
    ("a.js", "import './lib/b.js'\n"),
    ("lib/b.js", "console.log('ran')\n"),
    ("lib/child.yaml", "steps: [{name: C, js: '1'}]\n"),
];

/// With a proxy, `strict.yaml`, that trusts `a.key` and not `b.key`.
fn unsigned() -> Test {
    let test = FILES.into_iter().fold(Test::new(), |test, (name, text)| test.file(name, text));
    for key in ["a.key", "b.key"] {
        test.stepwell(&["sign", "--new-key", key, "--no-password"]).exits(0);
    }
    test.write("strict.yaml", format!("signers: [{}]", test.read("a.pub").unwrap().lines().last().unwrap()));
    test
}

fn signed() -> Test {
    let test = unsigned();
    test.stepwell(&["sign", "p.yaml", "--key", "a.key"]).exits(0).mentions("lib/b.js");
    test
}

#[test]
fn a_proxy_can_demand_a_trusted_signer() {
    let test = unsigned().file("lax.yaml", "private: false");
    test.run(&["--proxy", "strict.yaml"]).exits(5).mentions("p.yaml.sig");
    test.run(&["--proxy", "lax.yaml", "--proxy", "strict.yaml"]).exits(5);
    test.stepwell(&["sign", "p.yaml", "--key", "b.key"]).exits(0);
    test.run(&["--proxy", "strict.yaml", "--trust", "b.pub"]).exits(5).mentions("not among");
    test.stepwell(&["sign", "p.yaml", "--key", "a.key"]).exits(0);
    test.run(&["--proxy", "strict.yaml"]).exits(0).said(&["ran"]);
    for signers in ["signers: []", "signers:", "signers: [nonsense]"] {
        test.write("strict.yaml", signers);
        test.run(&["--proxy", "strict.yaml"]).exits(5).mentions("strict.yaml");
    }
}

#[test]
fn a_change_to_any_file_breaks_the_signature() {
    let test = signed();
    for (name, text) in FILES {
        test.write(name, format!("{text}\n"));
        test.run(&["--trust", "a.pub"]).exits(5).mentions(&format!("{name} has changed"));
        test.write(name, text);
    }
    test.run(&["--trust", "a.pub"]).exits(0);
    test.write("project.yaml", "parameters: {P: 1}");
    test.stepwell(&["check", "p.yaml", "--trust", "a.pub"]).exits(5).mentions("project.yaml was not signed");
    test.stepwell(&["resume", "last", "--trust", "a.pub"]).exits(5);
}

#[test]
fn a_signature_moves_with_its_folder_and_fits_nothing_else() {
    let test = signed();
    let signature = test.read("p.yaml.sig").unwrap();
    FILES.iter().for_each(|(name, text)| test.write(&format!("moved/{name}"), text));
    test.write("moved/p.yaml.sig", signature.replace('\n', "\r\n"));
    test.stepwell(&["run", "moved/p.yaml", "--trust", "a.pub"]).exits(0);
    test.write("lib/child.yaml.sig", &signature);
    test.stepwell(&["run", "lib/child.yaml", "--trust", "a.pub"]).exits(5).mentions("another file");
    for (damaged, cause) in
        [(signature.replace("a.js", "c.js"), "altered"), (signature[..60].into(), "not a signature")]
    {
        test.write("p.yaml.sig", damaged);
        test.run(&["--trust", "a.pub"]).exits(5).mentions(cause);
    }
}

#[test]
fn verify_signed_needs_someone_to_trust() {
    let test = signed();
    dtexec(&test, &["/VerifySigned"]).exits(1).mentions("--trust");
    dtexec(&test, &["/VerifySigned", "--trust", "b.pub"]).exits(5);
    dtexec(&test, &["/VerifySigned", "--proxy", "strict.yaml"]).exits(0);
}

#[test]
fn keys_are_protected() {
    let test = unsigned();
    let key = test.read("a.key").unwrap();
    test.stepwell(&["sign", "--new-key", "a.key", "--no-password"]).exits(1).mentions("never replaced");
    test.run(&["--trust", "a.key"]).exits(6).never_mentions(key.lines().last().unwrap());
    test.stepwell(&["sign", "p.yaml", "--key", "a.pub"]).exits(1).mentions("public key");
    test.stepwell(&["sign", "--new-key", "c.key"]).exits(1).mentions("STEPWELL_KEY_PASSWORD");

    let test = test.env("STEPWELL_KEY_PASSWORD", "open sesame");
    test.stepwell(&["sign", "--new-key", "c.key"]).exits(0);
    test.stepwell(&["sign", "p.yaml", "--key", "c.key"]).exits(0);
    test.run(&["--trust", "c.pub"]).exits(0);
    test.env("STEPWELL_KEY_PASSWORD", "wrong").stepwell(&["sign", "p.yaml", "--key", "c.key"]).exits(1);
}

#[test]
fn keys_and_signatures_are_those_of_the_minisign_tool() {
    let test = signed();
    let minisign = |words: &str| {
        let output = test.command("minisign").args(words.split(' ')).output().expect("see tests/setup");
        assert!(output.status.success(), "{words}: {}", String::from_utf8_lossy(&output.stderr));
    };
    let text = test.read("p.yaml.sig").unwrap();
    let (signature, manifest) = text.split_once("\n\n").unwrap();
    test.write("manifest", manifest);
    test.write("manifest.minisig", format!("{signature}\n"));
    minisign("-V -p a.pub -m manifest");

    minisign("-S -s b.key -m manifest");
    test.write("p.yaml.sig", format!("{}\n{manifest}", test.read("manifest.minisig").unwrap()));
    test.run(&["--trust", "b.pub"]).exits(0);

    minisign("-G -W -s theirs.key -p theirs.pub");
    test.stepwell(&["sign", "p.yaml", "--key", "theirs.key"]).exits(0);
    test.run(&["--trust", "theirs.pub"]).exits(0);
}
