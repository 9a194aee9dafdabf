CREATE TABLE run (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    package TEXT NOT NULL,
    package_key TEXT NOT NULL,
    status TEXT NOT NULL,
    started_ms BIGINT NOT NULL,
    ended_ms BIGINT,
    errors BIGINT NOT NULL DEFAULT 0,
    warnings BIGINT NOT NULL DEFAULT 0,
    log_level TEXT NOT NULL,
    resumed_from BIGINT,
    request TEXT NOT NULL
);

-- One row for each commit: the event lines since the last one, and a step's journal entry if one ended.
-- The id holds the run and the position in it, so a commit appends to one page and updates no index.
CREATE TABLE batch (
    id INTEGER PRIMARY KEY,
    entry BLOB,
    events BLOB NOT NULL
);

CREATE TABLE persisted_variable (
    package_key TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (package_key, name)
);

-- `matched` is null until the run's process has answered.
CREATE TABLE stop_request (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run BIGINT NOT NULL,
    path TEXT,
    matched BOOLEAN
);

CREATE TABLE setting (
    name TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);
