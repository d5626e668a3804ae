//! `pg_basebackup` and `pg_rewind`. They run outside any server, see two nodes, and take no time.

use super::lsn::{Lsn, SEGMENT, bytes, segment_name, segment_start};
use super::node::{DataDirectory, Memory};
use super::server::Server;
use super::wal::{Content, Index};
use super::{Cluster, facts};
use crate::kernel::NodeId;
use crate::scenario::format_lsn;
use crate::view::Role;

impl Server<'_> {
    /// A copy of this server's data, as a standby starts from it.
    pub fn base_backup(&mut self) -> DataDirectory {
        if self.node.data.was_primary {
            self.write_backup_records();
        }
        let (data, end) = (&self.node.data, self.node.applied());
        let checkpoint =
            self.wal.last(Index::Checkpoints, data.branch, end).unwrap_or(data.checkpoint);
        let history = data.history(self.own_timeline()).filter(|history| history.timeline > 1);
        DataDirectory {
            histories: history.into_iter().collect(),
            ..DataDirectory::copy(self.wal.locate(data.branch, end), checkpoint, end)
        }
    }

    /// A new segment, a checkpoint, and a new segment again.
    fn write_backup_records(&mut self) {
        let start = self.node.data.inserted;
        self.extend(start.next_multiple_of(SEGMENT), Content::Backup);
        let checkpoint = self.immediate_checkpoint("immediate force wait", bytes::CHECKPOINT);
        let mut record = self.extend(checkpoint.end.next_multiple_of(SEGMENT), Content::Backup);
        record.start = start;
        if !self.network.instant {
            self.wal.add(self.node.data.branch, Index::Cells, record);
        }
        self.node.data.checkpoint = checkpoint;
        self.allow_senders_time_for(record.end - start);
        self.flush_at_once();
    }
}

impl Cluster {
    /// Refuses unless `source` can serve a copy now.
    pub(super) fn check_source(
        &mut self,
        source: NodeId,
        target: Option<NodeId>,
    ) -> Result<(), String> {
        let (node, name) = (&self.nodes[source], &self.nodes[source].name);
        match target {
            Some(target) if target == source => Err(format!("{name} cannot be its own source")),
            Some(target) if self.network.link(source, target).cut_since.is_some() => {
                Err(format!("{name} is cut off from {}", self.nodes[target].name))
            }
            _ if !node.takes_connections() => Err(format!("{name} is {}", node.role.word())),
            _ => Ok(()),
        }
    }

    pub(super) fn check_backup_source(
        &mut self,
        source: NodeId,
        target: Option<NodeId>,
    ) -> Result<(), String> {
        self.check_source(source, target)?;
        self.check_disk(source)?;
        self.server(source).free_place().map(drop)
    }

    pub(super) fn rebuild(&mut self, target: NodeId, source: NodeId) -> Result<(), String> {
        self.check_stopped(target)?;
        self.check_backup_source(source, Some(target))?;
        self.sim.emit(facts::BACKUP.at(target).peer(source).word("rebuild").shown());
        self.nodes[target].data = self.server(source).base_backup();
        self.make_standby_of(target, source, "rebuilt");
        Ok(())
    }

    fn check_stopped(&self, target: NodeId) -> Result<(), String> {
        match &self.nodes[target] {
            node if node.role == Role::Down && !node.starting => Ok(()),
            node => {
                Err(format!("target server must be shut down cleanly: {} is running", node.name))
            }
        }
    }

    fn make_standby_of(&mut self, target: NodeId, source: NodeId, cause: &'static str) {
        let node = &mut self.nodes[target];
        (node.upstream, node.notice, node.outage) = (Some(source), None, (cause, self.sim.now()));
    }

    pub(super) fn rewind(&mut self, target: NodeId, source: NodeId) -> Result<(), String> {
        self.check_stopped(target)?;
        self.check_source(source, Some(target))?;
        // It can fail after it has recovered the target, and a refusal must change nothing.
        let mut trial = self.clone();
        trial.run_pg_rewind(target, source)?;
        *self = trial;
        Ok(())
    }

    fn run_pg_rewind(&mut self, target: NodeId, source: NodeId) -> Result<(), String> {
        let mut server = self.server(target);
        let DataDirectory { clean, copied, standby_signal, .. } = server.node.data;
        // It recovers a target that was not shut down by running it in single-user mode.
        if standby_signal && (copied || !clean) {
            let why = "standby mode is not supported by single-user servers";
            return Err(format!("postgres single-user mode in target cluster failed: {why}"));
        }
        if !clean {
            server.recover_from_crash()?;
            (server.node.memory, server.node.data.clean) = (Memory::default(), true);
            server.node.life += 1;
        }
        let (ours, theirs) = (&self.nodes[target].data, &self.nodes[source].data);
        let our_end = if ours.was_primary { ours.written } else { ours.min_recovery };
        let their_end = if theirs.was_primary { theirs.flushed } else { theirs.replayed };
        let history = |data: &DataDirectory, end: Lsn| {
            &self.wal.branches[self.wal.locate(data.branch, end)].history
        };
        let (our_history, their_history) = (history(ours, our_end), history(theirs, their_end));
        let (timeline, fork) = our_history.parting(their_history);
        let fact = facts::REWIND.at(target).peer(source).shown();
        let diverged =
            format!("servers diverged at WAL location {} on timeline {timeline}", format_lsn(fork));
        let same = our_history.timeline == their_history.timeline;
        if same || our_end <= fork {
            let reason =
                if same { "source and target cluster are on the same timeline" } else { &diverged };
            self.log_pg_rewind(target, &[reason, "no rewind required"]);
            self.sim.emit(fact.word("needless").text("no rewind required"));
            self.make_standby_of(target, source, self.nodes[target].outage.0);
            return Ok(());
        }
        // It reads the target's own WAL back to there, to learn which pages have changed.
        let common = self.wal.last(Index::Checkpoints, ours.branch, fork);
        let checkpoint =
            common.filter(|record| record.start >= ours.retained).ok_or_else(|| {
                let at =
                    common.map_or(fork, |record| record.start).max(ours.retained.min(fork + 8) - 8);
                format!("could not find previous WAL record at {}", format_lsn(at))
            })?;
        let missing = theirs.retained > segment_start(fork);
        let data = DataDirectory {
            retained: segment_start(checkpoint.redo()).min(theirs.retained),
            missing_segment: missing
                .then(|| segment_name(their_history.timeline_at(fork), fork).into()),
            histories: theirs.histories.clone(),
            ..DataDirectory::copy(self.wal.locate(theirs.branch, their_end), checkpoint, their_end)
        };
        let rewinding = format!(
            "rewinding from last common checkpoint at {} on timeline {}",
            format_lsn(checkpoint.start),
            self.wal.timeline(ours.branch, checkpoint.end)
        );
        self.nodes[target].data = data;
        self.log_pg_rewind(target, &[&diverged, &rewinding]);
        self.sim.emit(fact.word("rewound").position(fork).text(diverged.as_str()));
        self.make_standby_of(target, source, "rewound");
        self.nodes[target].notice = Some(diverged.into());
        Ok(())
    }

    fn log_pg_rewind(&mut self, target: NodeId, lines: &[&str]) {
        for line in lines {
            self.server(target).report("pg_rewind", line);
        }
    }
}
