//! The limits of one run, which `--limit` and a policy set.

use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RunLimits {
    pub max_memory: u64,
    pub max_http_body: u64,
    pub max_runtime: Option<Duration>,
    pub max_open_files: u64,
    pub max_processes: u64,
    pub max_parallelism: u64,
    pub max_recursion: u64,
    pub max_regex_steps: u32,
}

impl Default for RunLimits {
    fn default() -> Self {
        RunLimits {
            max_memory: 512 << 20,
            max_http_body: 16 << 20,
            max_runtime: None,
            max_open_files: 256,
            max_processes: 16,
            max_parallelism: 16,
            max_recursion: 256,
            max_regex_steps: 1_000_000,
        }
    }
}
