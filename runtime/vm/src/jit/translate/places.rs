//! What the translator knows of each register at a point in the code.
//!
//! A register's memory always holds some valid value. Native code keeps the real one elsewhere where it can.

use hhy_core::value::tag;

/// A value's first word, where that is known. It then gives the type, and a Map's layout too.
pub type Type = Option<u64>;

pub const NULL: u64 = tag::NULL as u64;
pub const BOOL: u64 = tag::BOOL as u64;
pub const INT: u64 = tag::INT as u64;
pub const FLOAT: u64 = tag::FLOAT as u64;
pub const LIST: u64 = tag::LIST as u64;

/// The `bits` of any Int, and of one that has been tested to be small and not negative.
pub const ANY_BITS: u8 = 64;
pub const SMALL_BITS: u8 = 31;
/// Those of a length, or of a position below one.
pub const LENGTH_BITS: u8 = 32;

pub fn may_be_counted(ty: Type) -> bool {
    ty.is_none_or(|word| word as u8 & tag::HEAP != 0)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Home {
    /// Nothing will read it, and its memory needs no drop.
    Junk,
    /// In variables and in memory. It is not counted.
    Both,
    /// In variables only, with no count of its own. Whatever holds it does so until something is next freed or changed.
    Borrowed,
    /// In memory, with a count. Its type may be counted; where that is known, a variable has its second word too.
    Memory,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub ty: Type,
    pub home: Home,
    /// For an Int in variables: its size is under two to this power.
    pub bits: u8,
    /// It may be an Int or a Float, and its variables also have it as a Float. `ty` is then `None`.
    pub is_either_number: bool,
    /// It is a String of one ASCII character, in variables. `ty` is then `None`.
    pub is_character: bool,
}

impl Place {
    pub const JUNK: Place =
        Place { ty: None, home: Home::Junk, bits: ANY_BITS, is_either_number: false, is_character: false };
    pub const UNKNOWN: Place = Place { home: Home::Memory, ..Place::JUNK };

    pub fn may_be_counted(self) -> bool {
        may_be_counted(self.ty) && !self.is_either_number && !self.is_character
    }

    fn is_number(self) -> bool {
        self.is_either_number || matches!(self.ty, Some(INT | FLOAT))
    }

    /// The same place where only what `is_live` matters.
    pub fn pruned(self, is_live: bool) -> Place {
        match (self.home, is_live) {
            (Home::Both | Home::Borrowed, false) => Place::JUNK,
            (Home::Junk, true) => Place::UNKNOWN,
            _ => self,
        }
    }

    /// The best place that both can be brought to.
    pub fn join(self, other: Place) -> Place {
        let ty = self.ty.filter(|_| self.ty == other.ty);
        let home = match (self.home, other.home) {
            (home, _) if (self.ty, self.home) == (other.ty, other.home) => home,
            (Home::Both | Home::Borrowed, Home::Both | Home::Borrowed) => Home::Borrowed,
            _ => Home::Memory,
        };
        // A total often starts as 0 and then takes Floats.
        let is_either_number = ty.is_none() && self.is_number() && other.is_number();
        let is_character = self.is_character && other.is_character;
        Place { ty, home, bits: self.bits.max(other.bits), is_either_number, is_character }
    }
}
