//! Keeps feedback from using up the script's memory.

use super::Tier;
use super::feedback::Feedback;
use crate::function::FunctionState;
use crate::machine::Machine;
use std::cell::Cell;

/// A function that needs more is running straight through far more code than could be compiled.
const MAX_FUNCTION_BYTES: usize = 8 << 20;
/// The calls and iterations for which a function is left alone, doubled each time that it loses its feedback.
const FIRST_REST: i32 = 1 << 12;

/// The bytes that one machine's feedback may take, and has taken.
pub struct Room {
    total: usize,
    used: Cell<usize>,
}

impl Room {
    pub fn new(max_memory: u64) -> Room {
        Room { total: (max_memory / 16) as usize, used: 0.into() }
    }
}

#[derive(Default)]
pub struct Account {
    charged: usize,
    losses: u32,
}

impl Tier {
    /// Follows each addition to the feedback. If the room is full, the other functions give theirs up.
    pub(super) fn charge(&mut self, machine: &Machine, state: &FunctionState) {
        let room = &machine.feedback_room;
        self.settle(room);
        if self.account.charged > MAX_FUNCTION_BYTES.min(room.total / 2) {
            self.forget(room, state);
        } else if room.used.get() > room.total {
            for other in machine.prepared_states() {
                if let Ok(Some(tier)) = other.tier.try_borrow_mut().as_deref_mut() {
                    tier.forget(room, other);
                }
            }
        }
    }

    fn settle(&mut self, room: &Room) {
        let before = std::mem::replace(&mut self.account.charged, self.feedback.bytes());
        room.used.set(room.used.get() - before + self.account.charged);
    }

    /// Native code stays. The rest keeps functions from taking the room from each other for ever.
    fn forget(&mut self, room: &Room, state: &FunctionState) {
        if self.account.charged > 0 {
            self.feedback = Feedback { version: self.feedback.version + 1, ..Feedback::default() };
            self.points.retain(|_, point| point.code.is_some());
            self.settle(room);
            state.countdown.set(FIRST_REST << self.account.losses.min(18));
            self.account.losses += 1;
        }
    }
}
