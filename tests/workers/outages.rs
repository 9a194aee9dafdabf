//! A PostgreSQL that restarts, and a worker that cannot reach it.

use std::io::{Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};

use super::cluster::{Cluster, LEASE, gated, mark};
use crate::sql::postgres_server::{self, PostgresServer};

/// Passes connections on to a port until it is cut, and from then on swallows what they send.
fn cable(to: u16) -> (u16, Arc<AtomicBool>) {
    let (listener, is_cut) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<AtomicBool>::default());
    let (port, switch) = (listener.local_addr().unwrap().port(), is_cut.clone());
    std::thread::spawn(move || {
        for near in listener.incoming().flatten() {
            let far = TcpStream::connect(("127.0.0.1", to)).unwrap();
            for (mut from, mut to) in [(near.try_clone().unwrap(), far.try_clone().unwrap()), (far, near)] {
                let (is_cut, mut bytes) = (is_cut.clone(), [0; 8192]);
                to.set_nodelay(true).unwrap();
                std::thread::spawn(move || {
                    while let Ok(count @ 1..) = from.read(&mut bytes) {
                        let _ = is_cut.load(SeqCst) || to.write_all(&bytes[..count]).is_ok();
                    }
                    let _ = to.shutdown(Shutdown::Both);
                });
            }
        }
    });
    (port, switch)
}

#[test]
fn a_worker_that_is_cut_off_ends_its_tasks_by_itself() {
    let cluster =
        Cluster::new(&format!("steps: [{{{}}}, {{{}}}]\nfinally: [{{{}}}]", mark("A"), gated("B"), mark("F")));
    let (port, is_cut) = cable(cluster.server.port);
    let old = cluster.worker_through(port, "old", &[LEASE]);
    let following = cluster.send(&[]).wait_for("at B");
    is_cut.store(true, SeqCst);
    let _old = old.wait_for("dropped");
    cluster.falls_silent();
    cluster.open_gate();
    is_cut.store(false, SeqCst);
    following.finish().exits(0);
    assert_eq!((cluster.statuses().as_str(), cluster.marks().as_str()), ("interrupted, success<1", "A B B F"));
}

#[test]
fn a_restart_of_postgresql_only_holds_things_up() {
    let server = Box::leak(Box::new(PostgresServer::start()));
    let cluster = Cluster::on(server, &format!("steps: [{{{}}}, {{{}}}]", gated("A"), mark("B")));
    let _worker = cluster.worker("w", &[]);
    let following = cluster.send(&[]).wait_for("at A");
    cluster.server.restart(postgres_server::Shutdown::Fast);
    cluster.open_gate();
    following.finish().exits(0).starts("/A", 1).starts("/B", 1);
    cluster.send(&[]).finish().exits(0);
    assert_eq!(cluster.statuses(), "success, success");
}
