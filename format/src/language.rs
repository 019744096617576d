//! Small facts of the language that source, bytecode and values all speak of.

/// A place in a source file. Both count from 1, the column in bytes; `0:0` is nowhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Pos {
    pub line: u32,
    pub column: u32,
}

/// A module's index in its program. The entry script is 0.
pub type ModuleId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Unit {
    Bytes,
    Duration,
    Percent,
}

/// The bits of a regex literal's flags.
pub mod regex_flag {
    pub const IGNORE_CASE: u8 = 1;
    pub const MULTILINE: u8 = 2;
    pub const DOT_ALL: u8 = 4;
    pub const UNICODE: u8 = 8;
}

macro_rules! constructs {
    ($($name:ident)*) => {
        /// The kind of syntax at which an error arises, as an Error's `stage` and `stack` name it.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Construct { $($name,)* }

        impl Construct {
            pub const ALL: &'static [Construct] = &[$(Construct::$name,)*];

            pub fn name(self) -> &'static str {
                match self { $(Construct::$name => stringify!($name),)* }
            }
        }
    };
}
constructs!(Call Binary Index Member Identifier If While For Unary Range Assign Literal MapEntry LetDecl FnDecl
    ImportDecl Break Continue);
