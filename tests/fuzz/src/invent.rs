//! Programs that no compiler would write: a value of each kind, and a loop of random instructions on them.
//!
//! Most operands have the kind that the instruction wants, so that the JIT takes its quick forms. The rest
//! are anything, and often the same register twice.

use crate::draft::{Body, Draft, encoded};
use crate::instructions::{instruction, keys, opcode};
use crate::pick;
use fastrand::Rng;
use hhy_format::Builtin;
use hhy_format::code::{Constant, FunctionRecord, Instr, Op};

const COUNTER: u16 = 2;
const INT: u16 = 4;
const FLOAT: u16 = 5;
const TEXT: u16 = 6;
const INTS: u16 = 7;
const LIST: u16 = 8;
const MAP: u16 = 9;
const CELL: u16 = 10;
const CLOSURE: u16 = 11;
const ITERATOR: u16 = 12;
const COLLECTOR: u16 = 14;
const STREAM: u16 = 15;
const SPARE: u16 = 16;
const REGISTERS: u16 = 20;

pub fn program(rng: &mut Rng) -> Draft {
    let record = |parameters: u16| FunctionRecord {
        registers: REGISTERS.into(),
        parameters: parameters.into(),
        ..FunctionRecord::default()
    };
    let bodies = [0, 1].map(|parameters| Body { record: record(parameters), ..Body::default() }).into();
    let mut draft = Draft { bodies, callables: vec![Builtin::Stream], modules: vec![0], globals: 2 };
    for (function, rounds, most) in [(0, 8, 24), (1, 2, 8)] {
        make_values(&mut draft.bodies[function], rounds, rng);
        let start = draft.bodies[function].code.len();
        let end = start + rng.usize(1..most);
        let closing = [
            Instr::new(Op::RangeLoop, COUNTER, COUNTER + 1, (end + 1 - start) as u16),
            Instr::new(Op::Return, rng.u16(..REGISTERS), rng.u16(..=REGISTERS), 0),
        ];
        draft.bodies[function].code.resize(end, Instr::default());
        draft.bodies[function].code.extend(closing);
        for pc in start..end {
            // Few of those that would skip the rest of the loop.
            let op = Some(opcode(rng)).filter(|op| op.falls_through()).unwrap_or_else(|| opcode(rng));
            let twin = rng.u16(INT..SPARE);
            let register = |field: usize, rng: &mut Rng| {
                usize::from(match (rng.u8(..10), wanted(op)[field]) {
                    (0..7, kinds @ [_, ..]) => pick(rng, kinds),
                    (0..8, _) => rng.u16(INT..REGISTERS),
                    _ => twin,
                })
            };
            draft.bodies[function].code[pc] = instruction(op, (&mut draft, function, pc), rng, register);
        }
        draft.bodies[function].forgive(start..end);
    }
    draft
}

fn make_values(body: &mut Body, rounds: u16, rng: &mut Rng) {
    let float = body.constant(encoded(Constant::Float(1.5))) as u16;
    let text = body.constant(encoded(Constant::Str(pick(rng, &["a", "too long to be inline"])))) as u16;
    let layout = body.constant(keys(&["a", "b"])) as u16;
    let item = pick(rng, &[INT, INT, FLOAT, TEXT]);
    let code = [
        (Op::LoadInt, COUNTER, 0, 0),
        (Op::LoadInt, COUNTER + 1, rounds, 0),
        (Op::LoadInt, INT, rng.u16(..2), 0),
        (Op::LoadConstant, FLOAT, float, 0),
        (Op::LoadConstant, TEXT, text, 0),
        (Op::Add, TEXT, TEXT, TEXT),
        (Op::Copy, INTS, item, 0),
        (Op::Copy, INTS + 1, item, 0),
        (Op::MakeList, INTS, 2, 0),
        (Op::MakeList, LIST, 0, 0),
        (Op::Add, LIST + 1, TEXT, TEXT),
        (Op::MakeList, LIST, 2, 0),
        (Op::Copy, MAP, pick(rng, &[INT, LIST]), 0),
        (Op::Add, MAP + 1, TEXT, TEXT),
        (Op::MakeMap, MAP, layout, 0),
        (Op::MakeCell, CELL, pick(rng, &[INT, TEXT, INTS]), 0),
        (Op::LoadFunction, CLOSURE, 1, 0),
        (Op::Copy, CLOSURE + 1, CELL, 0),
        (Op::MakeClosure, CLOSURE, 1, 0),
        (Op::IterStart, ITERATOR, pick(rng, &[INTS, LIST, MAP]), 0),
        (Op::MakeTable, COLLECTOR, 0, 0),
        (Op::MakeCollector, COLLECTOR, COLLECTOR, pick(rng, &[0, 2])),
        (Op::CallUnary, STREAM, pick(rng, &[INTS, LIST]), 0),
    ];
    body.code.extend(code.map(|(op, a, b, c)| Instr::new(op, a, b, c)));
}

/// For each field, the registers that start with a value that suits it. With none, any does.
fn wanted(op: Op) -> [&'static [u16]; 3] {
    use Op::*;
    const NUMBER: &[u16] = &[INT, FLOAT, COUNTER];
    const LISTS: &[u16] = &[INTS, LIST];
    const RESULT: &[u16] = &[SPARE, SPARE + 1, INT];
    match op {
        GetCell => [RESULT, &[CELL], &[]],
        SetCell | ReleaseCell => [&[CELL], &[], &[]],
        GetCapture | GetOuter | SetOuter => [&[], &[CLOSURE, 0], &[]],
        Append | SetAt | Detach | JumpIfAppendable | JumpIfSettable => [LISTS, &[INT], &[]],
        Index | Get | Length => [RESULT, &[INTS, LIST, TEXT], &[INT]],
        GetField | Member | HasKey => [RESULT, &[MAP], &[TEXT]],
        Put | PutField | JumpIfPuttable => [&[MAP], &[TEXT], &[]],
        Call | MakeClosure => [&[CLOSURE], &[], &[]],
        CallBuiltin => [&[STREAM, TEXT, LIST, MAP, SPARE], &[], &[]],
        IterStart => [&[ITERATOR], &[INTS, LIST, MAP, STREAM], &[]],
        Kernel => {
            [&[INT, INTS, SPARE], &[COUNTER, ITERATOR, INT], &[INT, FLOAT, INTS, LIST, COLLECTOR, SPARE]]
        }
        IterNext => [&[ITERATOR], &[], &[]],
        JumpIfNew | Collect | FinishCollector => [&[COLLECTOR], &[INT, FLOAT, TEXT], &[]],
        _ if op.reads_plain() || op == Add => [&[INT, FLOAT], NUMBER, NUMBER],
        _ => [&[]; 3],
    }
}
