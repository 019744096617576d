//! A DateTime from text.

use super::{MONTHS, NANOS_PER_SECOND, SHORT_NAME, WEEKDAYS, expansion, out_of_range, unknown_directive};
use crate::basics::text;
use crate::data::{excerpt, is_c_space};
use hhy_core::{Code, DateTime, Fault, Result, Value, fail};
use jiff::civil::{Date, date};

const WHO: &str = "datetime.parse";

pub fn parse(source: &Value, format: &Value, zone: &Value) -> Result<Value> {
    let (source, format, zone) = (text(WHO, source)?, text(WHO, format)?, text(WHO, zone)?);
    let mut reader = Reader { rest: source, ..Reader::default() };
    let local = reader.read_all(format).map_err(|problem| {
        let message = format!("cannot read {} as {}: {problem}", excerpt(source), excerpt(format));
        Fault::new(Code::DatetimeParse, message)
    })?;
    let Some(offset_minutes) = zone_offset(zone) else {
        fail!(Timezone, "the zone must be UTC, Z, +HH:MM or -HH:MM, got {}", excerpt(zone));
    };
    let seconds = reader.instant.unwrap_or(local - i64::from(reader.offset.unwrap_or(offset_minutes)) * 60);
    let nanos = seconds.checked_mul(NANOS_PER_SECOND).ok_or_else(out_of_range)?;
    Ok(DateTime { nanos, offset_minutes }.into())
}

fn zone_offset(zone: &str) -> Option<i32> {
    match zone.as_bytes() {
        b"UTC" | b"Z" => Some(0),
        [b'+' | b'-', _, _, b':', _, _] => Reader { rest: zone, ..Reader::default() }.utc_offset(),
        _ => None,
    }
}

/// The text that is left, and the fields found so far.
#[derive(Default)]
struct Reader<'a> {
    rest: &'a str,
    year: Option<i32>,
    century: Option<i32>,
    year_in_century: Option<i32>,
    month: Option<i32>,
    day: Option<i32>,
    day_of_year: Option<i32>,
    hour: i32,
    is_twelve_hour: bool,
    is_afternoon: bool,
    minute: i32,
    second: i32,
    /// In minutes.
    offset: Option<i32>,
    /// In seconds since the epoch.
    instant: Option<i64>,
}

