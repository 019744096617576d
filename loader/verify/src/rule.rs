//! What the verifier demands, and how it says that something falls short.

use std::fmt;

macro_rules! rules {
    ($($name:ident $breach:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Rule { $(#[doc = concat!("Broken when ", $breach, ".")] $name,)* }

        impl Rule {
            pub const ALL: &'static [Rule] = &[$(Rule::$name,)*];

            fn breach(self) -> &'static str {
                match self { $(Rule::$name => $breach,)* }
            }
        }
    };
}
rules! {
    Layout "the arrays of the code do not add up to its size"
    Links "the list of callables and modules is malformed"
    UnknownCallable "it needs a callable that this hhy lacks"
    ModuleBody "a module's body is missing or has parameters"
    Globals "there are more variables than instructions"
    FunctionBounds "a function lies outside the code"
    Frame "a frame is too large, or too small for its parameters"
    ConstantEncoding "a constant is malformed"
    Opcode "an opcode is unknown"
    UnusedOperand "an unused operand is not zero"
    Register "a register is outside the frame"
    Window "a run of registers is outside the frame"
    ConstantIndex "a constant index is out of range"
    ConstantKind "a constant is of the wrong kind"
    Choice "an operand names no known choice"
    CallableIndex "a callable index is out of range"
    CallShape "a callable is called in a way that it does not allow"
    GlobalIndex "a variable index is out of range"
    FunctionIndex "a function index is out of range"
    ModuleIndex "a module index is out of range"
    JumpTarget "a jump leaves its function"
    InlineDepth "a call lies deeper than its function declares"
    KernelEncoding "a kernel is malformed or too long"
    KernelOrder "a kernel's steps do not lead from one source to one end"
    KernelOperand "a kernel uses a register, input or local that it lacks"
    KernelStack "a kernel's step finds the wrong types on its stack"
    Terminator "a function can run past its end"
    Handler "a handler's range, target or register is outside its function"
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct VerifyError {
    pub rule: Rule,
    pub function: Option<usize>,
    pub instruction: Option<usize>,
}

impl From<Rule> for VerifyError {
    fn from(rule: Rule) -> VerifyError {
        VerifyError { rule, function: None, instruction: None }
    }
}

impl fmt::Display for VerifyError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.rule.breach())?;
        match (self.function, self.instruction) {
            (Some(function), Some(pc)) => write!(out, " (function {function}, instruction {pc})"),
            (Some(function), None) => write!(out, " (function {function})"),
            _ => Ok(()),
        }
    }
}

impl std::error::Error for VerifyError {}

/// Every rule is enforced through this.
#[inline(always)]
pub(crate) fn require(holds: bool, rule: Rule) -> Result<(), Rule> {
    if holds { Ok(()) } else { Err(rule) }
}
