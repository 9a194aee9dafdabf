//! Ctrl-C and SIGTERM.

use std::io;
use std::sync::{Arc, OnceLock};

use stepwell_runner::Stopper;

use crate::exit::Exit;

/// The first signal stops the run and the second its `finally`. After that, or before there is a run, one ends the
/// process, so that even a run which is stuck on its output can be left.
pub fn forward() -> io::Result<Arc<OnceLock<Stopper>>> {
    let mut signals = Signals::listen()?;
    let stopper = Arc::new(OnceLock::<Stopper>::new());
    let run = Arc::clone(&stopper);
    tokio::spawn(async move {
        for signal in 1.. {
            signals.next().await;
            match run.get() {
                Some(run) if signal <= 2 => run.stop(None),
                _ => std::process::exit(Exit::Stopped as i32),
            };
        }
    });
    Ok(stopper)
}

/// Counts the first two signals. The third ends the process.
pub fn count_signals() -> io::Result<tokio::sync::watch::Receiver<u32>> {
    let (mut signals, (count, stops)) = (Signals::listen()?, tokio::sync::watch::channel(0));
    tokio::spawn(async move {
        for signal in [1, 2] {
            signals.next().await;
            count.send_replace(signal);
        }
        signals.next().await;
        std::process::exit(Exit::Stopped as i32)
    });
    Ok(stops)
}

#[cfg(unix)]
pub struct Signals([tokio::signal::unix::Signal; 2]);

#[cfg(unix)]
impl Signals {
    pub fn listen() -> io::Result<Signals> {
        use tokio::signal::unix::{SignalKind, signal};
        Ok(Signals([signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?]))
    }

    pub async fn next(&mut self) {
        let [interrupt, terminate] = &mut self.0;
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {} }
    }
}

#[cfg(windows)]
pub struct Signals(tokio::signal::windows::CtrlC);

#[cfg(windows)]
impl Signals {
    pub fn listen() -> io::Result<Signals> {
        tokio::signal::windows::ctrl_c().map(Signals)
    }

    pub async fn next(&mut self) {
        self.0.recv().await;
    }
}
