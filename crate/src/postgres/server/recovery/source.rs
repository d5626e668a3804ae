//! Where recovery gets its WAL: from the archive, else from the node's own files, and then from the
//! stream. Mirrors WaitForWALToBecomeAvailable.
//!
//! Only here is a walreceiver ever started, and only when replay has run out of WAL. So a standby
//! that is paused, delayed or slow stays away once it has lost its connection.

use std::rc::Rc;

use super::fetch::{fetch, find};
use crate::kernel::{Time, Timer};
use crate::postgres::event::Alarm;
use crate::postgres::facts;
use crate::postgres::server::context::Context;
use crate::postgres::server::walreceiver::Stream;
use crate::postgres::server::writer::WalWriter;
use crate::postgres::settings::Number;
use crate::postgres::wal::{History, Lsn, SEGMENT, Timeline};

/// PostgreSQL's XLogSource.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Source {
    /// The archive and `pg_wal`, in that order for each segment.
    #[default]
    Files,
    Stream,
}

/// What comes of asking for more WAL.
#[derive(PartialEq, Eq)]
pub enum Supply {
    /// Recovery is woken when there is more.
    Awaited,
    /// It is to look at the archive once more.
    Again,
    /// There will be no more, so recovery ends.
    Ended,
}

#[derive(Clone, Default, Hash)]
pub struct WalSource {
    /// The history that recovery means to replay.
    pub target: Option<Rc<History>>,
    follows_latest: bool,
    current: Source,
    /// Whether the upstream has been told that all is replayed.
    idle_reported: bool,
    last_failure: Option<Time>,
    pub retry_timer: Timer,
    /// The end of the segments that it has asked the archive for, since it last turned to it.
    opened_to: Lsn,
    /// The end of those that it got, and how many it has logged.
    pub fetched_to: Lsn,
    fetches: u64,
    /// When it last had no backlog, from which a conflict's delay counts: XLogReceiptTime.
    receipt_time: Time,
    /// How far the walreceiver had flushed when recovery last asked.
    known_to: Lsn,
    /// The timeline that it last asked a stream for. It takes no file of an older one: curFileTLI.
    asked_timeline: Timeline,
}

impl WalSource {
    pub fn new(target: Rc<History>, follows_latest: bool) -> Self {
        Self { target: Some(target), follows_latest, ..Self::default() }
    }

    /// How far recovery may read. Streamed WAL counts once it is on disk.
    pub fn readable_end(&mut self, cx: &mut Context, writer: &WalWriter) -> Lsn {
        let from = cx.node.control.replayed;
        if self.wants_file(cx) && !writer.is_syncing() && !self.hangs(cx) {
            let target = self.target.clone().filter(|_| self.finds_file(cx));
            let fetched = target.and_then(|target| fetch(cx, &target, &mut self.fetches));
            self.opened_to = fetched.unwrap_or(from.segment_start() + SEGMENT);
            self.fetched_to = fetched.unwrap_or(Lsn::INVALID).max(self.fetched_to);
            self.receipt_time = cx.now();
        }
        let flushed = cx.node.files.flushed;
        if self.current == Source::Files && can_restore(cx) {
            return flushed.min(self.opened_to);
        }
        if (self.known_to..flushed).contains(&from) {
            self.known_to = flushed;
            if self.current == Source::Files || cx.node.shared.latest_batch <= from {
                self.receipt_time = cx.now();
            }
        }
        flushed
    }

    /// A restore that is at its target when it opens has still read that segment, from the archive
    /// if it is there.
    pub fn note_last_segment(&mut self, cx: &Context) {
        if self.finds_file(cx) {
            self.fetched_to = cx.node.control.replayed.segment_end();
        }
    }

    fn wants_file(&self, cx: &Context) -> bool {
        self.current == Source::Files
            && cx.node.control.replayed >= self.opened_to
            && can_restore(cx)
    }

    /// A file from the archive is synced before it is read.
    pub fn hangs(&self, cx: &Context) -> bool {
        cx.is_stalled() && self.wants_file(cx) && self.finds_file(cx)
    }

    fn finds_file(&self, cx: &Context) -> bool {
        let segment = cx.node.control.replayed.segment_start();
        let file = self.target.as_ref().and_then(|target| find(cx, target, segment));
        file.is_some_and(|run| run.timeline >= self.asked_timeline)
    }

    fn turn_to_files(&mut self) {
        if std::mem::take(&mut self.current) == Source::Stream {
            self.opened_to = Lsn::INVALID;
        }
    }

    /// Until when replay may wait for queries, and the whole delay. Mirrors GetStandbyLimitTime.
    pub fn patience(&self, cx: &Context) -> (Time, Time) {
        let streams = self.current == Source::Stream;
        let delay = cx.setting(if streams { Number::StreamingDelay } else { Number::ArchiveDelay });
        (self.receipt_time.saturating_add(delay), delay)
    }

    /// Recovery has applied some more.
    pub fn note_replay(&mut self) {
        self.idle_reported = false;
    }

