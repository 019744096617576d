//! The limits of one run, which `--limit` and a policy set.

use crate::ErrorCode;
use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RunLimits {
    pub max_memory: u64,
    pub max_http_body: u64,
    pub max_runtime: Option<Duration>,
    pub max_open_files: u64,
    pub max_processes: u64,
    pub max_parallelism: u64,
    pub max_recursion: u64,
    pub max_regex_steps: u32,
}

impl Default for RunLimits {
    fn default() -> Self {
        ChosenLimits::default().resolve()
    }
}

const SIZE_UNITS: &[(&str, f64)] = &[
    ("b", 1.0),
    ("kb", 1e3),
    ("mb", 1e6),
    ("gb", 1e9),
    ("tb", 1e12),
    ("kib", (1u64 << 10) as f64),
    ("mib", (1u64 << 20) as f64),
    ("gib", (1u64 << 30) as f64),
    ("tib", (1u64 << 40) as f64),
];
const TIME_UNITS: &[(&str, f64)] =
    &[("ns", 1.0), ("us", 1e3), ("ms", 1e6), ("s", 1e9), ("min", 6e10), ("h", 3.6e12), ("d", 8.64e13)];

/// How a limit's value is written.
#[derive(Clone, Copy)]
enum Measure {
    Size,
    Time,
    Count { most: u64 },
}

const COUNT: Measure = Measure::Count { most: i64::MAX as u64 };

macro_rules! limits {
    ($($variant:ident $name:literal $code:ident $measure:expr, $default:expr;)*) => {
        /// One of the [`RunLimits`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Limit { $($variant,)* }

        impl Limit {
            /// `ALL[limit as usize] == limit`.
            pub const ALL: &[Limit] = &[$(Limit::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Limit::$variant => $name,)* }
            }

            /// Of the error for exceeding it.
            pub fn error_code(self) -> ErrorCode {
                match self { $(Limit::$variant => ErrorCode::$code,)* }
            }

            fn measure(self) -> Measure {
                match self { $(Limit::$variant => $measure,)* }
            }

            fn default_value(self) -> Option<u64> {
                match self { $(Limit::$variant => $default,)* }
            }
        }
    };
}
limits! {
    Memory "max_memory" MemoryLimit Measure::Size, Some(512 << 20);
    HttpBody "max_http_body" HttpBodyLimit Measure::Size, Some(16 << 20);
    Runtime "max_runtime" RuntimeTimeout Measure::Time, None;
    OpenFiles "max_open_files" OpenFileLimit COUNT, Some(256);
    Processes "max_processes" ProcessLimit COUNT, Some(16);
    Parallelism "max_parallelism" ParallelLimit COUNT, Some(16);
    Recursion "max_recursion" RecursionLimit COUNT, Some(256);
    RegexSteps "max_regex_steps" RegexExecutionLimit Measure::Count { most: u32::MAX as u64 }, Some(1_000_000);
}

impl Limit {
    /// The limit that an Error, printed as `KIND: MESSAGE`, reports. The language fixes both its kind and that
    /// its message names the limit.
    pub fn reported_by(error: &str) -> Option<Limit> {
        let (kind, message) = error.split_once(": ")?;
        Limit::ALL.iter().copied().find(|it| it.error_code().kind() == kind && message.contains(it.name()))
    }
}

impl Measure {
    fn parse(self, text: &str) -> Result<u64, String> {
        let (number, unit) = text.split_at(text.trim_end_matches(|c: char| c.is_ascii_alphabetic()).len());
        let number = number.parse::<f64>().ok().filter(|_| number.starts_with(|c: char| c.is_ascii_digit()));
        let scaled = |units: &[(&str, f64)]| {
            let scale = units.iter().find(|row| row.0 == unit).map(|row| row.1);
            let amount = number.zip(scale).map(|(number, scale)| number * scale);
            amount
                .filter(|amount| (1.0..u64::MAX as f64).contains(amount))
                .map(|amount| amount as u64)
                .ok_or_else(|| {
                    let names: Vec<_> = units.iter().map(|row| row.0).collect();
                    format!("a positive number and one of the units {}", names.join(" "))
                })
        };
        match self {
            Measure::Size => scaled(SIZE_UNITS),
            Measure::Time => scaled(TIME_UNITS),
            Measure::Count { most } => number
                .filter(|number| {
                    unit.is_empty() && number.fract() == 0.0 && (1.0..=most as f64).contains(number)
                })
                .map(|number| number as u64)
                .ok_or_else(|| format!("a whole number from 1 to {most}")),
        }
    }
}

