//! Verifies one function: its constants, each instruction's operands, and its handlers.

use crate::plan::Plan;
use crate::rule::{Rule, VerifyError, require};
use hhy_format::code::{Collector, Constant, Function, Image, Instr, IterMode, Op, Operand, Reader};
use hhy_format::contract::flag;
use hhy_format::{Builtin, CoreName, ErrorCode};

/// What operands need to know of a constant: for `Keys`, how many there are.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ConstantKind {
    Name,
    OtherValue,
    Keys(u16),
    /// With the number of inputs that it reads.
    Kernel(usize),
}

/// How the quick pass treats one opcode.
#[derive(Clone, Copy)]
struct Shape {
    operands: [Operand; 3],
    /// All ones if `c` is the upper half of `b`.
    wide_mask: u32,
    /// Whether bounds on the operands say all that there is to check.
    bounds_suffice: bool,
}

const SHAPES: [Shape; 256] = {
    let mut shapes = [Shape { operands: [Operand::High; 3], wide_mask: 0, bounds_suffice: false }; 256];
    let mut index = 0;
    while index < Op::ALL.len() {
        let op = Op::ALL[index];
        let operands @ [a, b, c] = op.operands();
        let has_more_rules = op.runs_script_code()
            || matches!(op, Op::LoadCore | Op::LoadProcesses | Op::CallUnary)
            || matches!(a, Operand::Window)
            || matches!(b, Operand::Name | Operand::WideName)
            || matches!(c, Operand::Name);
        let wide_mask = if b.is_wide() { u32::MAX } else { 0 };
        shapes[index] = Shape { operands, wide_mask, bounds_suffice: !has_more_rules };
        index += 1;
    }
    shapes
};

fn rule_for(operand: Operand) -> Rule {
    use Operand::*;
    match operand {
        Unused | Small | High | WideInt => Rule::UnusedOperand,
        Read | Write | Change | Iterator | Window => Rule::Register,
        Count => Rule::Window,
        Constant | Name | Keys | Kernel | WideConstant | WideName => Rule::ConstantIndex,
        Callable => Rule::CallableIndex,
        Bool | Core | ErrorCode | IterMode | Collector => Rule::Choice,
        Forward | Backward | FarForward | FarBackward => Rule::JumpTarget,
        Global => Rule::GlobalIndex,
        Function => Rule::FunctionIndex,
        Module => Rule::ModuleIndex,
    }
}

pub struct Verifier<'a> {
    image: &'a Image<'a>,
    plan: &'a Plan<'a>,
    /// For each kind of operand, the first value that is too large.
    bounds: [usize; Operand::COUNT],
    constants: Vec<ConstantKind>,
    pub reads_env: bool,
}

impl<'a> Verifier<'a> {
    pub fn new(image: &'a Image<'a>, plan: &'a Plan<'a>) -> Self {
        let mut verifier =
            Verifier { image, plan, bounds: [0; Operand::COUNT], constants: Vec::new(), reads_env: false };
        verifier.bound(&[Operand::Unused], 1);
        verifier.bound(&[Operand::Small, Operand::High, Operand::WideInt], usize::MAX);
        verifier.bound(&[Operand::Callable], plan.callables.len());
        verifier.bound(&[Operand::Bool], 2);
        verifier.bound(&[Operand::Core], CoreName::ALL.len());
        verifier.bound(&[Operand::ErrorCode], ErrorCode::ALL.len());
        verifier.bound(&[Operand::IterMode], IterMode::ALL.len());
        verifier.bound(&[Operand::Collector], Collector::ALL.len());
        verifier.bound(&[Operand::Global], image.globals);
        verifier.bound(&[Operand::Function], image.functions.len());
        verifier.bound(&[Operand::Module], plan.module_bodies.len());
        verifier
    }

    #[inline(always)]
    fn bound(&mut self, operands: &[Operand], bound: usize) {
        operands.iter().for_each(|&operand| self.bounds[operand as usize] = bound);
    }

    #[inline]
    pub fn verify(&mut self, index: usize) -> Result<(), VerifyError> {
        let at = |instruction| move |rule| VerifyError { rule, function: Some(index), instruction };
        let function = self.image.function(index).ok_or(Rule::FunctionBounds).map_err(at(None))?;
        self.enter(&function).map_err(at(None))?;
        for (pc, instr) in function.code.iter().enumerate() {
            self.bound(&[Operand::Forward, Operand::FarForward], function.code.len() - pc - 1);
            self.bound(&[Operand::Backward, Operand::FarBackward], pc + 2);
            self.instruction(&function, instr).map_err(at(Some(pc)))?;
        }
        self.leave(&function).map_err(at(None))
    }

