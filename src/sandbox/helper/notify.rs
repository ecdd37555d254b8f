//! Receiving and answering the system calls that the filter pauses.

use std::io;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, OwnedFd};

use rustix::io::Errno;

use super::checked;

pub struct Listener(OwnedFd);

/// A paused system call.
pub struct Call {
    id: u64,
    pub thread: i32,
    pub number: i64,
    pub arguments: [u64; 6],
}

pub enum Answer {
    /// Let the kernel carry it out. Sound only for a decision that read nothing through a pointer.
    Proceed,
    Done,
    Fail(Errno),
}

impl Listener {
    pub fn new(fd: OwnedFd) -> Self {
        const HAND_OVER_THE_CORE: libc::c_ulong = 1;
        // SAFETY: the request takes its flags by value. A kernel without it is only slower.
        unsafe {
            libc::ioctl(fd.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SET_FLAGS, HAND_OVER_THE_CORE)
        };
        Self(fd)
    }

    /// `None` if the caller was interrupted or killed meanwhile.
    pub fn receive(&self) -> Option<Call> {
        // SAFETY: the structure is plain integers, which the kernel wants zeroed and then fills.
        let notice = unsafe {
            let mut notice: libc::seccomp_notif = std::mem::zeroed();
            checked(libc::ioctl(
                self.0.as_raw_fd(),
                libc::SECCOMP_IOCTL_NOTIF_RECV,
                &raw mut notice,
            ))
            .ok()?;
            notice
        };
        Some(Call {
            id: notice.id,
            thread: notice.pid as i32,
            number: notice.data.nr.into(),
            arguments: notice.data.args,
        })
    }

    pub fn answer(&self, call: &Call, answer: Answer) {
        let (error, flags) = match answer {
            Answer::Proceed => (0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Answer::Done => (0, 0),
            Answer::Fail(errno) => (-errno.raw_os_error(), 0),
        };
        let mut response = libc::seccomp_notif_resp { id: call.id, val: 0, error, flags };
        // SAFETY: the response outlives the call. It fails only if the caller is gone, which needs no answer.
        unsafe {
            libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_SEND, &raw mut response)
        };
    }

    /// Whether the caller is still paused in this call.
    pub fn is_pending(&self, call: &Call) -> bool {
        // SAFETY: the kernel reads one u64 through the pointer.
        unsafe {
            libc::ioctl(self.0.as_raw_fd(), libc::SECCOMP_IOCTL_NOTIF_ID_VALID, &raw const call.id)
                == 0
        }
    }
}

impl AsFd for Listener {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl Call {
    /// Reads the caller's memory up to the end of the buffer or of the mapping, and returns the length.
    pub fn read(&self, address: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let local = libc::iovec { iov_base: buffer.as_mut_ptr().cast(), iov_len: buffer.len() };
        let remote = libc::iovec { iov_base: address as _, iov_len: buffer.len() };
        // SAFETY: `local` is our buffer; the kernel checks `remote` against the other process.
        checked(unsafe { libc::process_vm_readv(self.thread, &local, 1, &remote, 1, 0) } as i64)
            .map(|length| length as usize)
    }

    pub fn write(&self, address: u64, bytes: &[u8]) -> io::Result<()> {
        let local =
            libc::iovec { iov_base: bytes.as_ptr().cast_mut().cast(), iov_len: bytes.len() };
        let remote = libc::iovec { iov_base: address as _, iov_len: bytes.len() };
        // SAFETY: `local` is only read; the kernel checks `remote` against the other process.
        let written =
            checked(
                unsafe { libc::process_vm_writev(self.thread, &local, 1, &remote, 1, 0) } as i64
            )?;
        if written as usize == bytes.len() { Ok(()) } else { Err(Errno::FAULT.into()) }
    }
}
