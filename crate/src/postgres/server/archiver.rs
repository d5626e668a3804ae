//! The archiver, and `archive_timeout`. Mirrors `pgarch.c`.
//!
//! It copies only finished files, in order, and never passes over one that fails. Nothing waits for
//! it but the removal of old WAL, so a broken archive shows as a disk that fills. A copy takes no
//! time here.

use std::rc::Rc;

use derive_where::derive_where;

use super::context::Context;
use crate::kernel::{MINUTE, MS, SECOND, Time, Timer};
use crate::postgres::event::Alarm;
use crate::postgres::facts;
use crate::postgres::settings::Number;
use crate::postgres::wal::{Run, SEGMENT, Shelf};
use crate::view::Role;

/// NUM_ARCHIVE_RETRIES, and PGARCH_AUTOWAKE_INTERVAL.
const TRIES: u8 = 3;
const NAP: Time = MINUTE;
/// Only a checkpoint notices this. One that comes right after a switch, as a backup's and a
/// shutdown's do, finds that segment still waiting, and so keeps it.
const COPY_TIME: Time = 100 * MS;

/// A count of `pg_stat_archiver`, with the last file that it counts and when that was.
#[derive(Clone, Default)]
pub struct Tally {
    pub count: u64,
    pub last: Option<(Rc<str>, Time)>,
}

#[derive(Clone, Default)]
#[derive_where(Hash)]
pub struct Archiver {
    #[derive_where(skip)]
    pub archived: Tally,
    #[derive_where(skip)]
    pub failed: Tally,
    /// Why its last try failed: `unreachable`, `clash` or `unconfigured`.
    pub trouble: Option<&'static str>,
    /// How often the file at hand has failed in this round. Between those tries it is deaf.
    tries: u8,
    woken: bool,
    is_descheduled: bool,
    /// Whether a shutdown has asked for its last round.
    finishing: bool,
    pub timer: Timer,

    /// `archive_timeout` as it last read it, and what that counts from.
    timeout: Time,
    last_switch: Time,
    pub switch_timer: Timer,
}

// Copying.
impl Archiver {
    pub fn new(cx: &Context) -> Self {
        Self {
            timeout: cx.setting(Number::ArchiveTimeout),
            last_switch: cx.now(),
            ..Self::default()
        }
    }

    /// Takes note of what the other processes have finished or written.
    #[inline]
    pub fn tend(&mut self, cx: &mut Context) {
        let files = &cx.node.files;
        if files.flushed.segment_start() != files.finished || cx.node.shared.archiver_woken {
            self.note_finished(cx);
        }
        if let Some(due) = self.next_switch(cx) {
            cx.arm(&mut self.switch_timer, Alarm::ArchiveTimeout, due);
        }
    }

    /// Mirrors XLogArchiveNotify.
    #[cold]
    fn note_finished(&mut self, cx: &mut Context) {
        let end = cx.node.files.flushed.segment_start();
        let from = std::mem::replace(&mut cx.node.files.finished, end);
        cx.node.shared.archiver_woken = false;
        self.last_switch = cx.now();
        self.switch_timer.cancel();
        if cx.node.is_archiving() {
            if from < end {
                cx.node.shared.being_archived = (end.back(SEGMENT), cx.now() + COPY_TIME);
            }
            for run in Shelf::runs_of(cx.wal, cx.node.files.branch, from, end, false) {
                cx.node.files.ready.store(cx.wal, run);
            }
            self.wake(cx);
        }
    }

    pub fn wake(&mut self, cx: &mut Context) {
        if self.tries > 0 || self.is_descheduled { self.woken = true } else { self.run(cx) }
    }

    /// Takes the CPU from it, or gives it back.
    pub fn deschedule(&mut self, cx: &mut Context, is_descheduled: bool) {
        self.is_descheduled = is_descheduled;
        if std::mem::take(&mut self.woken) {
            self.wake(cx);
        }
    }

    /// Copies all that is ready, up to the first file that fails.
    pub fn run(&mut self, cx: &mut Context) {
        if !cx.node.is_archiving() || cx.node.files.ready.is_empty() {
            self.tries = 0;
            return;
        }
        let cause = cx.sim.trace.cause();
        self.timer.cancel();
        let mut nap = NAP;
        if !cx.has_archive() {
            self.trouble = Some("unconfigured");
            return cx
                .report("WARNING", "\"archive_mode\" enabled, yet archiving is not configured");
        }
        while !cx.node.files.ready.is_empty() {
            if let Err(name) = self.copy_next(cx) {
                nap = self.fail(cx, name);
                break;
            }
            (self.tries, self.trouble) = (0, None);
        }
        if self.trouble.is_some() {
            cx.arm(&mut self.timer, Alarm::Archiver, cx.now() + nap);
        }
        cx.sim.trace.resume(cause);
    }

