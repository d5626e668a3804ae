//! AppendEntries and the commit index (sections 5.3 and 5.4.2 of the paper).

use std::rc::Rc;

use super::Raft;
use crate::kernel::{ClientId, NodeId};
use crate::teaching::cluster::{Cluster, SyncMode};
use crate::teaching::facts;
use crate::teaching::log::{Entry, Lsn};
use crate::teaching::network::{Append, Message};

impl Raft {
    pub(super) fn propose(
        &mut self,
        cluster: &mut Cluster,
        leader: NodeId,
        entry: Rc<Entry>,
        client: Option<ClientId>,
    ) {
        let lsn = entry.lsn;
        cluster.nodes[leader].log.append(entry);
        self.servers[leader].peers[leader].matched = lsn;
        note_sync(cluster, leader, false);
        cluster.show_at(facts::APPENDED.at(leader).client(client), lsn);
        self.broadcast(cluster, leader);
    }

    /// Sends each follower what it has not been sent, which may be nothing: a heartbeat.
    pub(super) fn broadcast(&mut self, cluster: &mut Cluster, leader: NodeId) {
        let server = &mut self.servers[leader];
        let announcing = (cluster.nodes[leader].applied, server.round);
        let news = std::mem::replace(&mut server.announced, announcing) != announcing;
        server.deadline = cluster.sim.now() + cluster.settings.heartbeat_interval;
        server.timer_cause = cluster.sim.trace.cause();
        for follower in cluster.others(leader) {
            self.send_entries(cluster, leader, follower, news, false);
        }
    }

    /// Counts them as sent at once. If they are lost, the next heartbeat does not fit, and the
    /// follower's refusal brings the leader back.
    fn send_entries(
        &mut self,
        cluster: &mut Cluster,
        leader: NodeId,
        to: NodeId,
        news: bool,
        resent: bool,
    ) {
        let (node, server) = (&cluster.nodes[leader], &mut self.servers[leader]);
        let after = std::mem::replace(&mut server.peers[to].sent, node.log.end());
        let news = news || after < node.log.end();
        let (log, commit, round) = (node.log.clone(), node.applied, server.round);
        let append = Append { log, after, commit, round, resent, news };
        cluster.send(leader, to, node.timeline, Message::Append(append), news);
    }

    pub(super) fn follow(
        &mut self,
        cluster: &mut Cluster,
        id: NodeId,
        leader: NodeId,
        is_current: bool,
        append: &Append,
    ) {
        let Append { log: offered, after, round, .. } = append;
        if is_current {
            self.step_down(cluster, id, leader);
            self.reset_election_timer(cluster, id);
        }
        let (term, own) = (cluster.nodes[id].timeline, &cluster.nodes[id].log);
        let own_term = own.timeline_at(*after);
        let accepted = is_current && own_term == offered.timeline_at(*after);
        let mut newest = None;
        let end = if accepted {
            store(cluster, id, append);
            newest = offered.between(*after, offered.end()).next_back().cloned();
            offered.end()
        } else {
            // Back by a whole term at a time, as the paper suggests, not by one entry.
            let end = own_term.checked_sub(1).map_or(own.end(), |earlier| own.end_of(earlier));
            if is_current {
                cluster.show(facts::LOG_MISMATCH.at(id).peer(leader).position(*after));
            }
            end
        };
        let shown = !accepted || newest.is_some();
        // A refusal of an old term's append vouches for no round of the term that it names.
        let round = if is_current { *round } else { 0 };
        cluster.send(
            id,
            leader,
            term,
            Message::AppendReply { accepted, end, newest, round },
            shown,
        );
    }

    pub(super) fn hear_reply(
        &mut self,
        cluster: &mut Cluster,
        leader: NodeId,
        from: NodeId,
        accepted: bool,
        end: Lsn,
        round: u32,
    ) {
        let peer = &mut self.servers[leader].peers[from];
        if round > peer.round {
            peer.round = round;
            self.progress = Some(cluster.sim.trace.cause());
        }
        if accepted {
            peer.matched = peer.matched.max(end);
            self.try_commit(cluster, leader, end);
        } else {
            peer.sent = peer.sent.min(end).max(peer.matched);
            self.send_entries(cluster, leader, from, false, true);
        }
    }

    /// Counting copies commits only an entry of the leader's own term (Figure 8).
    fn try_commit(&mut self, cluster: &mut Cluster, leader: NodeId, reached: Lsn) {
        let (node, peers) = (&cluster.nodes[leader], &self.servers[leader].peers);
        // One reply may carry a follower past several others, so their indexes are candidates too.
        let candidates = peers.iter().map(|peer| peer.matched);
        let stored = candidates
            .filter(|lsn| (node.applied + 1..=reached).contains(lsn))
            .filter(|lsn| self.is_majority(leader, &|peer| peer.matched >= *lsn));
        if let Some(lsn) = stored.max().filter(|lsn| node.log.timeline_at(*lsn) == node.timeline) {
            self.servers[leader].decided = lsn;
            cluster.nodes[leader].applied = lsn;
            self.progress = Some(cluster.show_at(facts::MAJORITY_STORED.at(leader), lsn));
        }
    }
}

/// Takes in an append that fits the follower's log.
fn store(cluster: &mut Cluster, id: NodeId, append: &Append) {
    let (offered, end) = (&append.log, append.log.end());
    // What it has already must stay: this append may be an old one, and shorter than its log.
    let shared = cluster.nodes[id].log.shared_with(offered);
    if shared < end {
        cluster.truncate(id, shared);
        offered.between(shared, end).for_each(|entry| cluster.nodes[id].log.append(entry.clone()));
        note_sync(cluster, id, append.resent);
        cluster.show_at(facts::APPENDED.at(id), end);
    }
    let commit = append.commit.min(end);
    if commit > cluster.nodes[id].applied {
        cluster.nodes[id].applied = commit;
        cluster.show_at(facts::APPLIED.at(id), commit);
    }
}

/// `log_replay` stays, so that a scenario can ask afterwards how a node caught up.
fn note_sync(cluster: &mut Cluster, id: NodeId, resent: bool) {
    let mode = &mut cluster.nodes[id].sync_mode;
    *mode = if resent || *mode == SyncMode::LogReplay {
        SyncMode::LogReplay
    } else {
        SyncMode::Streaming
    };
}
