//! The verifier and plan validation: the only way into the VM.
