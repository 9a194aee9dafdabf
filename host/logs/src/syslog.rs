//! A datagram for each event, to a local socket or over UDP.

use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, ToSocketAddrs, UdpSocket};

use stepwell_model::Event;
use stepwell_model::text::one_line;

use crate::logs::Sink;
use crate::{Entry, Origin};

const OWN_SOCKET: &str = "/dev/log";
/// The facility `user`.
const FACILITY: u8 = 1;
/// What RFC 5424 asks every receiver to take.
const LONGEST: usize = 2048;

pub(crate) enum Syslog {
    #[cfg(unix)]
    Local(std::os::unix::net::UnixDatagram),
    Remote(UdpSocket),
}

impl Syslog {
    pub fn open(address: &str) -> io::Result<Self> {
        let address = if address.is_empty() { OWN_SOCKET } else { address };
        #[cfg(unix)]
        if address.contains('/') {
            let socket = std::os::unix::net::UnixDatagram::unbound()?;
            socket.connect(address)?;
            // A daemon that has stopped reading must not hold up the run.
            socket.set_write_timeout(Some(std::time::Duration::from_secs(2)))?;
            return Ok(Self::Local(socket));
        }
        let unusable = |error| io::Error::other(format!("{error}; give HOST:PORT, or a socket's path with a `/`"));
        let server = address.to_socket_addrs().map_err(unusable)?.next().ok_or(io::ErrorKind::NotFound)?;
        let any: IpAddr = if server.is_ipv4() { Ipv4Addr::UNSPECIFIED.into() } else { Ipv6Addr::UNSPECIFIED.into() };
        let socket = UdpSocket::bind((any, 0))?;
        socket.connect(server)?;
        Ok(Self::Remote(socket))
    }
}

impl Sink for Syslog {
    fn write(&mut self, events: &[Event], origin: &Origin) -> io::Result<()> {
        let process = std::process::id();
        for entry in events.iter().map(|event| Entry::new(event, origin)) {
            let priority = FACILITY * 8 + severity(&entry);
            let datagram = |header: String| {
                let Entry { event, path, .. } = &entry;
                let line = format!("{header} {} run {} {event} {path}: {}", origin.package, origin.run, entry.text());
                let line = one_line(line.trim_end());
                line.as_bytes()[..line.floor_char_boundary(LONGEST)].to_vec()
            };
            match self {
                // Local daemons add the time and the machine themselves, and not all of them read RFC 5424.
                #[cfg(unix)]
                Self::Local(socket) => socket.send(&datagram(format!("<{priority}>stepwell[{process}]:")))?,
                Self::Remote(socket) => {
                    let (time, computer) = (entry.time, &origin.computer);
                    socket.send(&datagram(format!("<{priority}>1 {time:.6} {computer} stepwell {process} - -")))?
                }
            };
        }
        Ok(())
    }
}

fn severity(entry: &Entry<'_>) -> u8 {
    match &*entry.event {
        "OnError" | "OnTaskFailed" => 3,
        "PackageEnd" if entry.code == 1 => 3,
        "OnWarning" => 4,
        "OnPreExecute" | "OnPostExecute" | "OnProgress" => 7,
        _ => 6,
    }
}
