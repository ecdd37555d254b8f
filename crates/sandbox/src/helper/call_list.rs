//! System calls as data in shared memory, and the few instructions that make them.
//!
//! Compiled code may touch any part of the binary. These instructions touch only the list, so a
//! process can run them with none of the binary's other pages.

use std::ffi::CString;
use std::ops::Range;
use std::{io, ptr};

use rustix::io::Errno;
use rustix::mm::{MapFlags, ProtFlags, mmap_anonymous};

/// Room for the largest command that a message can hold, with a pointer for each of its strings.
const SHARED_BYTES: usize = 2 << 20;
const MAX_CODE_BYTES: usize = 128;

/// The offsets of the fields are in [`make_calls`].
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct Call {
    number: i64,
    arguments: [u64; 6],
    expected: i64,
    /// What the kernel returned, or `expected` if the call was not made.
    result: i64,
    /// The address of the call that follows the expected result. Zero ends the list.
    next: u64,
    /// The same for any other result.
    otherwise: u64,
}

impl Call {
    /// A call that is expected to return zero.
    pub fn new(number: i64, given: &[u64]) -> Self {
        let mut arguments = [0; 6];
        arguments[..given.len()].copy_from_slice(given);
        Self { number, arguments, ..Self::default() }
    }

    pub fn expecting(self, expected: i64) -> Self {
        Self { expected, result: expected, ..self }
    }

    pub fn then(self, next: u64, otherwise: u64) -> Self {
        Self { next, otherwise, ..self }
    }

    pub fn result(&self) -> i64 {
        self.result
    }

    pub fn has_failed(&self) -> bool {
        self.result != self.expected
    }
}

/// The kernel returns an error as its negated number.
pub fn decode(result: i64) -> io::Result<i64> {
    if result < 0 { Err(io::Error::from_raw_os_error(-result as i32)) } else { Ok(result) }
}

/// Memory that a forked child shares. It is filled from the start, and never unmapped.
pub struct SharedMemory {
    start: *mut u8,
    pub used: usize,
}

/// A value in [`SharedMemory`].
#[derive(Clone, Copy)]
pub struct Shared<T>(*mut T);

impl SharedMemory {
    pub fn new() -> io::Result<Self> {
        let access = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: a new mapping at an address of the kernel's choice replaces nothing.
        let start =
            unsafe { mmap_anonymous(ptr::null_mut(), SHARED_BYTES, access, MapFlags::SHARED) }?;
        Ok(Self { start: start.cast(), used: 0 })
    }

    pub fn put<T: Copy>(&mut self, value: T) -> io::Result<Shared<T>> {
        self.copy(&[value]).map(Shared)
    }

    /// Returns the address of the copy.
    pub fn put_slice<T: Copy>(&mut self, values: &[T]) -> io::Result<u64> {
        Ok(Shared(self.copy(values)?).address())
    }

    /// Returns the address of the copy, which is a C string.
    pub fn put_string(&mut self, string: impl Into<Vec<u8>>) -> io::Result<u64> {
        self.put_slice(CString::new(string)?.as_bytes_with_nul())
    }

    fn copy<T: Copy>(&mut self, values: &[T]) -> io::Result<*mut T> {
        let offset = self.used.next_multiple_of(align_of::<T>());
        let end = offset + size_of_val(values);
        if end > SHARED_BYTES {
            return Err(Errno::TOOBIG.into());
        }
        self.used = end;
        // SAFETY: the range is aligned and inside the mapping, to which no reference exists.
        unsafe {
            let place = self.start.add(offset).cast::<T>();
            place.copy_from_nonoverlapping(values.as_ptr(), values.len());
            Ok(place)
        }
    }
}

impl<T> Shared<T> {
    pub fn address(self) -> u64 {
        self.0.expose_provenance() as u64
    }

    pub fn get(self) -> T {
        // SAFETY: the place stays mapped, and every type that is shared is plain integers.
        unsafe { self.0.read_volatile() }
    }

    pub fn set(self, value: T) {
        // SAFETY: the place stays mapped, and no reference to it exists.
        unsafe { self.0.write_volatile(value) }
    }
}

/// The pages that hold [`make_calls`].
pub fn code_pages() -> Range<usize> {
    let (start, page) = ((make_calls as *const ()).addr(), rustix::param::page_size());
    start / page * page..(start + MAX_CODE_BYTES).next_multiple_of(page)
}

/// Makes the call at the address `first` and those that follow it, and returns the last result.
/// Between two calls it uses no stack, so a child that shares its parent's memory needs none.
///
/// # Safety
/// Each address must be that of a [`Call`], and each call must be sound to make.
#[cfg(target_arch = "x86_64")]
#[unsafe(naked)]
pub unsafe extern "C" fn make_calls(first: u64) -> i64 {
    std::arch::naked_asm!(
        "push rbx",
        "mov rbx, rdi",
        "2:",
        "mov rax, [rbx]", // number
        "mov rdi, [rbx + 8]",
        "mov rsi, [rbx + 16]",
        "mov rdx, [rbx + 24]",
        "mov r10, [rbx + 32]",
        "mov r8, [rbx + 40]",
        "mov r9, [rbx + 48]",
        "syscall",
        "mov [rbx + 64], rax",    // result
        "cmp rax, [rbx + 56]",    // expected
        "mov rcx, [rbx + 72]",    // next
        "cmovne rcx, [rbx + 80]", // otherwise
        "mov rbx, rcx",
        "test rbx, rbx",
        "jnz 2b",
        "pop rbx",
        "ret",
    )
}

/// # Safety
/// As on x86-64.
#[cfg(target_arch = "aarch64")]
#[unsafe(naked)]
pub unsafe extern "C" fn make_calls(first: u64) -> i64 {
    std::arch::naked_asm!(
        "mov x9, x0",
        "2:",
        "ldp x8, x0, [x9]", // number, and the first argument
        "ldp x1, x2, [x9, #16]",
        "ldp x3, x4, [x9, #32]",
        "ldr x5, [x9, #48]",
        "svc #0",
        "str x0, [x9, #64]",       // result
        "ldr x10, [x9, #56]",      // expected
        "ldp x11, x12, [x9, #72]", // next, otherwise
        "cmp x0, x10",
        "csel x9, x11, x12, eq",
        "cbnz x9, 2b",
        "ret",
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_goes_on_by_each_result_and_keeps_it() {
        let mut memory = SharedMemory::new().unwrap();
        let pid = i64::from(std::process::id());
        let get_pid = Call::new(libc::SYS_getpid, &[]);
        let skipped = memory.put(get_pid).unwrap();
        let last = memory.put(get_pid).unwrap();
        let no_folder = Call::new(libc::SYS_chdir, &[memory.put_string("").unwrap()]);
        let failing = memory.put(no_folder.then(skipped.address(), last.address())).unwrap();
        let first = get_pid.expecting(pid).then(failing.address(), skipped.address());
        // SAFETY: the addresses are those of calls, none of which changes anything.
        assert_eq!(unsafe { make_calls(memory.put(first).unwrap().address()) }, pid);
        let results = [failing, skipped, last].map(|call| call.get().result());
        assert_eq!(results, [-i64::from(libc::ENOENT), 0, pid]);
    }

    #[test]
    fn what_does_not_fit_is_refused() {
        let mut memory = SharedMemory::new().unwrap();
        memory.put_slice(&vec![0u8; SHARED_BYTES - 7]).unwrap();
        assert_eq!(memory.put_slice(&[0u64]).unwrap_err().raw_os_error(), Some(libc::E2BIG));
    }
}
