//! Durations and sizes, in PostgreSQL's units.

use super::limits;
use crate::kernel::{DAY, END_OF_TIME, HOUR, MINUTE, MS, SECOND, Time};

pub const KB: u64 = 1024;
pub const MB: u64 = 1024 * KB;
pub const GB: u64 = 1024 * MB;
pub const TB: u64 = 1024 * GB;

/// Unit names with their worth in the smallest, largest first.
pub type Units = &'static [(&'static str, u64)];

pub const TIME_UNITS: Units =
    &[("d", DAY), ("h", HOUR), ("min", MINUTE), ("s", SECOND), ("ms", MS), ("us", 1)];
pub const SIZE_UNITS: Units = &[("TB", TB), ("GB", GB), ("MB", MB), ("kB", KB), ("B", 1)];

/// Whether `word` could be the unit of a number that stands before it.
pub(super) fn is_unit(word: &str) -> bool {
    let unit = without_per_second(word).unwrap_or(word);
    unit.is_empty() || worth(unit, TIME_UNITS).or(worth(unit, SIZE_UNITS)).is_some()
}

pub(super) fn without_per_second(word: &str) -> Option<&str> {
    word.strip_suffix("/s").or(word.strip_suffix("/S"))
}

fn worth(unit: &str, units: Units) -> Option<u64> {
    let unit = if matches!(unit, "µs" | "μs") { "us" } else { unit };
    units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit)).map(|(_, worth)| *worth)
}

pub fn parse_duration(text: &str) -> Result<Time, String> {
    match parse_quantity(text, TIME_UNITS) {
        Some(duration) if duration <= u128::from(END_OF_TIME) => Ok(duration as Time),
        Some(_) => Err(format!("{text} is over the limit of {}", format_duration(END_OF_TIME))),
        None => Err(format!(
            "\"{text}\" is not a duration: write a number and one of us, ms, s, min, h, d, as in 500ms"
        )),
    }
}

pub fn parse_size(text: &str) -> Result<u64, String> {
    match parse_quantity(text, SIZE_UNITS) {
        Some(size) if size <= u128::from(limits::SIZE) => Ok(size as u64),
        Some(_) => Err(format!("{text} is over the limit of {}", format_size(limits::SIZE))),
        None => Err(format!(
            "\"{text}\" is not a size: write a number and one of B, kB, MB, GB, TB, as in 64MB"
        )),
    }
}

/// A decimal number and a unit, in the smallest unit. Only zero needs no unit.
fn parse_quantity(text: &str, units: Units) -> Option<u128> {
    let digits = text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len());
    let (number, unit) = text.split_at(digits);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if whole.len() + fraction.len() == 0 || fraction.contains('.') {
        return None;
    }
    let fraction = &fraction[..fraction.len().min(18)];
    let scaled = whole
        .bytes()
        .chain(fraction.bytes())
        .fold(0u128, |sum, digit| sum.saturating_mul(10).saturating_add(u128::from(digit - b'0')));
    let worth = if scaled == 0 && unit.is_empty() { 1 } else { worth(unit.trim_start(), units)? };
    let scale = 10u128.pow(fraction.len() as u32);
    Some(scaled.saturating_mul(u128::from(worth)).saturating_add(scale / 2) / scale)
}

/// Exact, so that it reads back as the same duration: `2min`, `1.5s`, `4.012ms`.
pub fn format_duration(duration: Time) -> String {
    if duration.is_multiple_of(SECOND) {
        return if duration == 0 { "0s".into() } else { in_largest_unit(duration, TIME_UNITS) };
    }
    let (unit, worth, places) = match duration {
        SECOND.. => ("s", SECOND, 6),
        MS.. => ("ms", MS, 3),
        _ => return format!("{duration}us"),
    };
    let decimal = format!("{}.{:0places$}", duration / worth, duration % worth);
    format!("{}{unit}", decimal.trim_end_matches('0').trim_end_matches('.'))
}

/// Exact, in the largest unit that divides it.
pub fn format_size(size: u64) -> String {
    if size == 0 { "0B".into() } else { in_largest_unit(size, SIZE_UNITS) }
}

fn in_largest_unit(amount: u64, units: Units) -> String {
    let (name, worth) =
        units.iter().find(|(_, worth)| amount.is_multiple_of(*worth)).unwrap_or(&("", 1));
    format!("{}{name}", amount / worth)
}
