//! The callables that touch nothing outside the run.
