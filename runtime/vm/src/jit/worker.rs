//! The thread that runs Cranelift, and the executable memory that its code goes to.

use super::request::{Compiled, Request};
use super::translate;
use cranelift_codegen::Context;
use cranelift_codegen::control::ControlPlane;
use cranelift_codegen::ir::Function;
use cranelift_codegen::isa::OwnedTargetIsa;
use cranelift_codegen::settings::{self, Configurable};
use hashbrown::HashMap;
use std::sync::mpsc::{Sender, channel};
use std::sync::{Arc, OnceLock};

const STACK_BYTES: usize = 16 << 20;
/// Cranelift neither bounds a frame nor probes it, and a call is checked only once its frame is in place.
const MAX_FRAME_BYTES: usize = hhy_core::stack::RESERVE / 4;

/// Sets the request's result, now or later.
pub fn submit(request: &Arc<Request>, waits: bool) {
    static QUEUE: OnceLock<Sender<Arc<Request>>> = OnceLock::new();
    let queue = QUEUE.get_or_init(|| {
        let (queue, requests) = channel::<Arc<Request>>();
        // If there can be no thread, the receiver is dropped and each request fails.
        _ = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            hhy_core::memory::exempt_this_thread();
            let mut compiler = Compiler::new();
            for request in requests {
                _ = request.result.set(compiler.as_mut().and_then(|compiler| compiler.compile(&request)));
            }
        });
        queue
    });
    if queue.send(request.clone()).is_err() {
        _ = request.result.set(None);
    } else if waits {
        request.result.wait();
    }
}

/// Copies code to pages that are first writable and then executable, never both.
pub fn map(code: &[u8]) -> Option<memmap2::Mmap> {
    let mut pages = memmap2::MmapMut::map_anon(code.len()).ok()?;
    pages.copy_from_slice(code);
    pages.make_exec().ok()
}

struct Compiler {
    isa: OwnedTargetIsa,
    context: Context,
    /// By a thread's mailbox, the stub through which its cold paths call.
    stubs: HashMap<usize, memmap2::Mmap>,
}

impl Compiler {
    fn new() -> Option<Compiler> {
        let mut flags = settings::builder();
        flags.set("opt_level", "speed").ok()?;
        flags.set("enable_verifier", if cfg!(debug_assertions) { "true" } else { "false" }).ok()?;
        flags.set("unwind_info", "false").ok()?;
        let isa = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
        Some(Compiler { isa, context: Context::new(), stubs: HashMap::new() })
    }

    fn compile(&mut self, request: &Request) -> Option<Compiled> {
        let (call_conv, mailbox) = (self.isa.default_call_conv(), request.addresses.mailbox);
        if !self.stubs.contains_key(&mailbox) {
            let stub = self.emit(translate::preserving_stub(call_conv, mailbox))?;
            self.stubs.insert(mailbox, map(&stub)?);
        }
        let (function, dead) =
            translate::translate(request, call_conv, self.stubs[&mailbox].as_ptr() as usize)?;
        Some(Compiled { code: self.emit(function)?, dead })
    }

    fn emit(&mut self, function: Function) -> Option<Vec<u8>> {
        self.context.clear();
        self.context.func = function;
        let compiled = self.context.compile(&*self.isa, &mut ControlPlane::default());
        debug_assert!(compiled.is_ok(), "{:?}", compiled.as_ref().err());
        // A relocation would be a call into a C library, for an instruction that this processor lacks.
        let code = compiled.ok().filter(|code| code.buffer.relocs().is_empty())?;
        (code.buffer.frame_layout()?.frame_to_fp_offset as usize <= MAX_FRAME_BYTES)
            .then(|| code.code_buffer().into())
    }
}
