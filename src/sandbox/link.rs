//! The judge's end of one helper process.

use std::ffi::OsStr;
use std::io;
use std::os::fd::{BorrowedFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use super::Tier;
use super::helper::HELPER_NAME;
use super::wire::{Reply, Request, Socket};
use crate::error::{self, Error, Result};

pub struct Link {
    pub socket: Socket,
    process: Child,
}

impl Link {
    /// Starts a helper, and waits until it has entered the tier.
    pub fn start(tier: Tier) -> std::result::Result<Self, String> {
        let mut link = Self::spawn(&[tier.to_string().as_ref()])
            .map_err(|cause| format!("cannot start a helper: {}", error::reason(&cause)))?;
        link.receive().map_err(|error| error.message)?;
        Ok(link)
    }

    /// Runs this binary again, with the socket as its stdin and none of our environment.
    pub fn spawn(arguments: &[&OsStr]) -> io::Result<Self> {
        let (socket, theirs) = Socket::pair()?;
        let mut command = Command::new("/proc/self/exe");
        command.arg0(HELPER_NAME).args(arguments).env_clear().env("TMPDIR", std::env::temp_dir());
        let process = command.stdin(theirs).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok(Self { socket, process })
    }

    pub fn send(&mut self, request: &Request, descriptors: &[BorrowedFd]) -> Result<()> {
        self.socket.send(request, descriptors).map_err(|cause| failure(&error::reason(&cause)))
    }

    pub fn receive(&mut self) -> Result<(Reply, Vec<OwnedFd>)> {
        match self.socket.receive().map_err(|cause| failure(&error::reason(&cause)))? {
            (Reply::Failed { step, errno: Some(errno) }, _) => {
                Err(Error::io(step, &io::Error::from_raw_os_error(errno)))
            }
            (Reply::Failed { step, errno: None }, _) => {
                Err(Error::machine(format!("cannot {step}")))
            }
            reply => Ok(reply),
        }
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        // At the end of its socket the helper kills what it runs, cleans up and exits.
        _ = rustix::net::shutdown(&self.socket.fd, rustix::net::Shutdown::Both);
        _ = self.process.wait();
    }
}

pub fn failure(cause: &str) -> Error {
    Error::machine(format!("the sandbox failed: {cause}"))
        .remedy("`judge doctor` shows what works on this machine")
}
