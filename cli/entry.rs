//! The process's entry point.
//!
//! Rust's own reads `/proc/self/maps` and sets up a signal stack, only to name an overflow of the main stack,
//! where no script runs. This does just the two things of it that `hhy` needs.
#![allow(unsafe_code)]

use std::ffi::{CStr, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;

#[cfg_attr(not(test), unsafe(no_mangle))]
#[cfg_attr(test, allow(dead_code))]
extern "C" fn main(count: c_int, words: *const *const c_char) -> c_int {
    // SAFETY: no other thread exists yet, and the path is a C string.
    unsafe {
        // A closed pipe is an error to handle, and no reason to die.
        libc::signal(libc::SIGPIPE, libc::SIG_IGN);
        // A file that is opened later must not take the place of a closed standard stream.
        for stream in 0..=libc::STDERR_FILENO {
            if libc::fcntl(stream, libc::F_GETFD) == -1
                && libc::open(c"/dev/null".as_ptr(), libc::O_RDWR) == -1
            {
                libc::abort();
            }
        }
    }
    // SAFETY: the C library passes `count` pointers to strings that last as long as the process.
    let word = |index| OsStr::from_bytes(unsafe { CStr::from_ptr(*words.add(index)) }.to_bytes()).to_owned();
    let mut words = (0..count as usize).map(word);
    let status = crate::start(words.next().unwrap_or_default(), words.collect());
    std::process::exit(status.into())
}
