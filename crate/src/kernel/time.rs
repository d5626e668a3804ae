//! Simulated time.

/// An instant or a duration, in the model's unit: microseconds in `postgres`, else ticks.
pub type Time = u64;

pub const MS: Time = 1_000;
pub const SECOND: Time = 1_000 * MS;
pub const MINUTE: Time = 60 * SECOND;
pub const HOUR: Time = 60 * MINUTE;
pub const DAY: Time = 24 * HOUR;

/// The latest instant and the longest duration. Sums of a few stay exact in a JavaScript number.
pub const END_OF_TIME: Time = 10_000 * DAY;

/// How long `bytes` take at `bytes_per_second`, rounded up to a microsecond.
pub fn transfer_time(bytes: u64, bytes_per_second: u64) -> Time {
    let rate = bytes_per_second.max(1);
    let micros = match bytes.checked_mul(SECOND) {
        Some(scaled) => scaled.div_ceil(rate),
        None => (bytes / rate).saturating_mul(SECOND),
    };
    micros.min(END_OF_TIME)
}
