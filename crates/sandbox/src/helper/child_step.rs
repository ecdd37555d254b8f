//! What a child does from `clone` to `exec`. The steps are data, so that the helper can log them
//! beforehand and name the one that failed.

use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{fmt, io};

use rustix::process::{Resource, Rlimit};

use super::call_list::{Call, SharedMemory};
use super::landlock;
use super::spawner_process::die_with_parent;
use crate::run::Command;

pub enum ChildStep<'a> {
    /// The filter ignores `setpgid` unless it comes with the secret.
    NewProcessGroup {
        secret: u64,
    },
    /// It uses descriptor 0, so it comes before `Redirect`.
    AllowOwnProc(&'a OwnedFd),
    Redirect(&'a [OwnedFd; 3]),
    EnterFolder(&'a Path),
    SetLimit(Resource, Rlimit),
    SwitchUser(u32),
    DropCapabilities,
    EnterLandlock(&'a OwnedFd),
    SetParentDeathSignal,
    Exec(&'a Command),
}

impl ChildStep<'_> {
    /// Appends the step's system calls, and puts what they point to in `memory`.
    pub fn add_calls(&self, calls: &mut Vec<Call>, memory: &mut SharedMemory) -> io::Result<()> {
        let raw = |fd: &OwnedFd| fd.as_raw_fd() as u64;
        match *self {
            Self::NewProcessGroup { secret } => {
                calls.push(Call::new(libc::SYS_setpgid, &[0, 0, 0, secret]));
            }
            Self::AllowOwnProc(ruleset) => calls.extend(landlock::allow_own_proc(ruleset, memory)?),
            Self::Redirect(streams) => calls.extend((0..).zip(streams).map(|(number, stream)| {
                Call::new(libc::SYS_dup3, &[raw(stream), number as u64]).expecting(number)
            })),
            Self::EnterFolder(folder) => {
                let folder = memory.put_string(folder.as_os_str().as_bytes())?;
                calls.push(Call::new(libc::SYS_chdir, &[folder]));
            }
            Self::SetLimit(resource, Rlimit { current, maximum }) => {
                let limit = [current, maximum].map(|value| value.unwrap_or(libc::RLIM_INFINITY));
                let limit = memory.put_slice(&limit)?;
                calls.push(Call::new(libc::SYS_prlimit64, &[0, resource as u64, limit]));
            }
            Self::SwitchUser(id) => calls.extend([
                Call::new(libc::SYS_setgroups, &[]),
                Call::new(libc::SYS_setresgid, &[id.into(); 3]),
                Call::new(libc::SYS_setresuid, &[id.into(); 3]),
            ]),
            Self::DropCapabilities => {
                // Under no_new_privs, not even uid 0 regains these at exec.
                const VERSION_3: u32 = 0x2008_0522;
                let (header, none) =
                    (memory.put_slice(&[VERSION_3, 0])?, memory.put_slice(&[0u32; 6])?);
                calls.push(Call::new(libc::SYS_capset, &[header, none]));
            }
            Self::EnterLandlock(ruleset) => {
                calls.push(Call::new(libc::SYS_landlock_restrict_self, &[raw(ruleset)]));
            }
            Self::SetParentDeathSignal => calls.push(die_with_parent()),
            Self::Exec(command) => {
                let path = program(command);
                let first = command.argv0.as_deref().unwrap_or(path);
                let rest = command.arguments.iter().skip(1).map(String::as_str);
                let arguments = [
                    memory.put_string(path)?,
                    put_strings(memory, std::iter::once(first).chain(rest))?,
                    put_strings(memory, command.environment.iter().map(String::as_str))?,
                ];
                calls.push(Call::new(libc::SYS_execve, &arguments));
            }
        }
        Ok(())
    }

    /// Completes the sentence "cannot ...".
    pub fn action(&self) -> String {
        match self {
            Self::Exec(command) => format!("start {}", program(command)),
            step => step.to_string(),
        }
    }
}

fn program(command: &Command) -> &str {
    command.arguments.first().map_or("", String::as_str)
}

/// Returns the address of an array of C strings that ends in a null pointer.
fn put_strings<'a>(
    memory: &mut SharedMemory,
    strings: impl Iterator<Item = &'a str>,
) -> io::Result<u64> {
    let addresses = strings.map(|string| memory.put_string(string)).chain([Ok(0)]);
    let addresses = addresses.collect::<io::Result<Vec<u64>>>()?;
    memory.put_slice(&addresses)
}

impl fmt::Display for ChildStep<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NewProcessGroup { .. } => write!(f, "start a process group"),
            Self::AllowOwnProc(_) => write!(f, "allow reading /proc/self"),
            Self::Redirect(_) => write!(f, "redirect stdin, stdout and stderr"),
            Self::EnterFolder(folder) => write!(f, "enter {}", folder.display()),
            Self::SetLimit(resource, limit) => {
                let name = format!("{resource:?}").to_uppercase();
                write!(f, "set RLIMIT_{name} to {}", limit.current.unwrap_or(u64::MAX))
            }
            Self::SwitchUser(id) => write!(f, "switch to uid and gid {id}"),
            Self::DropCapabilities => write!(f, "drop all capabilities"),
            Self::EnterLandlock(_) => write!(f, "enforce the Landlock rules"),
            Self::SetParentDeathSignal => write!(f, "set the parent-death signal"),
            Self::Exec(command) => write!(f, "exec {}", program(command)),
        }
    }
}
