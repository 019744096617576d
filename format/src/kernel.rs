//! Stream Kernels: the arithmetic of a pipeline or a `for` loop, as a typed stack program that runs over batches.
//!
//! A kernel stands before the ordinary loop for the same source, and does as much of that loop's work as it can.
//! It stops at a batch that it cannot finish exactly, having changed nothing for it, and the loop carries on.

use crate::code::{Reader, Writer};

pub const MAX_STEPS: usize = 64;
pub const MAX_LOCALS: usize = 16;
/// A shorter source is not worth a kernel.
pub const FEWEST_ITEMS: usize = 24;
/// How deeply the calls that a kernel has taken in may nest. Nearer than this to the recursion limit, it is skipped.
pub const MAX_CALL_DEPTH: usize = 3;

/// Whether a number is an Int or a Float is found as the kernel runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KernelType {
    Number,
    Bool,
}

/// What a step's operand means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KernelOperand {
    Unused,
    /// A register and the next, which the ordinary loop runs over.
    Cursor,
    Register,
    /// The first of [`KernelOp::inputs`] values in the `Kernel` instruction's window.
    Input,
    Local,
    /// A bit for each local number that is still needed.
    Locals,
    Int,
    /// A Float's bits, with their bytes reversed so that round numbers are short.
    Float,
}

/// Where in a kernel a step may stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    First,
    Middle,
    /// It changes a register, so no step that can give up may follow it.
    BeforeLast,
    Last,
}

