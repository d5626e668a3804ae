//! The end of recovery: a new timeline, and a server that takes writes.

use std::rc::Rc;

use super::start::{end_with_checkpoint, open_for_writes};
use super::{Peers, Recovery};
use crate::postgres::facts;
use crate::postgres::server::context::{Context, Fatal, Outcome};
use crate::postgres::server::node::Death;
use crate::postgres::server::writer::{self, WalWriter};
use crate::postgres::settings::ArchiveMode;
use crate::postgres::wal::{Content, History, Run, SEGMENT, bytes};
use crate::view::Role;

impl Recovery {
    /// Promotion overrides a pause and a delay: all that was received is replayed first.
    pub fn promote(&mut self, cx: &mut Context, peers: &mut Peers) -> Outcome {
        self.promoting = true;
        cx.node.shared.replay_paused = false;
        self.source.retry_timer.cancel();
        cx.log("received promote request");
        let at_once = cx.node.control.replayed == cx.node.files.written && !cx.is_stalled();
        cx.emit(facts::PROMOTE.at(cx.id).shown_if(!at_once));
        self.replay(cx, peers)
    }

    /// Nothing asks any other node, so the old primary goes on. Only the archive keeps two from
    /// taking the same number.
    pub(super) fn finish_promotion(&mut self, cx: &mut Context, peers: &mut Peers) -> Outcome {
        let Some(target) = self.source.target.clone() else { return Ok(()) };
        let timeline = cx.newest_timeline(target.timeline).next();
        let switch_point = cx.node.control.replayed;
        let redo_done = format!("redo done at {switch_point}");
        if cx.node.files.overlay.is_some() {
            // It reads its last record once more, and finds the other history's bytes there.
            cx.log(&redo_done);
            let text = format!("record with incorrect prev-link at {switch_point}");
            return Err(Box::new(Fatal { severity: "PANIC", text, death: Death::Failed }));
        }
        let has_target =
            cx.node.control.restore.as_ref().is_some_and(|restore| restore.target.is_some());
        if has_target && !self.is_at_target {
            cx.log(&redo_done);
            let text = "recovery ended before configured recovery target was reached".into();
            return Err(Box::new(Fatal { severity: "FATAL", text, death: Death::Failed }));
        }
        if cx.node.is_inconsistent() {
            cx.log(&redo_done);
            let text = "WAL ends before end of online backup".into();
            return Err(Box::new(Fatal { severity: "FATAL", text, death: Death::Failed }));
        }
        let line = format!("selected new timeline ID: {timeline}");
        if !std::mem::replace(&mut self.has_selected, true) {
            cx.log(&redo_done);
            cx.log(&line);
        }
        // The first thing to be synced is the new timeline's first segment.
        if cx.is_stalled() {
            return Ok(());
        }
        // The target is the parent, even if recovery has ended before that timeline begins.
        let reason = self.stop.take().map(|stop| stop.reason);
        let history = Rc::new(target.child(timeline, switch_point).because(reason));
        if let Some(name) = missing_prepare_file(cx, &history) {
            let text = format!("requested WAL segment pg_wal/{name} has already been removed");
            return Err(Box::new(Fatal { severity: "FATAL", text, death: Death::Failed }));
        }
        let files = &mut cx.node.files;
        // The old timeline's last segment is the one that recovery has open, even if that is a later
        // timeline's file.
        let from = switch_point.segment_start();
        let end = files.written.min(switch_point.segment_end());
        let last = Run {
            timeline: cx.wal.timeline(files.branch, end),
            branch: cx.wal.locate(files.branch, end),
            from,
            end,
        };
        if cx.node.shared.fixed.archive_mode != ArchiveMode::Off {
            files.ready.histories.push(history.clone());
            // Its old primary may yet finish it, so it must not take that name. One that came whole,
            // or from the archive, is marked as done.
            let is_done = end == from + SEGMENT || self.source.fetched_to >= switch_point;
            if from < switch_point && !is_done {
                files.ready.partials.push(last);
            }
            cx.node.shared.archiver_woken = true;
        }
        files.end_at(switch_point);
        files.finished = from;
        files.add_history(history.clone());
        files.branch = cx.wal.fork(files.branch, switch_point, Some(history));
        cx.node.control.was_primary = true;
        cx.node.control.standby_signal = false;
        cx.node.upstream = None;
        cx.node.follows_archive = false;
        cx.node.control.restore = None;
        cx.node.notice = None;
        cx.node.shared.in_recovery = false;
        let is_promotion = std::mem::take(self).promoting;
        *peers.writer = WalWriter::new(cx.now());
        peers.queries.tend(cx);
        cx.log("archive recovery complete");
        cx.emit(facts::FORK.at(cx.id).position(switch_point).text(line).shown());
        // Nobody is waiting for a restore that ends by itself, so it makes its checkpoint first.
        if is_promotion {
            writer::insert(cx, bytes::END_OF_RECOVERY, Content::Bulk);
        } else {
            end_with_checkpoint(cx, peers.writer, peers.checkpointer, peers.senders);
        }
        // A shutdown that came too late to stop the promotion now stops the new primary.
        if cx.node.role == Role::Stopping {
            return Ok(());
        }
        open_for_writes(cx, peers.writer, peers.senders);
        if is_promotion { peers.checkpointer.begin(cx, peers.writer, "force") } else { Ok(()) }
    }
}

/// The end of recovery reads each open PREPARE again, unless a restartpoint has saved it. It goes by
/// the new history for the file's name, though replay may have made do with an older timeline's.
fn missing_prepare_file(cx: &Context, history: &History) -> Option<String> {
    let (files, control) = (&cx.node.files, &cx.node.control);
    let open = cx.wal.open_prepares(files.branch, control.replayed);
    open.filter(|prepare| prepare.end > control.checkpoint.redo()).find_map(|prepare| {
        let end = prepare.end.segment_end();
        let named = history.timeline_at(end.back(1));
        let held = cx.wal.timeline(files.branch, end.min(files.written));
        (held < named && named < history.timeline).then(|| named.segment_file(end.back(1)))
    })
}
