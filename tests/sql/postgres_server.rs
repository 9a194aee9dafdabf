//! A throwaway PostgreSQL on loopback, shared by one process and gone when that process ends, however it ends.

use std::fs;
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

pub const USER: &str = "stepwell";
pub const PASSWORD: &str = "pw-5c1e-of-the-test";
/// The account that runs the server when the tests run as root, which PostgreSQL refuses to.
const NOBODY: u32 = 65534;

/// Holds the server until its standard input closes. It also tidies up after a start that fails.
const KEEPER: &str = r#"
    "$1/initdb" -D data -U "$3" --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync >log 2>&1 &&
        printf 'host all trusted all trust\nhost all all all scram-sha-256\n' >data/pg_hba.conf &&
        { "$1/postgres" -D data -h 127.0.0.1 -p "$2" -k '' -F -c timezone=UTC -c max_connections=200 \
            -c ssl=on -c ssl_cert_file="$PWD/server.pem" -c ssl_key_file="$PWD/server.key" >>log 2>&1 & }
    read -r _
    kill -QUIT $!; wait; rm -rf "$PWD"
"#;

pub struct PostgresServer {
    pub port: u16,
    /// Its self-signed certificate, for `localhost`, in PEM.
    pub certificate: String,
    programs: PathBuf,
    _keeper: Child,
}

impl PostgresServer {
    pub fn shared() -> &'static PostgresServer {
        static SERVER: OnceLock<PostgresServer> = OnceLock::new();
        SERVER.get_or_init(PostgresServer::start)
    }

    /// Creates an empty database and returns its name.
    pub fn create_database(&self) -> String {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        let name = format!("test{}", COUNT.fetch_add(1, Ordering::Relaxed));
        self.psql("postgres", &format!("CREATE DATABASE {name}"));
        name
    }

    pub fn url(&self, database: &str) -> String {
        format!("postgres://127.0.0.1:{}/{database}", self.port)
    }

    /// Runs SQL without Stepwell. A line for each row, with `|` between columns.
    pub fn psql(&self, database: &str, sql: &str) -> String {
        let output = self.try_psql(database, sql);
        assert!(output.status.success(), "{sql}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim_end().to_owned()
    }

    fn try_psql(&self, database: &str, sql: &str) -> Output {
        let mut psql = Command::new(self.programs.join("psql"));
        psql.args(["-XAtq", "-h", "127.0.0.1", "-p", &self.port.to_string(), "-U", USER, "-d", database, "-c", sql]);
        psql.env("PGPASSWORD", PASSWORD).env("PGSSLMODE", "disable").output().unwrap()
    }

    pub fn start() -> PostgresServer {
        let programs = programs();
        let owner = rustix::process::geteuid().is_root().then_some(NOBODY);
        let identity = rcgen::generate_simple_self_signed(["localhost".to_owned()]).unwrap();
        let (certificate, key) = (identity.cert.pem(), identity.signing_key.serialize_pem());
        let folder = tempfile::Builder::new().prefix("stepwell-postgres").tempdir().unwrap().keep();
        for (name, content) in [("password", PASSWORD), ("server.pem", &certificate), ("server.key", &key)] {
            fs::write(folder.join(name), content).unwrap();
            fs::set_permissions(folder.join(name), fs::Permissions::from_mode(0o600)).unwrap();
            chown(folder.join(name), owner, owner).unwrap();
        }
        chown(&folder, owner, owner).unwrap();

        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
        let mut keeper = Command::new("sh");
        keeper.args(["-c", KEEPER, "sh"]).arg(&programs).args([&port.to_string(), USER]).current_dir(&folder);
        // In a group of its own, it outlives a Ctrl-C for long enough to tidy up.
        keeper.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).process_group(0);
        if let Some(owner) = owner {
            keeper.uid(owner).gid(owner);
        }
        let server = PostgresServer { port, certificate, programs, _keeper: keeper.spawn().unwrap() };
        let deadline = Instant::now() + Duration::from_secs(60);
        while !server.try_psql("postgres", "SELECT").status.success() {
            let log = || fs::read_to_string(folder.join("log")).unwrap_or_default();
            assert!(Instant::now() < deadline, "PostgreSQL did not start:\n{}", log());
            std::thread::sleep(Duration::from_millis(100));
        }
        server
    }
}

/// The folder of the server's programs: Debian's newest, or else one on the `PATH`.
fn programs() -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    let mut debian: Vec<PathBuf> = versions.map(|version| version.path().join("bin")).collect();
    debian.sort();
    let path = std::env::var_os("PATH").unwrap_or_default();
    let complete = |folder: &Path| ["initdb", "postgres", "psql"].iter().all(|name| folder.join(name).exists());
    let mut folders = debian.into_iter().rev().chain(std::env::split_paths(&path));
    folders.find(|folder| complete(folder)).expect("the tests need PostgreSQL's server: apt-get install postgresql")
}
