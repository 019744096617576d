//! The one table of opcodes. The verifier, the compiler's analyses and the listing all derive from it.
//!
//! Any register may hold any value, and each instruction tests what it relies on, so verifying needs no
//! data-flow analysis. Only `Loop`, `RangeLoop` and `IterNext` jump backward, and they poll for cancellation.

use super::Le16;
use bytemuck::{Pod, Zeroable};

/// The bits of [`Instr::x`].
pub mod bit {
    /// The register in `a` is not read again, so its value may be moved or dropped. Likewise for `b` and `c`.
    pub const LAST_A: u8 = 1;
    pub const LAST_B: u8 = 2;
    pub const LAST_C: u8 = 4;
    /// On a forward conditional jump: jump if the condition does not hold.
    pub const NEGATE: u8 = 8;
    /// On `RangeLoop` and `IterNext`: the loop stands for Stream pulls, which notice a cancellation at once.
    pub const PULL: u8 = 4;
    /// On what can run script code, the bits from here up count the inlined calls around it.
    pub const DEPTH_SHIFT: u8 = 3;
    pub const MAX_DEPTH: u8 = u8::MAX >> DEPTH_SHIFT;
}

/// What one of the fields `a`, `b` and `c` means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Operand {
    /// It must be 0.
    Unused,
    /// A register that is read.
    Read,
    /// A register that is written, after every read.
    Write,
    /// A register that is changed in place.
    Change,
    /// This register and the next, which hold a collection or Stream and a position in it.
    Iterator,
    /// The first of the registers that are consumed, which then receives the result.
    Window,
    /// A number of registers.
    Count,
    /// A signed number.
    Small,
    Constant,
    /// A String constant.
    Name,
    /// A constant that lists a Map's keys.
    Keys,
    /// A constant that is a Stream Kernel.
    Kernel,
    /// An index into the image's callables.
    Callable,
    Bool,
    Core,
    ErrorCode,
    IterMode,
    Collector,
    /// A distance from the next instruction.
    Forward,
    Backward,
    /// The upper half of the wide operand in `b`. The kinds below are wide.
    High,
    WideInt,
    WideConstant,
    WideName,
    Global,
    Function,
    Module,
    FarForward,
    FarBackward,
}

impl Operand {
    pub const COUNT: usize = Operand::FarBackward as usize + 1;

    pub const fn is_wide(self) -> bool {
        self as u8 > Operand::High as u8
    }
}

macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum $name { $($(#[$variant_doc])* $variant,)* }

        impl $name {
            pub const ALL: &'static [$name] = &[$($name::$variant,)*];
        }
    )*};
}
choices! {
    /// What `IterStart` accepts.
    IterMode {
        For,
        /// What `stream` does.
        Collection,
        /// A Stream that `RequireStream` has seen.
        Stream,
        /// What a `flat_map` function returned.
        Inner,
    }
    /// The state of a fused stage.
    Collector { Distinct, Sort, Group, }
}

