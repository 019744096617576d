//! The limits of one run, which `--limit` and a policy set.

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
        RunLimits {
            max_memory: 512 << 20,
            max_http_body: 16 << 20,
            max_runtime: None,
            max_open_files: 256,
            max_processes: 16,
            max_parallelism: 16,
            max_recursion: 256,
            max_regex_steps: 1_000_000,
        }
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
const LIMITS: [(&str, Measure); 8] = [
    ("max_memory", Measure::Size),
    ("max_http_body", Measure::Size),
    ("max_runtime", Measure::Time),
    ("max_open_files", COUNT),
    ("max_processes", COUNT),
    ("max_parallelism", COUNT),
    ("max_recursion", COUNT),
    ("max_regex_steps", Measure::Count { most: u32::MAX as u64 }),
];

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
pub struct ChosenLimits([Option<u64>; LIMITS.len()]);

impl ChosenLimits {
    pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
        let Some(index) = LIMITS.iter().position(|row| row.0 == name) else {
            return Err(format!("`{name}` is not one of {}", LIMITS.map(|row| row.0).join(", ")));
        };
        let parsed = LIMITS[index].1.parse(value);
        self.0[index] = Some(parsed.map_err(|wanted| format!("{name} takes {wanted}, not `{value}`"))?);
        Ok(())
    }

    /// Where both have set a limit, the lower holds.
    pub fn narrowed(self, other: ChosenLimits) -> ChosenLimits {
        ChosenLimits(std::array::from_fn(|index| self.0[index].into_iter().chain(other.0[index]).min()))
    }

    /// Sets each limit that has a default, and was left to it.
    pub fn with_defaults(self) -> ChosenLimits {
        let (limits, [_, _, runtime, ..]) = (self.resolve(), self.0);
        ChosenLimits([
            Some(limits.max_memory),
            Some(limits.max_http_body),
            runtime,
            Some(limits.max_open_files),
            Some(limits.max_processes),
            Some(limits.max_parallelism),
            Some(limits.max_recursion),
            Some(limits.max_regex_steps.into()),
        ])
    }

    pub fn resolve(self) -> RunLimits {
        let [memory, http_body, runtime, open_files, processes, parallelism, recursion, regex_steps] = self.0;
        let default = RunLimits::default();
        RunLimits {
            max_memory: memory.unwrap_or(default.max_memory),
            max_http_body: http_body.unwrap_or(default.max_http_body),
            max_runtime: runtime.map(Duration::from_nanos),
            max_open_files: open_files.unwrap_or(default.max_open_files),
            max_processes: processes.unwrap_or(default.max_processes),
            max_parallelism: parallelism.unwrap_or(default.max_parallelism),
            max_recursion: recursion.unwrap_or(default.max_recursion),
            max_regex_steps: regex_steps.map_or(default.max_regex_steps, |steps| steps as u32),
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
