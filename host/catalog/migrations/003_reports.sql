-- Every filter of the list of runs is answered from this, which is a fraction of the table's width.
CREATE INDEX run_searched ON run (id, status, started_ms, package, package_key);

-- A run is in one of these two, so it pays for each once.
CREATE INDEX run_open ON run (id, status, started_ms) WHERE ended_ms IS NULL;
CREATE INDEX run_ended ON run (status, started_ms, ended_ms) WHERE ended_ms IS NOT NULL;

CREATE INDEX run_by_resumed ON run (resumed_from) WHERE resumed_from IS NOT NULL;
CREATE INDEX job_attempt_by_package_run ON job_attempt (run, job_run) WHERE run IS NOT NULL;
CREATE INDEX job_run_failed ON job_run (ended_ms, id) WHERE status IN ('failure', 'interrupted');
