-- On PostgreSQL, a process counts as alive until its lease expires by the database's clock.
CREATE TABLE lease (
    id BIGINT PRIMARY KEY,
    expires_ms BIGINT NOT NULL
);
ALTER TABLE run ADD COLUMN lease BIGINT;
ALTER TABLE agent ADD COLUMN lease BIGINT;

CREATE TABLE run_outline (
    run INTEGER PRIMARY KEY,
    content BLOB NOT NULL
);

-- What the run's events before `position` add up to, so that a reader need not start from the first.
CREATE TABLE run_snapshot (
    run INTEGER PRIMARY KEY,
    position BIGINT NOT NULL,
    content BLOB NOT NULL
);
