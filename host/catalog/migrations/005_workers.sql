-- A worker counts as lost from `expires_ms` on, by the database's clock. `labels` has commas between them.
CREATE TABLE worker (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    machine TEXT NOT NULL,
    labels TEXT NOT NULL,
    capacity BIGINT NOT NULL,
    state TEXT NOT NULL,
    seen_ms BIGINT NOT NULL,
    expires_ms BIGINT NOT NULL
);

-- What a message in the queue stands for. `turn` counts the times that it was taken, and only the worker whose turn it
-- is may write to it. `sealed` is the request until the work ends, and from then on the answer.
-- `channel` is where its follower listens; without one, the row goes when the work ends.
CREATE TABLE work (
    id BIGINT PRIMARY KEY,
    message BIGINT NOT NULL,
    channel TEXT,
    first_run BIGINT,
    run BIGINT,
    worker BIGINT,
    turn BIGINT NOT NULL DEFAULT 0,
    losses BIGINT NOT NULL DEFAULT 0,
    stops BIGINT NOT NULL DEFAULT 0,
    ended_ms BIGINT,
    sealed BLOB
);
CREATE INDEX work_by_run ON work (run);
CREATE INDEX work_by_worker ON work (worker) WHERE worker IS NOT NULL;

-- Events on their way to a follower, which removes them.
CREATE TABLE work_note (
    work BIGINT NOT NULL,
    position BIGINT NOT NULL,
    sealed BLOB NOT NULL,
    PRIMARY KEY (work, position)
);

-- `successor` went on with a run whose worker was lost.
CREATE TABLE takeover (
    run BIGINT PRIMARY KEY,
    successor BIGINT NOT NULL
);
