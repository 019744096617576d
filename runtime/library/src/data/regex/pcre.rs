//! PCRE2, behind a safe interface. Each pointer here is owned by its struct, and is valid until that is dropped.
#![allow(unsafe_code)]

use hhy_core::{Code, Fault, Result, memory};
use hhy_format::limits::{MAX_REGEX_BACKTRACKING_BYTES, MAX_REGEX_GROUPS};
use hhy_format::regex_flag;
use pcre2_sys::*;
use std::ffi::{CStr, c_int, c_void};
use std::ptr::{self, NonNull};
use std::slice;

/// Compiling to machine code takes about as long as interpreting this many bytes of subject.
const JIT_WORK: usize = 2048;
/// What a call costs the interpreter, in such bytes.
const CALL_WORK: usize = 16;
const FIRST_JIT_STACK: usize = 32 << 10;
const UNSET: usize = usize::MAX;
/// The text of the callout that [`super::ascii_mode`] puts after a back-reference, before the group's number.
pub const SAME_CASE_CALLOUT: &str = "same case as ";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// For ASCII subjects only.
    Bytes,
    /// Code points, with ASCII classes.
    Utf8,
    /// Code points, with Unicode's classes.
    Unicode,
}

fn allocated<T>(pointer: *mut T) -> *mut T {
    if pointer.is_null() { memory::exhausted() } else { pointer }
}

fn describe(error: c_int) -> String {
    let mut buffer = [0; 256];
    // SAFETY: it writes no more than the length given.
    let len = unsafe { pcre2_get_error_message_8(error, buffer.as_mut_ptr(), buffer.len()) };
    String::from_utf8_lossy(&buffer[..len.max(0) as usize]).into()
}

/// A compiled pattern.
pub struct Program {
    code: NonNull<pcre2_code_8>,
    /// What has been interpreted so far; `None` once machine code has been asked for.
    work: Option<usize>,
    is_native: bool,
}

impl Program {
    pub fn new(pattern: &str, flags: u8, mode: Mode, is_windowed: bool) -> Result<Program> {
        let chosen = [
            (flags & regex_flag::IGNORE_CASE != 0, PCRE2_CASELESS),
            (flags & regex_flag::MULTILINE != 0, PCRE2_MULTILINE),
            (flags & regex_flag::DOT_ALL != 0, PCRE2_DOTALL),
            (mode != Mode::Bytes, PCRE2_UTF),
            (mode == Mode::Unicode, PCRE2_UCP),
            (is_windowed, PCRE2_USE_OFFSET_LIMIT),
        ];
        let options =
            chosen.iter().fold(PCRE2_NEVER_BACKSLASH_C, |all, &(on, bit)| if on { all | bit } else { all });
        let (mut error, mut offset) = (0, 0);
        // SAFETY: the pattern is read up to its length, and the context is freed after its last use.
        let code = unsafe {
            let context = allocated(pcre2_compile_context_create_8(ptr::null_mut()));
            pcre2_set_newline_8(context, PCRE2_NEWLINE_LF);
            if mode == Mode::Utf8 {
                pcre2_set_compile_extra_options_8(context, PCRE2_EXTRA_CASELESS_RESTRICT);
            }
            let code =
                pcre2_compile_8(pattern.as_ptr(), pattern.len(), options, &mut error, &mut offset, context);
            pcre2_compile_context_free_8(context);
            code
        };
        let Some(code) = NonNull::new(code) else {
            let problem = match error as u32 {
                PCRE2_ERROR_BACKSLASH_C_CALLER_DISABLED => {
                    r"`\C` could cut a character; write `(?s:.)`".into()
                }
                _ => describe(error),
            };
            let pattern = crate::data::excerpt(pattern);
            return Err(Fault::new(
                Code::RegexPattern,
                format!("invalid pattern {pattern}: {problem}, at byte {offset}"),
            ));
        };
        Ok(Program { code, work: Some(0), is_native: false })
    }

    /// One of the facts that are 32-bit numbers.
    fn fact(&self, what: u32) -> u32 {
        let mut fact = 0u32;
        // SAFETY: callers ask only for facts of this type.
        unsafe { pcre2_pattern_info_8(self.code.as_ptr(), what, (&raw mut fact).cast()) };
        fact
    }

    pub fn group_count(&self) -> usize {
        self.fact(PCRE2_INFO_CAPTURECOUNT) as usize
    }

    /// Whether a match can start only where the search does.
    pub fn is_anchored(&self) -> bool {
        self.fact(PCRE2_INFO_ALLOPTIONS) & PCRE2_ANCHORED != 0
    }