macro_rules! opcodes {
    ($($(#[doc = $doc:literal])* $name:ident $a:ident $b:ident $c:ident $($trait:ident)*;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Op { $($(#[doc = $doc])* $name,)* }

        impl Op {
            /// `ALL[op as usize] == op`.
            pub const ALL: &'static [Op] = &[$(Op::$name,)*];
            const OPERANDS: &'static [[Operand; 3]] = &[$([Operand::$a, Operand::$b, Operand::$c],)*];
            const TRAITS: &'static [u8] = &[$(0 $(| $trait)*,)*];
        }
    };
}

/// It can raise.
const FAILS: u8 = 1;
/// It can run script code, and so carries its inline depth.
const CALLS: u8 = 2 | FAILS;
/// The next instruction does not follow it.
const ENDS: u8 = 4;
/// What it writes is never a counted value.
const PLAIN: u8 = 8;
/// If it succeeds, what it read was not a counted value.
const NUMERIC: u8 = 16 | PLAIN | FAILS;

/// It obeys the `LAST` bits.
const DROPS: u8 = 32;

opcodes! {
    Nop Unused Unused Unused;
    /// Copies `b`.
    Copy Write Read Unused;
    /// Moves `b`, leaving null.
    Move Write Read Unused;
    LoadNull Write Unused Unused PLAIN;
    LoadBool Write Bool Unused PLAIN;
    LoadInt Write WideInt High PLAIN;
    LoadConstant Write WideConstant High PLAIN;
    LoadFunction Write Function High PLAIN;
    LoadBuiltin Write Callable Unused PLAIN;
    LoadCore Write Core Unused FAILS;
    /// Evaluates the bare name `processes`, which is `b`.
    LoadProcesses Write Callable Unused FAILS;

    GetGlobal Write Global High;
    SetGlobal Read Global High FAILS DROPS;
    /// Drops the value of a variable that is about to be assigned.
    ReleaseGlobal Unused Global High;
    MakeCell Write Read Unused DROPS;
    /// Makes the cell of a variable whose declaration has not run.
    MakeEmptyCell Write Unused Unused;
    GetCell Write Read Unused;
    /// Stores `b` in the cell `a`.
    SetCell Read Read Unused FAILS DROPS;
    ReleaseCell Read Unused Unused;
    /// Reads capture `c` of the closure `b`.
    GetCapture Write Read Small;
    /// Reads the cell that is capture `c` of the closure `b`.
    GetOuter Write Read Small;
    /// Stores `a` in the cell that is capture `c` of the closure `b`.
    SetOuter Read Read Small FAILS DROPS;
    /// Gives the function in `a` the `b` captures that follow it.
    MakeClosure Window Count Unused;

    Add Write Read Read FAILS DROPS;
    Subtract Write Read Read NUMERIC;
    Multiply Write Read Read NUMERIC;
    Divide Write Read Read NUMERIC;
    Remainder Write Read Read NUMERIC;
    AddInt Write Read Small NUMERIC;
    SubtractInt Write Read Small NUMERIC;
    MultiplyInt Write Read Small NUMERIC;
    AddConstant Write Read Constant FAILS DROPS;
    SubtractConstant Write Read Constant NUMERIC;
    MultiplyConstant Write Read Constant NUMERIC;
    DivideConstant Write Read Constant NUMERIC;
    RemainderConstant Write Read Constant NUMERIC;
    Negate Write Read Unused NUMERIC;
    Plus Write Read Unused NUMERIC;
    MakeRange Write Read Read FAILS;
    /// Raises what `a..b` would.
    CheckRange Read Read Unused NUMERIC;
    /// Raises unless `a` is a Bool.
    CheckBool Read Unused Unused NUMERIC;

    Jump Unused FarForward High ENDS;
    Loop Unused FarBackward High ENDS FAILS;
    JumpIfLess Read Read Forward NUMERIC;
    JumpIfLessEqual Read Read Forward NUMERIC;
    JumpIfEqual Read Read Forward DROPS;
    JumpIfLessConstant Read Constant Forward NUMERIC;
    JumpIfLessEqualConstant Read Constant Forward NUMERIC;
    JumpIfGreaterConstant Read Constant Forward NUMERIC;
    JumpIfGreaterEqualConstant Read Constant Forward NUMERIC;
    JumpIfEqualConstant Read Constant Forward DROPS;
    /// Raises unless `a` is a Bool.
    JumpIfTrue Read Unused Forward NUMERIC;
    /// Tests whether `a` is the Bool `b`.
    JumpIfBool Read Bool Forward;
    JumpIfNull Read Unused Forward DROPS;
    JumpIfStream Read Unused Forward;
    JumpIfUndeclared Read Unused Forward;
    /// Tests whether `Append` on `a` would succeed.
    JumpIfAppendable Read Unused Forward;
    /// Tests whether `Put` on `a` with the key `b` would succeed.
    JumpIfPuttable Read Read Forward;
    /// Tests whether `SetAt` on `a` at `b` would succeed.
    JumpIfSettable Read Read Forward;

    /// Makes a List of `b` registers.
    MakeList Window Count Unused;
    MakeMap Window Keys Unused;
    /// Makes an empty Map with room for `b` keys of its own.
    MakeTable Write Small Unused;
    /// Makes the Result of `attempt` from `b`, with `ok` as `c`.
    MakeResult Write Read Bool DROPS;
    Index Write Read Read FAILS DROPS;
    /// `b.c`, with an inline cache.
    GetField Write Read Name FAILS DROPS;
    /// `b.c`, where `c` is a register.
    Member Write Read Read FAILS DROPS;
    /// `append(a, c)`.
    Append Change Unused Read FAILS DROPS;
    /// `put(a, b, c)`.
    Put Change Read Read FAILS DROPS;
    PutField Change Name Read FAILS DROPS;
    /// `set_at(a, b, c)`.
    SetAt Change Read Read FAILS DROPS;
    /// Drops `a[b]`, which is about to be replaced, if no one else holds `a`.
    Detach Change Read Unused;

    /// Calls `a` with the `b` registers that follow it.
    Call Window Count Unused CALLS;
    /// Calls a function with the registers that follow `a`.
    CallFunction Window Function High CALLS;
    /// Calls the builtin `c` with `b` registers.
    CallBuiltin Window Count Callable CALLS;
    /// Calls the builtin `c`, which runs no script code, with `b`.
    CallUnary Write Read Callable FAILS DROPS;
    /// `get(b, c)`.
    Get Write Read Read FAILS DROPS;
    /// `length(b)`.
    Length Write Read Unused FAILS PLAIN DROPS;
    /// `div(b, c)`.
    Div Write Read Read NUMERIC;
    /// `has_key(b, c)`.
    HasKey Write Read Read FAILS PLAIN DROPS;
    /// Returns `a`, and clears the first `b` registers.
    Return Read Count Unused ENDS;
    /// Runs a module's body unless it has run, and gives what it returned.
    Import Write Module High CALLS;
    /// Raises an error with the code `a` and a message.
    Raise ErrorCode WideName High ENDS FAILS;
    /// Ends the run with this module's syntax errors: one `line:column:message` to a line.
    RaiseSyntax Unused WideName High ENDS FAILS;

    /// Adds 1 to the Int `a`, and jumps if it is less than `b`.
    RangeLoop Change Read Backward NUMERIC;
    IterStart Iterator Read IterMode FAILS DROPS;
    /// Puts the next item in `b` and jumps, or puts null there.
    IterNext Iterator Write Backward CALLS;
    /// Runs the kernel `c` on the inputs in `b` registers.
    Kernel Window Count Kernel PLAIN;
    /// The check point of a Stream's first pull.
    Poll Unused Unused Unused FAILS;
    /// Raises unless the builtin `b` accepts `a` as its Stream.
    RequireStream Read Callable Unused FAILS;
    /// Raises if `a` is an unbounded Stream, or iterates one, which the builtin `b` refuses.
    RequireBounded Read Callable Unused FAILS;
    /// Raises unless the builtin `b` accepts `a` as its count.
    RequireCount Read Callable Unused NUMERIC;
    /// Makes a stage's state from its options `b`.
    MakeCollector Write Read Collector FAILS;
    /// Adds `b` to the `distinct` state `a`, and tests whether it is new.
    JumpIfNew Change Read Forward FAILS DROPS;
    /// Adds the item `c`, with the key `b`, to the `sort_by` or `group_by` state `a`.
    Collect Change Read Read FAILS DROPS;
    /// Replaces that state by the List of its results.
    FinishCollector Change Unused Unused FAILS;
    /// Adds `b` to the total `a`, as `sum` does.
    Sum Change Read Unused NUMERIC;
    /// Offers `b` to the best so far, as `max` does if `c`, or else `min`.
    Extreme Change Read Bool NUMERIC;
}

impl Op {
    #[inline(always)]
    pub const fn operands(self) -> [Operand; 3] {
        Op::OPERANDS[self as usize]
    }

    #[inline(always)]
    const fn has(self, traits: u8) -> bool {
        Op::TRAITS[self as usize] & traits == traits
    }

    #[inline]
    pub const fn can_fail(self) -> bool {
        self.has(FAILS)
    }

    #[inline]
    pub const fn runs_script_code(self) -> bool {
        self.has(CALLS)
    }

    #[inline]
    pub const fn falls_through(self) -> bool {
        !self.has(ENDS)
    }

    /// Whether it obeys the `LAST` bits. The others ignore them.
    #[inline]
    pub const fn drops_last_uses(self) -> bool {
        self.has(DROPS)
    }

    /// Whether what it writes is never a counted value.
    #[inline]
    pub const fn writes_plain(self) -> bool {
        self.has(PLAIN)
    }

    /// Whether it succeeds only on values that are not counted.
    #[inline]
    pub const fn reads_plain(self) -> bool {
        self.has(NUMERIC)
    }
}

/// Eight bytes. `b` and `c` together form a wide operand.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub struct Instr {
    pub op: u8,
    pub x: u8,
    pub a: Le16,
    pub b: Le16,
    pub c: Le16,
}

impl Instr {
    #[inline]
    pub fn new(op: Op, a: u16, b: u16, c: u16) -> Instr {
        Instr { op: op as u8, x: 0, a: a.into(), b: b.into(), c: c.into() }
    }

    #[inline]
    pub fn new_wide(op: Op, a: u16, wide: u32) -> Instr {
        Instr::new(op, a, wide as u16, (wide >> 16) as u16)
    }

    /// The opcode of an instruction that the compiler made or the verifier passed.
    #[inline(always)]
    pub fn opcode(&self) -> Op {
        Op::ALL[usize::from(self.op)]
    }

    #[inline(always)]
    pub fn fields(&self) -> [usize; 3] {
        [self.a.get(), self.b.get(), self.c.get()]
    }

    #[inline(always)]
    pub fn wide(&self) -> usize {
        self.b.get() | self.c.get() << 16
    }

    pub fn set_wide(&mut self, wide: u32) {
        (self.b, self.c) = ((wide as u16).into(), ((wide >> 16) as u16).into());
    }

    /// The inlined calls around an instruction that can run script code.
    #[inline(always)]
    pub fn inline_depth(&self) -> usize {
        usize::from(self.x >> bit::DEPTH_SHIFT)
    }

    /// Where this instruction, which is at `pc`, can jump. It wraps if that is before the function's start.
    #[inline]
    pub fn target(&self, pc: usize) -> Option<usize> {
        match self.opcode().operands() {
            [_, _, Operand::Forward] => Some(pc + 1 + self.c.get()),
            [_, _, Operand::Backward] => Some((pc + 1).wrapping_sub(self.c.get())),
            [_, Operand::FarForward, _] => Some(pc + 1 + self.wide()),
            [_, Operand::FarBackward, _] => Some((pc + 1).wrapping_sub(self.wide())),
            _ => None,
        }
    }

    /// How many registers a `Window` operand spans, given the `arity` of a `Function` or `Keys` operand.
    #[inline]
    pub fn window_len(&self, arity: impl FnOnce() -> usize) -> usize {
        match self.opcode() {
            Op::Call | Op::MakeClosure => 1 + self.b.get(),
            Op::CallFunction => 1 + arity(),
            Op::MakeMap => arity(),
            _ => self.b.get(),
        }
    }
}
