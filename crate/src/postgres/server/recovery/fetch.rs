//! `restore_command`. An archive that is out of reach looks like one that lacks the file.

use crate::postgres::facts;
use crate::postgres::server::context::Context;
use crate::postgres::wal::{History, Lsn, Run, SEGMENT};

/// How many restored segments the log names in one life of a server, so that it stays short.
const MOST_LOGGED: u64 = 32;

/// The file that recovery would get for `segment`.
pub fn find(cx: &Context, target: &History, segment: Lsn) -> Option<Run> {
    let received = cx.received_files().and_then(|files| files.read(target, segment));
    let archived = cx.archive().and_then(|archive| archive.read(target, segment));
    let run = received.into_iter().chain(archived).max_by_key(|run| run.timeline)?;
    // Each timeline is tried in both places before an older one is.
    let files = &cx.node.files;
    let own = cx.wal.timeline(files.branch, files.written.min(segment + SEGMENT));
    let has_newer = files.written > segment && own > run.timeline && target.end_of(own).is_some();
    (!has_newer).then_some(run)
}

pub fn log_restored(cx: &mut Context, run: Run, segment: Lsn) {
    cx.log(&format!("restored log file \"{}\" from archive", run.timeline.segment_file(segment)));
}

/// Copies into `pg_wal` the segment in which replay stands, and as many more as it replays in a
/// moment. Returns where those end.
pub fn fetch(cx: &mut Context, target: &History, count: &mut u64) -> Option<Lsn> {
    let from = cx.node.control.replayed;
    let run = find(cx, target, from.segment_start())?;
    let end = run.end.min((from + cx.disk().replay_rate / 4 + 1).segment_end()).min(cx.room_ends());
    for number in
        0..(end.segment_end().past(run.from) / SEGMENT).min(MOST_LOGGED.saturating_sub(*count))
    {
        log_restored(cx, run, run.from + number * SEGMENT);
        *count += 1;
    }
    let parting = cx.wal.parting(cx.node.files.branch, run.branch);
    if parting < from {
        cx.log(&format!("record with incorrect prev-link at {from}"));
        return None;
    }
    let files = &mut cx.node.files;
    if end > from && end > files.written.min(parting) {
        files.branch = cx.wal.locate(run.branch, end);
        files.end_at(end);
        cx.node.shared.restored_to = end;
        let commit = cx.wal.commit_between(run.branch, from, end);
        let name = run.timeline.segment_file(end.back(1));
        cx.emit(
            facts::FETCHED
                .at(cx.id)
                .position(end)
                .commit(commit)
                .text(name)
                .shown_if(commit.is_some()),
        );
    }
    (end > from).then_some(end.segment_end())
}
