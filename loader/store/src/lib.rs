//! Artifacts on disk: bounded reading, atomic writing, signatures and the cache.
