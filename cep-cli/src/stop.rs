//! SIGINT, SIGTERM and SIGHUP, as a request to stop in good order, or SIGHUP as one to reload.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

#[cfg(unix)]
use signal_hook::consts::SIGHUP;
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// The number of the signal that has come, or 0. By default no signal is caught.
#[derive(Clone, Default)]
pub struct Stop(Option<Arc<AtomicUsize>>);

#[derive(Clone, Copy)]
pub struct Signal(i32);

/// Whether SIGHUP has come. By default it is not caught.
#[derive(Default)]
pub struct Reload(Option<Arc<AtomicBool>>);

impl Reload {
    pub fn on_hangup() -> io::Result<Self> {
        let caught = Arc::new(AtomicBool::new(false));
        #[cfg(unix)]
        flag::register(SIGHUP, caught.clone())?;
        Ok(Self(Some(caught)))
    }

    /// True once for all the requests so far.
    pub fn take_request(&self) -> bool {
        self.0.as_ref().is_some_and(|caught| caught.swap(false, Ordering::Relaxed))
    }
}

impl Stop {
    /// A second signal does no more than the first, since `timeout` and the like send two.
    pub fn on_signals(reload: &Reload) -> io::Result<Self> {
        // Elsewhere the reader cannot wait for a pipe and a signal at once.
        if !cfg!(unix) {
            return Ok(Self::default());
        }
        let caught = Arc::new(AtomicUsize::new(0));
        for signal in [SIGINT, SIGTERM] {
            flag::register_usize(signal, caught.clone(), signal as usize)?;
        }
        #[cfg(unix)]
        if reload.0.is_none() && is_surely_heeded(SIGHUP) {
            flag::register_usize(SIGHUP, caught.clone(), SIGHUP as usize)?;
        }
        Ok(Self(Some(caught)))
    }

    /// Has the same signals set a flag too.
    #[cfg(feature = "kafka")]
    pub fn raising(self, raised: &Arc<AtomicBool>) -> io::Result<Self> {
        for signal in [SIGINT, SIGTERM] {
            flag::register(signal, raised.clone())?;
        }
        Ok(self)
    }

    pub fn is_possible(&self) -> bool {
        self.0.is_some()
    }

    #[inline]
    pub fn is_requested(&self) -> bool {
        self.signal().is_some()
    }

    #[inline]
    pub fn signal(&self) -> Option<Signal> {
        let number = self.0.as_ref()?.load(Ordering::Relaxed);
        (number != 0).then_some(Signal(number as i32))
    }
}

/// `nohup` has a signal ignored, which catching it would undo. Only Linux tells that to safe code.
#[cfg(unix)]
fn is_surely_heeded(signal: i32) -> bool {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status
        .lines()
        .find_map(|line| u128::from_str_radix(line.strip_prefix("SigIgn:")?.trim(), 16).ok());
    mask.is_some_and(|ignored| ignored >> (signal - 1) & 1 == 0)
}

impl Signal {
    pub fn name(self) -> &'static str {
        low_level::signal_name(self.0).unwrap_or("a signal")
    }

    /// Dies of the signal, by which a shell knows to leave its loop too.
    pub fn end_process(self) -> io::Result<()> {
        low_level::emulate_default_handler(self.0)
    }
}
