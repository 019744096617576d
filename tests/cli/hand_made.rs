//! Code that no compiler wrote, under a correct checksum.

#[path = "../../loader/verify/tests/rules/cases.rs"]
mod cases;

use crate::forge::with_section;
use crate::support::{Ran, Run, Sandbox};
use hhy_format::artifact::Section;
use hhy_format::code::{Constant, FunctionRecord, Handler, ImageParts, Instr, Op, Writer};

struct Forger {
    sandbox: Sandbox,
    artifact: Vec<u8>,
}

impl Forger {
    fn new() -> Forger {
        let sandbox = Sandbox::with(&[("app.hhy", "print(1)\n")]);
        Forger { artifact: sandbox.build(&[]), sandbox }
    }

    fn write(&self, image: &[u8]) -> &Sandbox {
        self.sandbox.write("app.hhyc", with_section(&self.artifact, Section::Code, image));
        &self.sandbox
    }

    /// Runs it with the JIT in one mode, 256 MiB of memory and half a minute of CPU time.
    fn run(&self, image: &[u8], jit: &str, options: &str) -> Ran {
        self.write(image)
            .shell(&format!("ulimit -d 262144; ulimit -t 30; HHY_JIT={jit} exec $HHY run {options} app.hhyc"))
            .ran()
    }
}

/// One function, whose constants are a name and whose only callable is `print`.
fn image(registers: u16, code: impl IntoIterator<Item = Instr>, handlers: Vec<Handler>) -> Vec<u8> {
    let mut parts = ImageParts { code: code.into_iter().collect(), handlers, ..ImageParts::default() };
    parts.code.extend([Instr::new(Op::CallBuiltin, 0, 1, 0), Instr::new(Op::Return, 0, 0, 0)]);
    Constant::Str("name").encode(&mut parts.constants);
    parts.end_function(FunctionRecord { registers: registers.into(), ..FunctionRecord::default() });
    parts.links.number(1);
    parts.links.text("print");
    parts.links.extend([1, 0]);
    parts.links.text("app.hhy");
    parts.encode()
}

fn handler(failing: u32, target: u32) -> Handler {
    let (start, end, target) = (failing.into(), (failing + 1).into(), target.into());
    Handler { start, end, target, register: 0.into(), skipped_if_cancelled: 0 }
}

#[test]
fn a_broken_rule_runs_nothing_and_says_what_and_where() {
    let forger = Forger::new();
    for case in cases::all() {
        forger.write(&case.sound).hhy(&["run", "app.hhyc"]).prints("ran\n");
        let refused = forger.write(&case.broken).hhy(&["run", "app.hhyc"]).exits(2);
        let place = match (case.error.function, case.error.instruction) {
            (Some(_), Some(_)) => " (function 1, instruction 1)",
            (Some(_), None) => " (function 1)",
            _ => "",
        };
        let breach = hhy_verify::VerifyError::from(case.error.rule);
        assert_eq!(refused.says(&format!("fails verification: {breach}{place}")).stdout, "");
    }
}

#[test]
fn a_member_of_a_number_is_an_error_whatever_its_bits() {
    let code = [Instr::new_wide(Op::LoadInt, 0, u32::MAX), Instr::new(Op::GetField, 0, 0, 0)];
    Forger::new().run(&image(1, code, Vec::new()), "off", "").exits(1).says("TypeError");
}

/// A stack shows that the loop noticed, and was not ended by the timer's last resort.
#[test]
fn no_way_of_looping_escapes_max_runtime() {
    let forger = Forger::new();
    let count_to = |end| [Instr::new(Op::LoadInt, 0, 0, 0), Instr::new(Op::LoadInt, 1, end, 0)];
    let loops = [
        image(1, [Instr::new(Op::Loop, 0, 1, 0)], Vec::new()),
        image(1, [Instr::new(Op::Loop, 0, 1, 0)], vec![handler(0, 0)]),
        image(
            1,
            [Instr::new(Op::Nop, 0, 0, 0), Instr::new(Op::Raise, 0, 0, 0), Instr::new(Op::Loop, 0, 3, 0)],
            vec![handler(1, 2), handler(2, 0)],
        ),
        image(2, count_to(2).into_iter().chain([Instr::new(Op::RangeLoop, 0, 1, 3)]), vec![handler(2, 0)]),
    ];
    for (image, jit) in loops.iter().flat_map(|image| [(image, "off"), (image, "eager")]) {
        forger.run(image, jit, "--limit max_runtime=50ms").exits(5).says("max_runtime").says("\n  at ");
    }
    // The error that could not be caught any longer is the one that ends it.
    let raising = image(1, [Instr::new(Op::Raise, 0, 0, 0)], vec![handler(0, 0)]);
    forger.run(&raising, "eager", "--limit max_runtime=50ms").exits(1).says("TypeError: name");
}

#[test]
fn tangled_control_flow_costs_little_to_verify_and_compile() {
    const JUMPS: u32 = 100_000;
    let forger = Forger::new();
    let load = (0..250).map(|register| Instr::new(Op::LoadInt, register, 7, 0));
    let chain = (0..JUMPS).map(|_| Instr::new(Op::Jump, 0, 0, 0));
    forger.run(&image(250, load.chain(chain), Vec::new()), "eager", "").prints("7\n");

    // Each loop and each handler overlaps all the others.
    let loops =
        (0..JUMPS).flat_map(|step| [Instr::new(Op::Jump, 0, 1, 0), Instr::new_wide(Op::Loop, 0, step + 1)]);
    let handlers = (0..JUMPS).map(|step| Handler { end: (step + JUMPS).into(), ..handler(step, step) });
    forger.run(&image(250, loops, handlers.collect()), "eager", "").prints("null\n");
}
