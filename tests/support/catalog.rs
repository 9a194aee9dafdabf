//! Tests whose catalog is on PostgreSQL. `STEPWELL_TEST_CATALOG=postgres` puts every test's there.

use std::cell::Cell;
use std::fs;
use std::path::PathBuf;
use std::sync::Arc;

use super::Test;
use crate::sql::postgres_server::PostgresServer;

thread_local! {
    static ON_POSTGRES: Cell<bool> = const { Cell::new(false) };
}

/// Runs the named tests of this file once more, with their catalogs on PostgreSQL.
#[macro_export]
macro_rules! also_on_postgres {
    ($($test:ident),+ $(,)?) => {
        mod on_postgres {
            $(#[test]
            fn $test() {
                $crate::support::with_postgres(super::$test);
            })+
        }
    };
}

pub fn with_postgres(test: fn()) {
    ON_POSTGRES.set(true);
    test();
    ON_POSTGRES.set(false);
}

pub(super) fn is_postgres_wanted() -> bool {
    ON_POSTGRES.get() || std::env::var("STEPWELL_TEST_CATALOG").is_ok_and(|kind| kind == "postgres")
}

#[derive(Clone)]
pub(super) struct SharedCatalog {
    /// `None` for the one that all tests share.
    server: Option<Arc<PostgresServer>>,
    database: String,
}

impl SharedCatalog {
    fn server(&self) -> &PostgresServer {
        self.server.as_deref().unwrap_or_else(|| PostgresServer::shared())
    }

    pub(super) fn url(&self) -> String {
        self.server().url_with_password(&self.database)
    }
}

impl Test {
    /// Its catalog is a new database on the server that all tests share.
    pub fn on_postgres(mut self) -> Test {
        self.shared = Some(SharedCatalog { server: None, database: PostgresServer::shared().create_database() });
        self
    }

    /// Its catalog is on a server of its own, which syncs its writes and can be restarted.
    pub fn on_own_postgres(mut self) -> Test {
        let server = Arc::new(PostgresServer::start_durable());
        self.shared = Some(SharedCatalog { database: server.create_database(), server: Some(server) });
        self
    }

    /// For a test of what only SQLite has.
    pub fn on_sqlite(mut self) -> Test {
        self.shared = None;
        self
    }

    /// Other folders and the same PostgreSQL catalog, with a copy of the key if there is one by now.
    pub fn another_machine(&self) -> Test {
        let other = Test { shared: Some(self.shared().clone()), ..Test::in_new_folder() };
        if self.key_file().exists() {
            fs::create_dir(other.home()).unwrap();
            fs::copy(self.key_file(), other.key_file()).unwrap();
        }
        other
    }

    pub fn key_file(&self) -> PathBuf {
        self.home().join("catalog.key")
    }

    pub fn postgres(&self) -> &PostgresServer {
        self.shared().server()
    }

    pub fn catalog_url(&self) -> String {
        self.shared().url()
    }

    /// Runs SQL on the PostgreSQL catalog's tables. A line for each row, with `|` between columns.
    pub fn catalog_sql(&self, sql: &str) -> String {
        self.postgres().psql(&self.shared().database, &format!("SET search_path = stepwell; {sql}"))
    }

    /// Whether any byte of the catalog, or of the files beside it, spells `text`.
    pub fn catalog_holds(&self, text: &str) -> bool {
        let in_hex: String = text.bytes().map(|byte| format!("{byte:02x}")).collect();
        let dump = self.shared.as_ref().map(|shared| shared.server().dump(&shared.database)).unwrap_or_default();
        let files = fs::read_dir(self.home()).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_file());
        dump.contains(text)
            || dump.contains(&in_hex)
            || files.map(|path| fs::read(path).unwrap()).any(|bytes| String::from_utf8_lossy(&bytes).contains(text))
    }

    fn shared(&self) -> &SharedCatalog {
        self.shared.as_ref().expect("this test's catalog is not on PostgreSQL")
    }
}
