//! What a walsender does for waiting commits when its standby has replied.

use std::rc::Rc;

use super::state::{SenderState, WalSender};
use crate::postgres::facts;
use crate::postgres::server::context::Context;
use crate::postgres::server::procs::Procs;
use crate::postgres::syncrep::policy::{Kept, Sender};
use crate::postgres::syncrep::{Method, Mode, Queue, StandbyNames};
use crate::postgres::wal::Lsn;
use crate::view::{Candidate, QueueWalk, Release};

/// How many of the commits that one reply wakes are named.
const MOST_COMMITS: usize = 8;

/// `at` is the index of the walsender that has just had a reply. While a stretch is run again with
/// recording on, what it found and changed is noted, for the views of the server's inside.
pub fn on_reply(cx: &mut Context, senders: &mut [WalSender], at: usize, procs: &mut Procs) {
    let Some(names) = cx.node.settings.standby_names.clone() else { return };
    let is_noted = cx.sim.trace.recording && !cx.node.shared.in_recovery;
    let before = is_noted.then(|| procs.syncrep.queues.clone());
    release_waiters(cx, &names, senders, at, procs);
    if let Some(before) = before {
        let kept = Kept::among(&names, senders);
        let walk = |mode| queue_walk(mode, senders, kept, &before[mode], procs);
        cx.clients.workings.releases.push(Release {
            time: cx.now() as f64,
            quorum: names.method == Method::Quorum,
            needed: names.num_sync,
            senders: senders.iter().map(|sender| candidate(sender, kept.has(sender))).collect(),
            replier: at,
            queues: Mode::ALL.map(walk).into(),
        });
    }
}

/// Mirrors SyncRepReleaseWaiters.
fn release_waiters(
    cx: &mut Context,
    names: &StandbyNames,
    senders: &mut [WalSender],
    at: usize,
    procs: &mut Procs,
) {
    let kept = Kept::among(names, senders);
    let is_kept = kept.has(&senders[at]);
    let announce = std::mem::replace(&mut senders[at].announce_next_takeover, !is_kept);
    if !is_kept {
        return;
    }
    let WalSender { standby, priority, application_name: ref name, .. } = senders[at];
    if announce {
        let line = match names.method {
            Method::Priority => {
                format!("standby \"{name}\" is now a synchronous standby with priority {priority}")
            }
            Method::Quorum => {
                format!("standby \"{name}\" is now a candidate for quorum synchronous standby")
            }
        };
        cx.log(&line);
        cx.emit(facts::TAKEOVER.at(cx.id).peer(standby).text(line).shown());
    }
    let reply = cx.sim.trace.cause();
    for mode in Mode::ALL {
        let queue = &mut procs.syncrep.queues[mode];
        let Some(lsn) = kept.confirmed(senders, names.num_sync, mode, queue.released()) else {
            continue;
        };
        queue.raise(lsn);
        procs.syncrep.misled_by[mode] = misleader(names, senders, kept, mode, lsn);
        debug_assert!(is_confirmed(names, senders, mode, lsn), "released ahead of the policy");
        cx.sim.trace.resume(reply);
        cx.emit(facts::CURSOR.at(cx.id).peer(standby).position(lsn).word(mode.word()));
        #[cfg(test)]
        let lsn = if crate::postgres::syncrep::WAKES_WHOLE_QUEUE.get() { Lsn::MAX } else { lsn };
        procs.wake_queue(cx, mode, lsn, Some(standby));
    }
}

/// The name of a standby on another history, if too few of the others have reported `lsn`.
fn misleader(
    names: &StandbyNames,
    senders: &[WalSender],
    kept: Kept,
    mode: Mode,
    lsn: Lsn,
) -> Option<Rc<str>> {
    let counts = |sender: &&WalSender| sender.reported[mode] >= lsn && kept.has(*sender);
    let astray = senders.iter().filter(|sender| sender.is_astray).find(counts)?;
    let honest = senders.iter().filter(|sender| !sender.is_astray).filter(counts);
    (honest.count() < names.num_sync as usize).then(|| astray.application_name.clone())
}

/// The promise behind a cursor, put without the policy's own arithmetic.
fn is_confirmed(names: &StandbyNames, senders: &[WalSender], mode: Mode, lsn: Lsn) -> bool {
    let listed = senders.iter().filter(|sender| sender.priority > 0);
    listed.filter(|sender| sender.reported[mode] >= lsn).count() >= names.num_sync as usize
}

fn candidate(sender: &WalSender, is_kept: bool) -> Candidate {
    Candidate {
        node: sender.standby,
        priority: sender.priority,
        verdict: match sender.state {
            _ if is_kept => "kept",
            _ if sender.is_candidate() => "spare",
            SenderState::Startup | SenderState::Catchup => "not_streaming",
            _ if sender.priority == 0 => "unlisted",
            _ => "no_flush",
        },
        reported: sender.reported.map(|lsn| lsn.to_string()).into(),
        actual: Vec::new(),
    }
}

fn queue_walk(
    mode: Mode,
    senders: &[WalSender],
    kept: Kept,
    before: &Queue,
    procs: &Procs,
) -> QueueWalk {
    let after = &procs.syncrep.queues[mode];
    let reported = |at: usize| senders[at].reported[mode];
    let mut column = Vec::new();
    for at in (0..senders.len()).filter(|at| kept.has(&senders[*at])) {
        column.insert(column.partition_point(|other| reported(*other) >= reported(at)), at);
    }
    let woken = before.waiters.len() - after.waiters.len();
    let commits = before.waiters.iter().take(woken).filter_map(|(_, id)| procs[*id].commit());
    QueueWalk {
        mode: mode.word(),
        column,
        cursor_before: before.released().to_string(),
        cursor_after: after.released().to_string(),
        woken,
        commits: commits.take(MOST_COMMITS).collect(),
        stop: after.waiters.front().map(|head| head.0.to_string()),
    }
}
