//! Positions in the WAL, and the pages and segments that they fall in.

use crate::scenario::units::{KB, MB};

/// A byte offset in the WAL. Zero is "invalid".
pub type Lsn = u64;

pub const PAGE: u64 = 8 * KB;
pub const SEGMENT: u64 = 16 * MB;
/// Where `initdb` leaves off.
pub const AFTER_INITDB: Lsn = 0x176_5DD8;

/// The measured sizes of records, each rounded up to a multiple of 8.
pub mod bytes {
    pub const NEW_ROW: u64 = 184;
    pub const CHANGED_ROW: u64 = 128;
    pub const COMMIT: u64 = 40;
    pub const PREPARE: u64 = 280;
    pub const FINISH_PREPARED: u64 = 48;
    pub const CHECKPOINT: u64 = 208;
    pub const SHUTDOWN_CHECKPOINT: u64 = 120;
    pub const END_OF_RECOVERY: u64 = 56;
    pub const RUNNING_XACTS: u64 = 56;
    pub const PARAMETER_CHANGE: u64 = 56;
}

/// Where `bytes` of records end if they start at `lsn`. Page headers come in between.
pub fn after(mut lsn: Lsn, mut bytes: u64) -> Lsn {
    while bytes > 0 {
        if lsn.is_multiple_of(PAGE) {
            lsn += if lsn.is_multiple_of(SEGMENT) { 40 } else { 24 };
        }
        let on_this_page = bytes.min(PAGE - lsn % PAGE);
        lsn += on_this_page;
        bytes -= on_this_page;
    }
    lsn
}

pub fn segment_start(lsn: Lsn) -> Lsn {
    lsn - lsn % SEGMENT
}

/// The name of the file that holds `lsn`.
pub fn segment_name(timeline: u32, lsn: Lsn) -> String {
    let number = lsn / SEGMENT;
    format!("{timeline:08X}{:08X}{:08X}", number / 256, number % 256)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_record_skips_page_headers() {
        assert_eq!(after(3 * SEGMENT, 224), 3 * SEGMENT + 40 + 224);
        assert_eq!(after(PAGE - 8, 16), PAGE + 24 + 8);
    }

    #[test]
    fn a_segment_is_named_by_timeline_and_number() {
        assert_eq!(segment_name(1, 0x4_7E00_0000), "00000001000000040000007E");
    }
}
