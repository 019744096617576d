//! What the watchful loop saw. Until it is dropped whole, it only widens, so compiling again comes to an end.

use crate::execute::Step;
use crate::function::Slot;
use hashbrown::HashMap;
use hhy_core::value::tag;
use hhy_core::{Fields, Items, Value};
use hhy_format::code::{Instr, Op, Operand};

/// The bits of [`Seen::classes`].
pub mod class {
    pub const INT: u8 = 1;
    pub const FLOAT: u8 = 2;
    pub const SHORT_TEXT: u8 = 4;
    pub const LONG_TEXT: u8 = 8;
    pub const LIST: u8 = 16;
    pub const OTHER_PLAIN: u8 = 32;
    pub const OTHER_COUNTED: u8 = 64;
    /// Added to a text class.
    pub const NOT_ASCII: u8 = 128;
    pub const TEXT: u8 = SHORT_TEXT | LONG_TEXT | NOT_ASCII;
}

const MAX_LAYOUTS: usize = 6;

/// One value that occurred every time, if there was one.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Sole {
    #[default]
    Unseen,
    Only(u64),
    Several,
}

impl Sole {
    fn join(self, other: Sole) -> Sole {
        match (self, other) {
            (Sole::Unseen, any) | (any, Sole::Unseen) => any,
            _ if self == other => self,
            _ => Sole::Several,
        }
    }

    fn get(self) -> Option<u64> {
        if let Sole::Only(value) = self { Some(value) } else { None }
    }
}

/// The values that one operand had.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Seen {
    word: Sole,
    function: Sole,
    /// The first few layouts of Maps and records, then zeros.
    layouts: [u64; MAX_LAYOUTS],
    has_more_layouts: bool,
    has_non_function: bool,
    pub classes: u8,
    pub was_uncounted: bool,
    pub was_unique: bool,
    pub was_shared: bool,
    /// Some Map held a counted value.
    pub held_counted: bool,
    /// The most bits that an Int had, where a negative one has all 64; rounded up to 31, 63 or 64.
    pub int_bits: u8,
}

/// The class of every value with this first word.
pub fn class_of(word: u64) -> u8 {
    match word as u8 {
        tag::INT => class::INT,
        tag::FLOAT => class::FLOAT,
        tag::STRING..tag::STATIC_STRING => class::SHORT_TEXT,
        tag::STATIC_STRING | tag::HEAP_STRING => class::LONG_TEXT,
        tag::LIST..=tag::FLOAT_LIST => class::LIST,
        other if other & tag::HEAP != 0 => class::OTHER_COUNTED,
        _ => class::OTHER_PLAIN,
    }
}

impl Seen {
    /// For a value that is probably dropped by its last holder.
    pub const UNIQUE: Seen = Seen {
        word: Sole::Unseen,
        function: Sole::Unseen,
        layouts: [0; MAX_LAYOUTS],
        has_more_layouts: false,
        has_non_function: false,
        classes: 0,
        was_uncounted: false,
        was_unique: true,
        was_shared: false,
        held_counted: true,
        int_bits: 0,
    };

    fn of(value: &Value) -> Seen {
        let word = value.words().0;
        // The other words hold a length or an offset.
        let is_a_type = matches!(value.tag(), tag::NULL..=tag::PERCENT | tag::FUNCTION | tag::LIST..=tag::RECORD | tag::RANGE..=tag::NATIVE);
        let fields = value.as_fields().and_then(Fields::shaped);
        let is_shaped = fields.is_some();
        let not_ascii =
            if value.as_text().is_some_and(|text| !text.is_known_ascii()) { class::NOT_ASCII } else { 0 };
        Seen {
            word: if is_a_type { Sole::Only(word) } else { Sole::Several },
            function: value.function_index().map_or(Sole::Several, |index| Sole::Only(index.into())),
            layouts: std::array::from_fn(|at| if at == 0 && is_shaped { word } else { 0 }),
            has_more_layouts: !is_shaped,
            has_non_function: value.function_index().is_none(),
            classes: class_of(word) | not_ascii,
            was_uncounted: !value.is_heap(),
            was_unique: value.is_unique(),
            was_shared: value.holders() > 1,
            held_counted: fields.is_some_and(|(_, values)| values.iter().any(Value::is_heap)),
            int_bits: match value.as_int() {
                Some(..0) => 64,
                Some(0x8000_0000..) => 63,
                _ => 31,
            },
        }
    }

    fn join(mut self, other: Seen) -> Seen {
        for layout in other.layouts.into_iter().take_while(|&layout| layout != 0) {
            match self.layouts.iter_mut().find(|known| **known == layout || **known == 0) {
                Some(known) => *known = layout,
                None => self.has_more_layouts = true,
            }
        }
        Seen {
            layouts: self.layouts,
            has_more_layouts: self.has_more_layouts | other.has_more_layouts,
            has_non_function: self.has_non_function | other.has_non_function,
            word: self.word.join(other.word),
            function: self.function.join(other.function),
            classes: self.classes | other.classes,
            was_uncounted: self.was_uncounted | other.was_uncounted,
            was_unique: self.was_unique | other.was_unique,
            was_shared: self.was_shared | other.was_shared,
            held_counted: self.held_counted | other.held_counted,
            int_bits: self.int_bits.max(other.int_bits),
        }
    }

