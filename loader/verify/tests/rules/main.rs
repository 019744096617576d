//! Each rule, broken alone. `tests/mutate-verifier.sh` shows that these tests notice any check that is left out.

mod cases;

use cases::{GLOBALS, KERNEL, LENGTH, NAME, PROCESSES, REGISTERS, Sketch, TWO_KEYS};
use hhy_format::code::{Collector, Instr, IterMode, Op, Operand};
use hhy_format::{Capabilities, CoreName, ErrorCode};
use hhy_verify::{Rule, VerifyError};

fn verify(image: Vec<u8>) -> Result<Capabilities, VerifyError> {
    hhy_verify::verify(image.leak()).map(|program| program.capabilities())
}

fn verify_instruction(op: Op, [a, b, c]: [u16; 3]) -> Result<Capabilities, Rule> {
    let mut sketch = Sketch::new();
    sketch.code[1] = Instr::new(op, a, b, c);
    verify(sketch.encode()).map_err(|error| error.rule)
}

#[test]
fn each_rule_has_a_case() {
    let cases = cases::all();
    for rule in Rule::ALL {
        assert!(cases.iter().any(|case| case.error.rule == *rule), "{rule:?} needs a case in cases.rs");
    }
}

#[test]
fn each_case_breaks_its_rule_alone() {
    for (index, case) in cases::all().into_iter().enumerate() {
        assert_eq!(verify(case.sound).err(), None, "the sound twin of case {index}");
        assert_eq!(verify(case.broken), Err(case.error), "case {index}");
    }
}

/// A value that is sound for an operand, and the first that is too large, with the rule that it breaks.
fn extent(op: Op, operand: Operand) -> (u16, Option<(u16, Rule)>) {
    use Operand::*;
    let choices = |count: usize| (count as u16 - 1, Some((count as u16, Rule::Choice)));
    let constant = |sound| (sound, Some((KERNEL + 1, Rule::ConstantIndex)));
    match operand {
        Unused => (0, Some((1, Rule::UnusedOperand))),
        Read | Write | Change => (REGISTERS - 1, Some((REGISTERS, Rule::Register))),
        Window => (0, Some((REGISTERS, Rule::Register))),
        Iterator => (REGISTERS - 2, Some((REGISTERS - 1, Rule::Register))),
        Count => (1, Some((REGISTERS + 1, Rule::Window))),
        Small | WideInt => (u16::MAX, None),
        High => (0, extent(op, op.operands()[1]).1.map(|(_, rule)| (1, rule))),
        Constant | WideConstant | Kernel => constant(KERNEL),
        Name | WideName => constant(NAME),
        Keys => constant(TWO_KEYS),
        Callable => (
            if op == Op::LoadProcesses { PROCESSES } else { LENGTH },
            Some((PROCESSES + 1, Rule::CallableIndex)),
        ),
        Bool => choices(2),
        Core => choices(CoreName::ALL.len()),
        ErrorCode => choices(self::ErrorCode::ALL.len()),
        IterMode => choices(self::IterMode::ALL.len()),
        Collector => choices(self::Collector::ALL.len()),
        Forward | FarForward => (1, Some((2, Rule::JumpTarget))),
        Backward | FarBackward => (2, Some((3, Rule::JumpTarget))),
        Global => (GLOBALS - 1, Some((GLOBALS, Rule::GlobalIndex))),
        Function => (1, Some((2, Rule::FunctionIndex))),
        Module => (0, Some((1, Rule::ModuleIndex))),
    }
}

#[test]
fn each_operand_of_each_opcode_is_bounded() {
    for &op in Op::ALL {
        let extents = op.operands().map(|operand| extent(op, operand));
        let sound = extents.map(|(sound, _)| sound);
        assert_eq!(verify_instruction(op, sound).err(), None, "{op:?}");
        for (field, (_, past)) in extents.into_iter().enumerate() {
            let Some((value, rule)) = past else { continue };
            let mut fields = sound;
            fields[field] = value;
            assert_eq!(verify_instruction(op, fields), Err(rule), "field {field} of {op:?}");
        }
    }
}

#[test]
fn capabilities_come_from_what_the_code_can_name() {
    let with_core = |name: CoreName| verify_instruction(Op::LoadCore, [0, name as u16, 0]);
    assert_eq!(with_core(CoreName::Args), Ok(Capabilities::RUN));
    assert_eq!(with_core(CoreName::Env), Ok(Capabilities::RUN.union(Capabilities::ENV)));
}
