use crate::execute::{Activation, Step};
use crate::interpret::Entry;
#[derive(Clone, Copy)]
pub struct Mode;
impl Mode {
    pub fn choose(_: bool) -> Mode {
        Mode
    }
    pub fn first_countdown(self) -> i32 {
        i32::MAX
    }
}
pub struct Tier;
#[allow(dead_code)]
pub enum Advice {
    Interpret,
    Watch,
    Enter(Entry),
}
pub fn advise(this: &Activation) -> Advice {
    this.state.countdown.set(i32::MAX);
    Advice::Interpret
}
pub fn after_leaving(_: &Activation) -> Advice {
    Advice::Interpret
}
pub fn note_operands(_: &Activation) {}
pub fn note_result(_: &Activation, _: Step) {}