/// Reads a size such as `512mib`. The error says what was expected.
pub fn parse_size(text: &str) -> Result<u64, String> {
    Measure::Size.parse(text)
}

/// The limits that someone has set. The others keep their defaults.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ChosenLimits([Option<u64>; Limit::ALL.len()]);

impl ChosenLimits {
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let Some(&limit) = Limit::ALL.iter().find(|limit| limit.name() == name) else {
            let names: Vec<_> = Limit::ALL.iter().map(|limit| limit.name()).collect();
            return Err(format!("`{name}` is not one of {}", names.join(", ")));
        };
        let parsed = limit.measure().parse(value);
        self.0[limit as usize] =
            Some(parsed.map_err(|wanted| format!("{name} takes {wanted}, not `{value}`"))?);
        Ok(())
    }

    pub fn get(self, limit: Limit) -> Option<u64> {
        self.0[limit as usize]
    }

    /// Where both have set a limit, the lower holds.
    pub fn narrowed(self, other: ChosenLimits) -> ChosenLimits {
        ChosenLimits(std::array::from_fn(|index| self.0[index].into_iter().chain(other.0[index]).min()))
    }

    /// Sets each limit that has a default, and was left to it.
    pub fn with_defaults(self) -> ChosenLimits {
        ChosenLimits(std::array::from_fn(|index| self.0[index].or(Limit::ALL[index].default_value())))
    }

    pub fn resolve(self) -> RunLimits {
        let limits = self.with_defaults();
        let value = |limit| limits.get(limit).unwrap_or(u64::MAX);
        RunLimits {
            max_memory: value(Limit::Memory),
            max_http_body: value(Limit::HttpBody),
            max_runtime: limits.get(Limit::Runtime).map(Duration::from_nanos),
            max_open_files: value(Limit::OpenFiles),
            max_processes: value(Limit::Processes),
            max_parallelism: value(Limit::Parallelism),
            max_recursion: value(Limit::Recursion),
            max_regex_steps: value(Limit::RegexSteps) as u32,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(name: &str, value: &str) -> Result<ChosenLimits, String> {
        let mut limits = ChosenLimits::default();
        limits.set(name, value).map(|()| limits)
    }

    #[test]
    fn values_take_fractions_exponents_and_every_unit() {
        let resolved = |name, value| chosen(name, value).unwrap().resolve();
        assert_eq!(resolved("max_runtime", "1.5s").max_runtime, Some(Duration::from_millis(1500)));
        assert_eq!(resolved("max_runtime", "1d").max_runtime, Some(Duration::from_secs(86_400)));
        assert_eq!(resolved("max_memory", "1tib").max_memory, 1 << 40);
        assert_eq!(resolved("max_http_body", "1e3kb").max_http_body, 1_000_000);
        assert_eq!(resolved("max_recursion", "1e3").max_recursion, 1000);
        assert_eq!(resolved("max_regex_steps", "4294967295").max_regex_steps, u32::MAX);
    }

    #[test]
    fn malformed_values_are_refused() {
        for value in ["", "12", "0.5b", "-1mb", "1_0mb", "1s", "infb", "1e99gb", "1MB"] {
            assert!(chosen("max_memory", value).is_err(), "{value}");
        }
        for value in ["0", "1.5", "4294967296", "1b", "nan"] {
            assert!(chosen("max_regex_steps", value).is_err(), "{value}");
        }
        assert!(chosen("max_memry", "1mb").unwrap_err().contains("max_memory"));
    }

    #[test]
    fn narrowing_keeps_the_lower_of_what_was_set() {
        let (high, low) = (chosen("max_recursion", "900").unwrap(), chosen("max_recursion", "400").unwrap());
        assert_eq!(high.narrowed(low), low);
        assert_eq!(high.narrowed(ChosenLimits::default()), high);
    }
}
