//! Numbers as text. Floats follow C's `%.15g`.

use std::fmt::Write;

/// Ten to this power fits 64 bits.
const MAX_QUICK_PLACES: usize = 19;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Digits {
    Fifteen,
    /// More than fifteen where the text would not otherwise read back as the same Float.
    RoundTrip,
}

#[inline]
pub fn write_int(out: &mut String, int: i64) {
    crate::Text::of_int(int).append_to(out);
}

/// Reads a positive decimal as a whole number times a power of ten.
fn decimal(text: &str) -> (u64, i32) {
    let (digits, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let digits = digits.strip_suffix(".0").unwrap_or(digits);
    let places = digits.find('.').map_or(0, |point| digits.len() - point - 1);
    let whole = digits
        .bytes()
        .filter(u8::is_ascii_digit)
        .fold(0, |whole, digit| whole * 10 + u64::from(digit - b'0'));
    (whole, exponent.parse::<i32>().unwrap_or_default() - places as i32)
}

/// The significant digits of a positive, finite Float, and their power of ten.
fn significant(float: f64, digits: Digits) -> (u64, i32) {
    let (shortest, power) = decimal(zmij::Buffer::new().format_finite(float));
    let excess = (shortest.ilog10() + 1).saturating_sub(15);
    let scale = 10u64.pow(excess);
    // Rounding the shortest digits again is exact, except at a tie and where precision is reduced.
    if !float.is_normal() && (digits == Digits::Fifteen || excess == 0)
        || digits == Digits::Fifteen && shortest % scale * 2 == scale
    {
        decimal(&format!("{float:.14e}"))
    } else if digits == Digits::Fifteen {
        ((shortest + scale / 2) / scale, power + excess as i32)
    } else {
        (shortest, power)
    }
}

pub fn write_float(out: &mut String, float: f64, digits: Digits) {
    if float.is_nan() {
        return out.push_str("nan");
    }
    if float.is_sign_negative() {
        out.push('-');
    }
    let float = float.abs();
    if float.is_infinite() {
        return out.push_str("inf");
    }
    if float < 1e15 && float as i64 as f64 == float {
        return write_int(out, float as i64);
    }
    // In this range the text has no exponent, and has a point until zeros are trimmed.
    let is_plain = (1e-4..1e14).contains(&float);
    if is_plain && digits == Digits::Fifteen {
        let whole_digits = (float as u64).checked_ilog10().map_or(0, |power| power as usize + 1);
        let leading_zeros = [0.1, 0.01, 0.001].iter().filter(|&&bound| float < bound).count();
        write_fixed(out, float, 15 - whole_digits + leading_zeros);
        return out.truncate(out.trim_end_matches('0').trim_end_matches('.').len());
    } else if is_plain {
        return out.push_str(zmij::Buffer::new().format_finite(float));
    }
    let (whole, power) = significant(float, digits);
    let mut buffer = itoa::Buffer::new();
    let all = buffer.format(whole);
    let (exponent, digits) = (power + all.len() as i32 - 1, all.trim_end_matches('0'));
    let zeros = |count: usize| &"000000000000000"[..count];
    match exponent {
        -4..0 => out.extend(["0.", zeros((-exponent - 1) as usize), digits]),
        0..15 => match digits.split_at_checked(exponent as usize + 1) {
            Some((before, after)) if !after.is_empty() => out.extend([before, ".", after]),
            _ => out.extend([digits, zeros(exponent as usize + 1 - digits.len())]),
        },
        _ => {
            let (first, rest) = digits.split_at(1);
            let sign = if exponent < 0 { "e-" } else { "e+" };
            out.extend([
                first,
                if rest.is_empty() { "" } else { "." },
                rest,
                sign,
                zeros((exponent.abs() < 10).into()),
            ]);
            write_int(out, exponent.abs().into());
        }
    }
}

/// C's `%.*f` for a finite Float, and at most 65,535 places.
pub fn write_fixed(out: &mut String, float: f64, places: usize) {
    let Some(scaled) = scale_exactly(float.abs(), places) else {
        _ = write!(out, "{float:.places$}");
        return;
    };
    let mut buffer = itoa::Buffer::new();
    let digits = buffer.format(scaled);
    let (whole, fraction) = digits.split_at(digits.len().saturating_sub(places));
    if float.is_sign_negative() {
        out.push('-');
    }
    out.push_str(if whole.is_empty() { "0" } else { whole });
    if places > 0 {
        out.push('.');
        out.extend(std::iter::repeat_n('0', places - fraction.len()));
        out.push_str(fraction);
    }
}

/// `float` times ten to the `places`, rounded half to even, where 128 bits suffice to find it.
fn scale_exactly(float: f64, places: usize) -> Option<u64> {
    let shift = 1075 - (float.to_bits() >> 52) as i32;
    if places > MAX_QUICK_PLACES || !(1..128).contains(&shift) {
        return (float == 0.0).then_some(0);
    }
    let mantissa = float.to_bits() & ((1 << 52) - 1) | 1 << 52;
    let product = u128::from(mantissa) * u128::from(10u64.pow(places as u32));
    let is_odd = product >> shift & 1;
    ((product + (1 << (shift - 1)) - 1 + is_odd) >> shift).try_into().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_print_as_c_does() {
        let cases = [
            (0.1 + 0.2, "0.3"),
            (2.0 / 3.0, "0.666666666666667"),
            (999999999999999.9, "1e+15"),
            (1e14, "100000000000000"),
            (0.0001, "0.0001"),
            (0.09999999999999999, "0.1"),
            (99.99999999999999, "100"),
            (99999999999999.98, "100000000000000"),
            (0.00001, "1e-05"),
            (-0.0, "-0"),
            (5e-324, "4.94065645841247e-324"),
            (123456789012345.5, "123456789012346"),
            (1.0368e15, "1.0368e+15"),
        ];
        for (float, text) in cases {
            let mut out = String::new();
            write_float(&mut out, float, Digits::Fifteen);
            assert_eq!(out, text);
        }
    }

    #[test]
    fn quick_rounding_agrees_with_exact_rounding() {
        let mut bits = 1u64;
        for turn in 0..20_000 {
            bits = bits.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            let moderate = (bits >> (turn % 60)) as f64 / 10f64.powi(turn % 23);
            let float = if turn % 3 == 0 { f64::from_bits(bits >> 2) } else { moderate };
            let (mut fifteen, mut round_trip) = (String::new(), String::new());
            write_float(&mut fifteen, float, Digits::Fifteen);
            write_float(&mut round_trip, float, Digits::RoundTrip);
            assert_eq!(fifteen.parse::<f64>(), format!("{float:.14e}").parse());
            assert_eq!(round_trip.parse(), Ok(float));
        }
    }
}
