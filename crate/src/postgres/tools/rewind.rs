//! `pg_rewind`.

use super::target;
use crate::kernel::NodeId;
use crate::postgres::cluster::Cluster;
use crate::postgres::facts;
use crate::postgres::server::{Control, Node};
use crate::postgres::wal::{Index, Lsn, Record, Wal, WalFiles};

pub fn rewind(cluster: &mut Cluster, target: NodeId, source: NodeId) -> Result<(), String> {
    target::check(cluster, target, source)?;
    // It can fail after it has recovered the target, and a refusal must change nothing.
    let mut attempt = cluster.clone();
    run(&mut attempt, target, source)?;
    *cluster = attempt;
    Ok(())
}

fn run(cluster: &mut Cluster, target: NodeId, source: NodeId) -> Result<(), String> {
    let Control { clean, copied, .. } = cluster.node(target).control;
    if copied || !clean {
        cluster.postmaster(target).run_single_user()?;
    }
    let wal = &cluster.wal;
    let ours = cluster.node(target);
    let theirs = cluster.node(source);
    let our_end =
        if ours.control.was_primary { ours.files.written } else { ours.control.min_recovery };
    let their_end =
        if theirs.control.was_primary { theirs.files.flushed } else { theirs.control.replayed };
    let our_history = wal.history(ours.files.branch, our_end);
    let their_history = wal.history(theirs.files.branch, their_end);
    let (timeline, fork) = our_history.parting(their_history);
    let fact = facts::REWIND.at(target).peer(source).shown();
    let diverged = format!("servers diverged at WAL location {fork} on timeline {timeline}");
    let same = our_history.timeline == their_history.timeline;
    if same || our_end <= fork {
        let cause = ours.outage.0;
        let reason =
            if same { "source and target cluster are on the same timeline" } else { &diverged };
        print(cluster, target, &[reason, "no rewind required"]);
        cluster.sim.emit(fact.word("needless").text("no rewind required"));
        target::make_standby_of(cluster, target, source, cause);
        return Ok(());
    }
    let checkpoint = last_common_checkpoint(wal, ours, fork)?;
    let missing = theirs.files.retained > fork.segment_start();
    let files = WalFiles {
        missing_segment: missing.then(|| their_history.timeline_at(fork).segment_file(fork).into()),
        histories: theirs.files.histories.clone(),
        ..WalFiles::new(
            wal.locate(theirs.files.branch, their_end),
            checkpoint.redo().min(theirs.files.retained),
            their_end,
        )
    };
    let rewinding = format!(
        "rewinding from last common checkpoint at {} on timeline {}",
        checkpoint.start,
        wal.timeline(ours.files.branch, checkpoint.end)
    );
    cluster.servers[target].node.replace_data(files, Control::copied(checkpoint, their_end));
    print(cluster, target, &[&diverged, &rewinding]);
    cluster.sim.emit(fact.word("rewound").position(fork).text(diverged.as_str()));
    target::make_standby_of(cluster, target, source, "rewound");
    cluster.servers[target].node.notice = Some(diverged.into());
    Ok(())
}

/// It reads the target's own WAL back to there, to learn which pages have changed.
fn last_common_checkpoint(wal: &Wal, target: &Node, fork: Lsn) -> Result<Record, String> {
    let retained = target.files.retained;
    let common = wal.last(Index::Checkpoints, target.files.branch, fork);
    common.filter(|record| record.start >= retained).ok_or_else(|| {
        let at = common.map_or(fork, |record| record.start).max(retained.back(8).min(fork));
        format!("could not find previous WAL record at {at}")
    })
}

/// Its output goes to the target's log.
fn print(cluster: &mut Cluster, target: NodeId, lines: &[&str]) {
    for line in lines {
        cluster.servers[target].node.log.write(cluster.sim.now(), "pg_rewind", line);
    }
}
