//! Numbers in settings, read as the server reads them. Mirrors parse_int.

use crate::scenario::units::Units;

/// `text` in the setting's own unit, which is worth `base` of the smallest of `units`.
pub fn parse(text: &str, units: Units, base: u64) -> Option<i64> {
    let text = text.trim_matches(|c: char| c.is_ascii_whitespace());
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let (numerator, denominator, unit) = number(unsigned)?;
    let magnitude = match unit.trim_start() {
        "" => round(numerator, denominator),
        unit => {
            let at = units.iter().position(|(name, _)| *name == unit)?;
            let amount = numerator.checked_mul(units[at].1.into())?;
            // A fraction is first rounded to the next smaller unit.
            match units.get(at + 1).map(|smaller| u128::from(smaller.1)) {
                Some(step) => round(round(amount, denominator * step) * step, base.into()),
                None => round(amount, denominator * u128::from(base)),
            }
        }
    };
    let magnitude = i64::try_from(magnitude).ok()?;
    let value = if text.starts_with('-') { -magnitude } else { magnitude };
    i32::try_from(value).ok().map(i64::from)
}

/// The leading number as a fraction, and the rest. As in C, `010` is octal and `0x10` hex.
fn number(text: &str) -> Option<(u128, u128, &str)> {
    let (radix, digits) = match text.as_bytes() {
        [b'0', b'x' | b'X', digit, ..] if digit.is_ascii_hexdigit() => (16, &text[2..]),
        [b'0', ..] => (8, text),
        _ => (10, text),
    };
    let (whole, rest) = split_digits(digits, radix);
    if !rest.starts_with(['.', 'e', 'E']) {
        return Some((u128::from_str_radix(whole, radix).ok()?, 1, rest));
    }
    let (whole, rest) = split_digits(text, 10);
    let (fraction, mut rest) = rest.strip_prefix('.').map_or(("", rest), |r| split_digits(r, 10));
    let fraction = &fraction[..fraction.len().min(15)];
    let mut exponent = -(fraction.len() as i32);
    if let Some(signed) = rest.strip_prefix(['e', 'E']) {
        rest = split_digits(signed.strip_prefix(['-', '+']).unwrap_or(signed), 10).1;
        exponent += i32::from(signed[..signed.len() - rest.len()].parse::<i16>().ok()?);
    }
    let digits = [whole, fraction].concat().parse::<u128>().ok()?;
    match exponent {
        0.. => Some((digits.checked_mul(10u128.checked_pow(exponent as u32)?)?, 1, rest)),
        _ => Some((digits, 10u128.pow(exponent.unsigned_abs().min(24)), rest)),
    }
}

fn split_digits(text: &str, radix: u32) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_digit(radix)).unwrap_or(text.len()))
}

/// To the nearest whole number, ties to even.
fn round(numerator: u128, denominator: u128) -> u128 {
    let (whole, twice_rest) = (numerator / denominator, numerator % denominator * 2);
    whole + u128::from(twice_rest > denominator || (twice_rest == denominator && whole % 2 == 1))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{MS, SECOND};
    use crate::scenario::units::{MB, SIZE_UNITS, TIME_UNITS};

    #[test]
    fn numbers_read_as_on_the_server() {
        let seconds = |text| parse(text, TIME_UNITS, SECOND);
        assert_eq!(["500ms", "1500ms", "2500ms"].map(seconds), [Some(0), Some(2), Some(2)]);
        assert_eq!(["010", "0x10", "1e2", "1.5 min"].map(seconds), [8, 16, 100, 90].map(Some));
        assert_eq!(["5S", "s", "", "08", "1e", "3000000000"].map(seconds), [None; 6]);
        assert_eq!(parse("0.5GB", SIZE_UNITS, MB), Some(512));
        assert_eq!(parse("-1", SIZE_UNITS, MB), Some(-1));
        assert_eq!(parse("1.00001min", TIME_UNITS, MS), Some(60_000));
    }
}
