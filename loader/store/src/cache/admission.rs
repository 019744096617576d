//! The rule by which a program is worth an entry.

use std::time::Duration;

pub const MIN_SAVING: Duration = Duration::from_millis(1);
pub const MIN_SHARE: f64 = 0.2;

/// `share` is the saving's part of the cold run.
pub fn is_worth_storing(saving: Duration, share: f64) -> bool {
    saving >= MIN_SAVING && share >= MIN_SHARE
}
