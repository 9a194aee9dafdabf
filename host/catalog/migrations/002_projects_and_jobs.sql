-- Every column named `sealed` is encrypted with the catalog's key, which is kept in a file of its own.

CREATE TABLE content (
    digest TEXT PRIMARY KEY,
    sealed BLOB NOT NULL
);

-- A project's name is FOLDER/PROJECT. `version` is the one that runs.
CREATE TABLE project (
    name TEXT PRIMARY KEY,
    version BIGINT NOT NULL
);

-- `base` is the folder at which the relative paths of its connections start.
CREATE TABLE project_version (
    project TEXT NOT NULL,
    version BIGINT NOT NULL,
    deployed_ms BIGINT NOT NULL,
    base TEXT NOT NULL,
    PRIMARY KEY (project, version)
);

CREATE TABLE project_file (
    project TEXT NOT NULL,
    version BIGINT NOT NULL,
    path TEXT NOT NULL,
    digest TEXT NOT NULL,
    size BIGINT NOT NULL,
    PRIMARY KEY (project, version, path)
);

-- The YAML of an environment, proxy, operator, alert, schedule, target group or job. Only jobs keep old versions.
CREATE TABLE definition (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    version BIGINT NOT NULL,
    applied_ms BIGINT NOT NULL,
    base TEXT NOT NULL,
    sealed BLOB NOT NULL,
    PRIMARY KEY (kind, name, version)
);

-- Each firing up to `settled_ms` has been run, dropped or recorded as missed. A server claims one by moving it on.
CREATE TABLE job (
    name TEXT PRIMARY KEY,
    version BIGINT NOT NULL,
    enabled BOOLEAN NOT NULL,
    settled_ms BIGINT NOT NULL
);

CREATE TABLE job_proxy (
    job TEXT NOT NULL,
    proxy TEXT NOT NULL,
    PRIMARY KEY (job, proxy)
);

-- A process that runs jobs.
CREATE TABLE agent (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    serves BOOLEAN NOT NULL
);

-- `version` is null for a job that ran from its file, and `agent` while it waits for a server.
CREATE TABLE job_run (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    job TEXT NOT NULL,
    version BIGINT,
    status TEXT NOT NULL,
    cause TEXT NOT NULL,
    first_step TEXT,
    due_ms BIGINT,
    started_ms BIGINT NOT NULL,
    ended_ms BIGINT,
    agent BIGINT,
    stops BIGINT NOT NULL DEFAULT 0,
    message TEXT NOT NULL DEFAULT ''
);
CREATE INDEX job_run_by_job ON job_run (job, id);
CREATE INDEX job_run_open ON job_run (job) WHERE ended_ms IS NULL;

-- One attempt of a step, or of a step on one target. `address` is the target in its one spelling.
CREATE TABLE job_attempt (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    job_run BIGINT NOT NULL,
    step TEXT NOT NULL,
    target TEXT,
    address TEXT,
    execution_id TEXT,
    attempt BIGINT NOT NULL,
    status TEXT NOT NULL,
    run BIGINT,
    started_ms BIGINT NOT NULL,
    ended_ms BIGINT,
    message TEXT NOT NULL DEFAULT ''
);
CREATE INDEX job_attempt_by_run ON job_attempt (job_run, id);

CREATE TABLE notification (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    job_run BIGINT NOT NULL,
    operator TEXT NOT NULL,
    channel TEXT NOT NULL,
    content TEXT NOT NULL,
    status TEXT NOT NULL,
    attempts BIGINT NOT NULL DEFAULT 0,
    agent BIGINT,
    message TEXT NOT NULL DEFAULT ''
);
CREATE INDEX notification_by_run ON notification (job_run);
CREATE INDEX notification_open ON notification (agent) WHERE agent IS NOT NULL;

CREATE TABLE alert_response (
    alert TEXT PRIMARY KEY,
    responded_ms BIGINT NOT NULL
);