    /// History files go first, and the others by their names. The error is the name that failed.
    fn copy_next(&mut self, cx: &mut Context) -> Result<(), String> {
        let ready = &cx.node.files.ready;
        if let Some(history) = ready.histories.first().cloned() {
            let name = history.timeline.history_file();
            match cx
                .archive_mut()
                .map(|(archive, _)| (archive.history(history.timeline).cloned(), archive))
            {
                Some((None, archive)) => archive.histories.push(history),
                Some((Some(held), _)) if held == history => {}
                _ => return Err(name),
            }
            cx.node.files.ready.histories.remove(0);
            self.count(cx, "history", name, None);
            return Ok(());
        }
        let order = |run: &Run| (run.timeline, run.from);
        let whole = ready.runs.first().copied();
        if let Some(run) = ready
            .partials
            .first()
            .copied()
            .filter(|run| whole.is_none_or(|whole| order(run) < order(&whole)))
        {
            let name = run.timeline.segment_file(run.from) + ".partial";
            let Some((archive, wal)) = cx.archive_mut() else { return Err(name) };
            match archive.partials.iter().find(|held| order(held) == order(&run)) {
                None => archive.partials.push(run),
                Some(held)
                    if held.end == run.end && wal.parting(held.branch, run.branch) >= run.end => {}
                Some(_) => return Err(name),
            }
            cx.node.files.ready.partials.remove(0);
            self.count(cx, "partial", name, Some(run));
            return Ok(());
        }
        let Some(run) = whole else { return Ok(()) };
        let end = cx.archive_mut().map_or(run.from, |(archive, wal)| archive.store(wal, run));
        if end == run.from {
            return Err(run.timeline.segment_file(end));
        }
        let runs = &mut cx.node.files.ready.runs;
        runs[0].from = end;
        runs.retain(|run| run.from < run.end);
        self.count(cx, "segment", run.timeline.segment_file(end.back(1)), Some(Run { end, ..run }));
        Ok(())
    }

    /// Segments with no named commit go by unseen, or a `load` would be nothing else.
    fn count(&mut self, cx: &mut Context, word: &'static str, name: String, run: Option<Run>) {
        let name = Rc::<str>::from(name);
        self.archived.count += run.map_or(1, Run::segments);
        self.archived.last = Some((name.clone(), cx.now()));
        let commit = run.and_then(|run| cx.wal.commit_between(run.branch, run.from, run.end));
        let is_news = word != "segment" || commit.is_some() || self.trouble.is_some();
        cx.emit(facts::ARCHIVED.at(cx.id).commit(commit).word(word).text(name).shown_if(is_news));
    }

    /// Returns how long it sleeps.
    fn fail(&mut self, cx: &mut Context, name: String) -> Time {
        let word = if cx.archive().is_some() { "clash" } else { "unreachable" };
        let is_news = self.trouble.replace(word) != Some(word);
        cx.log("archive command failed with exit code 1");
        cx.emit(facts::ARCHIVE_FAILED.at(cx.id).word(word).text(name.as_str()).shown_if(is_news));
        self.failed.count += 1;
        self.failed.last = Some((name.as_str().into(), cx.now()));
        self.tries = (self.tries + 1) % TRIES;
        if self.tries > 0 {
            return SECOND;
        }
        let line = format!(
            "archiving write-ahead log file \"{name}\" failed too many times, will try again later"
        );
        cx.report("WARNING", &line);
        if std::mem::take(&mut self.woken) { self.fail(cx, name) } else { NAP }
    }

    /// The last step of a shutdown is one more round. Returns whether that is over.
    pub fn finish(&mut self, cx: &mut Context) -> bool {
        if !std::mem::replace(&mut self.finishing, true) {
            self.wake(cx);
        }
        self.tries == 0
    }

    /// Whether it holds up a shutdown.
    pub fn is_finishing(&self) -> bool {
        self.finishing && self.tries > 0
    }
}

// `archive_timeout`. On a real server the checkpointer sees to it, in CheckArchiveTimeout.
impl Archiver {
    /// With nothing written the timer starts over, and those rounds are counted, not run.
    fn next_switch(&mut self, cx: &Context) -> Option<Time> {
        if self.timeout == 0 || self.switch_timer.is_armed() || !has_news(cx) {
            return None;
        }
        self.skip_idle_rounds(cx.now());
        Some(self.last_switch + self.timeout)
    }

    fn skip_idle_rounds(&mut self, now: Time) {
        if let Some(rest) = (now - self.last_switch).checked_rem(self.timeout) {
            self.last_switch = now - rest;
        }
    }

    /// When the open segment will be finished, and the whole of the timeout.
    pub fn switch_due(&self) -> Option<(Time, Time)> {
        self.switch_timer.is_armed().then_some((self.last_switch + self.timeout, self.timeout))
    }

    /// The timeout has run out. Returns whether the segment is to be finished.
    pub fn times_out(&mut self, cx: &Context) -> bool {
        self.last_switch = cx.now();
        has_news(cx)
    }

    pub fn reload(&mut self, cx: &mut Context) {
        if !self.switch_timer.is_armed() {
            self.skip_idle_rounds(cx.now());
        }
        self.switch_timer.cancel();
        self.timeout = cx.setting(Number::ArchiveTimeout);
        if self.timeout > 0 && self.last_switch + self.timeout <= cx.now() {
            cx.arm(&mut self.switch_timer, Alarm::ArchiveTimeout, cx.now());
        }
        self.wake(cx);
    }
}

/// Whether the open segment holds more than the background writer's records.
fn has_news(cx: &Context) -> bool {
    cx.node.role == Role::Primary
        && cx.node.shared.important > cx.node.files.inserted.segment_start()
}
