//! What native code calls. Each takes its arguments as the translator passes them, under the frame invariant.

use crate::execute::{Activation, Step};
use crate::function::FunctionState;
use crate::interpret::{Status, supervise};
use crate::machine::{Frame, Machine};
use hhy_core::memory::pool;
use hhy_core::value::tag;
use hhy_core::{List, Map, Value, Visibility};
use hhy_format::code::{Instr, Op};
use std::cell::Cell;
use std::mem::ManuallyDrop;

/// What a step helper returns.
pub const FELL_THROUGH: u8 = 0;
pub const JUMPED: u8 = 1;
pub const FAILED: u8 = 2;

type StepHelper = unsafe extern "C" fn(*mut Value, *mut Frame, &Machine, &FunctionState, *const Instr) -> u8;

/// Runs one instruction just as the interpreter does.
unsafe extern "C" fn step<const OP: usize>(
    registers: *mut Value,
    frame: *mut Frame,
    machine: &Machine,
    state: &FunctionState,
    pc: *const Instr,
) -> u8 {
    let mut this = Activation { machine, registers, frame, state, pc };
    // SAFETY: native code has written back each register that the instruction reads.
    match unsafe { this.execute::<false>(const { Op::ALL[OP % Op::ALL.len()] }) } {
        Step::Next => FELL_THROUGH,
        Step::Jumped => JUMPED,
        Step::Stop(_) => FAILED,
    }
}

pub fn step_for(op: Op) -> usize {
    macro_rules! table {
        ($($row:literal)*) => {
            [$(table!($row: 0 1 2 3 4 5 6 7)),*]
        };
        ($row:literal: $($column:literal)*) => {
            [$(step::<{ $row * 8 + $column }> as StepHelper),*]
        };
    }
    static TABLE: [[StepHelper; 8]; Op::ALL.len().div_ceil(8)] = table!(0 1 2 3 4 5 6 7 8 9 10 11 12);
    TABLE.as_flattened()[op as usize] as usize
}

/// Sees a call through that did not simply return.
pub unsafe extern "C" fn finish_call(
    registers: *mut Value,
    frame: *mut Frame,
    machine: &Machine,
    state: &FunctionState,
    status: Status,
) -> u8 {
    // SAFETY: these are the arguments and status of the callee's entry.
    let status = unsafe { supervise(registers, frame, machine, state, status) };
    if status == Status::Done {
        return FELL_THROUGH;
    }
    machine.fault.set(Some(machine.failed_call(status, state, 0, Visibility::Shown)));
    FAILED
}

pub extern "C" fn allocate(size: usize) -> *mut u8 {
    pool::allocate(size)
}

/// Takes over the item.
pub unsafe extern "C" fn push(list: &mut List, word: u64, data: u64) {
    // SAFETY: the words are a value, with a count for this call.
    list.push(unsafe { Value::from_words(word, data) });
}

/// Takes over the item. The position is within the List.
pub unsafe extern "C" fn set_item(list: &mut List, word: u64, data: u64, position: usize) {
    // SAFETY: as in `push`.
    list.set(position, unsafe { Value::from_words(word, data) });
}

/// The cell is about to be given a value that may be counted.
pub unsafe extern "C" fn watch_cell(data: u64) {
    // SAFETY: these are the words of a live cell, and this copy is not dropped.
    let cell = ManuallyDrop::new(unsafe { Value::from_words(tag::CELL.into(), data) });
    cell.as_cell().into_iter().for_each(hhy_core::Cell::watch);
}

/// A null.
pub static ABSENT: [u64; 2] = [tag::NULL as u64, 0];

/// Where a Map holds its value for a String, or else [`ABSENT`].
pub unsafe extern "C" fn entry(map_word: u64, map_data: u64, key_word: u64, key_data: u64) -> *const Value {
    // SAFETY: the words are two live values, and these copies are not dropped.
    let [map, key] = [(map_word, map_data), (key_word, key_data)]
        .map(|(word, data)| ManuallyDrop::new(unsafe { Value::from_words(word, data) }));
    let found = map.as_fields().zip(key.as_text()).and_then(|(map, key)| map.get(key));
    found.map_or(ABSENT.as_ptr().cast(), std::ptr::from_ref)
}

/// Takes over the item. The key is a String.
pub unsafe extern "C" fn put(map: &mut Map, key_word: u64, key_data: u64, word: u64, data: u64) {
    // SAFETY: as in `entry` and `push`.
    let (key, item) =
        unsafe { (ManuallyDrop::new(Value::from_words(key_word, key_data)), Value::from_words(word, data)) };
    if let Some(key) = key.as_text() {
        map.put(key, item);
    }
}

/// Writes the two Strings, joined, to a place that holds nothing.
pub unsafe extern "C" fn concat(
    out: *mut Value,
    head_word: u64,
    head_data: u64,
    tail_word: u64,
    tail_data: u64,
) {
    // SAFETY: as in `entry`, and `out` is this thread's mailbox.
    unsafe {
        let [head, tail] = [(head_word, head_data), (tail_word, tail_data)]
            .map(|(word, data)| ManuallyDrop::new(Value::from_words(word, data)));
        out.write(head.as_text().zip(tail.as_text()).map(|(head, tail)| head.concat(tail)).into());
    }
}

pub extern "C" fn unshare(map: &mut Map) {
    map.unshare();
}

/// A helper's address and its arguments, or a helper's result.
pub const MAILBOX_WORDS: usize = 5;

pub fn mailbox() -> usize {
    MAILBOX.with(|mailbox| mailbox.as_ptr() as usize)
}

thread_local! {
    static MAILBOX: Cell<[u64; MAILBOX_WORDS]> = const { Cell::new([0; MAILBOX_WORDS]) };
    /// Guards left until one fails, and the state of the generator that picks the next count.
    static CHAOS: (Cell<u64>, Cell<u64>) = const { (Cell::new(20), Cell::new(1)) };
}

pub fn chaos_countdown() -> usize {
    CHAOS.with(|(countdown, _)| countdown.as_ptr() as usize)
}

pub fn rearm_chaos() {
    CHAOS.with(|(countdown, random)| {
        random.set(random.get().wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407));
        countdown.set(1 + (random.get() >> 56) % (1 << (3 + (random.get() >> 40) % 6)));
    });
}