    /// Each group name and its number, sorted by name. `(?J)` lets a name repeat.
    pub fn names(&self) -> Vec<(String, usize)> {
        let (count, size) =
            (self.fact(PCRE2_INFO_NAMECOUNT) as usize, self.fact(PCRE2_INFO_NAMEENTRYSIZE) as usize);
        let mut table = ptr::null::<u8>();
        // SAFETY: the table has `count` entries of `size` bytes: a big-endian number, then a C string.
        unsafe {
            pcre2_pattern_info_8(self.code.as_ptr(), PCRE2_INFO_NAMETABLE, (&raw mut table).cast());
            let entries = (0..count).map(|index| table.add(index * size));
            let name = |entry: *const u8| CStr::from_ptr(entry.add(2).cast()).to_string_lossy().into();
            entries.map(|entry| (name(entry), u16::from_be_bytes([*entry, *entry.add(1)]).into())).collect()
        }
    }

    /// Notes a subject that is about to be searched, and compiles to machine code once that pays.
    #[inline(always)]
    pub fn expect_work(&mut self, subject_len: usize) {
        if let Some(work) = &mut self.work {
            *work += subject_len + CALL_WORK;
            if *work > JIT_WORK {
                self.make_native();
            }
        }
    }

    #[cold]
    fn make_native(&mut self) {
        let mut size = 0usize;
        // SAFETY: the code is valid, and this fact is a `size_t`. It stays zero if there is no machine code.
        unsafe {
            pcre2_jit_compile_8(self.code.as_ptr(), PCRE2_JIT_COMPLETE);
            pcre2_pattern_info_8(self.code.as_ptr(), PCRE2_INFO_JITSIZE, (&raw mut size).cast());
        }
        (self.work, self.is_native) = (None, size > 0);
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // SAFETY: the code is ours, and is not used again.
        unsafe { pcre2_code_free_8(self.code.as_ptr()) }
    }
}

/// The limits and the working memory for one thread's searches.
pub struct Matcher {
    data: *mut pcre2_match_data_8,
    offsets: *const [usize; 2],
    /// How many of `offsets` the last search set.
    spans: usize,
    context: *mut pcre2_match_context_8,
    /// Null until a search outgrows the native stack that PCRE2 uses by default.
    jit_stack: *mut pcre2_jit_stack_8,
    max_steps: u32,
    last_start: usize,
}

impl Matcher {
    pub fn new() -> Matcher {
        // SAFETY: these only allocate, and set fields of what they allocated.
        unsafe {
            let data = allocated(pcre2_match_data_create_8(MAX_REGEX_GROUPS as u32 + 1, ptr::null_mut()));
            let context = allocated(pcre2_match_context_create_8(ptr::null_mut()));
            pcre2_set_heap_limit_8(context, (MAX_REGEX_BACKTRACKING_BYTES >> 10) as u32);
            pcre2_set_depth_limit_8(context, u32::MAX);
            pcre2_set_match_limit_8(context, 0);
            pcre2_set_callout_8(context, require_same_case, ptr::null_mut());
            let offsets = pcre2_get_ovector_pointer_8(data).cast();
            Matcher {
                data,
                offsets,
                spans: 0,
                context,
                jit_stack: ptr::null_mut(),
                max_steps: 0,
                last_start: UNSET,
            }
        }
    }

    #[inline(always)]
    pub fn limit_steps(&mut self, max_steps: u32) {
        if std::mem::replace(&mut self.max_steps, max_steps) != max_steps {
            // SAFETY: the context is valid.
            unsafe { pcre2_set_match_limit_8(self.context, max_steps) };
        }
    }

    /// Whether a match starts at or after `from`. Only a windowed program takes a `last_start`.
    #[inline(always)]
    pub fn find(
        &mut self,
        program: &mut Program,
        subject: &str,
        from: usize,
        last_start: Option<usize>,
    ) -> Result<bool> {
        let last_start = last_start.unwrap_or(UNSET);
        if std::mem::replace(&mut self.last_start, last_start) != last_start {
            // SAFETY: the context is valid.
            unsafe { pcre2_set_offset_limit_8(self.context, last_start) };
        }
        let mut status = self.run(program, program.is_native, subject, from);
        if status < PCRE2_ERROR_NOMATCH {
            status = self.retry(program, subject, from, status)?;
        }
        self.spans = status.max(0) as usize;
        Ok(status > 0)
    }

    #[inline(always)]
    fn run(&mut self, program: &Program, natively: bool, subject: &str, from: usize) -> c_int {
        assert!(subject.is_char_boundary(from));
        let run = if natively { pcre2_jit_match_8 } else { pcre2_match_8 };
        // `pcre2_jit_match` ignores both options, and checks nothing about its arguments.
        let (code, options) = (program.code.as_ptr(), PCRE2_NO_UTF_CHECK | PCRE2_NO_JIT);
        // SAFETY: the subject is UTF-8 and `from` is on a boundary in it, as skipping the checks requires.
        unsafe { run(code, subject.as_ptr(), subject.len(), from, options, self.data, self.context) }
    }

