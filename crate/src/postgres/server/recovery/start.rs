//! What the startup process does before a server opens: to enter standby mode, to recover from a
//! crash, and to open for writes.

use super::fetch;
use super::source::{WalSource, can_restore};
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
    if !cx.node.control.standby_signal && !can_restore(cx) {
        return Err("must specify \"restore_command\" when standby mode is not enabled".into());
    }
    let files = &cx.node.files;
    let control = &cx.node.control;
    let consistent = if control.was_primary { files.written } else { control.min_recovery };
    let (path, needed) = control.consistent_at.unwrap_or((files.branch, consistent));
    let own = cx.wal.timeline(path, needed);
    let wanted = match cx.node.settings.target_timeline {
        TargetTimeline::Latest => cx.newest_timeline(own),
        TargetTimeline::Current => own,
        TargetTimeline::Numbered(timeline) => timeline,
    };
    let target = (cx.find_history(wanted))
        .ok_or_else(|| format!("recovery target timeline {wanted} does not exist"))?;
    // A backup's WAL goes on past its consistent point, and a copy leaves that for a fork.
    let spare = control.whole_from.filter(|_| !control.was_primary).unwrap_or(consistent);
    let fork = target.followed_to(own).filter(|fork| (spare..consistent).contains(fork));
    let (consistent, needed) = fork.map_or((consistent, needed), |fork| (fork, fork));
    let checkpoint = control.checkpoint;
    if let Some((other, from)) = files.overlay
        && from < checkpoint.end
        && cx.wal.last(Index::Checkpoints, other, checkpoint.end).map(|its| its.end)
            != Some(checkpoint.end)
    {
        return Err(format!("could not locate a valid checkpoint record at {}", checkpoint.start));
    }
    if target.timeline_at(checkpoint.start) != cx.wal.timeline(files.branch, checkpoint.end) {
        return Err(format!("requested timeline {wanted} is not a child of this server's history"));
    }
    // A primary that has crashed has no such point yet. It first replays all of its own WAL.
    let has_crashed = control.was_primary && !control.clean && cx.has_archive();
    if target.timeline_at(needed.back(1)) != own && !has_crashed {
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
    let overlaid = files.overlay.take().map_or(Lsn::MAX, |(_, from)| from.max(consistent));
    files.end_at(files.written.min(usable).min(overlaid));
    files.branch = cx.wal.locate(files.branch, files.written);
    cx.node.control.replayed = consistent;
    cx.node.control.min_recovery = consistent;
    cx.node.control.was_primary = false;
    cx.node.shared.in_recovery = true;
    cx.node.role = Role::Standby;
    cx.keep_histories(own, wanted);
    let restore = cx.node.control.restore.as_ref();
    cx.log(match restore.map(|restore| &restore.target) {
        None => "entering standby mode",
        Some(None) => "starting archive recovery",
        Some(Some(_)) => "starting point-in-time recovery",
    });
    let first = checkpoint.redo().segment_start();
    if let Some(run) = fetch::find(cx, &target, first) {
        fetch::log_restored(cx, run, first);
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
    // A copy may stand at the very end of a branch that its source is still writing.
    if !cx.node.control.was_primary || cx.wal.branches[cx.node.files.branch].end != end {
        cx.node.files.branch = cx.wal.fork(cx.node.files.branch, end, None);
    }
    end_with_checkpoint(cx, writer, checkpointer, senders);
    Ok(())
}

pub fn end_with_checkpoint(
    cx: &mut Context,
    writer: &mut WalWriter,
    checkpointer: &mut Checkpointer,
    senders: &mut WalSenders,
) {
    let cause = "end-of-recovery immediate wait";
    let checkpoint = checkpointer.immediate(cx, writer, cause, bytes::SHUTDOWN_CHECKPOINT);
    cx.node.files.end_at(checkpoint.end);
    checkpointer.complete(cx, senders, checkpoint.end);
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