impl Reader<'_> {
    /// The local time in seconds since 1970, or what is wrong.
    fn read_all(&mut self, format: &str) -> std::result::Result<i64, String> {
        self.read(format)?;
        if !self.rest.is_empty() {
            return Err(format!("{} is left over", excerpt(self.rest)));
        }
        let date = self.date().ok_or("that day does not exist")?;
        let hour = self.hour + if self.is_twelve_hour && self.is_afternoon { 12 } else { 0 };
        let midnight = date.duration_since(const { self::date(1970, 1, 1) }).as_secs();
        Ok(midnight + i64::from(hour * 3600 + self.minute * 60 + self.second))
    }

    fn date(&self) -> Option<Date> {
        let year = match (self.century, self.year_in_century) {
            (Some(century), Some(year)) => Some(century * 100 + year),
            (None, Some(year)) => Some(year + if year < 69 { 2000 } else { 1900 }),
            (century, None) => self.year.or(century.map(|century| century * 100)),
        };
        let (month, day) = (self.month.unwrap_or(1) as i8, self.day.unwrap_or(1) as i8);
        let date = Date::new(year.unwrap_or(1900) as i16, month, day).ok()?;
        match self.day_of_year.filter(|_| year.is_some() && self.month.and(self.day).is_none()) {
            Some(day) => date.with().day_of_year(day as i16).build().ok(),
            None => Some(date),
        }
    }

    fn read(&mut self, format: &str) -> std::result::Result<(), String> {
        let mut format = format.chars();
        while let Some(character) = format.next() {
            let before = self.rest;
            if is_c_space(character) {
                self.skip_spaces();
            } else if character != '%' {
                self.literal(character).ok_or_else(|| mismatch(&character.to_string(), before))?;
            } else {
                let directive = format.next().ok_or_else(|| unknown_directive(None))?;
                match (self.field(directive), expansion(directive)) {
                    (Some(true), _) => {}
                    (None, _) => return Err(mismatch(&format!("%{directive}"), before)),
                    (_, Some(longer)) => self.read(longer)?,
                    _ => return Err(unknown_directive(Some(directive))),
                }
            }
        }
        Ok(())
    }

    /// Reads one field: whether the directive names one, or `None` if the text does not match.
    #[inline(always)]
    fn field(&mut self, directive: char) -> Option<bool> {
        match directive {
            'Y' => (self.year, self.year_in_century) = (Some(self.number(0, 9999, 4)?), None),
            'y' => self.year_in_century = Some(self.number(0, 99, 2)?),
            'C' => self.century = Some(self.number(0, 99, 2)?),
            'm' => self.month = Some(self.number(1, 12, 2)?),
            'b' | 'B' | 'h' => self.month = Some(self.name(&MONTHS)? + 1),
            'd' | 'e' => self.day = Some(self.number(1, 31, 2)?),
            'j' => self.day_of_year = Some(self.number(1, 366, 3)?),
            'a' | 'A' => _ = self.name(&WEEKDAYS)?,
            'H' | 'k' => (self.hour, self.is_twelve_hour) = (self.number(0, 23, 2)?, false),
            'I' | 'l' => (self.hour, self.is_twelve_hour) = (self.number(1, 12, 2)? % 12, true),
            'p' => self.is_afternoon = self.name(&["AM", "PM"])? == 1,
            'M' => self.minute = self.number(0, 59, 2)?,
            'S' => self.second = self.number(0, 61, 2)?,
            'z' => self.offset = Some(self.utc_offset()?),
            'Z' => self.zone_word(),
            's' => self.instant = Some(self.epoch_seconds()?),
            'n' | 't' => self.skip_spaces(),
            '%' => self.literal('%')?,
            _ => return Some(false),
        }
        Some(true)
    }

    #[inline(always)]
    fn skip_spaces(&mut self) {
        self.rest = &self.rest[self.rest.bytes().take_while(|&byte| is_c_space(byte.into())).count()..];
    }

    #[inline(always)]
    fn literal(&mut self, character: char) -> Option<()> {
        let mut rest = self.rest.chars();
        (rest.next()? == character).then(|| self.rest = rest.as_str())
    }

    /// Like C, it takes no further digit once that must put the number out of range.
    #[inline(always)]
    fn number(&mut self, least: i32, most: i32, width: usize) -> Option<i32> {
        self.skip_spaces();
        let (mut number, mut len) = (0, 0);
        while let Some(digit @ b'0'..=b'9') = self.rest.as_bytes().get(len)
            && len < width
            && number * 10 <= most
        {
            (number, len) = (number * 10 + i32::from(digit - b'0'), len + 1);
        }
        self.rest = &self.rest[len..];
        (len > 0 && (least..=most).contains(&number)).then_some(number)
    }

    /// The position of the name that comes next, whole or shortened, in any case.
    fn name(&mut self, names: &[&str]) -> Option<i32> {
        let begins =
            |name: &&str| self.rest.get(..name.len()).is_some_and(|start| start.eq_ignore_ascii_case(name));
        let (position, name) = names.iter().enumerate().find_map(|(position, &name)| {
            let short = name.get(..SHORT_NAME).unwrap_or(name);
            begins(&short).then(|| (position, Some(name).filter(begins).unwrap_or(short)))
        })?;
        self.rest = &self.rest[name.len()..];
        Some(position as i32)
    }

    fn two_digits(&mut self, most: i32) -> Option<i32> {
        let digits =
            self.rest.get(..2).filter(|digits| digits.bytes().all(|digit| digit.is_ascii_digit()))?;
        self.rest = &self.rest[2..];
        digits.parse().ok().filter(|&number| number <= most)
    }

    /// `Z`, `±HH`, `±HHMM` or `±HH:MM`, in minutes.
    fn utc_offset(&mut self) -> Option<i32> {
        self.skip_spaces();
        if self.literal('Z').is_some() {
            return Some(0);
        }
        let sign = self.literal('+').map(|()| 1).or_else(|| self.literal('-').map(|()| -1))?;
        let hours = self.two_digits(23)?;
        let has_minutes =
            self.literal(':').is_some() || self.rest.starts_with(|next: char| next.is_ascii_digit());
        Some(sign * (hours * 60 + if has_minutes { self.two_digits(59)? } else { 0 }))
    }

    /// A word such as `CST` names several offsets, so only the unambiguous ones override the call's zone.
    fn zone_word(&mut self) {
        self.skip_spaces();
        let word;
        (word, self.rest) = self.rest.split_at(self.rest.find(is_c_space).unwrap_or(self.rest.len()));
        self.offset = self.offset.or(if word == "GMT" { Some(0) } else { zone_offset(word) });
    }

    fn epoch_seconds(&mut self) -> Option<i64> {
        self.skip_spaces();
        let sign = self.literal('-').map_or(1, |()| -1);
        let digits;
        (digits, self.rest) = self.rest.split_at(self.rest.bytes().take_while(u8::is_ascii_digit).count());
        (!digits.is_empty()).then(|| sign * digits.parse().unwrap_or(i64::MAX))
    }
}

#[cold]
fn mismatch(wanted: &str, rest: &str) -> String {
    let found = if rest.is_empty() { "the end of the text".into() } else { excerpt(rest) };
    format!("`{wanted}` does not match {found}")
}