    /// The first word that all the values had.
    pub fn word(&self) -> Option<u64> {
        self.word.get()
    }

    /// The first word of each value, if all were Maps or records of a few layouts.
    pub fn layouts(&self) -> Vec<u64> {
        self.layouts.into_iter().take_while(|&layout| layout != 0 && !self.has_more_layouts).collect()
    }

    /// Whether there were values, and none was counted.
    pub fn is_never_counted(&self) -> bool {
        self.was_uncounted && !self.was_unique && !self.was_shared
    }

    /// Whether all the values were compiled functions.
    pub fn is_always_function(&self) -> bool {
        self.classes != 0 && !self.has_non_function
    }

    pub fn function(&self) -> Option<usize> {
        self.function.get().map(|index| index as usize)
    }
}

/// What one instruction met.
#[derive(Clone, Copy, Default)]
pub struct Note {
    /// By field, what its register held before.
    pub operands: [Seen; 3],
    pub result: Seen,
    /// What `SetAt`, `Detach` or `PutField` replaced.
    pub replaced: Seen,
    /// How often it went each way.
    pub jumps: u32,
    pub falls: u32,
    /// Native code has stopped here since the last compilation.
    was_left: bool,
    /// Guards keep failing here for a reason that types do not show, such as an overflow.
    pub defeats_guards: bool,
}

impl Note {
    pub fn of_operands(instr: &Instr, registers: &[Value], constants: &[Slot]) -> Note {
        let (operands, fields) = (instr.opcode().operands(), instr.fields());
        let is_register = |operand| {
            matches!(
                operand,
                Operand::Read | Operand::Write | Operand::Change | Operand::Iterator | Operand::Window
            )
        };
        let seen = |field: usize| {
            if is_register(operands[field]) { Seen::of(&registers[fields[field]]) } else { Seen::default() }
        };
        let owner = || &registers[fields[0]];
        let replaced = match instr.opcode() {
            Op::SetAt | Op::Detach => {
                owner().as_list().zip(registers[fields[1]].as_int()).and_then(|(list, position)| {
                    let Items::Values(items) = list.items() else { return None };
                    items.get(position as usize)
                })
            }
            Op::PutField => owner()
                .as_fields()
                .zip(constants[fields[1]].value.as_text())
                .and_then(|(map, name)| map.get(name)),
            _ => None,
        };
        Note {
            operands: std::array::from_fn(seen),
            replaced: replaced.map(Seen::of).unwrap_or_default(),
            ..Note::default()
        }
    }

    pub fn with_result(mut self, instr: &Instr, registers: &[Value], step: Step) -> Note {
        let has_jumped = matches!(step, Step::Jumped | Step::Stop(crate::interpret::Status::Hot));
        (self.jumps, self.falls) = (has_jumped.into(), (!has_jumped).into());
        match (instr.opcode(), step) {
            // An empty List may be of any kind.
            (Op::IterNext, Step::Next) => self.operands[0].word = Sole::Unseen,
            (_, Step::Stop(crate::interpret::Status::Raised | crate::interpret::Status::Done)) => {}
            (Op::IterNext, _) => self.result = Seen::of(&registers[instr.b.get()]),
            _ if self.operands[0].classes != 0 => self.result = Seen::of(&registers[instr.a.get()]),
            _ => {}
        }
        self
    }
}

#[derive(Clone, Default)]
pub struct Feedback {
    /// By instruction. One that has none has not run.
    pub notes: HashMap<u32, Note>,
    /// By hot point, what each register held.
    pub entries: HashMap<u32, Vec<Seen>>,
    /// How many times something new has been seen.
    pub version: u32,
}

impl Feedback {
    pub fn add(&mut self, pc: u32, new: &Note) {
        let is_new = !self.notes.contains_key(&pc);
        let note = self.notes.entry(pc).or_default();
        let (operands, result) = (
            std::array::from_fn(|field| note.operands[field].join(new.operands[field])),
            note.result.join(new.result),
        );
        self.version += u32::from(is_new || operands != note.operands || result != note.result);
        (note.jumps, note.falls) =
            (note.jumps.saturating_add(new.jumps), note.falls.saturating_add(new.falls));
        (note.operands, note.result, note.replaced) = (operands, result, note.replaced.join(new.replaced));
    }

    pub fn note_entry(&mut self, pc: u32, registers: &[Value]) {
        let seen = self.entries.entry(pc).or_insert_with(|| vec![Seen::default(); registers.len()]);
        for (seen, value) in seen.iter_mut().zip(registers) {
            let wider = seen.join(Seen::of(value));
            self.version += u32::from(std::mem::replace(seen, wider) != wider);
        }
    }

    /// Roughly, with the slack of the tables.
    pub fn bytes(&self) -> usize {
        let registers = self.entries.values().next().map_or(0, Vec::len);
        2 * self.notes.len() * size_of::<Note>() + self.entries.len() * registers * size_of::<Seen>()
    }

    pub fn note_exit(&mut self, pc: u32) {
        self.notes.get_mut(&pc).into_iter().for_each(|note| note.was_left = true);
    }

    /// Comes before each compilation. If the code that kept being left already `knew_all` this, types are not the cause.
    pub fn review(&mut self, knew_all: bool) {
        for note in self.notes.values_mut() {
            note.defeats_guards |= std::mem::take(&mut note.was_left) && knew_all;
        }
    }
}
