//! The sample `slow-load`: one of several loads is stopped, the package succeeds, and only that load runs again.

use crate::sql::database::Database;
use crate::support::{Outcome, Process, json, repository};

const ORDERS: &str = "/Loads/Orders/Load";

struct Story {
    database: Database,
    flags: Vec<String>,
}

impl Story {
    /// With all the sample's connections on the one database, or else on its own SQLite files.
    fn on(database: Database, is_shared: bool) -> Story {
        for (from, to) in [("package.yaml", "p.yaml"), ("pages.js", "pages.js")] {
            database.test.write(to, std::fs::read(repository("sample-tasks/slow-load").join(from)).unwrap());
        }
        database.test.write("proxy.yaml", database.proxy.to_string());
        let names = ["customers", "products", "orders", "control"].into_iter().filter(|_| is_shared);
        let flags = names.map(|name| format!("--connection={name}={}", database.address));
        Story { flags: flags.chain(["--proxy=proxy.yaml".into()]).collect(), database }
    }

    fn spawn(&self, args: &[&str]) -> Process {
        self.database.test.spawn(&args.iter().copied().chain(self.flags.iter().map(String::as_str)).collect::<Vec<_>>())
    }

    /// Returns while the orders are loading, and nothing but the test will stop them.
    fn start_unwatched(&self) -> Process {
        let process = self.spawn(&["run", "p.yaml", "--json", "--param=MinimumRate=0", "--param=PauseMs=5000"]);
        process.wait_for_event(json!({"event": "progress", "path": ORDERS, "count": 1000}))
    }

    fn ends_well(&self, first: &Outcome) {
        first
            .exits(0)
            .ends(ORDERS, "stopped")
            .variable("Customers", 2000)
            .variable("Products", 1000)
            .variable("Orders", 0);
        let resume = ["resume", &first.run_id(), "--json", "--param=PauseMs=0", "--param=MinimumRate=0"];
        let second = self.spawn(&resume).finish();
        second.exits(0).starts(ORDERS, 1).starts("/Loads/Customers", 0).starts("/Loads/Products", 0);
        second.variable("Customers", 2000).variable("Orders", 20_000);
    }
}

fn by_its_rate(story: &Story) {
    story.ends_well(&story.spawn(&["run", "p.yaml", "--json"]).finish());
}

#[test]
fn the_slow_load_stops_itself_on_sqlite() {
    let story = Story::on(Database::sqlite(), false);
    by_its_rate(&story);
    let orders = rusqlite::Connection::open(story.database.test.path("data/orders.db")).unwrap();
    assert_eq!(orders.query_row("SELECT count(*) FROM orders", [], |row| row.get::<_, i64>(0)).unwrap(), 20_000);
}

#[test]
fn the_slow_load_stops_itself_on_postgres() {
    let story = Story::on(Database::postgres(), true);
    by_its_rate(&story);
    assert_eq!(super::rows(&story.database, "SELECT count(*) FROM orders"), "20000");
}

#[test]
fn the_slow_load_is_stopped_by_hand_on_postgres() {
    let story = Story::on(Database::postgres(), true);
    let process = story.start_unwatched();
    story.database.test.stepwell(&["stop", &process.run_id(), "/Loads/Orders"]).exits(0);
    story.ends_well(&process.finish());
}

#[test]
fn the_slow_load_is_stopped_by_a_control_table_on_postgres() {
    let story = Story::on(Database::postgres(), true);
    let name = story.database.address.rsplit('/').next().unwrap();
    let psql = |sql| crate::sql::postgres_server::PostgresServer::shared().psql(name, sql);
    let process = story.start_unwatched();
    psql("INSERT INTO stop_requests VALUES ('Orders')");
    let first = process.finish();
    psql("DELETE FROM stop_requests");
    story.ends_well(&first);
}
