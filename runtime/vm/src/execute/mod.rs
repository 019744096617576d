//! What each instruction does. The interpreter dispatches to this, and native code calls it for one opcode at a time.
#![allow(unsafe_code)]

mod access;
mod calls;
mod fields;
mod pipelines;
mod rare;

pub use access::Activation;

use crate::interpret::Status;
use hhy_core::equality::equal;
use hhy_core::ops::{self, Arithmetic};
use hhy_core::{Fault, List, Value, interrupt};
use hhy_format::code::{Op, bit};
use hhy_library::{basics, flow};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Next,
    Jumped,
    Stop(Status),
}

impl Activation<'_> {
    /// Runs the current instruction, which is an `op`. If it `COUNTS`, backward jumps count toward the JIT.
    ///
    /// # Safety
    /// The frame invariant.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub unsafe fn execute<const COUNTS: bool>(&mut self, op: Op) -> Step {
        use {Arithmetic::*, bit::*};
        // SAFETY: each operand is used as the kind that the opcode table gives it, which the verifier has bounded.
        unsafe {
            let (this, instr, machine) = (*self, self.instr(), self.machine);
            let (a, b, c) = (|| instr.a.get(), || instr.b.get(), || instr.c.get());
            let small = || Value::int(i64::from(instr.c.get() as i16));
            let constant = |index: usize| &this.slot(index).value;

            macro_rules! attempt {
                ($result:expr $(, within $builtin:literal)?) => {
                    match $result {
                        Ok(value) => value,
                        Err(fault) => {
                            std::hint::cold_path();
                            return raise(machine, fault $(.within($builtin))?);
                        }
                    }
                };
            }
            // Reads first, drops what was read for the last time, and writes last.
            macro_rules! compute {
                ($droppable:expr, $($result:tt)+) => {{
                    let result = attempt!($($result)+);
                    this.drop_last($droppable);
                    this.set(a(), result)
                }};
            }
            // Each common pair of types has a straight path of its own.
            macro_rules! arithmetic {
                ($op:ident, $right:expr, $droppable:expr) => {{
                    let left = this.get(b());
                    if let (Some(left), Some(right)) = (left.as_int(), $right.as_int())
                        && let Some(int) = $op.on_ints(left, right)
                    {
                        this.set(a(), Value::int(int));
                    } else if let (Some(left), Some(right)) = (left.as_float(), $right.as_float())
                        && let Some(float) = $op.on_floats(left, right)
                    {
                        this.set(a(), Value::float(float));
                    } else if let Some(number) = $op.on_numbers(left, $right) {
                        std::hint::cold_path();
                        this.set(a(), number);
                    } else {
                        std::hint::cold_path();
                        compute!($droppable, $op.apply(left, &Value::clone($right)));
                    }
                }};
            }
            macro_rules! jump_if {
                ($holds:expr $(, $droppable:expr)?) => {{
                    let holds: bool = $holds;
                    $(this.drop_last($droppable);)?
                    if holds != (instr.x & NEGATE != 0) {
                        // Keeps this a branch: as a select, the next dispatch would wait for the comparison.
                        std::hint::black_box(());
                        self.pc = self.pc.add(1 + c());
                        return Step::Jumped;
                    }
                }};
            }
            macro_rules! jump_back {
                ($distance:expr, $is_pull:expr) => {{
                    if interrupt::pending() != 0 {
                        attempt!(rare::attend(machine, $is_pull));
                    }
                    self.pc = self.pc.add(1).sub($distance);
                    return if COUNTS && self.count_down() { Step::Stop(Status::Hot) } else { Step::Jumped };
                }};
            }

            match op {
                Op::Nop => {}
                Op::Copy => this.set(a(), this.get(b()).clone()),
                Op::Move => this.set(a(), this.take(b())),
                Op::LoadNull => this.set(a(), Value::NULL),
                Op::LoadBool => this.set(a(), Value::bool(b() != 0)),
                Op::LoadInt => this.set(a(), Value::int((instr.wide() as i32).into())),
                Op::LoadConstant => this.set(a(), constant(instr.wide()).clone()),
                Op::LoadFunction => this.set(a(), Value::function(instr.wide() as u32)),

                Op::GetGlobal => this.set(a(), machine.global(instr.wide())),
                Op::SetGlobal if machine.is_frozen(instr.wide()) => {
                    return raise(machine, rare::assignment_in_job());
                }
                Op::SetGlobal => machine.globals[instr.wide()].set(this.consume(a(), LAST_A)),
                Op::ReleaseGlobal if machine.is_frozen(instr.wide()) => {}
                Op::ReleaseGlobal => machine.globals[instr.wide()].set(Value::NULL),
                Op::GetCell => this.set(a(), content(Some(this.get(b())))),
                Op::SetCell => {
                    attempt!(store(Some(&this.peek(a())), || this.get(b()).clone()));
                    this.drop_last(LAST_A | LAST_B);
                }
                Op::ReleaseCell => _ = store(Some(&this.peek(a())), || Value::NULL),
                Op::GetCapture => this.set(a(), capture(this.get(b()), c()).cloned().unwrap_or_default()),
                Op::GetOuter => this.set(a(), content(capture(this.get(b()), c()))),
                Op::SetOuter => {
                    attempt!(store(capture(this.get(b()), c()), || this.get(a()).clone()));
                    this.drop_last(LAST_A | LAST_B);
                }

                Op::Add => arithmetic!(Add, this.get(c()), LAST_B | LAST_C),
                Op::Subtract => arithmetic!(Subtract, this.get(c()), 0),
                Op::Multiply => arithmetic!(Multiply, this.get(c()), 0),
                Op::Divide => arithmetic!(Divide, this.get(c()), 0),
                Op::Remainder => arithmetic!(Remainder, this.get(c()), 0),
                Op::AddInt => arithmetic!(Add, &small(), 0),
                Op::SubtractInt => arithmetic!(Subtract, &small(), 0),
                Op::MultiplyInt => arithmetic!(Multiply, &small(), 0),
                Op::AddConstant => arithmetic!(Add, constant(c()), LAST_B),
                Op::SubtractConstant => arithmetic!(Subtract, constant(c()), 0),
                Op::MultiplyConstant => arithmetic!(Multiply, constant(c()), 0),
                Op::DivideConstant => arithmetic!(Divide, constant(c()), 0),
                Op::RemainderConstant => arithmetic!(Remainder, constant(c()), 0),
                Op::Negate => compute!(0, ops::negate(this.get(b()))),
                Op::CheckRange => _ = attempt!(ops::range_bounds(this.get(a()), this.get(b()))),
                Op::CheckBool => _ = attempt!(ops::truth(this.get(a()))),

                Op::Jump => {
                    self.pc = self.pc.add(1 + instr.wide());
                    return Step::Jumped;
                }
                Op::Loop => jump_back!(instr.wide(), false),
                Op::JumpIfLess => jump_if!(attempt!(ops::less(this.get(a()), this.get(b()), false))),
                Op::JumpIfLessEqual => jump_if!(attempt!(ops::less(this.get(a()), this.get(b()), true))),
                Op::JumpIfEqual => jump_if!(equal(this.get(a()), this.get(b())), LAST_A | LAST_B),
                Op::JumpIfLessConstant => jump_if!(attempt!(ops::less(this.get(a()), constant(b()), false))),
                Op::JumpIfLessEqualConstant => {
                    jump_if!(attempt!(ops::less(this.get(a()), constant(b()), true)))
                }
                Op::JumpIfGreaterConstant => {
                    jump_if!(attempt!(ops::less(constant(b()), this.get(a()), false)))
                }
                Op::JumpIfGreaterEqualConstant => {
                    jump_if!(attempt!(ops::less(constant(b()), this.get(a()), true)))
                }
                Op::JumpIfEqualConstant => jump_if!(equal(this.get(a()), constant(b())), LAST_A),
                Op::JumpIfTrue => jump_if!(attempt!(ops::truth(this.get(a())))),
                Op::JumpIfBool => jump_if!(this.get(a()).as_bool() == Some(b() != 0)),
                Op::JumpIfNull => jump_if!(this.get(a()).is_null(), LAST_A),
                Op::JumpIfStream => jump_if!(this.get(a()).as_stream().is_some()),
                Op::JumpIfUndeclared => jump_if!(this.get(a()).is_undeclared()),
                Op::JumpIfAppendable => jump_if!(this.get(a()).as_list().is_some()),
                Op::JumpIfPuttable => {
                    jump_if!(this.get(a()).as_map().is_some() && this.get(b()).as_text().is_some())
                }
                Op::JumpIfSettable => jump_if!(fields::position_in(this.get(a()), this.get(b())).is_some()),

                Op::MakeList => this.set(a(), List::take_from(this.window(a(), b())).into()),
                Op::MakeMap => compute!(0, this.make_map()),
                Op::Index => match fields::item(this.get(b()), this.get(c())) {
                    Some(item) => compute!(LAST_B, Ok::<_, Fault>(item)),
                    None => compute!(LAST_B | LAST_C, ops::index(this.get(b()), this.get(c()))),
                },
                Op::GetField => match fields::get(this.get(b()), this.slot(c())) {
                    Some(field) => compute!(LAST_B, Ok::<_, Fault>(field)),
                    None => compute!(LAST_B, fields::get_uncached(this.get(b()), this.slot(c()))),
                },
                Op::Append => {
                    let item = this.consume(c(), LAST_C);
                    attempt!(ops::append(this.get_mut(a()), item), within "append")
                }
                Op::Put => {
                    let (item, key) = (this.consume(c(), LAST_C), this.peek(b()));
                    attempt!(fields::put(this.get_mut(a()), &key, item), within "put");
                    this.drop_last(LAST_B);
                }
                Op::PutField => {
                    let item = this.consume(c(), LAST_C);
                    attempt!(fields::put_cached(this.get_mut(a()), this.slot(b()), item), within "put")
                }
                Op::SetAt => {
                    let (item, position) = (this.consume(c(), LAST_C), this.peek(b()));
                    attempt!(ops::set_at(this.get_mut(a()), &position, item), within "set_at");
                }
                Op::Detach => fields::detach(this.get_mut(a()), &this.peek(b())),

                Op::Call => attempt!(this.call_value()),
                Op::CallFunction => attempt!(this.call_function(machine.state(instr.wide()))),
                Op::CallBuiltin => attempt!(this.call_builtin()),
                Op::CallUnary => compute!(0, this.call_unary()),
                Op::Get => compute!(LAST_B | LAST_C, basics::get(this.get(b()), this.get(c())), within "get"),
                Op::Length => compute!(LAST_B, basics::length(this.get(b())), within "length"),
                Op::Div => compute!(0, basics::div(this.get(b()), this.get(c())), within "div"),
                Op::HasKey => {
                    compute!(LAST_B | LAST_C, basics::has_key(this.get(b()), this.get(c())), within "has_key")
                }
                Op::Return => {
                    let result = this.take(a());
                    (1..b()).for_each(|register| this.set(register, Value::NULL));
                    this.set(0, result);
                    return Step::Stop(Status::Done);
                }

                Op::RangeLoop => {
                    let (Some(counter), Some(end)) = (this.get(a()).as_int(), this.get(b()).as_int()) else {
                        return raise(machine, rare::malformed());
                    };
                    let next = counter.wrapping_add(1);
                    this.overwrite(a(), Value::int(next));
                    if next < end {
                        jump_back!(c(), instr.x & PULL != 0);
                    }
                }
                Op::IterNext => {
                    if attempt!(this.advance()) {
                        jump_back!(c(), instr.x & PULL != 0);
                    }
                }
                Op::Poll if interrupt::pending() != 0 => attempt!(rare::attend(machine, true)),
                Op::Poll => {}
                Op::JumpIfNew => jump_if!(attempt!(this.is_new()), LAST_B),
                Op::Collect => attempt!(this.collect()),
                Op::IterStart => attempt!(this.start_iterator()),
                Op::Sum => attempt!(flow::sum_step(this.get_mut(a()), &this.peek(b()))),
                Op::Extreme => attempt!(flow::extreme_step(this.get_mut(a()), &this.peek(b()), c() != 0)),

                Op::LoadBuiltin
                | Op::LoadCore
                | Op::LoadProcesses
                | Op::MakeCell
                | Op::MakeEmptyCell
                | Op::MakeClosure
                | Op::Plus
                | Op::MakeRange
                | Op::MakeTable
                | Op::MakeResult
                | Op::Member
                | Op::Import
                | Op::Raise
                | Op::RaiseSyntax
                | Op::RequireStream
                | Op::RequireBounded
                | Op::RequireCount
                | Op::Kernel
                | Op::MakeCollector
                | Op::FinishCollector => {
                    attempt!(rare::execute(machine, this.registers, this.frame, this.state, this.pc))
                }
            }
            self.pc = self.pc.add(1);
            Step::Next
        }
    }
}

#[inline(always)]
fn raise(machine: &crate::Machine, fault: Fault) -> Step {
    rare::keep(machine, fault);
    Step::Stop(Status::Raised)
}

#[inline(always)]
fn capture(closure: &Value, position: usize) -> Option<&Value> {
    closure.as_closure()?.captures.get(position)
}

#[inline(always)]
fn content(cell: Option<&Value>) -> Value {
    cell.and_then(Value::as_cell).map_or(Value::NULL, hhy_core::Cell::get)
}

#[inline(always)]
fn store(cell: Option<&Value>, value: impl FnOnce() -> Value) -> hhy_core::Result<()> {
    match cell.and_then(Value::as_cell) {
        Some(cell) if cell.is_frozen() => return Err(rare::assignment_in_job()),
        Some(cell) => drop(cell.replace(value())),
        None => {}
    }
    Ok(())
}
