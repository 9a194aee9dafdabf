//! Fills a catalog with many runs at once. The benchmarks use it too.

use std::path::Path;

/// Adds `count` finished runs, spread evenly over the last 23 hours, to the SQLite catalog in `home`, which must exist.
/// The Nth is of the package `load-M`, with M = N mod 20. Every 97th failed, and every 1,009th was stopped. They have
/// no events, but are as wide as real runs.
pub fn fill_catalog(home: &Path, count: u32) {
    let connection = rusqlite::Connection::open(home.join("catalog.db")).unwrap();
    let insert = "
        WITH RECURSIVE number (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM number WHERE n < ?1),
        planned AS (SELECT n, 'load-' || (n % 20) AS name, ?2 - 82800000 + 82700000 * n / ?1 AS started FROM number)
        INSERT INTO run (package, package_key, status, started_ms, ended_ms, errors, log_level, request)
        SELECT name, '/srv/warehouse/packages/' || name || '.yaml',
               CASE WHEN n % 97 = 0 THEN 'failure' WHEN n % 1009 = 0 THEN 'stopped' ELSE 'success' END,
               started, started + 500 + n * 7919 % 60000, n % 97 = 0, 'basic', printf('{%400s}', '')
        FROM planned";
    connection.execute(insert, (count, jiff::Timestamp::now().as_millisecond())).unwrap();
}
