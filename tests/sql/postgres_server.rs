//! A throwaway PostgreSQL on loopback, shared by one process and gone when that process ends, however it ends.

use std::fs;
use std::io::{Read, Write};
use std::net::TcpListener;
use std::os::unix::fs::{PermissionsExt, chown};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Output, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

pub const USER: &str = "stepwell";
pub const PASSWORD: &str = "pw-5c1e-of-the-test";
/// The account that runs the server when the tests run as root, which PostgreSQL refuses to.
const NOBODY: u32 = 65534;

/// Holds the server until its standard input closes. It also tidies up after a start that fails.
/// A line of input is `start`, or a signal that stops the server, and is answered once it is obeyed.
const KEEPER: &str = r#"
    start() {
        "$1/postgres" -D data -h 127.0.0.1 -p "$2" -k '' -c fsync="$4" -c timezone=UTC -c max_connections=200 \
            -c ssl=on -c ssl_cert_file="$PWD/server.pem" -c ssl_key_file="$PWD/server.key" >>log 2>&1 &
        server=$!
    }
    stop() { [ -z "$server" ] || kill "-$1" "$server"; wait; server=; }
    "$1/initdb" -D data -U "$3" --pwfile password -A scram-sha-256 -E UTF8 --no-locale --no-sync >log 2>&1 &&
        printf 'host all trusted all trust\nhost all all all scram-sha-256\n' >data/pg_hba.conf && start "$@"
    while read -r order; do
        if [ "$order" = start ]; then start "$@"; else stop "$order"; fi
        echo
    done
    stop QUIT; rm -rf "$PWD"
"#;

/// As `pg_ctl --mode` names them.
#[derive(Clone, Copy, Debug)]
pub enum Shutdown {
    Fast,
    /// Like a crash: the next start recovers from the log.
    Immediate,
}

pub struct PostgresServer {
    pub port: u16,
    /// Its self-signed certificate, for `localhost`, in PEM.
    pub certificate: String,
    programs: PathBuf,
    folder: PathBuf,
    keeper: Mutex<Child>,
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

    /// What `STEPWELL_CATALOG` takes.
    pub fn url_with_password(&self, database: &str) -> String {
        format!("postgres://{USER}:{PASSWORD}@127.0.0.1:{}/{database}", self.port)
    }

    /// All that the database holds, as SQL.
    pub fn dump(&self, database: &str) -> String {
        let output =
            Command::new(self.programs.join("pg_dump")).arg(self.url_with_password(database)).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn stop(&self, how: Shutdown) {
        self.order(match how {
            Shutdown::Fast => "INT",
            Shutdown::Immediate => "QUIT",
        });
    }

    pub fn start_again(&self) {
        self.order("start");
        self.wait_until_up();
    }

    pub fn restart(&self, how: Shutdown) {
        self.stop(how);
        self.start_again();
    }

    fn order(&self, order: &str) {
        let keeper = &mut *self.keeper.lock().unwrap();
        writeln!(keeper.stdin.as_mut().unwrap(), "{order}").unwrap();
        keeper.stdout.as_mut().unwrap().read_exact(&mut [0]).unwrap();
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
        PostgresServer::start_with_fsync("off")
    }

    /// One that waits for the disk at each commit, as a real one does.
    pub fn start_durable() -> PostgresServer {
        PostgresServer::start_with_fsync("on")
    }

    fn start_with_fsync(fsync: &str) -> PostgresServer {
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
        keeper.args(["-c", KEEPER, "sh"]).arg(&programs).args([&port.to_string(), USER, fsync]).current_dir(&folder);
        // In a group of its own, it outlives a Ctrl-C for long enough to tidy up.
        keeper.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).process_group(0);
        if let Some(owner) = owner {
            keeper.uid(owner).gid(owner);
        }
        let server =
            PostgresServer { port, certificate, programs, folder, keeper: Mutex::new(keeper.spawn().unwrap()) };
        server.wait_until_up();
        server
    }

    fn wait_until_up(&self) {
        let deadline = Instant::now() + Duration::from_secs(60);
        while !self.try_psql("postgres", "SELECT").status.success() {
            let log = || fs::read_to_string(self.folder.join("log")).unwrap_or_default();
            assert!(Instant::now() < deadline, "PostgreSQL did not start:\n{}", log());
            std::thread::sleep(Duration::from_millis(100));
        }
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
