-- A catalog of format 2, as the release that had it wrote it: a project, an environment, a job with one run, and a
-- run that failed. Its key is the text `the key of the format 2 fixture.`
PRAGMA page_size = 2048;
PRAGMA journal_mode = WAL;
PRAGMA user_version = 2;
BEGIN TRANSACTION;
CREATE TABLE agent (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    serves BOOLEAN NOT NULL
);
INSERT INTO "agent" VALUES(1,0);
CREATE TABLE alert_response (
    alert TEXT PRIMARY KEY,
    responded_ms BIGINT NOT NULL
);
CREATE TABLE batch (
    id INTEGER PRIMARY KEY,
    entry BLOB,
    events BLOB NOT NULL
);
INSERT INTO "batch" VALUES(68719476736,CAST('{"key":"/Count","fact":"ended","result":"success","attempts":1,"writes":[{"owner":"","name":"Loads","sequence":1,"value":{"type":"int64","text":"1"},"persist":{"package":"catalog:etl/orders/load.yaml","variable":"/Loads"}}]}
' AS BLOB),CAST('{"run":1,"time":"2027-01-02T14:16:38.786682844Z","path":"/","execution":1,"event":"pre_execute","parent":0,"container":true}
{"run":1,"time":"2027-01-02T14:16:38.786765048Z","path":"/Count","execution":2,"event":"pre_execute","parent":1,"container":false}
{"run":1,"time":"2027-01-02T14:16:38.786806646Z","path":"/Count","execution":2,"event":"post_execute","parent":1,"result":"success","errors":0,"attempts":1,"duration_ms":0.038}
' AS BLOB));
INSERT INTO "batch" VALUES(68719476737,CAST('{"key":"/Divide","fact":"ended","result":"success","attempts":1,"writes":[{"owner":"","name":"Share","sequence":2,"value":{"type":"int64","text":"3"}}]}
' AS BLOB),CAST('{"run":1,"time":"2027-01-02T14:16:38.786872028Z","path":"/Divide","execution":3,"event":"pre_execute","parent":1,"container":false}
{"run":1,"time":"2027-01-02T14:16:38.786881536Z","path":"/Divide","execution":3,"event":"post_execute","parent":1,"result":"success","errors":0,"attempts":1,"duration_ms":0.008}
' AS BLOB));
INSERT INTO "batch" VALUES(68719476738,CAST('{"key":"","fact":"ended","result":"success","attempts":1}
' AS BLOB),CAST('{"run":1,"time":"2027-01-02T14:16:38.786915369Z","path":"/","execution":1,"event":"post_execute","parent":0,"result":"success","errors":0,"attempts":1,"duration_ms":0.245,"variables":{"Loads":1,"Share":3}}
' AS BLOB));
INSERT INTO "batch" VALUES(137438953472,CAST('{"key":"/Count","fact":"ended","result":"success","attempts":1,"writes":[{"owner":"","name":"Loads","sequence":1,"value":{"type":"int64","text":"2"},"persist":{"package":"catalog:etl/orders/load.yaml","variable":"/Loads"}}]}
' AS BLOB),CAST('{"run":2,"time":"2027-01-02T14:16:38.821605913Z","path":"/","execution":1,"event":"pre_execute","parent":0,"container":true}
{"run":2,"time":"2027-01-02T14:16:38.821692455Z","path":"/Count","execution":2,"event":"pre_execute","parent":1,"container":false}
{"run":2,"time":"2027-01-02T14:16:38.821749922Z","path":"/Count","execution":2,"event":"post_execute","parent":1,"result":"success","errors":0,"attempts":1,"duration_ms":0.052}
' AS BLOB));
INSERT INTO "batch" VALUES(137438953473,CAST('{"key":"/Divide","fact":"ended","result":"failure","attempts":1,"errors":1}
' AS BLOB),CAST('{"run":2,"time":"2027-01-02T14:16:38.821830043Z","path":"/Divide","execution":3,"event":"pre_execute","parent":1,"container":false}
{"run":2,"time":"2027-01-02T14:16:38.831173299Z","path":"/Divide","execution":3,"event":"error","code":-1073647613,"sub_component":"","text":"catalog:etl/orders/load.yaml:5: `@Share = 12 / @[$Package::Divisor]` failed: division by zero"}
{"run":2,"time":"2027-01-02T14:16:38.831193617Z","path":"/Divide","execution":3,"event":"task_failed","text":"Divide failed"}
{"run":2,"time":"2027-01-02T14:16:38.831203486Z","path":"/Divide","execution":3,"event":"post_execute","parent":1,"result":"failure","errors":1,"attempts":1,"duration_ms":9.368,"reason":"expression"}
' AS BLOB));
INSERT INTO "batch" VALUES(137438953474,CAST('{"key":"","fact":"ended","result":"failure","attempts":1,"errors":1}
' AS BLOB),CAST('{"run":2,"time":"2027-01-02T14:16:38.831307521Z","path":"/","execution":1,"event":"post_execute","parent":0,"result":"failure","errors":1,"attempts":1,"duration_ms":9.704,"reason":"errors","variables":{"Loads":2,"Share":0}}
' AS BLOB));
CREATE TABLE content (
    digest TEXT PRIMARY KEY,
    sealed BLOB NOT NULL
);
INSERT INTO "content" VALUES('ade24e83452558ea7064e4f908df0e505694d87616157b9ef1968e97b3325602',X'017E970E47D8D194A9F73C140C993011A37856A9AF598F1CBC9208A5A0D2946AF4716C113EF219BA3EE8DF90862EA7591870BE9AAD797968B65319E2FD4ECB83E6BDF1BFA730B53812031E42070B7D83F670A09C7D7119719972C3307355E2A804031B1B82661138301A15627D024152499AA732DCED6243B4AD92EB9180B4F3A958F29F7AFD5CB3C0EB713A777A69485550D7FEBE0E19D4924FAAD1AD0BE733B7BDA947B89D9F624514E157811C6C509CC0FF32578B3653DF086A12437B8F9610014BCEA3F698A52D4C9319A70E9EF2A9B28993951F6752087E3A26AEC63DFE34045E854E7C2AE2710A113E2036237DC480CB55AF3E9974D69FA83994843A1ADC4F375A015ACF32AF');
CREATE TABLE definition (
    kind TEXT NOT NULL,
    name TEXT NOT NULL,
    version BIGINT NOT NULL,
    applied_ms BIGINT NOT NULL,
    base TEXT NOT NULL,
    sealed BLOB NOT NULL,
    PRIMARY KEY (kind, name, version)
);
INSERT INTO "definition" VALUES('environment','prod',1,1798899398654,'/',X'1FA7F829331A39CC87145A5FEC0AE6AA9F618CE8DD26E129F12CED0B861FC159E73E6EECF17E3326CA59643D79F707F3172BD1676B27DA79C501C7F8272988F5BED8C7');
INSERT INTO "definition" VALUES('job','nightly',1,1798899398762,'/',X'C20B21D9A9F137D4A770B791B02BC3526033B3FC238B4B43D4D4179079293087C23CA0C1ADFCDE62F0B51CD1D8794B095FC087FE80B3402CA3DC76CC94D43E616D2E3FCA36F11DB0093518214841ADC18D7060F3859E2E444275C77A5E503B028C43DA6003A0FF2CBCFF1034D119D6D5CDB93A9C53D78CB4804CF5A673D53368AEF2DB392DEF6F3D117B1D0670E18E7D3E47AC46A80487017D60BAF168C3');
CREATE TABLE job (
    name TEXT PRIMARY KEY,
    version BIGINT NOT NULL,
    enabled BOOLEAN NOT NULL,
    settled_ms BIGINT NOT NULL
);
INSERT INTO "job" VALUES('nightly',1,1,1798899398762);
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
INSERT INTO "job_attempt" VALUES(1,1,'Load',NULL,NULL,NULL,1,'success',1,1798899398784,1798899398792,'');
CREATE TABLE job_proxy (
    job TEXT NOT NULL,
    proxy TEXT NOT NULL,
    PRIMARY KEY (job, proxy)
);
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
INSERT INTO "job_run" VALUES(1,'nightly',1,'success','manual',NULL,NULL,1798899398778,1798899398792,1,0,'');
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
CREATE TABLE persisted_variable (
    package_key TEXT NOT NULL,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (package_key, name)
);
INSERT INTO "persisted_variable" VALUES('catalog:etl/orders/load.yaml','/Loads','{"type":"int64","text":"1"}');
CREATE TABLE project (
    name TEXT PRIMARY KEY,
    version BIGINT NOT NULL
);
INSERT INTO "project" VALUES('etl/orders',1);
CREATE TABLE project_file (
    project TEXT NOT NULL,
    version BIGINT NOT NULL,
    path TEXT NOT NULL,
    digest TEXT NOT NULL,
    size BIGINT NOT NULL,
    PRIMARY KEY (project, version, path)
);
INSERT INTO "project_file" VALUES('etl/orders',1,'load.yaml','ade24e83452558ea7064e4f908df0e505694d87616157b9ef1968e97b3325602',237);
CREATE TABLE project_version (
    project TEXT NOT NULL,
    version BIGINT NOT NULL,
    deployed_ms BIGINT NOT NULL,
    base TEXT NOT NULL,
    PRIMARY KEY (project, version)
);
INSERT INTO "project_version" VALUES('etl/orders',1,1798899398538,'/');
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
INSERT INTO "run" VALUES(1,'load','catalog:etl/orders/load.yaml','success',1798899398785,1798899398786,0,0,'basic',NULL,'{"package":"catalog:etl/orders/load.yaml","root":null,"only":null,"version":1,"supplied":null,"parameters":{"$Package::Divisor":{"type":"int64","text":"4"}},"variables":{},"addresses":{},"persisted":[],"pins":{"catalog:etl/orders/load.yaml":"ade24e83452558ea7064e4f908df0e505694d87616157b9ef1968e97b3325602"}}');
INSERT INTO "run" VALUES(2,'load','catalog:etl/orders/load.yaml','failure',1798899398820,1798899398831,1,0,'basic',NULL,'{"package":"catalog:etl/orders/load.yaml","root":null,"only":null,"version":1,"supplied":null,"parameters":{"$Package::Divisor":{"type":"int64","text":"0"}},"variables":{},"addresses":{},"persisted":[[{"package":"catalog:etl/orders/load.yaml","variable":"/Loads"},{"type":"int64","text":"1"}]],"pins":{"catalog:etl/orders/load.yaml":"ade24e83452558ea7064e4f908df0e505694d87616157b9ef1968e97b3325602"}}');
CREATE TABLE setting (
    name TEXT PRIMARY KEY,
    value BIGINT NOT NULL
);
INSERT INTO "setting" VALUES('key',779141432524044788);
INSERT INTO "setting" VALUES('revision',2);
CREATE TABLE stop_request (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    run BIGINT NOT NULL,
    path TEXT,
    matched BOOLEAN
);
CREATE INDEX job_run_by_job ON job_run (job, id);
CREATE INDEX job_run_open ON job_run (job) WHERE ended_ms IS NULL;
CREATE INDEX job_attempt_by_run ON job_attempt (job_run, id);
CREATE INDEX notification_by_run ON notification (job_run);
CREATE INDEX notification_open ON notification (agent) WHERE agent IS NOT NULL;
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('agent',1);
INSERT INTO "sqlite_sequence" VALUES('job_run',1);
INSERT INTO "sqlite_sequence" VALUES('job_attempt',1);
INSERT INTO "sqlite_sequence" VALUES('run',2);
COMMIT;
