//! A batch's values, and loops over them that the compiler turns into vector code.

pub const BATCH: usize = 512;
/// Ints of smaller size are exact as Floats, and can be converted by adding [`SHIFT`].
pub const EXACT: f64 = (1u64 << 51) as f64;
/// The Floats around this are the whole numbers, and their bits count up with them.
const SHIFT: f64 = 3.0 * EXACT;
const LANES: usize = 16;

/// The padding keeps two columns from sharing their cache sets.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Column(pub [f64; BATCH], [f64; 40]);

impl Column {
    pub const EMPTY: Column = Column([0.0; BATCH], [0.0; 40]);
}

/// Unlike `as`, these two take one vector instruction on any processor. The Int is smaller than [`EXACT`].
#[inline(always)]
pub fn to_int(whole: f64) -> i64 {
    (whole + SHIFT).to_bits().wrapping_sub(SHIFT.to_bits()) as i64
}

#[inline(always)]
pub fn to_float(int: i64) -> f64 {
    f64::from_bits(SHIFT.to_bits().wrapping_add(int as u64)) - SHIFT
}

#[inline(always)]
pub fn to_ints<'a>(items: &[f64], ints: &'a mut [i64]) -> &'a mut [i64] {
    let ints = &mut ints[..items.len()];
    for (int, &item) in ints.iter_mut().zip(items) {
        *int = to_int(item);
    }
    ints
}

#[derive(Clone, Copy)]
pub enum Source {
    /// The same for every item.
    Constant(f64),
    Column(usize),
}

impl Source {
    /// The bit for its column.
    #[inline(always)]
    pub fn bit(self) -> u64 {
        if let Source::Column(index) = self { 1 << index } else { 0 }
    }
}

/// A value on a kernel's stack.
#[derive(Clone, Copy)]
pub struct Operand {
    pub source: Source,
    /// For Ints, a bound on their size.
    pub int_bound: Option<f64>,
    /// Each item is the Int after the one before it.
    pub is_run: bool,
}

impl Operand {
    pub const ZERO: Operand = Operand::new(Source::Constant(0.0), None);

    pub const fn new(source: Source, int_bound: Option<f64>) -> Operand {
        Operand { source, int_bound, is_run: false }
    }

    pub fn of_int(int: i64) -> Option<Operand> {
        let size = (int as f64).abs();
        (size < EXACT).then_some(Operand::new(Source::Constant(int as f64), Some(size)))
    }

    pub fn of_float(float: f64) -> Operand {
        Operand::new(Source::Constant(float), None)
    }

    #[inline(always)]
    pub fn is_constant_int(self) -> bool {
        matches!(self.source, Source::Constant(_)) && self.int_bound.is_some()
    }
}

/// The column that the current step fills, and those on either side of it.
pub struct Lanes<'a> {
    before: &'a [Column],
    after: &'a [Column],
    pub out: &'a mut [f64],
    /// The step took its items one at a time.
    pub is_serial: bool,
}

impl<'a> Lanes<'a> {
    #[inline(always)]
    pub fn new(columns: &'a mut [Column], own: usize, len: usize) -> Self {
        let (before, rest) = columns.split_at_mut(own);
        let (out, after) = rest.split_at_mut(1);
        Lanes { before, after, out: &mut out[0].0[..len], is_serial: false }
    }

    #[inline(always)]
    pub fn column(&self, index: usize) -> &'a [f64] {
        &self.before.get(index).unwrap_or_else(|| &self.after[index - self.before.len() - 1]).0
            [..self.out.len()]
    }

    #[inline(always)]
    pub fn here(&self) -> Source {
        Source::Column(self.before.len())
    }

    #[inline(always)]
    pub fn unary(&mut self, operand: Source, compute: impl Fn(f64) -> f64) -> Source {
        match operand {
            Source::Constant(value) => return Source::Constant(compute(value)),
            Source::Column(index) => {
                let items = self.column(index);
                for (out, &item) in self.out.iter_mut().zip(items) {
                    *out = compute(item);
                }
            }
        }
        self.here()
    }

    #[inline(always)]
    pub fn binary(&mut self, left: Source, right: Source, compute: impl Fn(f64, f64) -> f64) -> Source {
        match (left, right) {
            (_, Source::Constant(right)) => self.unary(left, |left| compute(left, right)),
            (Source::Constant(left), _) => self.unary(right, |right| compute(left, right)),
            (Source::Column(left), Source::Column(right)) => {
                let (lefts, rights) = (self.column(left), self.column(right));
                for ((out, &left), &right) in self.out.iter_mut().zip(lefts).zip(rights) {
                    *out = compute(left, right);
                }
                self.here()
            }
        }
    }

    /// The items of an operand, which may be written to this step's column for the purpose.
    #[inline(always)]
    pub fn spread(&mut self, operand: Source) -> &[f64] {
        match operand {
            Source::Column(index) if index != self.before.len() => return self.column(index),
            Source::Column(_) => {}
            Source::Constant(value) => self.out.fill(value),
        }
        self.out
    }

    #[inline(always)]
    pub fn any(&self, operand: Source, holds: impl Fn(f64) -> bool) -> bool {
        match operand {
            Source::Constant(value) => holds(value) && !self.out.is_empty(),
            Source::Column(index) => {
                // A flag as wide as an item needs no packing.
                let mut found = 0u64;
                for &item in self.column(index) {
                    found |= if holds(item) { u64::MAX } else { 0 };
                }
                found != 0
            }
        }
    }
}

/// Combines items in no particular order.
#[inline(always)]
pub fn reduce(items: &[f64], start: f64, combine: impl Fn(f64, f64) -> f64) -> f64 {
    let (mut lanes, (chunks, rest)) = ([start; LANES], items.as_chunks::<LANES>());
    for chunk in chunks {
        for lane in 0..LANES {
            lanes[lane] = combine(lanes[lane], chunk[lane]);
        }
    }
    // In halves, so that few steps wait for each other.
    for width in [8, 4, 2, 1] {
        for lane in 0..width {
            lanes[lane] = combine(lanes[lane], lanes[lane + width]);
        }
    }
    rest.iter().copied().fold(lanes[0], combine)
}

/// A bound on the size of whole numbers, unless one is too large for an Int here, or is NaN.
#[inline(always)]
pub fn int_bound(items: &[f64]) -> Option<f64> {
    let mut sizes = 0;
    for item in items {
        sizes |= to_int(item.abs()) as u64;
    }
    Some(sizes as f64).filter(|&bound| bound < EXACT)
}
