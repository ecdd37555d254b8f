//! Running a command to its end while collecting what it prints.

use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::time::Duration;

use rustix::event::{PollFd, PollFlags, Timespec, poll};
use rustix::io::Errno;
use rustix::pipe::{self, PipeFlags};

use super::cell::{Cell, News};
use super::facts::{Command, Stop, Usage};
use crate::error::{Doing, Result};

const STDERR_START: usize = 64 << 10;
const STDERR_END: usize = 4 << 10;
const CHUNK: usize = 128 << 10;
const WIDE_PIPE: usize = 1 << 20;
/// A pipe that yields this much at once is worth reading as soon as it has data.
const TORRENT: usize = 32 << 10;
/// Otherwise we stay away this long. Waking for each small write would bill the program for the switches.
const NAP: Duration = Duration::from_millis(2);
const CANCEL_CHECK: Duration = Duration::from_millis(20);

pub struct Captured {
    pub usage: Usage,
    pub stderr: Stderr,
}

/// The start of what a program wrote to stderr and, since runtimes say last why they died, its end.
#[derive(Clone, Debug, Default)]
pub struct Stderr {
    pub start: Vec<u8>,
    end: Vec<u8>,
}

impl Stderr {
    pub fn contains(&self, words: &str) -> bool {
        [&self.start, &self.end]
            .iter()
            .any(|part| memchr::memmem::find(part, words.as_bytes()).is_some())
    }

    fn push(&mut self, bytes: &[u8]) {
        self.start.extend(bytes.iter().take(STDERR_START - self.start.len()));
        self.end.extend(&bytes[bytes.len().saturating_sub(STDERR_END)..]);
        self.end.drain(..self.end.len().saturating_sub(STDERR_END));
    }
}

/// A pipe that a program writes to. We keep both ends, so that its exit wakes nobody here.
struct Outlet {
    reader: OwnedFd,
    writer: OwnedFd,
    widened: bool,
}

impl Outlet {
    fn new() -> io::Result<Self> {
        let (reader, writer) = pipe::pipe_with(PipeFlags::CLOEXEC)?;
        rustix::io::ioctl_fionbio(&reader, true)?;
        Ok(Self { reader, writer, widened: false })
    }

    /// Hands over what the pipe holds now, and returns its size.
    fn drain(&mut self, mut take: impl FnMut(&[u8]) -> io::Result<()>) -> io::Result<usize> {
        let mut buffer = [std::mem::MaybeUninit::uninit(); CHUNK];
        let mut total = 0;
        while total < WIDE_PIPE {
            let bytes = match rustix::io::read(&self.reader, &mut buffer) {
                Ok((bytes, _)) => bytes,
                Err(Errno::AGAIN) => break,
                Err(cause) => return Err(cause.into()),
            };
            total += bytes.len();
            take(bytes)?;
            if bytes.len() < CHUNK {
                break;
            }
        }
        if total >= TORRENT && !self.widened {
            // A refusal only costs speed.
            _ = pipe::fcntl_setpipe_size(&self.reader, WIDE_PIPE);
            self.widened = true;
        }
        Ok(total)
    }
}

/// A program's stderr while it runs.
pub struct StderrPipe {
    outlet: Outlet,
    kept: Stderr,
}

impl StderrPipe {
    pub fn new() -> Result<Self> {
        Ok(Self { outlet: Outlet::new().doing("make a pipe")?, kept: Stderr::default() })
    }

    pub fn reader(&self) -> BorrowedFd<'_> {
        self.outlet.reader.as_fd()
    }

    pub fn writer(&self) -> BorrowedFd<'_> {
        self.outlet.writer.as_fd()
    }

    pub fn drain(&mut self) -> Result<usize> {
        let keep = |bytes: &[u8]| {
            self.kept.push(bytes);
            Ok(())
        };
        self.outlet.drain(keep).doing("read a program's messages")
    }

    pub fn finish(&mut self) -> Result<Stderr> {
        self.drain()?;
        Ok(std::mem::take(&mut self.kept))
    }
}

impl Cell {
    /// Runs the command, passing its stdout to `sink` up to the output limit.
    /// After an error the run may still be going, and the cell must be dropped.
    pub fn run(
        &mut self,
        command: Command,
        stdin: OwnedFd,
        sink: &mut dyn Write,
        cancelled: &dyn Fn() -> bool,
    ) -> Result<Captured> {
        let mut room = command.limits.output;
        let mut stdout = Outlet::new().doing("make a pipe")?;
        let mut stderr = StderrPipe::new()?;
        self.start(command, [stdin.as_fd(), stdout.writer.as_fd(), stderr.writer()])?;

        let (mut overflowed, mut stopping, mut napping) = (false, false, true);
        loop {
            let mut watched = [self.as_fd(), stdout.reader.as_fd(), stderr.reader()]
                .map(|fd| PollFd::from_borrowed_fd(fd, PollFlags::IN));
            let (count, timeout) = if napping { (1, NAP) } else { (watched.len(), CANCEL_CHECK) };
            match poll(&mut watched[..count], Timespec::try_from(timeout).ok().as_ref()) {
                Err(Errno::INTR) => continue,
                polled => polled.doing("wait for a program")?,
            };
            let news = if watched[0].revents().is_empty() { None } else { Some(self.news()?) };

            let store = |bytes: &[u8]| {
                let fitting = bytes.len().min(room.try_into().unwrap_or(usize::MAX));
                overflowed |= fitting < bytes.len();
                room -= fitting as u64;
                sink.write_all(&bytes[..fitting])
            };
            let printed = stdout.drain(store).doing("store a program's output")?;
            if let Some(News::Finished(mut usage)) = news {
                usage.stopped = usage.stopped.or(overflowed.then_some(Stop::Output));
                return Ok(Captured { usage, stderr: stderr.finish()? });
            }
            napping = (1..TORRENT).contains(&(printed + stderr.drain()?));
            if !stopping && (overflowed || cancelled()) {
                self.stop(if overflowed { Stop::Output } else { Stop::Cancelled })?;
                stopping = true;
            }
        }
    }
}
