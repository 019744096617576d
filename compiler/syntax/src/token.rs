//! The kinds of token, and how keywords are recognised.

use hhy_format::Pos;

macro_rules! kinds {
    (other: $($other:ident $label:literal)*; keywords: $($keyword:ident $word:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[repr(u8)]
        pub enum Kind { $($other,)* $($keyword,)* }

        const KEYWORDS: &[Kind] = &[$(Kind::$keyword,)*];

        impl Kind {
            /// The name that `hhy tokens` and syntax errors show.
            pub const fn name(self) -> &'static str {
                match self { $(Kind::$other => $label,)* $(Kind::$keyword => $word,)* }
            }
        }
    };
}

kinds! {
    other: Name "IDENTIFIER" Int "INT" Float "FLOAT" Str "STRING" Regex "REGEX" Bytes "BYTES"
        Duration "DURATION" Percent "PERCENT" Newline "NEWLINE" Comment "COMMENT" Error "ERROR" Eof "EOF"
        OpenParen "(" CloseParen ")" OpenSquare "[" CloseSquare "]" OpenBrace "{" CloseBrace "}"
        Comma "," Colon ":" Semicolon ";" Dot "." DotDot ".." Plus "+" Minus "-" Star "*" Slash "/"
        Remainder "%" Assign "=" Equal "==" NotEqual "!=" Less "<" LessEqual "<=" Greater ">"
        GreaterEqual ">=" Pipe "|>" Arrow "->" Coalesce "??";
    keywords: And "and" As "as" Attempt "attempt" Break "break" Catch "catch" Continue "continue" Else "else"
        Export "export" False "false" Fn "fn" For "for" From "from" If "if" Import "import" In "in" Let "let"
        Mut "mut" Not "not" Null "null" Or "or" Return "return" Throw "throw" True "true" Try "try"
        While "while"
}

impl Kind {
    pub fn keywords() -> &'static [Kind] {
        KEYWORDS
    }

    #[inline]
    pub fn is_keyword(self) -> bool {
        self as u8 >= KEYWORDS[0] as u8
    }

    /// Whether it can be a member name or a bare map key.
    #[inline]
    pub fn is_word(self) -> bool {
        self == Kind::Name || self.is_keyword()
    }

    pub fn opens(self) -> bool {
        matches!(self, Kind::OpenParen | Kind::OpenSquare | Kind::OpenBrace)
    }

    pub fn closes(self) -> bool {
        matches!(self, Kind::CloseParen | Kind::CloseSquare | Kind::CloseBrace)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
    pub pos: Pos,
}

impl Token {
    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Up to eight bytes as one number, so that short texts compare in one step.
const fn pack(bytes: &[u8]) -> u64 {
    let (mut packed, mut index) = (0, 0);
    while index < bytes.len() && index < 8 {
        packed |= (bytes[index] as u64) << (8 * index);
        index += 1;
    }
    packed
}

/// The first eight of the `len` bytes at `start`, packed. Reads past them where the source allows.
#[inline(always)]
pub(crate) fn head(source: &[u8], start: usize, len: usize) -> u64 {
    const MASKS: [u64; 9] =
        [0, 0xff, 0xffff, 0xff_ffff, 0xffff_ffff, u64::MAX >> 24, u64::MAX >> 16, u64::MAX >> 8, u64::MAX];
    match source[start..].first_chunk() {
        Some(chunk) => u64::from_le_bytes(*chunk) & MASKS[len.min(8)],
        None => pack(&source[start..start + len]),
    }
}

const SLOTS: usize = 128;

const fn slot(word: u64, multiplier: u64) -> usize {
    (word.wrapping_mul(multiplier) >> (64 - SLOTS.ilog2())) as usize
}

/// A multiplier that gives each keyword a slot of its own, and the slots.
const KEYWORD_HASH: (u64, [(u64, Kind); SLOTS]) = {
    let mut multiplier = 1u64;
    'search: loop {
        multiplier = multiplier.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut slots = [(0, Kind::Name); SLOTS];
        let mut index = 0;
        while index < KEYWORDS.len() {
            let word = pack(KEYWORDS[index].name().as_bytes());
            if slots[slot(word, multiplier)].0 != 0 {
                continue 'search;
            }
            slots[slot(word, multiplier)] = (word, KEYWORDS[index]);
            index += 1;
        }
        break (multiplier, slots);
    }
};

/// The keyword that a word of `len` bytes spells, or `Name`.
#[inline(always)]
pub(crate) fn word_kind(head: u64, len: usize) -> Kind {
    static TABLE: [(u64, Kind); SLOTS] = KEYWORD_HASH.1;
    let (word, kind) = TABLE[slot(head, KEYWORD_HASH.0)];
    if (word == head) & (len <= 8) { kind } else { Kind::Name }
}
