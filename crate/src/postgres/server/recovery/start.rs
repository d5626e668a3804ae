//! What the startup process does before a server opens: to enter standby mode, to recover from a
//! crash, and to open for writes.

use super::source::WalSource;
use crate::postgres::server::checkpointer::Checkpointer;
use crate::postgres::server::context::Context;
use crate::postgres::server::walsender::WalSenders;
use crate::postgres::server::writer::{self, WalWriter};
use crate::postgres::settings::TargetTimeline;
use crate::postgres::wal::{Content, Index, Lsn, Record, bytes};
use crate::view::Role;

pub const INSUFFICIENT: &str = "recovery aborted because of insufficient parameter settings";

/// Chooses the history to follow and replays to the minimum recovery point, or says why the server
/// cannot start. Mirrors InitWalRecovery.
pub fn enter_standby_mode(cx: &mut Context) -> Result<WalSource, String> {
    let files = &cx.node.files;
    let control = &cx.node.control;
    let consistent = if control.was_primary { files.written } else { control.min_recovery };
    let (path, needed) = control.consistent_at.unwrap_or((files.branch, consistent));
    let own = cx.wal.timeline(path, needed);
    let wanted = match cx.node.settings.target_timeline {
        TargetTimeline::Latest => files.newest_timeline(own),
        TargetTimeline::Current => own,
        TargetTimeline::Numbered(timeline) => timeline,
    };
    let target = (files.history(wanted))
        .ok_or_else(|| format!("recovery target timeline {wanted} does not exist"))?;
    let checkpoint = control.checkpoint;
    if target.timeline_at(checkpoint.start) != cx.wal.timeline(files.branch, checkpoint.end) {
        return Err(format!("requested timeline {wanted} is not a child of this server's history"));
    }
    if target.timeline_at(needed.back(1)) != own {
        return Err(format!(
            "requested timeline {wanted} does not contain minimum recovery point {needed} on timeline {own}"
        ));
    }
    let parameters = cx.wal.last(Index::Parameters, path, needed);
    if let Some(detail) = parameters.and_then(|record| insufficiency(cx, record)) {
        return Err([INSUFFICIENT, &detail].concat());
    }
    // It reads the files of any timeline in the target's history, even past the switch point
    // (XLogFileReadAnyTLI). So a crash gets a standby back behind a fork only once the new
    // timeline's segment has come, which is read in preference.
    let held = &cx.wal.branches[files.branch].history;
    let usable = match target.end_of(held.timeline) {
        Some(_) => files.written,
        None => held.parting(&target).1.max(consistent),
    };
    let files = &mut cx.node.files;
    let overlaid = files.overlaid_from.take().map_or(Lsn::MAX, |from| from.max(consistent));
    files.end_at(files.written.min(usable).min(overlaid));
    files.branch = cx.wal.locate(files.branch, files.written);
    cx.node.control.replayed = consistent;
    cx.node.control.min_recovery = consistent;
    cx.node.control.was_primary = false;
    cx.node.shared.in_recovery = true;
    cx.node.role = Role::Standby;
    cx.log("entering standby mode");
    if cx.node.control.consistent_at.is_none() {
        open_for_reads(cx);
    }
    Ok(WalSource::new(target, cx.node.settings.target_timeline == TargetTimeline::Latest))
}

pub fn open_for_reads(cx: &mut Context) {
    cx.log(&format!("consistent recovery state reached at {}", cx.node.control.replayed));
    cx.log("database system is ready to accept read-only connections");
}

/// The DETAIL, if the primary has raised `max_wal_senders` above this standby's.
pub fn insufficiency(cx: &Context, record: Record) -> Option<String> {
    let Content::MaxWalSenders(theirs) = record.content else { return None };
    let ours = cx.node.shared.fixed.max_wal_senders;
    (ours < theirs).then(|| format!(
        "\nDETAIL:  max_wal_senders = {ours} is a lower setting than on the primary server, where its value was {theirs}."
    ))
}

/// Syncs and replays all WAL that survived, and ends with a checkpoint on the same timeline.
/// Commits that were waiting for a standby are now simply there.
pub fn recover_from_crash(
    cx: &mut Context,
    writer: &mut WalWriter,
    checkpointer: &mut Checkpointer,
    senders: &mut WalSenders,
) -> Result<(), String> {
    let end = cx.node.files.written;
    if end.after(bytes::SHUTDOWN_CHECKPOINT) > cx.room_ends() {
        return Err(cx.no_space_line());
    }
    if cx.wal.branches[cx.node.files.branch].end != end {
        cx.node.files.branch = cx.wal.fork(cx.node.files.branch, end, None);
    }
    let cause = "end-of-recovery immediate wait";
    let checkpoint = checkpointer.immediate(cx, writer, cause, bytes::SHUTDOWN_CHECKPOINT);
    cx.node.files.end_at(checkpoint.end);
    checkpointer.complete(cx, senders, checkpoint.end);
    Ok(())
}

/// The end of a primary's start, and of a promotion.
pub fn open_for_writes(cx: &mut Context, writer: &mut WalWriter, senders: &mut WalSenders) {
    cx.node.role = Role::Primary;
    let content = Content::MaxWalSenders(cx.node.shared.fixed.max_wal_senders);
    let last = cx.wal.last(Index::Parameters, cx.node.files.branch, cx.node.files.inserted);
    if last.is_some_and(|last| last.content != content) {
        let record = writer::insert(cx, bytes::PARAMETER_CHANGE, content);
        cx.wal.add(cx.node.files.branch, Index::Parameters, record);
    }
    cx.node.files.end_at(cx.node.files.inserted);
    cx.log("database system is ready to accept connections");
    writer.schedule_running_xacts(cx);
    senders.wake(cx);
}
