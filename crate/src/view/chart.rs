//! The run so far, over simulated time.

use serde::Serialize;
use tsify::Tsify;

/// What a model has counted by some instant.
#[derive(Clone, Copy, Default)]
pub struct Vitals {
    /// The answered commits of `load`, and how long they took in all.
    pub answered: u64,
    pub waited: u64,
    /// How many bytes the furthest-behind running standby has yet to replay.
    pub lag: Option<u64>,
}

#[derive(Serialize, Tsify)]
pub struct Chart {
    /// The time that the axis ends at: that of the last line, or the present if that is later.
    pub horizon: f64,
    /// The time that each value covers. The first begins at zero, and the last ends by the playhead.
    pub stride: f64,
    /// Commits a second.
    pub rate: Vec<f64>,
    /// The mean time that a commit took. Absent where none was answered.
    pub latency: Vec<Option<f64>>,
    pub lag: Vec<Option<f64>>,
}
