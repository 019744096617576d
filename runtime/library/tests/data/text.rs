use crate::{call, call_for_text, jumble, pick, strings};
use fastrand::Rng;
use hhy_format::Builtin::{
    Contains, EndsWith, FormatNumber, Join, Replace, Split, StartsWith, ToFloat, ToInt, Trim,
};

#[test]
fn searching_agrees_with_the_standard_library() {
    let (mut rng, pieces) = (Rng::with_seed(5), ["a", "a", "b", "é", " ", "\0", "aaaaaaaaaaaaaaab"]);
    for _ in 0..20_000 {
        let most = pick(&mut rng, &[3, 60]);
        let (whole, part) = (jumble(&mut rng, &pieces, most), jumble(&mut rng, &pieces, 4));
        let (whole, part) = (whole.as_str(), part.as_str());
        let test = |builtin| call(builtin, [whole.into(), part.into()]).unwrap().as_bool().unwrap();
        let expected = [whole.contains(part), whole.starts_with(part), whole.ends_with(part)];
        assert_eq!([Contains, StartsWith, EndsWith].map(test), expected, "{whole:?} {part:?}");
        assert_eq!(call_for_text(Trim, [whole.into()]), whole.trim());
        if !part.is_empty() {
            let pieces = call(Split, [whole.into(), part.into()]).unwrap();
            assert_eq!(strings(&pieces), whole.split(part).collect::<Vec<_>>());
            assert_eq!(call_for_text(Join, [pieces, part.into()]), whole);
            assert_eq!(
                call_for_text(Replace, [whole.into(), part.into(), "<>".into()]),
                whole.replace(part, "<>")
            );
        }
    }
}

#[test]
fn fixed_point_text_agrees_with_exact_formatting() {
    let mut rng = Rng::with_seed(6);
    for _ in 0..30_000 {
        // Short binary fractions, so that many are ties.
        let float = (rng.i64(..) >> rng.u8(..64)) as f64 * 2f64.powi(rng.i32(-90..10));
        let places = rng.usize(..24);
        assert_eq!(
            call_for_text(FormatNumber, [float.into(), (places as i64).into()]),
            format!("{float:.places$}")
        );
    }
}

#[test]
fn decimal_text_is_read_as_the_standard_library_reads_it() {
    let mut rng = Rng::with_seed(7);
    for _ in 0..30_000 {
        let text = jumble(
            &mut rng,
            &["0", "1", "9", "25", "922337203", "685477580", "7", "8", ".", "-", "+", " ", "e"],
            5,
        );
        let number = text.trim_start();
        assert_eq!(
            call(ToInt, [text.as_str().into()]).ok().and_then(|int| int.as_int()),
            number.parse().ok()
        );
        let is_zero = !number.split('e').next().unwrap().contains(|digit| matches!(digit, '1'..='9'));
        let expected =
            number.parse::<f64>().ok().filter(|float| float.is_normal() || is_zero).map(f64::to_bits);
        let float = call(ToFloat, [text.as_str().into()]).ok().and_then(|float| float.as_float());
        assert_eq!(float.map(f64::to_bits), expected, "{text:?}");
    }
}

#[test]
fn hexadecimal_floats_are_read_exactly() {
    let mut rng = Rng::with_seed(8);
    for _ in 0..10_000 {
        let (digits, power, places) = (rng.u128(1 << 64..), rng.i32(-800..800), rng.usize(..16));
        let mut text = format!("0x{digits:x}");
        text.insert(text.len() - places, '.');
        let float = call(ToFloat, [format!("{text}p{power}").into()]).unwrap();
        assert_eq!(float.as_float(), Some(digits as f64 * 2f64.powi(power - 4 * places as i32)), "{text}");
    }
}
