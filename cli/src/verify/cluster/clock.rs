//! Waiting in real time. Every wait has an end, and Ctrl-C ends it early, so that the stack
//! unwinds through the destructors that stop servers and remove files.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};
use std::{io, thread};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};

use super::trouble::{Result, Trouble};

/// How long something that has to succeed may take, even on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(60);

static INTERRUPTED: LazyLock<Arc<AtomicBool>> = LazyLock::new(Arc::default);

pub fn catch_signals() -> io::Result<()> {
    for signal in [SIGINT, SIGTERM, SIGHUP, SIGQUIT] {
        signal_hook::flag::register(signal, INTERRUPTED.clone())?;
    }
    Ok(())
}

/// Ends every wait, as Ctrl-C does.
pub fn interrupt() {
    INTERRUPTED.store(true, Ordering::Relaxed);
}

pub fn check_interrupt() -> Result<()> {
    if INTERRUPTED.load(Ordering::Relaxed) { Err(Trouble::Interrupted) } else { Ok(()) }
}

pub fn sleep(duration: Duration) -> Result<()> {
    let start = Instant::now();
    while let Some(rest) = duration.checked_sub(start.elapsed()) {
        check_interrupt()?;
        thread::sleep(rest.min(Duration::from_millis(50)));
    }
    Ok(())
}

/// Asks `done` until it says yes or `limit` has passed, and returns its last answer.
pub fn poll(limit: Duration, mut done: impl FnMut() -> Result<bool>) -> Result<bool> {
    poll_regardless(limit, || check_interrupt().and_then(|()| done()))
}

/// The same, for clean-up, which an interrupt must not cut short.
pub fn poll_regardless(limit: Duration, mut done: impl FnMut() -> Result<bool>) -> Result<bool> {
    let start = Instant::now();
    while !done()? {
        let elapsed = start.elapsed();
        if elapsed >= limit {
            return Ok(false);
        }
        thread::sleep((elapsed / 8).clamp(Duration::from_micros(300), Duration::from_millis(20)));
    }
    Ok(true)
}
