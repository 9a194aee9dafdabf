//! Words in, an [`Invocation`] out. Options are taken from left to right, and the last of a kind wins.

use std::path::{Path, PathBuf};

use stepwell_catalog::LogLevel;
use stepwell_logs::{DumpRule, Target};
use stepwell_model::{Diagnostic, suggest};

use crate::checkpoint::Restart;
use crate::invocation::Assignment;
use crate::property::{Part, Property, flag};
use crate::words::{self, several, single};
use crate::{Invocation, options};

/// Command files may name one another, and so multiply.
const MOST_COMMAND_FILES: usize = 64;

#[derive(Default)]
struct Parser {
    invocation: Invocation,
    files_read: usize,
    /// `DUMP_EVENT_CODE` counts only with `DUMP_ON_EVENT`.
    dump_on_event: bool,
    event_codes: Vec<i32>,
}

impl Invocation {
    /// Relative paths start at `base`. Reads the command files, but no configuration.
    pub fn parse(words: Vec<String>, base: &Path) -> Result<Self, Diagnostic> {
        let mut parser = Parser::default();
        parser.invocation.base = base.to_owned();
        parser.words((1..).zip(words).map(|(number, word)| (format!("argument {number}"), word)).collect())?;
        let Parser { mut invocation, dump_on_event, event_codes, .. } = parser;
        invocation.dump.codes.extend(event_codes.into_iter().filter(|_| dump_on_event));
        if invocation.help.is_none() {
            invocation.source.check().and(invocation.checkpointing.check()).map_err(Diagnostic::new)?;
        }
        Ok(invocation)
    }
}

impl Parser {
    /// Each word comes after its place.
    fn words(&mut self, words: Vec<(String, String)>) -> Result<(), Diagnostic> {
        let mut words = words.into_iter().peekable();
        while let Some((place, word)) = words.next().filter(|_| self.invocation.help.is_none()) {
            let option = options::find(&word).ok_or_else(|| unknown(&place, &word))?;
            let wrong = |cause: &str| Diagnostic::new(format!("{place}: /{}: {cause}", option.name));
            let value = match option.argument.chars().next() {
                None => None,
                Some('[') => words.next_if(|(_, next)| option.name == "Help" || !looks_like_option(next)),
                Some(_) => Some(words.next().ok_or_else(|| wrong(&format!("it takes {}", option.argument)))?),
            };
            let value = value.map(|(_, value)| value).unwrap_or_default();
            match option.name {
                "CommandFile" => self.command_file(&self.path(&value))?,
                name => self.option(name, &value).map_err(|cause| wrong(&cause))?,
            }
        }
        Ok(())
    }

    fn command_file(&mut self, file: &Path) -> Result<(), Diagnostic> {
        self.files_read += 1;
        if self.files_read > MOST_COMMAND_FILES {
            let message = format!("more than {MOST_COMMAND_FILES} command files: is {} in a cycle?", file.display());
            return Err(Diagnostic::new(message));
        }
        let words = words::split(&words::read(file)?)?.into_iter();
        self.words(words.map(|(line, word)| (format!("{}:{line}", file.display()), word)).collect())
    }

    fn path(&self, word: &str) -> PathBuf {
        self.invocation.base.join(single(word).replace('\\', "/"))
    }

    fn option(&mut self, name: &str, word: &str) -> Result<(), String> {
        let (value, path) = (single(word), self.path(word));
        let own = &mut self.invocation;
        match name {
            "Help" => own.help = Some(value),
            "File" => own.source.file = Some(path),
            "Project" => own.source.project = Some(path),
            "Package" => own.source.package = Some(value),
            "ISServer" => own.source.deployed = Some(value),
            "EnvReference" => own.environment = Some(value),
            "ConfigFile" => own.assignments.push(Assignment::Configuration(path)),
            "Set" => self.set(word)?,
            "Parameter" => self.parameter(word)?,
            "Connection" => self.connections(word)?,
            "MaxConcurrent" => self.set(&format!(r"\Package.MaxConcurrentExecutables;{word}"))?,
            "Validate" => own.validate_only = true,
            "WarnAsError" => own.checks.no_warnings = true,
            "VerifyBuild" => own.checks.set_version(&several(word))?,
            "VerifyPackageID" => own.checks.package_id = Some(value),
            "VerifyVersionID" => own.checks.version_id = Some(value),
            "VerifySigned" => own.checks.signed = true,
            "CheckFile" => own.checkpointing.file = (!value.is_empty()).then_some(path),
            "CheckPointing" => own.checkpointing.switch(&value)?,
            "Restart" => own.checkpointing.restart = Restart::parse(&value)?,
            "Reporting" => own.reporting.set_levels(&several(word))?,
            "ConsoleLog" => own.reporting.add_console_log(&several(word))?,
            "Logger" => self.logger(word)?,
            "VLog" => own.loggers.extend((!value.is_empty()).then_some(Target::Text(path))),
            "Dump" => own.dump.codes.extend(codes(word)?),
            "DumpOnError" => own.dump.on_error = true,
            "Decrypt" => self.note("/Decrypt is ignored: nothing is decrypted. Secrets go in a proxy or a parameter"),
            "Server" if [".", "localhost", "(local)", "127.0.0.1"].contains(&&*value.to_lowercase()) => {}
            "Server" => return Err("packages run on this machine, from its own catalog; leave the option out".into()),
            "SQL" | "DTS" => {
                return Err("packages are not kept in msdb or a package store; use /File or /ISServer".into());
            }
            "User" | "Password" => {
                return Err("there is no server to log in to; a database's login belongs in a proxy".into());
            }
            // CallerInfo, Remark, Sum and X86 change nothing that a package does.
            _ => {}
        }
        Ok(())
    }

