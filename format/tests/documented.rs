//! Keeps the tables of `docs/format.md` current.

use hhy_format::code::{FunctionRecord, Handler, Instr, Op, Operand};
use hhy_format::kernel::{KernelOp, KernelOperand};
use hhy_format::{Construct, ErrorCode};
use std::fmt::Debug;

const PAGE: &str = include_str!("../../docs/format.md");

fn words<T: Debug>(items: impl IntoIterator<Item = T>) -> String {
    items.into_iter().map(|item| format!("{item:?}")).collect::<Vec<_>>().join(" ")
}

/// The table under `heading` must have just these rows, each followed by one cell of prose.
fn assert_table(heading: &str, expected: impl Iterator<Item = String>) {
    let rows = PAGE.lines().skip_while(|line| !line.starts_with(heading)).skip(2);
    let mut rows = rows.map_while(|row| Some(row.strip_suffix(" |")?.rsplit_once(" | ")?.0));
    expected.for_each(|row| {
        assert_eq!(rows.next(), Some(row.as_str()), "docs/format.md needs the row on the right")
    });
    assert_eq!(rows.next(), None);
}

#[test]
fn each_opcode_has_its_row() {
    let row = |&op: &Op| {
        let mut operands = op.operands().to_vec();
        while operands.pop_if(|last| matches!(last, Operand::Unused | Operand::High)).is_some() {}
        let marks = [
            (op.can_fail(), 'F'),
            (op.runs_script_code(), 'C'),
            (!op.falls_through(), 'E'),
            (op.drops_last_uses(), 'L'),
        ];
        let marks: String = marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
        format!("| {} | `{op:?}` | {} | {marks}", op as u8, words(operands))
    };
    assert_table("| Opcode |", Op::ALL.iter().map(row));
}

#[test]
fn each_kernel_step_has_its_row() {
    let row = |&op: &KernelOp| {
        let operand = words(Some(op.operand()).filter(|&operand| operand != KernelOperand::Unused));
        let (pops, pushes) = op.effect();
        format!(
            "| {} | `{op:?}` | {:?} | {operand} | {} | {}",
            op as u8,
            op.role(),
            words(pops),
            words(pushes)
        )
    };
    assert_table("| Step |", KernelOp::ALL.iter().map(row));
}

#[test]
fn the_lists_and_sizes_are_those_of_the_code() {
    let page = PAGE.replace('\n', " ");
    let codes = ErrorCode::ALL.iter().map(|code| code.name()).collect::<Vec<_>>().join(" ");
    let expected = [
        format!("```text {codes} ```"),
        format!("```text {} ```", words(Construct::ALL)),
        format!("| Functions | {} |", size_of::<FunctionRecord>()),
        format!("| Instructions | {} |", size_of::<Instr>()),
        format!("| Handlers | {} |", size_of::<Handler>()),
    ];
    expected.iter().for_each(|part| assert!(page.contains(part), "docs/format.md lacks {part}"));
}
