//! The options' names, their shortest forms, and what `/Help` says of them.

#[derive(Clone, Copy)]
pub struct Description {
    pub name: &'static str,
    /// The length of the shortest form.
    shortest: usize,
    /// In brackets if it may be left out.
    pub argument: &'static str,
    meaning: &'static str,
}

const fn option(name: &'static str, shortest: usize, argument: &'static str, meaning: &'static str) -> Description {
    Description { name, shortest, argument, meaning }
}

const OPTIONS: &[Description] = &[
    option("CallerInfo", 2, "text", "Ignored"),
    option("CheckFile", 6, "[file]", "The checkpoint: a file that names the run to continue"),
    option("CheckPointing", 6, "[on|off]", "Keep a checkpoint until the package succeeds; implies /Restart force"),
    option("CommandFile", 3, "file", "Read more options from a file"),
    option("ConfigFile", 4, "file", "Set the values in a .dtsConfig"),
    option("Connection", 4, "name;address", "Another address, or connection string, for a connection"),
    option("ConsoleLog", 4, "[NCOSGXMT][;I|E;name...]", "Print log entries"),
    option("Decrypt", 2, "password", "Ignored with a warning: no package is encrypted"),
    option("DTS", 1, "path", "Refused: there is no package store"),
    option("Dump", 4, "code[;code...]", "Write a dump at events with these codes"),
    option("DumpOnError", 9, "", "Write a dump at each error"),
    option(
        "EnvReference",
        3,
        "name|number",
        "Take values from the environment with this name, or this among its `references`",
    ),
    option("File", 1, "file", "The package"),
    option("Help", 1, "[option]", "This text"),
    option("ISServer", 2, r"\SSISDB\folder\project\package", "Run a deployed package, and wait for it"),
    option("Logger", 1, "provider;where", "Also log to a file, a table or syslog"),
    option("MaxConcurrent", 1, "n", "The most tasks at once; -1 for cores + 2"),
    option("Package", 4, "name", "The package within /Project"),
    option("Parameter", 3, "name[(Type)];value", "A parameter's value"),
    option("Password", 1, "password", "Refused: logins belong in a proxy"),
    option("Project", 4, "file.ispac|folder", "The project that holds /Package"),
    option("Remark", 3, "[text]", "A comment"),
    option("Reporting", 3, "EWICDP|N|V[;event...]", "What to print, and events to leave out; EWP by default"),
    option("Restart", 3, "[deny|force|ifPossible]", "Whether to continue from the checkpoint"),
    option("Server", 3, "server", "Only this machine"),
    option("Set", 3, "path;value", "Set a variable, a parameter, a connection or a property"),
    option("SQL", 2, "path", "Refused: packages are not kept in msdb"),
    option("Sum", 2, "", "Ignored"),
    option("User", 1, "name", "Refused: logins belong in a proxy"),
    option("Validate", 2, "", "Check the package, and run nothing"),
    option("VerifyBuild", 7, "major[;minor[;build]]", "Run only this version"),
    option("VerifyPackageID", 7, "guid", "Run only the package with this id"),
    option("VerifySigned", 7, "", "Run only what a trusted key has signed"),
    option("VerifyVersionID", 7, "guid", "Run only this saved state of the package"),
    option("VLog", 4, "[file]", "Also log to this text file"),
    option("WarnAsError", 1, "", "Fail if checking the package gives a warning"),
    option("X86", 3, "", "Ignored"),
];

/// The option that a word such as `/Conn` or `-file` stands for.
pub fn find(word: &str) -> Option<Description> {
    let given = word.strip_prefix(['/', '-']).map(|name| if name == "?" { "Help" } else { name })?;
    let fits = |option: &&Description| {
        given.len() >= option.shortest
            && option.name.get(..given.len()).is_some_and(|start| start.eq_ignore_ascii_case(given))
    };
    OPTIONS.iter().find(fits).copied()
}

pub fn names() -> impl Iterator<Item = &'static str> {
    OPTIONS.iter().map(|option| option.name)
}

/// Of one option, or of all if `topic` names none.
pub fn help(topic: &str) -> String {
    let line = |Description { name, shortest, argument, meaning }: Description| {
        let (needed, rest) = name.split_at(shortest);
        let form =
            if rest.is_empty() { format!("/{name} {argument}") } else { format!("/{needed}[{rest}] {argument}") };
        format!("{form:42} {meaning}\n")
    };
    find(&format!("/{}", topic.trim_start_matches(['/', '-']))).map_or_else(
        || format!("Usage: dtexec /option [value] ...\n\n{}", OPTIONS.iter().copied().map(line).collect::<String>()),
        line,
    )
}

#[cfg(test)]
mod tests {
    use super::{OPTIONS, find};

    #[test]
    fn each_form_of_a_name_finds_its_own_option() {
        for option in OPTIONS {
            for length in option.shortest..=option.name.len() {
                let word = format!("/{}", option.name[..length].to_uppercase());
                assert_eq!(find(&word).map(|found| found.name), Some(option.name), "{word}");
            }
        }
        assert!(["/Con", "/Verify", "/Files", "/", "/é", "--file"].iter().all(|word| find(word).is_none()));
    }
}
