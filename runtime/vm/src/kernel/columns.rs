//! A batch's values, and loops over them that the compiler turns into vector code.

pub const BATCH: usize = 512;
/// Ints of smaller size are exact as Floats.
pub const EXACT: f64 = (1u64 << 53) as f64;
const LANES: usize = 16;

#[derive(Clone)]
#[repr(align(64))]
pub struct Column(pub [f64; BATCH]);

impl Column {
    pub const EMPTY: Column = Column([0.0; BATCH]);
}

#[derive(Clone, Copy)]
pub enum Source {
    /// The same for every item.
    Constant(f64),
    Column(usize),
}

/// A value on a kernel's stack.
#[derive(Clone, Copy)]
pub struct Operand {
    pub source: Source,
    /// For Ints, a bound on their size.
    pub int_bound: Option<f64>,
}

impl Operand {
    pub const ZERO: Operand = Operand { source: Source::Constant(0.0), int_bound: None };

    pub fn of_int(int: i64) -> Option<Operand> {
        let size = (int as f64).abs();
        (size < EXACT).then_some(Operand { source: Source::Constant(int as f64), int_bound: Some(size) })
    }

    pub fn of_float(float: f64) -> Operand {
        Operand { source: Source::Constant(float), int_bound: None }
    }
}

/// The columns of earlier steps, and the one that the current step fills.
pub struct Lanes<'a> {
    pub earlier: &'a [Column],
    pub out: &'a mut [f64],
}

impl<'a> Lanes<'a> {
    #[inline(always)]
    pub fn column(&self, index: usize) -> &'a [f64] {
        &self.earlier[index].0[..self.out.len()]
    }

    #[inline(always)]
    pub fn here(&self) -> Source {
        Source::Column(self.earlier.len())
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
            Source::Column(index) if index < self.earlier.len() => return self.column(index),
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
                let mut found = false;
                for &item in self.column(index) {
                    found |= holds(item);
                }
                found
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
    let mut result = start;
    for &item in lanes.iter().chain(rest) {
        result = combine(result, item);
    }
    result
}

/// The size of the largest item, unless one is too large for an Int here, or is NaN.
#[inline(always)]
pub fn int_bound(items: &[f64]) -> Option<f64> {
    let mut largest = 0;
    for item in items {
        largest = item.abs().to_bits().max(largest);
    }
    Some(f64::from_bits(largest)).filter(|&bound| bound < EXACT)
}
