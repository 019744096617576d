//! The instructions that are seldom hot, kept out of the interpreter's loop.

use super::{Activation, pipelines};
use crate::function::FunctionState;

use crate::machine::{Frame, Machine};
use hhy_core::fault::{Reason, result_record};
use hhy_core::stream::require_bounded;
use hhy_core::{Code, Fault, Flow, Map, Result, Stream, Value, ops};
use hhy_format::code::{Collector, Instr, Op, bit};
use hhy_format::contract::flag;
use hhy_format::kernel::MAX_CALL_DEPTH;
use hhy_format::{Builtin, CoreName, Mistake, Pos};
use hhy_library::basics;
use hhy_library::flow::{Groups, Seen, Sorter};
use smallvec::SmallVec;

#[cold]
pub fn keep(machine: &Machine, fault: Fault) {
    machine.fault.set(Some(fault));
}

/// For a register that holds what no compiled program puts there.
#[cold]
pub fn malformed() -> Fault {
    Fault::new(Code::Type, "this bytecode was not made by the compiler, and misuses an instruction")
}

#[cold]
pub fn assignment_in_job() -> Fault {
    Mistake::AssignInJob.into()
}

#[cold]
pub unsafe fn attend(machine: &Machine, is_pull: bool) -> Result<()> {
    // SAFETY: script code is running.
    let cx = unsafe { machine.context() };
    if is_pull { cx.check() } else { cx.tick() }
}

fn syntax_errors(text: &str) -> Vec<(Pos, String)> {
    let error = |line: &str| {
        let mut parts = line.splitn(3, ':');
        let pos = Pos { line: parts.next()?.parse().ok()?, column: parts.next()?.parse().ok()? };
        Some((pos, parts.next()?.into()))
    };
    text.split('\n').filter_map(error).collect()
}

fn require(op: Op, builtin: Builtin, value: &Value) -> Result<()> {
    let who = builtin.name();
    match (op, value.as_stream()) {
        (Op::RequireStream, _) => Stream::expect(who, value).map(drop),
        (Op::RequireCount, _) => basics::int(who, value).map(drop),
        (_, Some(stream)) => {
            if builtin.contract().has(flag::LAZY) {
                stream.require_fresh()?;
            }
            require_bounded(who, stream.is_unbounded())
        }
        _ => require_bounded(who, value.as_native::<Flow>().is_some_and(|flow| flow.unbounded)),
    }
}

/// # Safety
/// The parts are those of an activation that keeps the frame invariant.
#[inline(never)]
pub unsafe fn execute(
    machine: &Machine,
    registers: *mut Value,
    frame: *mut Frame,
    state: &FunctionState,
    pc: *const Instr,
) -> Result<()> {
    let this = Activation { machine, registers, frame, state, pc };
    // SAFETY: each operand is used as the kind that the opcode table gives it, which the verifier has bounded.
    unsafe {
        let (instr, op) = (this.instr(), this.opcode());
        let [a, b, c] = instr.fields();
        let text = || this.slot(instr.wide()).value.as_str().unwrap_or_default();
        let result = match op {
            Op::LoadBuiltin => Value::builtin(machine.program.callables()[b]),
            Op::LoadCore => this.context().core_value(CoreName::ALL[b])?,
            Op::LoadProcesses => this.context().bare_processes()?,
            Op::MakeCell => Value::cell(this.consume(b, bit::LAST_B)),
            Op::MakeEmptyCell => Value::cell(Value::UNDECLARED),
            Op::MakeClosure => {
                Value::closure(this.get(a).function_index().unwrap_or_default(), this.window(a + 1, b))
            }
            Op::Plus => ops::plus(this.get(b))?,
            Op::MakeRange => {
                ops::range_bounds(this.get(b), this.get(c)).map(|(start, end)| Value::range(start, end))?
            }
            Op::MakeTable => Map::with_capacity(b).into(),
            Op::MakeResult => {
                let value = this.consume(b, bit::LAST_B);
                result_record(if c != 0 { Ok(value) } else { Err(value) })
            }
            Op::Member => {
                let member = ops::member(this.get(b), this.get(c).as_text().ok_or_else(malformed)?)?;
                this.drop_last(bit::LAST_B | bit::LAST_C);
                member
            }
            Op::Import => machine.import(instr.wide(), registers.add(state.registers), this.next_frame())?,
            Op::Raise => return Err(Fault::new(Code::ALL[a], text())),
            Op::RaiseSyntax => {
                let module = machine.known_module(state.debug().info.name.module);
                return Err(Reason::ModuleSyntax(module, syntax_errors(text())).into());
            }
            Op::RequireStream | Op::RequireBounded | Op::RequireCount => {
                let builtin = machine.program.callables()[b];
                return require(op, builtin, this.get(a)).map_err(|fault| fault.within(builtin.name()));
            }
            Op::Kernel => {
                let kernel = this.slot(c).kernel.as_ref().ok_or_else(malformed)?;
                if kernel.is_worth_running(this.window(0, state.registers))
                    && frame.wrapping_add(state.inline_depth + MAX_CALL_DEPTH) <= machine.frame_limit.get()
                {
                    let inputs: SmallVec<[Value; 8]> =
                        this.window(a, b).iter_mut().map(Value::take).collect();
                    kernel.run(this.window(0, state.registers), &inputs);
                }
                (a..a + b).for_each(|input| this.set(input, Value::NULL));
                Value::NULL
            }
            Op::MakeCollector => match Collector::ALL[c] {
                Collector::Distinct => Value::native(Seen::default()),
                Collector::Sort => Value::native(Sorter::new(this.get(b))?),
                Collector::Group => Value::native(Groups::default()),
            },
            Op::FinishCollector => pipelines::finish(this.context(), this.get_mut(a))?,
            _ => unreachable!("{op:?} is run in the loop"),
        };
        this.set(a, result);
    }
    Ok(())
}