    fn note(&mut self, text: &str) {
        self.invocation.notes.push(Diagnostic::new(text));
    }

    fn assign(&mut self, label: String, property: Property, value: String, sensitive: bool) {
        self.invocation.assignments.push(Assignment::One { label, property, value, sensitive });
    }

    fn set(&mut self, word: &str) -> Result<(), String> {
        let (path, value) = pair(word).ok_or("it takes path;value. In a shell, quote the `;`")?;
        let plain = strip_prefix(&path, "$Sensitive::");
        let (sensitive, path) = (plain.is_some(), plain.unwrap_or(&path));
        let property = Property::parse(path).map_err(|cause| format!("Could not set {path}: {cause}"))?;
        self.assign(path.to_owned(), property, value, sensitive);
        Ok(())
    }

    fn parameter(&mut self, word: &str) -> Result<(), String> {
        let (name, value) = pair(word).ok_or("it takes name;value. In a shell, quote the `;` and any `$`")?;
        // The package knows each parameter's type.
        let name = name.strip_suffix(')').and_then(|typed| typed.rsplit_once('(')).map_or(&*name, |(name, _)| name);
        if let Some(option) = strip_prefix(name, "$ServerOption::") {
            return self.server_option(option, &value);
        }
        self.assign(name.to_owned(), Property::parameter(name)?, value, false);
        Ok(())
    }

    fn server_option(&mut self, name: &str, value: &str) -> Result<(), String> {
        match &*name.to_uppercase() {
            "SYNCHRONIZED" if !flag(value)? => self.note("SYNCHRONIZED is ignored: the command always waits"),
            "SYNCHRONIZED" | "CALLER_INFO" => {}
            "LOGGING_LEVEL" => {
                let level = value.parse().ok().and_then(|number: usize| LogLevel::ALL.get(number));
                self.invocation.log_level = Some(*level.ok_or("LOGGING_LEVEL is 0, 1, 2 or 3")?);
            }
            "DUMP_ON_ERROR" => self.invocation.dump.on_error = flag(value)?,
            "DUMP_ON_EVENT" => self.dump_on_event = flag(value)?,
            "DUMP_EVENT_CODE" => self.event_codes = codes(value)?,
            _ => return Err(format!("the server option {name} has no meaning here")),
        }
        Ok(())
    }

    fn connections(&mut self, word: &str) -> Result<(), String> {
        let fields = several(word);
        // A shell may have taken the quotes from a connection string, whose parts then look like further pairs.
        let is_name = |field: &String| !field.is_empty() && !field.contains('=');
        let pairs = match fields.as_chunks::<2>() {
            (pairs, []) if pairs.iter().all(|[name, _]| is_name(name)) => pairs.to_vec(),
            _ if fields.len() > 1 && is_name(&fields[0]) => vec![[fields[0].clone(), fields[1..].join(";")]],
            _ => return Err("it takes name;address. In a shell, quote the `;`".into()),
        };
        for (position, [name, value]) in (1..).zip(pairs) {
            // For the same reason, a later name may be a piece of a password.
            let label = if position == 1 { format!("the connection {name}") } else { format!("connection {position}") };
            self.assign(label, Property::Connection(name, Part::Whole), value, false);
        }
        Ok(())
    }

    fn logger(&mut self, word: &str) -> Result<(), String> {
        let (provider, place) = pair(word).ok_or("it takes provider;where. In a shell, quote the `;`")?;
        let kind = strip_prefix(&provider, "DTS.LogProvider").unwrap_or(&provider).to_lowercase();
        let file = || if place.is_empty() { Err("it needs a file") } else { Ok(self.path(&place)) };
        let target = match kind.split('.').next().unwrap_or_default() {
            "textfile" | "text" => Target::Text(file()?),
            "xmlfile" | "xml" => Target::Xml(file()?),
            "jsonl" => Target::JsonLines(file()?),
            "sqlserver" | "table" => Target::Table(place),
            "eventlog" | "syslog" => Target::Syslog(place),
            _ => {
                return Err(
                    "the provider is DTS.LogProviderTextFile, ...XMLFile, ...SQLServer, ...EventLog or jsonl".into()
                );
            }
        };
        self.invocation.loggers.push(target);
        Ok(())
    }
}

/// The first field, and all the rest as one.
fn pair(word: &str) -> Option<(String, String)> {
    let fields = several(word);
    (fields.len() > 1).then(|| (fields[0].clone(), fields[1..].join(";")))
}

fn codes(word: &str) -> Result<Vec<i32>, &'static str> {
    several(word).iter().map(|code| DumpRule::parse_code(code)).collect()
}

pub(crate) fn strip_prefix<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    text.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

/// Tells an option, even an unknown one, from an absolute path.
fn looks_like_option(word: &str) -> bool {
    word.strip_prefix(['/', '-'])
        .is_some_and(|name| name.chars().all(|c| c.is_ascii_alphanumeric() || "?-".contains(c)))
}

/// Any other word may be the rest of a password that holds a space.
fn unknown(place: &str, word: &str) -> Diagnostic {
    match word {
        _ if !looks_like_option(word) => {
            Diagnostic::new(format!("{place} is not an option")).hint("quote a value that holds a space")
        }
        _ if word.starts_with("--") => Diagnostic::new(format!("{place}: Option \"{word}\" is not valid."))
            .hint("`--` options, which `stepwell dtexec --help` lists, count only on the command line itself"),
        _ => Diagnostic::new(format!("{place}: Option \"{word}\" is not valid."))
            .hint("/? lists the options")
            .maybe_hint(suggest(&word[1..], options::names())),
    }
}
