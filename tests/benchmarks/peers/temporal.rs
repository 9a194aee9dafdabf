//! Temporal's development server, with a Python worker that runs a chain of empty activities when it is asked to.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::{ChildStdout, Stdio};

use crate::background::Background;
use crate::bench::{Bench, words};

const RAISED_THROTTLE: &str = "--dynamic-config-value=history.transferProcessorMaxPollRPS=1000";

pub struct Temporal {
    worker: Background,
    answers: BufReader<ChildStdout>,
    _server: Background,
}

impl Temporal {
    /// Says so if it is absent. The server keeps its state in memory, as it does by default.
    pub fn start(bench: &Bench, steps: usize) -> Option<Temporal> {
        let needs = [words(&["temporal", "--version"]), words(&["python3", "-c", "import temporalio"])];
        if !needs.iter().all(|command| bench.succeeds(command)) {
            println!("Temporal: not run, as it is absent (conda-forge's temporalio-cli, and pip install temporalio)");
            return None;
        }
        let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port().to_string();
        let server =
            ["temporal", "server", "start-dev", "--headless", "--ip=127.0.0.1", "--port", &port, RAISED_THROTTLE];
        let _server = Background(bench.command(&words(&server)).stderr(Stdio::null()).spawn().unwrap());
        bench.write("temporal_chain.py", include_str!("temporal_chain.py"));
        let worker = words(&["python3", "temporal_chain.py", &format!("127.0.0.1:{port}"), &steps.to_string()]);
        let mut worker = bench.command(&worker).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Some(Temporal { answers: BufReader::new(worker.stdout.take().unwrap()), worker: Background(worker), _server })
    }

    /// Of one workflow, from its start to its result.
    pub fn seconds(&mut self) -> f64 {
        writeln!(self.worker.0.stdin.as_mut().unwrap()).unwrap();
        (&mut self.answers).lines().next().unwrap().unwrap().parse().unwrap()
    }
}
