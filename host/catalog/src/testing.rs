//! Catalogs for tests, on either database.

#[allow(dead_code, reason = "the end-to-end tests use the rest")]
#[path = "../../../tests/sql/postgres_server.rs"]
pub(crate) mod postgres_server;

use std::time::{Duration, Instant};

use postgres_server::PostgresServer;
use tempfile::TempDir;

use crate::{Catalog, Location, NewRun, RunWriter};

/// Makes two tests of each function that takes a [`Site`].
macro_rules! on_both {
    ($($test:ident),+ $(,)?) => {
        mod sqlite {
            $(#[test]
            fn $test() {
                super::$test(&$crate::testing::Site::sqlite());
            })+
        }

        mod postgres {
            $(#[test]
            fn $test() {
                super::$test(&$crate::testing::Site::postgres());
            })+
        }
    };
}

pub(crate) use on_both;

/// Where a catalog will be once it is opened.
pub(crate) struct Site {
    pub(crate) location: Location,
    _folder: TempDir,
}

impl Site {
    pub(crate) fn sqlite() -> Site {
        Site::at(None)
    }

    pub(crate) fn postgres() -> Site {
        let server = PostgresServer::shared();
        Site::at(Some(server.url_with_password(&server.create_database())))
    }

    pub(crate) fn at(url: Option<String>) -> Site {
        let folder = TempDir::new().unwrap();
        Site { location: Location { url, ..Location::local(&folder.path().join("home")) }, _folder: folder }
    }

    /// As another process would.
    pub(crate) fn open(&self) -> Catalog {
        Catalog::open_at(self.location.clone()).unwrap()
    }
}

pub(crate) fn begin(catalog: &Catalog) -> RunWriter {
    catalog.begin_run(NewRun { package: "p".into(), package_key: "/p.yaml".into(), ..NewRun::default() }).unwrap()
}

#[track_caller]
pub(crate) fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never came true");
        std::thread::sleep(Duration::from_millis(5));
    }
}
