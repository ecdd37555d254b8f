//! What the commands that run until they are stopped have in common.

use std::sync::mpsc;
use std::time::Duration;

use tokio::runtime::{Builder, Runtime};
use tokio::signal::unix::{SignalKind, signal};

use super::output;
use crate::error::{Doing, Result};
use crate::report::style;

/// How long a stopping command waits for its threads.
pub const GRACE: Duration = Duration::from_secs(2);
const MOST_BLOCKING_THREADS: usize = 32;

pub fn warn(message: &str) {
    output::warn(&style::warning(message));
}

pub fn runtime() -> Result<Runtime> {
    let mut builder = Builder::new_multi_thread();
    builder.enable_all().max_blocking_threads(MOST_BLOCKING_THREADS).build().doing("start threads")
}

/// Watches for Ctrl-C and for `kill` from now on. The future ends at the first of them.
pub fn interruption() -> Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt()).doing("watch for signals")?;
    let mut terminate = signal(SignalKind::terminate()).doing("watch for signals")?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}

/// Does the work on a thread of its own. Returns a way to wait for its end, but not for long.
pub fn in_background(work: impl FnOnce() + Send + 'static) -> impl FnOnce() {
    let (stopped, has_stopped) = mpsc::channel();
    std::thread::spawn(move || {
        work();
        _ = stopped.send(());
    });
    move || _ = has_stopped.recv_timeout(GRACE)
}
