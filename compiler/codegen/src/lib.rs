//! Resolves, optimizes and emits a program as a code image.
