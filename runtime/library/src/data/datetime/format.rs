//! A DateTime as text.

use super::{MONTHS, NANOS_PER_SECOND, SHORT_NAME, WEEKDAYS, expansion, out_of_range, unknown_directive};
use crate::basics::text;
use crate::data::build_text;
use hhy_core::{Code, Context, DateTime, Fault, Result, Value, display};
use jiff::civil;

pub fn format(cx: &mut Context, time: &Value, format: &Value) -> Result<Value> {
    let time = time.as_datetime().ok_or_else(|| Fault::expected("datetime.format", "a DateTime", time))?;
    let format = text("datetime.format", format)?;
    let seconds = time.nanos.div_euclid(NANOS_PER_SECOND) + i64::from(time.offset_minutes) * 60;
    let local = jiff::Timestamp::from_second(seconds).map_err(|_| out_of_range())?;
    build_text(cx, |_, out| write(out, time, jiff::tz::Offset::UTC.to_datetime(local), format))
}

fn write(out: &mut String, time: DateTime, local: civil::DateTime, format: &str) -> Result<()> {
    let month = MONTHS[local.month() as usize - 1];
    let weekday = || WEEKDAYS[local.weekday().to_sunday_zero_offset() as usize];
    let hour_of_twelve = (local.hour() + 11) % 12 + 1;
    let mut format = format.chars();
    while let Some(character) = format.next() {
        if character != '%' {
            out.push(character);
            continue;
        }
        match format.next() {
            Some('Y') => write_padded(out, local.year(), 4, '0'),
            Some('y') => write_padded(out, local.year() % 100, 2, '0'),
            Some('C') => write_padded(out, local.year() / 100, 2, '0'),
            Some('m') => write_padded(out, local.month(), 2, '0'),
            Some('B') => out.push_str(month),
            Some('b' | 'h') => out.push_str(&month[..SHORT_NAME]),
            Some('d') => write_padded(out, local.day(), 2, '0'),
            Some('e') => write_padded(out, local.day(), 2, ' '),
            Some('j') => write_padded(out, local.day_of_year(), 3, '0'),
            Some('A') => out.push_str(weekday()),
            Some('a') => out.push_str(&weekday()[..SHORT_NAME]),
            Some('H') => write_padded(out, local.hour(), 2, '0'),
            Some('k') => write_padded(out, local.hour(), 2, ' '),
            Some('I') => write_padded(out, hour_of_twelve, 2, '0'),
            Some('l') => write_padded(out, hour_of_twelve, 2, ' '),
            Some('p') => out.push_str(if local.hour() < 12 { "AM" } else { "PM" }),
            Some('M') => write_padded(out, local.minute(), 2, '0'),
            Some('S') => write_padded(out, local.second(), 2, '0'),
            Some('s') => display::write_int(out, time.nanos.div_euclid(NANOS_PER_SECOND)),
            Some('z') => write_offset(out, time.offset_minutes, ""),
            Some('Z') if time.offset_minutes == 0 => out.push_str("UTC"),
            Some('Z') => write_offset(out, time.offset_minutes, ":"),
            Some('n') => out.push('\n'),
            Some('t') => out.push('\t'),
            Some('%') => out.push('%'),
            other => match other.and_then(expansion) {
                Some(longer) => write(out, time, local, longer)?,
                None => return Err(Fault::new(Code::Value, unknown_directive(other))),
            },
        }
    }
    Ok(())
}

/// Writes a number that is not negative and has at most `width` digits.
#[inline(always)]
fn write_padded(out: &mut String, number: impl Into<i32>, width: u32, fill: char) {
    let number = number.into();
    for place in (0..width).rev().map(|power| 10i32.pow(power)) {
        out.push(if number < place && place > 1 {
            fill
        } else {
            (b'0' + (number / place % 10) as u8).into()
        });
    }
}

fn write_offset(out: &mut String, minutes: i32, separator: &str) {
    out.push(if minutes < 0 { '-' } else { '+' });
    write_padded(out, minutes.abs() / 60, 2, '0');
    out.push_str(separator);
    write_padded(out, minutes.abs() % 60, 2, '0');
}
