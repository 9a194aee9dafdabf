//! What was probably meant by the usual mistakes in a job's file.

use stepwell_model::{Diagnostic, Source};

pub(super) fn add(error: Diagnostic, source: &Source) -> Diagnostic {
    let line = error.position().and_then(|(_, number)| source.text().lines().nth(number - 1)).unwrap_or_default();
    let hint = match error.message().strip_prefix("unknown key `") {
        Some(key) => for_unknown(key.trim_end_matches('`')),
        None if error.message().starts_with("expected") => {
            for_misshapen(line.trim_start_matches([' ', '-']).split(':').next().unwrap_or_default())
        }
        None => None,
    };
    error.maybe_hint(hint.map(Into::into))
}

fn for_unknown(key: &str) -> Option<&'static str> {
    Some(match key {
        "parameters" | "params" => "a job has none of its own; a step gives them to its package under `with`",
        "js" | "python" | "script" | "set" | "flow" | "foreach" | "handlers" => {
            "this belongs in a package, which a job's step names with `package`, and `stepwell run` runs by itself"
        }
        "after" | "if" => "a job's steps run one after another; `on_success` and `on_failure` choose the next",
        "cron" | "every" | "at" => "it belongs under `schedules`, as in `schedules: {cron: \"0 3 * * *\"}`",
        "database" | "server" => "a group lists its members: {include: [{database: URL}]}",
        _ => return None,
    })
}

fn for_misshapen(key: &str) -> Option<&'static str> {
    Some(match key {
        "notify" => "write `notify: [{when: failure, operator: NAME}]`",
        "dtexec" => "give each argument as an item: `dtexec: [/File, load.yaml]`",
        "steps" => "write `steps: [{name: NAME, package: FILE}]`",
        "targets" => "give a group's name, or the group itself: {include: [{database: URL}]}",
        _ => return None,
    })
}
