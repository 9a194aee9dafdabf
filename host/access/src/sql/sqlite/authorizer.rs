//! What SQL may not ask of SQLite.

use rusqlite::ffi::SQLITE_ATTACH;
use rusqlite::hooks::{AuthAction, AuthContext, Authorization};

use super::open::HookState;

/// The pragmas that may be given an argument. Each concerns this database alone, and lifts no limit.
const PRAGMAS: &str = "analysis_limit application_id auto_vacuum automatic_index cache_size cache_spill \
    case_sensitive_like cell_size_check defer_foreign_keys encoding foreign_key_check foreign_key_list foreign_keys \
    ignore_check_constraints incremental_vacuum index_info index_list index_xinfo integrity_check journal_mode \
    journal_size_limit legacy_alter_table locking_mode optimize page_size query_only quick_check recursive_triggers \
    reverse_unordered_selects secure_delete synchronous table_info table_list table_xinfo temp_store user_version \
    wal_autocheckpoint wal_checkpoint";
/// Tuning that scripts often carry, and that has no effect here.
const IGNORED_PRAGMAS: &str = "busy_timeout mmap_size";

pub(super) fn authorize(context: &AuthContext<'_>, state: &mut HookState) -> Authorization {
    let among = |names: &str, name: &str| names.split_ascii_whitespace().any(|known| known.eq_ignore_ascii_case(name));
    let refusal = match context.action {
        // VACUUM works through a nameless temporary database.
        AuthAction::Attach { filename: "" } => return Authorization::Allow,
        AuthAction::Attach { .. } | AuthAction::Unknown { code: SQLITE_ATTACH, .. } => {
            "ATTACH and VACUUM INTO would reach another file; list it as a connection of its own".to_owned()
        }
        AuthAction::Function { function_name } if among("load_extension fts3_tokenizer", function_name) => {
            "a task cannot load code into the host".to_owned()
        }
        AuthAction::Pragma { pragma_name, pragma_value: Some(_) } if among(IGNORED_PRAGMAS, pragma_name) => {
            return Authorization::Ignore;
        }
        AuthAction::Pragma { pragma_name, pragma_value: Some(_) } if !among(PRAGMAS, pragma_name) => {
            format!("a task cannot set the pragma `{pragma_name}`")
        }
        AuthAction::Insert { table_name } | AuthAction::Update { table_name, .. } if context.accessor.is_none() => {
            state.written_table = Some(table_name.to_owned());
            return Authorization::Allow;
        }
        _ => return Authorization::Allow,
    };
    state.refusal = Some(refusal);
    Authorization::Deny
}
