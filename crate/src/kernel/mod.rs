//! Time, the scheduler, random numbers and the trace. Knows no protocol.

mod attention;
mod chunked;
mod fingerprint;
mod random;
mod scheduler;
mod sorted;
mod time;
mod trace;

pub use attention::Attention;
pub use chunked::Chunked;
pub use fingerprint::Fingerprint;
pub use random::Random;
pub use scheduler::{Sim, Timer};
pub use sorted::{SortedMap, ascending, ascending_places};
pub use time::{DAY, END_OF_TIME, HOUR, MINUTE, MS, SECOND, Time, transfer_time};
pub use trace::{Fact, FactId, FactKind, Recorded, Trace};

/// A node's place in the order of declaration.
pub type NodeId = usize;
/// A named client's place in the order of declaration.
pub type ClientId = usize;
/// The number on a commit's chip: 1, 2, 3, ... in the order of writing, over the whole cluster.
pub type CommitNumber = u32;

/// The part of a simulation that is the same for every model.
#[derive(Clone)]
pub struct Kernel {
    now: Time,
    events: u64,
    pub random: Random,
    pub trace: Trace,
    pub attention: Attention,
}

impl Kernel {
    fn new(seed: u64) -> Self {
        Self {
            now: 0,
            events: 0,
            random: Random::new(seed),
            trace: Trace::default(),
            attention: Attention::default(),
        }
    }

    pub fn now(&self) -> Time {
        self.now
    }

    /// How many events the scheduler has run.
    pub fn events(&self) -> u64 {
        self.events
    }

    /// Moves the clock over a stretch in which nothing is due.
    pub fn pass_to(&mut self, time: Time) {
        debug_assert!(time >= self.now, "the clock never runs back");
        self.now = time;
    }
}