    /// Recovery has read all that there is. With `promoting` it asks for no more.
    pub fn wait_for_wal(
        &mut self,
        cx: &mut Context,
        stream: &mut Stream,
        writer: &WalWriter,
        promoting: bool,
    ) -> Supply {
        if promoting || stream.is_outdated(cx) {
            // Giving up the stream includes a look for a newer timeline, even on the way to promotion.
            if self.follows_latest && stream.receiver.is_some() {
                self.rescan_timelines(cx, stream);
            }
            if !self.retry_timer.is_armed() {
                self.turn_to_files();
            }
            stream.stop(cx, writer);
        }
        if stream.is_active() {
            // This is why an interval of 0 does not hang commits.
            if !std::mem::replace(&mut self.idle_reported, true) {
                stream.force_reply();
            }
            stream.reply_if_due(cx, writer);
            return Supply::Awaited;
        }
        if writer.is_syncing() {
            return Supply::Awaited;
        }
        skip_padding(cx);
        match self.current {
            _ if self.hangs(cx) => return Supply::Awaited,
            _ if self.wants_file(cx) => return Supply::Again,
            // A restore never streams.
            _ if promoting || !cx.node.control.standby_signal => return Supply::Ended,
            _ if self.retry_timer.is_armed() => {}
            Source::Files => self.request_stream(cx, stream),
            Source::Stream => self.stream_failed(cx, stream),
        }
        if self.wants_file(cx) { Supply::Again } else { Supply::Awaited }
    }

    /// Tries are counted from the previous failure, so the first after a long connection is at once.
    fn stream_failed(&mut self, cx: &mut Context, stream: &mut Stream) {
        if self.follows_latest && self.rescan_timelines(cx, stream) {
            return self.retry(cx, stream);
        }
        let now = cx.now();
        let interval = cx.setting(Number::RetryInterval);
        let due = self.last_failure.map_or(now, |failure| now.max(failure + interval));
        self.last_failure = Some(due);
        stream.failures = stream.failures.saturating_add(1);
        if due > now {
            cx.log(&format!("waiting for WAL to become available at {}", cx.node.control.replayed));
        }
        cx.arm(&mut self.retry_timer, Alarm::Retry, due);
    }

    /// Each round begins with the archive, which recovery reads when it next runs.
    pub fn retry(&mut self, cx: &mut Context, stream: &mut Stream) {
        if can_restore(cx) { self.turn_to_files() } else { self.request_stream(cx, stream) }
    }

    fn request_stream(&mut self, cx: &mut Context, stream: &mut Stream) {
        if cx.node.shared.replay_paused || (cx.node.upstream.is_none() && !can_restore(cx)) {
            return self.turn_to_files();
        }
        self.current = Source::Stream;
        if cx.node.upstream.is_none() {
            return self.stream_failed(cx, stream);
        }
        if let Some((upstream, target)) = cx.node.upstream.zip(self.target.as_ref()) {
            // A restart that a reload asked for is dropped here, as if a new walreceiver were about
            // to start. So one that waits at a fork stays with its old upstream, whatever `follow`
            // says.
            self.asked_timeline = target.timeline_at(cx.node.control.replayed);
            if !stream.request(cx, upstream, self.asked_timeline) {
                self.stream_failed(cx, stream);
            }
        }
    }

    /// A reload ends the sleep between tries.
    pub fn reload(&mut self, cx: &mut Context, stream: &mut Stream) {
        if self.retry_timer.is_armed() {
            self.retry_timer.cancel();
            self.last_failure = Some(cx.now());
            self.retry(cx, stream);
        }
    }

    /// Mirrors rescanLatestTimeLine. Returns whether it has a new target.
    fn rescan_timelines(&mut self, cx: &mut Context, stream: &Stream) -> bool {
        let Some(old) = self.target.as_ref().map(|target| target.timeline) else { return false };
        let new = cx.newest_timeline(old);
        let Some(history) = cx.find_history(new).filter(|_| new != old) else { return false };
        cx.keep_histories(new, new);
        let own = cx.own_timeline();
        let replayed = cx.node.control.replayed;
        let refusal = match history.end_of(old) {
            None => format!("new timeline {new} is not a child of database system timeline {own}"),
            Some(end) if end < replayed => format!(
                "new timeline {new} forked off current database system timeline {own} before current recovery point {replayed}"
            ),
            Some(end) => {
                self.target = Some(history);
                cx.keep_histories(old.next(), new);
                let line = format!("new target timeline is {new}");
                cx.log(&line);
                cx.emit(facts::CROSSED.at(cx.id).position(end).text(line).shown());
                return true;
            }
        };
        cx.log(&refusal);
        stream.give_notice(cx, &refusal);
        false
    }
}

/// Whether it has a `restore_command`.
pub fn can_restore(cx: &Context) -> bool {
    cx.has_archive() || cx.received_files().is_some()
}

/// After a switch the next record is in the next segment, whether or not the padding has come.
fn skip_padding(cx: &mut Context) {
    if let Some(end) = cx.wal.end_of_padding(cx.node.files.branch, cx.node.control.replayed) {
        cx.node.files.end_at(end);
        cx.node.control.replayed = end;
    }
}
