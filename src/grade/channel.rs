//! One direction of an interactive run.
//!
//! We hold both ends, so the speaker never gets SIGPIPE and the listener sees EOF only when we say.

use std::io;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::event::PollFlags;
use rustix::io::{Errno, ioctl_fionbio, ioctl_fionread};
use rustix::pipe::{PipeFlags, pipe_with};

use super::dialogue::{Recorder, Speaker};

const CHUNK: usize = 64 << 10;

pub struct Channel {
    speaker: Speaker,
    mouth: Option<OwnedFd>,
    ear: OwnedFd,
    /// Only a recorded run has us in the middle.
    relay: Option<Relay>,
    draining: bool,
    /// Bytes that the speaker wrote and nobody will read.
    pub discarded: u64,
}

struct Relay {
    from: OwnedFd,
    to: Option<OwnedFd>,
    pending: Vec<u8>,
}

impl Channel {
    pub fn new(speaker: Speaker, recorded: bool) -> io::Result<Self> {
        let (mut ear, mouth) = pipe_with(PipeFlags::CLOEXEC)?;
        let mut relay = None;
        if recorded {
            let (far_ear, to) = pipe_with(PipeFlags::CLOEXEC)?;
            let from = std::mem::replace(&mut ear, far_ear);
            ioctl_fionbio(&from, true)?;
            ioctl_fionbio(&to, true)?;
            relay = Some(Relay { from, to: Some(to), pending: Vec::new() });
        }
        Ok(Self { speaker, mouth: Some(mouth), ear, relay, draining: false, discarded: 0 })
    }

    /// The speaker's stdout, until EOF has been passed on.
    pub fn mouth(&self) -> io::Result<BorrowedFd<'_>> {
        Ok(self.mouth.as_ref().ok_or(Errno::PIPE)?.as_fd())
    }

    /// The listener's stdin.
    pub fn ear(&self) -> BorrowedFd<'_> {
        self.ear.as_fd()
    }

    /// From now on the listener sees EOF once the speaker has closed its end.
    pub fn pass_eof(&mut self) {
        self.mouth = None;
    }

    pub fn has_passed_eof(&self) -> bool {
        self.mouth.is_none()
    }

    /// For when the listener has ended: from now on we read in its place.
    pub fn start_draining(&mut self) -> io::Result<()> {
        self.draining = true;
        Ok(ioctl_fionbio(&self.ear, true)?)
    }

    pub fn has_unread(&self) -> bool {
        ioctl_fionread(&self.ear).is_ok_and(|bytes| bytes > 0)
    }

    /// What to wait for before `pump` can do more.
    pub fn interests(&self) -> impl Iterator<Item = (BorrowedFd<'_>, PollFlags)> {
        let relayed = self.relay.as_ref().and_then(|relay| {
            let to = relay.to.as_ref()?;
            Some(if relay.pending.is_empty() {
                (relay.from.as_fd(), PollFlags::IN)
            } else {
                (to.as_fd(), PollFlags::OUT)
            })
        });
        relayed
            .into_iter()
            .chain((self.draining && self.mouth.is_some()).then(|| (self.ear(), PollFlags::IN)))
    }

    /// Relays and drains what it can without blocking. Returns whether anything moved.
    pub fn pump(&mut self, recorder: Option<&mut Recorder>) -> io::Result<bool> {
        let mut buffer = [std::mem::MaybeUninit::uninit(); CHUNK];
        let mut moved = false;
        if let Some(relay) = &mut self.relay
            && let Some(to) = &relay.to
        {
            let mut at_eof = false;
            if relay.pending.is_empty()
                && let Some((bytes, _)) = ready(rustix::io::read(&relay.from, &mut buffer))?
            {
                at_eof = bytes.is_empty();
                relay.pending.extend_from_slice(bytes);
                recorder.into_iter().for_each(|recorder| recorder.hear(self.speaker, bytes));
                moved = true;
            }
            if let Some(written @ 1..) = ready(rustix::io::write(to, &relay.pending))? {
                relay.pending.drain(..written);
                moved = true;
            }
            relay.to.take_if(|_| at_eof);
        }
        if self.draining
            && let Some((bytes, _)) = ready(rustix::io::read(&self.ear, &mut buffer))?
        {
            self.discarded += bytes.len() as u64;
            moved |= !bytes.is_empty();
        }
        Ok(moved)
    }
}

fn ready<T>(attempt: rustix::io::Result<T>) -> io::Result<Option<T>> {
    match attempt {
        Err(Errno::AGAIN) => Ok(None),
        result => Ok(Some(result?)),
    }
}