    /// The interpreter and machine code count limits differently, and earlier calls decide which comes first. So a
    /// search fails only if both do, and always with the interpreter's error.
    #[cold]
    fn retry(&mut self, program: &mut Program, subject: &str, from: usize, error: c_int) -> Result<c_int> {
        let was_native = program.is_native;
        if program.work.is_some() {
            program.make_native();
        }
        let mut status =
            if program.is_native == was_native { error } else { self.run(program, true, subject, from) };
        if status == PCRE2_ERROR_JIT_STACKLIMIT && self.jit_stack.is_null() {
            self.enlarge_jit_stack();
            status = self.run(program, true, subject, from);
        }
        if status < PCRE2_ERROR_NOMATCH {
            status = if was_native { self.run(program, false, subject, from) } else { error };
        }
        if status < PCRE2_ERROR_NOMATCH { Err(self.failure(program, status)) } else { Ok(status) }
    }

    fn enlarge_jit_stack(&mut self) {
        // SAFETY: the stack lives as long as the context that refers to it.
        unsafe {
            let stack =
                pcre2_jit_stack_create_8(FIRST_JIT_STACK, MAX_REGEX_BACKTRACKING_BYTES, ptr::null_mut());
            self.jit_stack = allocated(stack);
            pcre2_jit_stack_assign_8(self.context, None, self.jit_stack.cast());
        }
    }

    fn failure(&self, program: &Program, error: c_int) -> Fault {
        let is_lowered = |limit, usual: usize| (program.fact(limit) as usize) < usual;
        let problem = match error {
            PCRE2_ERROR_MATCHLIMIT if !is_lowered(PCRE2_INFO_MATCHLIMIT, self.max_steps as usize) => {
                format!("more than {} steps (max_regex_steps)", self.max_steps)
            }
            PCRE2_ERROR_HEAPLIMIT
                if !is_lowered(PCRE2_INFO_HEAPLIMIT, MAX_REGEX_BACKTRACKING_BYTES >> 10) =>
            {
                format!("more than {MAX_REGEX_BACKTRACKING_BYTES} bytes for backtracking")
            }
            PCRE2_ERROR_MATCHLIMIT | PCRE2_ERROR_HEAPLIMIT | PCRE2_ERROR_DEPTHLIMIT => {
                "more than the pattern's own `(*LIMIT_...)` allows".into()
            }
            _ => return Fault::new(Code::RegexExecution, format!("the search failed: {}", describe(error))),
        };
        Fault::new(Code::RegexExecutionLimit, format!("the search needs {problem}"))
            .with_help("avoid a repeat inside a repeat, such as (a+)+, or make it possessive, as in (a++)+")
    }

    /// The offsets of a group of the last match, if it took part.
    #[inline(always)]
    pub fn span(&self, group: usize) -> Option<(usize, usize)> {
        // SAFETY: a successful search reports how many pairs it set, which is never more than there are.
        let &[start, end] = unsafe { slice::from_raw_parts(self.offsets, self.spans) }.get(group)?;
        (start != UNSET).then_some((start.min(end), end))
    }
}

impl Drop for Matcher {
    fn drop(&mut self) {
        // SAFETY: all three are ours, and are not used again. Freeing null does nothing.
        unsafe {
            pcre2_match_data_free_8(self.data);
            pcre2_match_context_free_8(self.context);
            pcre2_jit_stack_free_8(self.jit_stack);
        }
    }
}

/// The leading fields of `pcre2_callout_block`, which the bindings leave out.
#[repr(C)]
struct Callout {
    version: u32,
    number: u32,
    capture_top: u32,
    capture_last: u32,
    offsets: *const [usize; 2],
    mark: *const u8,
    subject: *const u8,
    subject_len: usize,
    match_start: usize,
    position: usize,
    pattern_position: usize,
    next_item_len: usize,
    text_offset: usize,
    text_len: usize,
    text: *const u8,
}

unsafe extern "C" {
    fn pcre2_set_callout_8(
        context: *mut pcre2_match_context_8,
        callout: extern "C" fn(&Callout, *mut c_void) -> c_int,
        data: *mut c_void,
    ) -> c_int;
}

/// Fails the match here, by returning 1, unless the text just matched differs from a group's in ASCII case alone.
extern "C" fn require_same_case(callout: &Callout, _: *mut c_void) -> c_int {
    if callout.text.is_null() {
        return 0;
    }
    // SAFETY: PCRE2 gives each of these with its length, for the duration of the call.
    let (text, subject, offsets) = unsafe {
        (
            slice::from_raw_parts(callout.text, callout.text_len),
            slice::from_raw_parts(callout.subject, callout.subject_len),
            slice::from_raw_parts(callout.offsets, callout.capture_top as usize),
        )
    };
    let differs = || {
        let group: usize = str::from_utf8(text).ok()?.strip_prefix(SAME_CASE_CALLOUT)?.parse().ok()?;
        let &[start, end] = offsets.get(group)?;
        let captured = subject.get(start..end)?;
        let matched = &subject[callout.position.saturating_sub(captured.len())..callout.position];
        Some(!matched.eq_ignore_ascii_case(captured))
    };
    differs().unwrap_or(false).into()
}
