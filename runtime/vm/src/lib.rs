//! The register VM, Stream Kernels and the JIT.
