//! `now`, `datetime.parse` and `datetime.format`, with the directives of C's `strptime` in the C locale.

mod format;
mod parse;

pub use format::format;
pub use parse::parse;

use hhy_core::{Code, DateTime, Fault, Result, Value};

const NANOS_PER_SECOND: i64 = 1_000_000_000;
const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
/// Letters in the short form of a month or weekday.
const SHORT_NAME: usize = 3;

pub fn now() -> Result<Value> {
    let nanos = jiff::Timestamp::now().as_nanosecond().try_into().map_err(|_| out_of_range())?;
    Ok(DateTime { nanos, offset_minutes: 0 }.into())
}

/// The format that a directive abbreviates.
fn expansion(directive: char) -> Option<&'static str> {
    Some(match directive {
        'F' => "%Y-%m-%d",
        'T' | 'X' => "%H:%M:%S",
        'R' => "%H:%M",
        'D' | 'x' => "%m/%d/%y",
        'r' => "%I:%M:%S %p",
        'c' => "%a %b %e %H:%M:%S %Y",
        _ => return None,
    })
}

#[cold]
fn unknown_directive(directive: Option<char>) -> String {
    format!("`%{}` is not a directive; write `%%` for a percent sign", String::from_iter(directive))
}

#[cold]
fn out_of_range() -> Fault {
    Fault::new(Code::Value, "a DateTime must lie between 1677-09-21 and 2262-04-11")
}
