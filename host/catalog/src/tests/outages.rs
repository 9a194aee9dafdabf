//! Connections that break, and a server that restarts or makes a process wait.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicI32, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use crate::testing::postgres_server::{self, PostgresServer};
use crate::testing::{Site, begin};
use crate::{Listener, NewJobRun, RunFilter, Started, Status};

/// Passes connections on to the server, and cuts one in place of the answer at which `countdown` reaches zero.
fn relay(server: u16, countdown: Arc<AtomicI32>) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let pass = |mut from: TcpStream, mut to: TcpStream, countdown: Option<Arc<AtomicI32>>| {
        let mut bytes = [0; 16384];
        to.set_nodelay(true).unwrap();
        while let Ok(length @ 1..) = from.read(&mut bytes)
            && countdown.as_ref().is_none_or(|countdown| countdown.fetch_sub(1, SeqCst) != 0)
            && to.write_all(&bytes[..length]).is_ok()
        {}
        let _ = to.shutdown(Shutdown::Both);
    };
    std::thread::spawn(move || {
        for client in listener.incoming().flatten() {
            let (server, countdown) = (TcpStream::connect(("127.0.0.1", server)).unwrap(), countdown.clone());
            let (to_client, to_server) = (client.try_clone().unwrap(), server.try_clone().unwrap());
            std::thread::spawn(move || pass(client, to_server, None));
            std::thread::spawn(move || pass(server, to_client, Some(countdown)));
        }
    });
    port
}

#[test]
fn whichever_answer_is_lost_everything_happens_once() {
    let (server, countdown) = (PostgresServer::shared(), Arc::new(AtomicI32::new(-1)));
    let url = server.url_with_password(&server.create_database());
    let through = format!(":{}/", relay(server.port, countdown.clone()));
    let site = Site::at(Some(url.replace(&format!(":{}/", server.port), &through) + "?sslmode=disable"));
    for answers in 0.. {
        let catalog = site.open();
        countdown.store(answers, SeqCst);
        let writer = begin(&catalog);
        [b"1", b"2"].iter().for_each(|entry| writer.commit(*entry).unwrap());
        writer.finish(Status::Success, &[]).unwrap();
        let job = answers.to_string();
        let new = NewJobRun { job: &job, version: Some(1), cause: "manual", first_step: None, due: None };
        assert!(matches!(catalog.begin_job_run(new, None), Ok(Started::Yes(_))), "{answers}");
        let was_cut = countdown.swap(-1, SeqCst) < 0;
        let runs = catalog.runs(&RunFilter { before: None, package: None, limit: 1000 }).unwrap();
        assert_eq!((runs.len(), runs[0].status), (answers as usize + 1, Status::Success));
        assert_eq!(catalog.journal(runs[0].id).unwrap(), [b"1", b"2"]);
        if !was_cut {
            return assert!(answers > 10);
        }
    }
}

fn next(listener: &mut Listener) -> String {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    runtime.block_on(async { tokio::time::timeout(Duration::from_secs(60), listener.next()).await.unwrap() })
}

#[test]
fn a_listener_is_woken_after_a_restart_and_hears_again() {
    let server = PostgresServer::start();
    let site = Site::at(Some(server.url_with_password("postgres")));
    let catalog = site.open();
    let mut listener = catalog.listen("news").unwrap();
    for restart in [None, Some(postgres_server::Shutdown::Fast), Some(postgres_server::Shutdown::Immediate)] {
        restart.into_iter().for_each(|how| server.restart(how));
        assert_eq!(next(&mut listener), "");
        catalog.notify("news", "hello").unwrap();
        assert_eq!(next(&mut listener), "hello");
    }
}

#[test]
fn a_stalled_transaction_loses_its_turn_and_those_who_wait_starve_no_task() {
    let site = Site::postgres();
    let (stalled, other) = (site.open(), site.open());
    let ((has_turn, turn_taken), (go_on, resumed)) = (mpsc::channel(), mpsc::channel::<()>());
    let count = "INSERT INTO setting VALUES ('count', 1) ON CONFLICT (name) DO UPDATE SET value = setting.value + 1
                 RETURNING value";
    let stalling = std::thread::spawn(move || {
        stalled.database.transaction(|connection| {
            let counted = connection.number(count, [])?;
            has_turn.send(()).unwrap();
            let _ = resumed.recv();
            Ok(counted)
        })
    });
    turn_taken.recv().unwrap();
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).build().unwrap();
    let (has_run, task_ran) = mpsc::channel();
    let waiting = runtime.spawn(async move {
        tokio::spawn(async move { has_run.send(()) });
        other.database.transaction(|connection| {
            assert_ne!(task_ran.recv_timeout(Duration::from_secs(60)), Err(mpsc::RecvTimeoutError::Timeout));
            connection.number(count, [])
        })
    });
    assert_eq!(runtime.block_on(waiting).unwrap().unwrap(), 1);
    drop(go_on);
    assert_eq!(stalling.join().unwrap().unwrap(), 2);
}
