//! What a callable's declaration says, and the macro that reads the table in `callables.rs`.

/// The effect class that `hhy contracts` and `--dry-run` report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    Custom,
    Filesystem,
    Process,
    Network,
}

impl Effect {
    pub fn name(self) -> &'static str {
        match self {
            Effect::None => "none",
            Effect::Custom => "custom",
            Effect::Filesystem => "filesystem",
            Effect::Process => "process",
            Effect::Network => "network",
        }
    }
}

/// A set of the things that a policy can grant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Capabilities(u8);

impl Capabilities {
    pub const NONE: Self = Self(0);
    pub const READ: Self = Self(1);
    pub const WRITE: Self = Self(2);
    pub const RUN: Self = Self(4);
    pub const NET: Self = Self(8);
    pub const ENV: Self = Self(16);
    /// Each capability with its key in a policy file.
    pub const NAMED: [(Self, &'static str); 5] = [
        (Self::READ, "read"),
        (Self::WRITE, "write"),
        (Self::RUN, "run"),
        (Self::NET, "net"),
        (Self::ENV, "env"),
    ];

    pub const fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    pub fn names(self) -> impl Iterator<Item = &'static str> {
        Self::NAMED.into_iter().filter(move |(one, _)| self.contains(*one)).map(|(_, name)| name)
    }
}

/// The bits of [`Contract::flags`].
pub mod flag {
    /// Returns a Stream without pulling anything.
    pub const LAZY: u8 = 1;
    pub const CANCEL: u8 = 2;
    /// Its result may be handed to a `parallel` job.
    pub const SEND: u8 = 4;
    pub const ACTION: u8 = 8;
    /// May pull a Stream, and so run script code before it returns.
    pub const PULLS: u8 = 16;
}

/// The `max_arity` of a callable that takes any number of arguments.
pub const MANY: u16 = u16::MAX;

/// One callable's declaration.
#[derive(Debug)]
pub struct Contract {
    pub name: &'static str,
    pub min_arity: u16,
    pub max_arity: u16,
    pub effect: Effect,
    pub flags: u8,
    pub capabilities: Capabilities,
    pub input: &'static str,
    pub output: &'static str,
    pub summary: &'static str,
}

impl Contract {
    pub fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    pub fn accepts(&self, arguments: usize) -> bool {
        (usize::from(self.min_arity)..=usize::from(self.max_arity)).contains(&arguments)
    }
}

macro_rules! callables {
    ($($variant:ident $name:literal $min:literal ..= $max:tt $effect:ident [$($flag:ident)*] [$($needs:ident)*]
        $input:literal -> $output:literal $summary:literal;)*) => {
        use $crate::contract::{Capabilities, Contract, Effect, MANY, flag};

        /// A built-in callable.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        #[repr(u8)]
        pub enum Builtin {
            $(#[doc = $summary] $variant,)*
        }

        static CONTRACTS: &[Contract] = &[$(Contract {
            name: $name,
            min_arity: $min,
            max_arity: $max,
            effect: Effect::$effect,
            flags: 0 $(| flag::$flag)*,
            capabilities: Capabilities::NONE $(.union(Capabilities::$needs))*,
            input: $input,
            output: $output,
            summary: $summary,
        },)*];

        impl Builtin {
            /// Every callable, in the order of `hhy contracts`; `ALL[b as usize] == b`.
            pub const ALL: &'static [Builtin] = &[$(Builtin::$variant,)*];

            /// Finds `length`, or a dotted name such as `http.get`.
            pub fn from_name(name: &str) -> Option<Builtin> {
                match name {
                    $($name => Some(Builtin::$variant),)*
                    _ => None,
                }
            }

            #[inline]
            pub fn contract(self) -> &'static Contract {
                &CONTRACTS[self as usize]
            }

            pub fn name(self) -> &'static str {
                self.contract().name
            }
        }
    };
}
pub(crate) use callables;

/// The names of the core scope, which every module sees.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum CoreName {
    Args,
    Env,
    System,
    Http,
    Datetime,
}

impl CoreName {
    pub const ALL: [CoreName; 5] = [Self::Args, Self::Env, Self::System, Self::Http, Self::Datetime];

    pub fn name(self) -> &'static str {
        ["args", "env", "system", "http", "datetime"][self as usize]
    }

    pub fn from_name(name: &str) -> Option<CoreName> {
        Self::ALL.into_iter().find(|core| core.name() == name)
    }
}
