//! What a run may touch.
