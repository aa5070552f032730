//! `--metrics`. The [`server`] asks the matching thread for a sample, and writes its [`exposition`].
//!
//! That thread only copies the counts, and only when they are asked for. It never waits for a client.

mod exposition;
mod server;

use std::net::{SocketAddr, TcpListener};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use cep_dynamic::Stats;

use crate::console;
use crate::rules::Rules;

/// A matching thread that is held up, as by a full output pipe, leaves a client with the last sample.
const PATIENCE: Duration = Duration::from_secs(2);
/// However often clients ask, the matching is not interrupted more often than this.
const BETWEEN_SAMPLES: Duration = Duration::from_millis(40);

pub struct Metrics {
    shared: Arc<Shared>,
    next_sample: Instant,
}

struct Shared {
    is_wanted: AtomicBool,
    latest: Mutex<Arc<Sample>>,
    renewed: Condvar,
}

pub struct Sample {
    pub rules: Arc<Rules>,
    /// One for each running pattern, or none before the first is ready.
    pub stats: Vec<Stats>,
    pub totals: Totals,
}

/// The counts that are of no one pattern.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub rows: u64,
    pub skipped: u64,
    pub passed_over: u64,
    pub reloads: u64,
    pub failed_reloads: u64,
}

impl Metrics {
    pub fn serve(address: SocketAddr, rules: &Arc<Rules>) -> Result<Self> {
        let failure = || format!("--metrics: cannot listen on {address}");
        let listener = TcpListener::bind(address).with_context(failure)?;
        let bound = listener.local_addr().with_context(failure)?;
        let first = Sample { rules: rules.clone(), stats: Vec::new(), totals: Totals::default() };
        let shared = Arc::new(Shared {
            is_wanted: AtomicBool::new(true),
            latest: Mutex::new(Arc::new(first)),
            renewed: Condvar::new(),
        });
        let own = shared.clone();
        server::spawn(listener, move || exposition::text(&own.fresh())).with_context(failure)?;
        console::tell(format_args!("note: metrics are at http://{bound}/metrics"));
        Ok(Self { shared, next_sample: Instant::now() })
    }

    /// Takes a sample if a client is waiting for one.
    pub fn offer(&mut self, sample: impl FnOnce() -> Result<Sample>) -> Result<()> {
        if self.shared.is_wanted.load(Ordering::Relaxed) && Instant::now() >= self.next_sample {
            let sample = Arc::new(sample()?);
            let mut latest = self.shared.latest();
            *latest = sample;
            self.shared.is_wanted.store(false, Ordering::Relaxed);
            self.shared.renewed.notify_all();
            self.next_sample = Instant::now() + BETWEEN_SAMPLES;
        }
        Ok(())
    }
}

impl Shared {
    fn latest(&self) -> MutexGuard<'_, Arc<Sample>> {
        self.latest.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fresh(&self) -> Arc<Sample> {
        let latest = self.latest();
        let stale = latest.clone();
        self.is_wanted.store(true, Ordering::Relaxed);
        let waited =
            self.renewed.wait_timeout_while(latest, PATIENCE, |it| Arc::ptr_eq(it, &stale));
        waited.unwrap_or_else(PoisonError::into_inner).0.clone()
    }
}