    fn enter(&mut self, function: &Function) -> Result<(), Rule> {
        use Operand::{Change, Count, Iterator, Keys, Name, Read, WideConstant, WideName, Window, Write};
        self.constants.clear();
        let mut constants = Reader(function.constants);
        while !constants.0.is_empty() {
            self.constants.push(match Constant::decode(&mut constants).ok_or(Rule::ConstantEncoding)? {
                Constant::Str(_) => ConstantKind::Name,
                Constant::Keys(keys) => ConstantKind::Keys(keys.count),
                Constant::Kernel(kernel) => {
                    ConstantKind::Kernel(crate::kernel::verify(kernel, function.record.registers.get())?)
                }
                _ => ConstantKind::OtherValue,
            });
        }
        let registers = function.record.registers.get();
        self.bound(&[Read, Write, Change, Window], registers);
        self.bound(&[Iterator], registers - 1);
        self.bound(&[Count], registers + 1);
        self.bound(
            &[Operand::Constant, Operand::Kernel, Name, Keys, WideConstant, WideName],
            self.constants.len(),
        );
        Ok(())
    }

    #[inline(always)]
    fn instruction(&mut self, function: &Function, instr: &Instr) -> Result<(), Rule> {
        let shape = &SHAPES[usize::from(instr.op)];
        let [a, b, c] = instr.fields();
        let values = [a, b | (c << 16 & shape.wide_mask as usize), c];
        let within = |field: usize| values[field] < self.bounds[shape.operands[field] as usize];
        if !(within(0) & within(1) & within(2)) {
            return (0..3).try_for_each(|field| require(within(field), rule_for(shape.operands[field])));
        }
        if shape.bounds_suffice { Ok(()) } else { self.further_rules(function, instr, values) }
    }

    /// The rules that relate operands to each other. Each operand is within its bound.
    #[inline]
    fn further_rules(
        &mut self,
        function: &Function,
        instr: &Instr,
        [a, b, c]: [usize; 3],
    ) -> Result<(), Rule> {
        let op = *Op::ALL.get(usize::from(instr.op)).ok_or(Rule::Opcode)?;
        let mut arity = 0;
        match op {
            Op::GetField => return require(self.constants[c] == ConstantKind::Name, Rule::ConstantKind),
            Op::PutField | Op::Raise | Op::RaiseSyntax => {
                return require(self.constants[b] == ConstantKind::Name, Rule::ConstantKind);
            }
            Op::MakeMap => match self.constants[b] {
                ConstantKind::Keys(count) => arity = count.into(),
                _ => return Err(Rule::ConstantKind),
            },
            Op::Kernel => match self.constants[c] {
                ConstantKind::Kernel(inputs) => require(inputs <= b, Rule::KernelOperand)?,
                _ => return Err(Rule::ConstantKind),
            },
            Op::CallFunction => arity = self.image.functions[b].parameters.get(),
            Op::CallBuiltin => require(self.plan.callables[c].contract().accepts(b), Rule::CallShape)?,
            Op::CallUnary => {
                let contract = self.plan.callables[c].contract();
                require(contract.accepts(1) && !contract.has(flag::PULLS), Rule::CallShape)?;
            }
            Op::LoadProcesses => require(self.plan.callables[b] == Builtin::Processes, Rule::CallShape)?,
            Op::LoadCore => self.reads_env |= CoreName::ALL[b] == CoreName::Env,
            _ => {}
        }
        if op.operands()[0] == Operand::Window {
            require(a + instr.window_len(|| arity) <= function.record.registers.get(), Rule::Window)?;
        }
        require(
            !op.runs_script_code() || instr.inline_depth() <= function.record.inline_depth.into(),
            Rule::InlineDepth,
        )
    }

    fn leave(&self, function: &Function) -> Result<(), Rule> {
        let len = function.code.len();
        // A backward jump of 0 reaches the next instruction, so the last one may not be such a jump either.
        let ends =
            |last: &Instr| !last.opcode().falls_through() && last.target(len - 1).is_none_or(|to| to < len);
        require(function.code.last().is_some_and(ends), Rule::Terminator)?;
        function.handlers.iter().try_for_each(|handler| {
            let range_fits = handler.start.get() <= handler.end.get() && handler.end.get() <= len;
            let register_fits = handler.register.get() < function.record.registers.get();
            require(range_fits && register_fits && handler.target.get() < len, Rule::Handler)
        })
    }
}
