//! Listeners and processes outside the run.

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader};
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::os::linux::net::SocketAddrExt;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{SocketAddr, UnixDatagram, UnixListener};
use std::process::Stdio;

use super::Probe;
use crate::common::processes::{Marker, eventually};
use crate::support::native;

fn cannot_reach(target: &str, was_reached: impl Fn() -> bool) {
    needs!("gcc");
    let probe = Probe::new("confinement/connect.c", target);
    probe.is_denied();
    assert!(!was_reached());
    probe.works_unconfined();
    assert!(eventually(was_reached));
}

#[test]
fn a_tcp_listener_is_out_of_reach() {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    listener.set_nonblocking(true).unwrap();
    cannot_reach(&format!("tcp {}", listener.local_addr().unwrap().port()), || {
        listener.accept().is_ok()
    });
}

#[test]
fn a_udp_listener_is_out_of_reach() {
    let socket = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    socket.set_nonblocking(true).unwrap();
    cannot_reach(&format!("udp {}", socket.local_addr().unwrap().port()), || {
        socket.recv(&mut [0]).is_ok()
    });
}

#[test]
fn a_unix_listener_is_out_of_reach() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("socket");
    let listener = UnixListener::bind(&path).unwrap();
    listener.set_nonblocking(true).unwrap();
    fs::set_permissions(&path, Permissions::from_mode(0o777)).unwrap();
    cannot_reach(&format!("unix {}", path.display()), || listener.accept().is_ok());
}

#[test]
fn an_abstract_unix_listener_is_out_of_reach() {
    let name = Marker::new();
    let listener =
        UnixListener::bind_addr(&SocketAddr::from_abstract_name(&name.0).unwrap()).unwrap();
    listener.set_nonblocking(true).unwrap();
    cannot_reach(&format!("abstract {}", name.0), || listener.accept().is_ok());
}

#[test]
fn a_socket_pair_cannot_be_pointed_at_a_unix_listener() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("socket");
    let socket = UnixDatagram::bind(&path).unwrap();
    socket.set_nonblocking(true).unwrap();
    fs::set_permissions(&path, Permissions::from_mode(0o777)).unwrap();
    cannot_reach(&format!("pair {}", path.display()), || socket.recv(&mut [0]).is_ok());
}

fn cannot_reach_process(means: &str) {
    needs!("gcc");
    let mut command = native::command("confinement/bystander.c");
    let mut bystander = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    assert_eq!(
        BufReader::new(bystander.stdout.take().unwrap()).lines().next().unwrap().unwrap(),
        "ready"
    );
    let probe = Probe::new("confinement/other_process.c", &format!("{means} {}", bystander.id()));
    probe.is_denied();
    assert_eq!(bystander.try_wait().unwrap(), None);
    probe.works_unconfined();
    bystander.wait().unwrap();
}

#[test]
fn another_process_cannot_be_killed() {
    cannot_reach_process("kill");
}

#[test]
fn another_process_cannot_be_signalled_by_thread() {
    cannot_reach_process("tgkill");
}

#[test]
fn another_process_cannot_be_sent_a_queued_signal() {
    cannot_reach_process("sigqueue");
}

#[test]
fn another_process_cannot_be_signalled_by_descriptor() {
    cannot_reach_process("pidfd");
}

#[test]
fn the_sandboxs_own_processes_cannot_be_signalled() {
    needs!("gcc");
    Probe::new("confinement/own_sandbox.c", "").is_denied().works_unconfined();
}

#[test]
fn another_process_cannot_be_traced() {
    cannot_reach_process("trace");
}

#[test]
fn another_process_keeps_its_memory_private() {
    cannot_reach_process("memory");
}

#[test]
fn another_process_keeps_its_environment_private() {
    cannot_reach_process("environment");
}

#[test]
fn another_process_keeps_its_limits() {
    cannot_reach_process("limit");
}
