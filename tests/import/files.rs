//! File loops and the File System Task.

use super::xml::{TEXT, chain, data, executable, package, set, task, variable};
use super::{imported, run};
use crate::support::Test;

fn operation(kind: &str, source: &str, destination: &str) -> String {
    let ends = format!(
        r#"TaskIsSourceVariable="True" TaskSourcePath="{source}" TaskIsDestinationVariable="True" TaskDestinationPath="{destination}""#
    );
    task(kind, &format!(r#"<FileSystemData TaskOperationType="{kind}" {ends}/>"#))
}

#[test]
fn a_loop_gives_names_in_the_form_that_expressions_expect() {
    for (retrieval, wanted) in [(0, r"in\a.1.csv;in\deep\b.csv;"), (1, "a.1.csv;b.csv;"), (2, "a.1;b;")] {
        let settings = format!(
            r#"<ForEachFileEnumeratorProperties><FEFEProperty Folder="in\"/><FEFEProperty FileSpec="*.csv"/>
            <FEFEProperty FileNameRetrievalType="{retrieval}"/><FEFEProperty Recurse="-1"/></ForEachFileEnumeratorProperties>"#
        );
        let enumerator = format!("<DTS:ForEachEnumerator>{}</DTS:ForEachEnumerator>", data(&settings));
        let mapping = r#"<DTS:ForEachVariableMapping DTS:VariableName="User::File"/>"#;
        let each = executable("Each", "", &[&enumerator, mapping, &set("Add", r#"@All = @All + @File + ";""#)]);
        let test = Test::new().file("in/a.1.csv", "").file("in/deep/b.csv", "").file("in/c.txt", "");
        let (test, _) =
            imported(test, &package("", &[&variable("File", TEXT, ""), &variable("All", TEXT, ""), &each]), 0);
        run(&test, "P.yaml", &[]).exits(0).variable("All", wanted);
    }
}

#[test]
fn each_operation_follows_the_paths_in_its_variables() {
    let paths = [
        ("New", r"w\new\"),
        ("A", r"w\in\a.txt"),
        ("B", r"w\in\b.txt"),
        ("C", r"w\new\c.txt"),
        ("D", r"w\in\d.txt"),
        ("In", r"w\in"),
        ("Copy", r"w\copy"),
        ("Moved", r"w\moved"),
        ("Old", r"w\old"),
        ("Temp", r"w\temp\"),
    ];
    let steps = [
        ("CreateDirectory", "New", ""),
        ("CopyFile", "A", "New"),
        ("RenameFile", "B", "C"),
        ("DeleteFile", "D", ""),
        ("CopyDirectory", "In", "Copy"),
        ("MoveDirectory", "Copy", "Moved"),
        ("DeleteDirectory", "Old", ""),
        ("DeleteDirectoryContent", "Temp", ""),
    ];
    let variables = paths.map(|(name, path)| variable(name, TEXT, path)).concat();
    let tasks = steps.map(|(kind, source, destination)| operation(kind, source, destination)).concat();
    let before = ["w/in/a.txt", "w/in/b.txt", "w/in/d.txt", "w/old/deep/e.txt", "w/temp/f.txt"];
    let test = before.iter().fold(Test::new(), |test, name| test.file(name, name));
    let (test, _) = imported(test, &package("", &[&variables, &tasks, &chain(&steps.map(|step| step.0))]), 0);
    run(&test, "P.yaml", &[]).exits(0);
    for (name, from) in [("w/new/a.txt", "w/in/a.txt"), ("w/new/c.txt", "w/in/b.txt"), ("w/moved/a.txt", "w/in/a.txt")]
    {
        assert_eq!(test.read(name).as_deref(), Some(from), "{name}");
    }
    for gone in ["w/in/b.txt", "w/in/d.txt", "w/copy", "w/old", "w/temp/f.txt"] {
        assert!(!test.path(gone).exists(), "{gone}");
    }
}
