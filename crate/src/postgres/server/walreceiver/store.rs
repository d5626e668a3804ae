//! What a walreceiver puts into `pg_wal`, and how that can fail.

use std::rc::Rc;

use crate::postgres::facts;
use crate::postgres::server::context::Context;
use crate::postgres::wal::{BranchId, History, Lsn, Timeline};

/// Why a walreceiver exits.
pub(super) struct Failure {
    pub(super) line: String,
    /// The part of it that belongs on the stage, if it is more than a lost connection.
    pub(super) notice: Option<String>,
    /// Whether recovery has ended it, over WAL of another history.
    pub(super) is_rival: bool,
}

impl Failure {
    pub(super) fn quiet(line: impl Into<String>) -> Self {
        Self { line: line.into(), notice: None, is_rival: false }
    }

    pub(super) fn told(line: String) -> Self {
        Self { notice: Some(line.clone()), line, is_rival: false }
    }
}

pub(super) fn log_end_of_wal(cx: &mut Context, timeline: Timeline, at: Lsn) {
    cx.log(&format!(
        "replication terminated by primary server\n\
         DETAIL:  End of WAL reached on timeline {timeline} at {at}."
    ));
}

/// Recovery has met a record of another history at the end of its own WAL. Returns the line.
pub(super) fn log_broken_chain(cx: &mut Context) -> String {
    let line = format!("record with incorrect prev-link at {}", cx.node.files.written);
    cx.log(&line);
    line
}

/// Mirrors WalRcvFetchTimeLineHistoryFiles. It fetches them even if it then cannot follow.
pub(super) fn fetch_histories(
    cx: &mut Context,
    first: Timeline,
    last: Timeline,
    theirs: &[Rc<History>],
) -> Result<(), Failure> {
    for timeline in first.through(last) {
        if cx.node.files.history(timeline).is_some() {
            continue;
        }
        cx.log(&format!(
            "fetching timeline history file for timeline {timeline} from primary server"
        ));
        let Some(file) = theirs.iter().rfind(|history| history.timeline == timeline) else {
            let name = timeline.history_file();
            let cause = format!("could not open file \"pg_wal/{name}\": No such file or directory");
            let line = format!(
                "could not receive timeline history file from the primary server: ERROR:  {cause}"
            );
            return Err(Failure { line, notice: Some(cause), is_rival: false });
        };
        cx.node.files.add_history(file.clone());
    }
    Ok(())
}

/// Making a segment file takes a sync, which matters only on a stalled disk. There, this is the
/// file that was written last.
pub(super) fn newest_file(cx: &Context) -> Option<(Timeline, Lsn)> {
    let files = &cx.node.files;
    cx.is_stalled()
        .then(|| (cx.wal.timeline(files.branch, files.written), files.written.segment_end()))
}

/// Returns whether any of it was new. WAL that the standby already holds is never truncated.
pub(super) fn write_wal(cx: &mut Context, branch: BranchId, to: Lsn) -> Result<bool, Failure> {
    let room = cx.room_ends();
    let files = &mut cx.node.files;
    let written = files.written;
    let news = to > written;
    let parting = match cx.wal.parting(files.branch, branch) {
        fork if fork < written && news && cx.wal.are_twins(files.branch, branch, written) => {
            written
        }
        fork => fork,
    };
    let is_new_file = || cx.wal.timeline(branch, to) != cx.wal.timeline(files.branch, written);
    if parting < written.min(to) && (news || is_new_file()) {
        files.overlay = Some((branch, parting.max(cx.node.control.replayed.segment_start())));
    }
    if !news {
        return Ok(false);
    }
    if parting < written {
        // A rival timeline with the same number, or it has replayed past the fork: the bytes do
        // not chain onto its own.
        let notice = log_broken_chain(cx);
        let line = "terminating walreceiver process due to administrator command".into();
        return Err(Failure { line, notice: Some(notice), is_rival: true });
    }
    let end = if to > room { cx.wal.record_boundary(branch, room).max(written) } else { to };
    files.inserted = end;
    files.written = end;
    files.branch = cx.wal.locate(branch, end);
    let commit = cx.wal.commit_between(branch, written, end);
    cx.emit(facts::RECEIVE.at(cx.id).position(end).commit(commit));
    if end < to { Err(Failure::told(cx.no_space_line())) } else { Ok(true) }
}