macro_rules! kernel_ops {
    ($($(#[doc = $doc:literal])* $name:ident $role:ident $operand:ident [$($pops:ident)*] -> [$($pushes:ident)?];)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum KernelOp { $($(#[doc = $doc])* $name,)* }

        impl KernelOp {
            pub const ALL: &[KernelOp] = &[$(KernelOp::$name,)*];

            #[inline]
            pub fn role(self) -> Role {
                match self { $(KernelOp::$name => Role::$role,)* }
            }

            #[inline]
            pub fn operand(self) -> KernelOperand {
                match self { $(KernelOp::$name => KernelOperand::$operand,)* }
            }

            /// What it pops, deepest first, and what it pushes.
            #[inline]
            pub fn effect(self) -> (&'static [KernelType], &'static [KernelType]) {
                match self { $(KernelOp::$name => (&[$(KernelType::$pops),*], &[$(KernelType::$pushes)?]),)* }
            }
        }
    };
}
kernel_ops! {
    /// The items from a counter up to an end.
    FromRange First Cursor [] -> [Number];
    FromIterator First Cursor [] -> [Number];
    /// The positions that an iterator has yet to reach.
    FromPositions First Cursor [] -> [Number];
    Int Middle Int [] -> [Number];
    Float Middle Float [] -> [Number];
    Input Middle Input [] -> [Number];
    /// The item of an input List at each position.
    Gather Middle Input [Number] -> [Number];
    /// As `Gather`, in a List of Lists, at a row and a column.
    Cell Middle Input [Number Number] -> [Number];
    /// As `Gather`, in a List of Maps. The next input is the member's name.
    Field Middle Input [Number] -> [Number];
    /// Whether such a member equals the input after its name.
    FieldIs Middle Input [Number] -> [Bool];
    Load Middle Local [] -> [Number];
    Store Middle Local [Number] -> [];
    LoadBool Middle Local [] -> [Bool];
    StoreBool Middle Local [Bool] -> [];
    True Middle Unused [] -> [Bool];
    Add Middle Unused [Number Number] -> [Number];
    Subtract Middle Unused [Number Number] -> [Number];
    Multiply Middle Unused [Number Number] -> [Number];
    Divide Middle Unused [Number Number] -> [Number];
    Remainder Middle Unused [Number Number] -> [Number];
    Div Middle Unused [Number Number] -> [Number];
    Negate Middle Unused [Number] -> [Number];
    Abs Middle Unused [Number] -> [Number];
    Sqrt Middle Unused [Number] -> [Number];
    Floor Middle Unused [Number] -> [Number];
    Ceil Middle Unused [Number] -> [Number];
    Round Middle Unused [Number] -> [Number];
    ToInt Middle Unused [Number] -> [Number];
    ToFloat Middle Unused [Number] -> [Number];
    Less Middle Unused [Number Number] -> [Bool];
    LessEqual Middle Unused [Number Number] -> [Bool];
    Equal Middle Unused [Number Number] -> [Bool];
    NotEqual Middle Unused [Number Number] -> [Bool];
    Not Middle Unused [Bool] -> [Bool];
    And Middle Unused [Bool Bool] -> [Bool];
    Or Middle Unused [Bool Bool] -> [Bool];
    Select Middle Unused [Bool Number Number] -> [Number];
    /// Keeps the items for which it is true. The stack must then be empty.
    Filter Middle Locals [Bool] -> [];
    /// Makes an item of each Int from a start up to an end. The stack must hold nothing else.
    Expand Middle Locals [Number Number] -> [Number];
    /// Adds the numbers for which it is true to a total. As with the next five, the register changes when the batch ends.
    Sum Middle Register [Bool Number] -> [];
    Deduct Middle Register [Bool Number] -> [];
    Min Middle Register [Bool Number] -> [];
    Max Middle Register [Bool Number] -> [];
    /// As `Min` and `Max`, but the register must already hold a number.
    Lower Middle Register [Bool Number] -> [];
    Raise Middle Register [Bool Number] -> [];
    /// Keeps the new Ints, given the `distinct` state. The stack must hold nothing else.
    Distinct BeforeLast Register [Number] -> [Number];
    Collect Last Register [Number] -> [];
    Count Last Register [Number] -> [];
    End Last Unused [] -> [];
    /// Gives up at a batch in which any is true, so that the loop finds the first.
    Search Last Unused [Bool] -> [];
}

impl KernelOp {
    /// How many neighbouring inputs it reads.
    pub fn inputs(self) -> usize {
        match self {
            KernelOp::Field => 2,
            KernelOp::FieldIs => 3,
            op => usize::from(op.operand() == KernelOperand::Input),
        }
    }

    /// Whether the stack must hold nothing but what it pops.
    pub fn is_barrier(self) -> bool {
        self.operand() == KernelOperand::Locals || self.role() != Role::Middle
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelStep {
    pub op: KernelOp,
    pub operand: u64,
}

impl KernelStep {
    pub fn float(value: f64) -> KernelStep {
        KernelStep { op: KernelOp::Float, operand: value.to_bits().swap_bytes() }
    }

    pub fn as_float(self) -> f64 {
        f64::from_bits(self.operand.swap_bytes())
    }

    pub fn encode(self, out: &mut Vec<u8>) {
        out.push(self.op as u8);
        if self.op.operand() != KernelOperand::Unused {
            out.number(self.operand);
        }
    }
}

/// The encoded steps of one kernel.
#[derive(Clone, Copy, Debug)]
pub struct Kernel<'a>(pub &'a [u8]);

impl<'a> Kernel<'a> {
    /// Each step, or `None` for a malformed one.
    pub fn steps(self) -> impl Iterator<Item = Option<KernelStep>> + 'a {
        let mut input = Reader(self.0);
        std::iter::from_fn(move || {
            let op = KernelOp::ALL.get(usize::from(input.byte()?)).copied();
            Some(op.and_then(|op| {
                Some(KernelStep {
                    op,
                    operand: if op.operand() == KernelOperand::Unused { 0 } else { input.number()? },
                })
            }))
        })
    }

    /// The registers that it reads and changes, besides its window.
    pub fn registers(self) -> impl Iterator<Item = usize> + 'a {
        self.steps().flatten().flat_map(|step| {
            let len = match step.op.operand() {
                KernelOperand::Cursor => 2,
                operand => usize::from(operand == KernelOperand::Register),
            };
            (0..len).map(move |offset| (step.operand as usize).saturating_add(offset))
        })
    }
}
