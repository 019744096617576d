//! A program that has just been compiled, and whether an entry for it would pay.

use crate::failure::Failure;
use hhy_format::artifact::Stamp;
use hhy_store::Sources;
use hhy_store::cache::{Cache, EntryName, MIN_SAVING, Miss, is_worth_storing};
use hhy_verify::Verified;
use rustix::time::{ClockId, clock_gettime};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// Of the whole process so far.
pub fn cpu_time() -> Duration {
    clock_gettime(ClockId::ProcessCPUTime).try_into().unwrap_or_default()
}

/// What compiling took, as if nothing else had been using the machine.
pub struct Cost {
    started: Instant,
    /// The CPU time of starting up.
    before: Duration,
    /// Without the reading of files, which a hit does too.
    compiling: Duration,
    /// The part of the elapsed time in which this process was running.
    pace: f64,
}

impl Cost {
    pub fn measure(started: Instant, cpu_before: Duration, reading: Duration) -> Cost {
        let elapsed = started.elapsed();
        let pace = match elapsed < MIN_SAVING {
            true => 1.0,
            false => cpu_time().saturating_sub(cpu_before).div_duration_f64(elapsed).min(1.0),
        };
        Cost { started, before: cpu_before, compiling: elapsed.saturating_sub(reading).mul_f64(pace), pace }
    }
}

pub struct Fresh {
    pub(super) path: PathBuf,
    pub(super) stamp: Stamp<'static>,
    pub sources: &'static Sources,
    pub(super) image: &'static [u8],
    pub(super) cost: Cost,
}

impl Fresh {
    pub fn verify(&self) -> Result<Verified, Failure> {
        hhy_verify::verify(self.image).map_err(Failure::compiler_fault)
    }

    fn entry(&self) -> Result<Vec<u8>, Miss> {
        self.sources
            .to_artifact(self.stamp, self.image, None)
            .map_err(|error| Miss::Unavailable(error.to_string()))
    }

    pub fn store(&self, cache: &Cache) -> Result<EntryName, Miss> {
        cache.store(&self.entry()?, &self.stamp, &self.path)
    }

    /// The compiler's time, less that of hashing and loading. Both ways verify, so that cancels out.
    pub fn saving(&self) -> Duration {
        let hashing = self.sources.files().map(|(_, file)| file.time_hashing()).sum();
        // Putting an entry together copies and checksums it, as loading it does.
        let cpu_before = cpu_time();
        _ = self.entry();
        self.cost.compiling.saturating_sub(hashing).saturating_sub(cpu_time().saturating_sub(cpu_before))
    }

    /// Applies the admission rule, once the cold run has ended.
    pub fn store_if_worthwhile(&self, cache: &Cache) {
        let Cost { started, before, compiling, pace } = self.cost;
        let cold_run = before + started.elapsed().mul_f64(pace);
        let pays = |saving: Duration| is_worth_storing(saving, saving.div_duration_f64(cold_run));
        // The first test spares a small script the hashing.
        if pays(compiling) && pays(self.saving()) {
            _ = self.store(cache);
        }
    }
}
