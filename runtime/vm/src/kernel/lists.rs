//! The steps that read Lists: of numbers, of Lists of them, and of Maps.

use super::columns::{EXACT, Lanes, Operand, Source, int_bound, to_float, to_int};
use super::wide::prefetch_after;
use hhy_core::equality::equal;
use hhy_core::{Items, Shape, Text, Value};

/// The items from `start` on.
#[inline(always)]
pub fn run_of(items: Items, start: usize, lanes: &mut Lanes) -> Option<Operand> {
    let part = start..start.checked_add(lanes.out.len())?;
    let int_bound = match items {
        Items::Floats(floats) => {
            lanes.out.copy_from_slice(floats.get(part.clone())?);
            prefetch_after(floats, part.end);
            None
        }
        Items::Ints(ints) => {
            let mut sizes = 0;
            for (out, &int) in lanes.out.iter_mut().zip(ints.get(part.clone())?) {
                (*out, sizes) = (to_float(int), sizes | int.unsigned_abs());
            }
            prefetch_after(ints, part.end);
            Some(Some(sizes as f64).filter(|&bound| bound < EXACT)?)
        }
        _ => return None,
    };
    Some(Operand::new(lanes.here(), int_bound))
}

/// The position in each lane.
#[inline(always)]
fn positions<'a>(operand: Operand, lanes: &Lanes<'a>) -> Option<impl Fn(usize) -> usize + use<'a>> {
    let (column, constant) = match operand.int_bound.map(|_| operand.source)? {
        Source::Column(index) => (lanes.column(index), 0.0),
        Source::Constant(position) => (&[][..], position),
    };
    Some(move |lane: usize| to_int(column.get(lane).copied().unwrap_or(constant)) as usize)
}

/// Fills the column with what `pick` finds for each lane. They must be all Ints or all Floats.
#[inline(always)]
fn picked(lanes: &mut Lanes, mut pick: impl FnMut(usize) -> Option<(f64, bool)>) -> Option<Operand> {
    lanes.is_serial = true;
    let mut ints = 0;
    for (lane, out) in lanes.out.iter_mut().enumerate() {
        let (number, is_int) = pick(lane)?;
        (*out, ints) = (number, ints + usize::from(is_int));
    }
    (ints == 0 || ints == lanes.out.len()).then_some(())?;
    let int_bound = if ints > 0 { Some(int_bound(lanes.out)?) } else { None };
    Some(Operand::new(lanes.here(), int_bound))
}

/// A number, and whether it is an Int.
#[inline(always)]
fn number_at(items: Items, position: usize) -> Option<(f64, bool)> {
    match items {
        Items::Floats(floats) => Some((*floats.get(position)?, false)),
        Items::Ints(ints) => Some((*ints.get(position)? as f64, true)),
        _ => None,
    }
}

#[inline(always)]
fn rows_of(list: &Value) -> Option<&[Value]> {
    if let Items::Values(rows) = list.as_list()?.items() { Some(rows) } else { None }
}

#[inline(always)]
pub fn gather(list: &Value, at: Operand, lanes: &mut Lanes) -> Option<Operand> {
    let (items, position) = (list.as_list()?.items(), positions(at, lanes)?);
    match at.source {
        Source::Constant(_) => match number_at(items, position(0))? {
            (int, true) => Operand::of_int(int as i64),
            (float, false) => Some(Operand::of_float(float)),
        },
        _ if at.is_run => run_of(items, position(0), lanes),
        _ => picked(lanes, |lane| number_at(items, position(lane))),
    }
}

#[inline(always)]
pub fn cell(list: &Value, down: Operand, across: Operand, lanes: &mut Lanes) -> Option<Operand> {
    let (rows, row, column) = (rows_of(list)?, positions(down, lanes)?, positions(across, lanes)?);
    match down.source {
        Source::Constant(_) => gather(rows.get(row(0))?, across, lanes),
        _ => picked(lanes, |lane| number_at(rows.get(row(lane))?.as_list()?.items(), column(lane))),
    }
}

/// Finds one member in Maps that mostly share a layout.
struct Member<'a> {
    rows: &'a [Value],
    name: &'a Text,
    /// The first word of the last Map with a layout, and the member's position there.
    last: (u64, usize),
}

impl<'a> Member<'a> {
    #[inline(always)]
    fn new(inputs: &'a [Value]) -> Option<Self> {
        Some(Member { rows: rows_of(&inputs[0])?, name: inputs[1].as_text()?, last: (u64::MAX, 0) })
    }

    #[inline(always)]
    fn at(&mut self, row: usize) -> Option<&'a Value> {
        let row = self.rows.get(row)?;
        if row.words().0 != self.last.0 {
            std::hint::cold_path();
            let Some(shape) = Shape::of_value(row) else { return row.as_fields()?.get(self.name) };
            self.last = (shape.word(), shape.position(self.name)?);
        }
        row.as_fields()?.shaped()?.1.get(self.last.1)
    }
}

#[inline(never)]
pub fn field(inputs: &[Value], rows: Operand, lanes: &mut Lanes) -> Option<Operand> {
    let (mut member, row) = (Member::new(inputs)?, positions(rows, lanes)?);
    picked(lanes, |lane| {
        let value = member.at(row(lane))?;
        Some((value.as_number()?, value.as_int().is_some()))
    })
}

#[inline(never)]
pub fn field_is(inputs: &[Value], rows: Operand, lanes: &mut Lanes) -> Option<Operand> {
    let (mut member, row, wanted) = (Member::new(inputs)?, positions(rows, lanes)?, &inputs[2]);
    lanes.is_serial = true;
    // A short String equals only a value with the same two words.
    let short = wanted.as_text().filter(|text| text.is_inline()).map(|_| wanted.words());
    for (lane, out) in lanes.out.iter_mut().enumerate() {
        let value = member.at(row(lane))?;
        let is_equal = short.map_or_else(
            || equal(value, wanted),
            |(word, data)| (value.words().0 ^ word) | (value.words().1 ^ data) == 0,
        );
        *out = f64::from_bits(1f64.to_bits() * u64::from(is_equal));
    }
    Some(Operand::new(lanes.here(), None))
}
