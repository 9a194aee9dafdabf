//! Sensitive values.

use super::package;

const SECRET: &str = "tiger-lily-42";

#[test]
fn a_secret_and_what_is_made_from_it_reach_no_output_and_no_file() {
    let test = package(
        r#"
        max_errors: unlimited
        parameters: {Key: {sensitive: true, required: true}}
        variables: {loud: {expr: 'UPPER(@[$Package::Key])'}, part: '', copy: {value: '', notify: true}, rows: [], item: '', n: 0}
        steps:
          - {name: Cut, set: '@part = LEFT(@[$Package::Key], 7)'}
          - name: Use
            read: [$Package::Key, loud, part]
            write: [copy, rows]
            js: |
              const [key, loud, part] = ["$Package::Key", "loud", "part"].map(name => dts.variables.get(name))
              console.log(key, loud, part)
              dts.events.fireCustomEvent(key, key, [key, {key}])
              dts.events.fireProgress(key, 1)
              dts.variables.set("copy", `is ${key}`)
              dts.variables.set("rows", [key])
          - {name: Each, foreach: {in: rows, into: item}, steps: [{name: A, OK}]}
          - {name: Child, package: child.yaml, with: {Plain: {expr: 'REVERSE(@[$Package::Key])'}}}
          - {name: Cast, set: '@n = (DT_I4)RIGHT(@copy, 9)'}"#,
    );
    let child = "{parameters: {Plain: ''}, steps: [{name: A, read: [$Package::Plain], js: 'console.log(dts.variables.get(`$Package::Plain`))'}]}";
    let test = test.file("child.yaml", child);
    let outcome = test.run(&["--param", &format!("Key={SECRET}"), "--log-level", "verbose"]);
    outcome.exits(0).said(&["*** *** ***", "***"]).fails("/Cast", "expression").starts("/Each/A", 1);
    outcome.variable("loud", "***").variable("part", "***").variable("copy", "is ***");
    for text in ["tiger", "TIGER", "lily", "ylil"] {
        outcome.never_mentions(text);
        assert!(!test.catalog_holds(text), "{text}");
    }
}

#[test]
fn a_secret_that_does_not_fit_is_not_quoted() {
    let test = package("{parameters: {Pin: {type: int32, sensitive: true}}, steps: []}");
    test.run(&["--param", &format!("Pin={SECRET}")]).exits(6).mentions("Pin").never_mentions(SECRET);
    for file in [format!("Pin: {SECRET}"), format!("Pin: {SECRET}: ["), format!("Pim: {SECRET}")] {
        test.write("values.yaml", file);
        test.run(&["--param-file", "values.yaml"]).exits(6).mentions("values.yaml:1").never_mentions(SECRET);
    }
}

#[test]
fn a_mistake_in_a_proxy_does_not_quote_its_password() {
    let proxy = format!("credentials: {{db.example: {{user: u, password: {SECRET}, pasword: x}}}}");
    let outcome = package("steps: []").file("etl.yaml", proxy).run(&["--proxy", "etl.yaml"]);
    outcome.exits(5).mentions("etl.yaml:1").mentions("did you mean `password`?").never_mentions(SECRET);
}
