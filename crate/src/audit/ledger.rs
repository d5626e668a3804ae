//! The ledger of commits, for any model. Each named commit has an entry.

use std::hash::Hash;
use std::rc::Rc;

use super::downtime::Downtime;
use super::load::{Answers, LoadLedger};
use crate::kernel::{Chunked, ClientId, CommitNumber, Fingerprint, NodeId, SortedMap, Time};
use crate::model::{Answer, Model, Testimony, Witness, Written};
use crate::scenario::{Bytes, Query, Subject, Value, display_bytes};
use crate::view::{Fate, Holding, LedgerEntry, Losses, ReaderView, ToldView, Toll};

/// How many commits a sentence names, and how many readers an entry keeps.
const FEW: usize = 8;

#[derive(Clone)]
struct Entry {
    written: Written,
    written_at: Time,
    told: Option<Told>,
    readers: Vec<(ClientId, NodeId, Time)>,
}

#[derive(Clone)]
struct Told {
    answer: Answer,
    at: Time,
    holdings: Rc<[Holding]>,
}

impl Entry {
    fn is_promised(&self) -> bool {
        self.written.commits && self.told.as_ref().is_some_and(|told| told.answer.is_success())
    }
}

#[derive(Clone, Default)]
pub struct Ledger {
    entries: Chunked<Entry>,
    /// The commits of each lineage, in order.
    lineages: SortedMap<usize, Chunked<CommitNumber>>,
    load: LoadLedger,
    downtime: Downtime,
    /// Whether there has been a `load`.
    loaded: bool,
}

impl Ledger {
    /// Takes down what the model's clients have done and heard in the last move.
    pub fn hear(&mut self, model: &mut dyn Witness, now: Time) {
        let mut heard = std::mem::take(model.testimony());
        for testimony in heard.drain(..) {
            match testimony {
                Testimony::Wrote(written) => {
                    let number = self.entries.len() as CommitNumber + 1;
                    self.lineages.get_or_add(written.lineage, Chunked::default).push(number);
                    let entry = Entry { written, written_at: now, told: None, readers: Vec::new() };
                    self.entries.push(entry);
                }
                Testimony::Told(commit, answer) => {
                    let holdings = holdings(model, commit).collect();
                    self.entries[commit as usize - 1].told =
                        Some(Told { answer, at: now, holdings });
                    if self.is_promised(commit) {
                        self.downtime.note_answer(now);
                    }
                }
                Testimony::ToldLoad { lineage, end } => {
                    self.load.note(model, lineage, end, now);
                    self.downtime.note_answer(now);
                }
                Testimony::Demand(wanted) => {
                    self.loaded = true;
                    self.downtime.set_wanted(wanted, now);
                }
                Testimony::Read { commit, client, node } => {
                    let readers = &mut self.entries[commit as usize - 1].readers;
                    if readers.len() < FEW && !readers.iter().any(|r| (r.0, r.1) == (client, node))
                    {
                        readers.push((client, node, now));
                    }
                }
            }
        }
        // Handed back empty, so that the next move need not allocate.
        *model.testimony() = heard;
    }

    /// A hash of what named clients were told and have seen, without the times.
    pub fn fingerprint(&self) -> u128 {
        let state = &mut Fingerprint::default();
        for entry in self.entries.iter() {
            let told = entry.told.as_ref().map(|told| told.answer as u8);
            (entry.written.level, told, entry.readers.is_empty()).hash(state);
        }
        state.value()
    }

    /// How many commits there have been.
    pub fn count(&self) -> CommitNumber {
        self.entries.len() as CommitNumber
    }

    pub fn is_answered(&self, commit: CommitNumber) -> bool {
        commit <= self.count() && self.get(commit).told.is_some()
    }

    /// Whether its client was told that it is committed.
    pub fn is_promised(&self, commit: CommitNumber) -> bool {
        self.get(commit).is_promised()
    }

    pub fn writer(&self, commit: CommitNumber) -> ClientId {
        self.get(commit).written.client
    }

    pub fn key(&self, commit: CommitNumber) -> &Bytes {
        &self.get(commit).written.key
    }

    pub fn written_at(&self, commit: CommitNumber) -> Time {
        self.get(commit).written_at
    }

    /// The properties that only the audit can answer.
    pub fn property(&self, model: &dyn Witness, query: &Query, now: Time) -> Option<Value> {
        let if_decided = |value: &dyn Fn() -> Value| model.is_decided().then(value).into();
        let gone = |counts: fn(&Entry) -> bool| {
            let gone = self.lacking(|commit| model.survives(commit));
            Value::count(gone.filter(|commit| counts(self.get(*commit))).count())
        };
        Some(match query.property.usage {
            _ if !matches!(query.subject, Subject::Cluster) => return None,
            "lost" => if_decided(&|| gone(Entry::is_promised)),
            "seen_then_lost" => if_decided(&|| gone(|entry| !entry.readers.is_empty())),
            "lost_load" => if_decided(&|| self.load.lost(model).count.into()),
            "lost_bytes" => if_decided(&|| model.lost_bytes().into()),
            "lost_window" => if_decided(&|| {
                Value::Duration(self.with_named(self.load.lost(model), model).window())
            }),
            "downtime" => Value::Duration(self.downtime.longest(now).length),
            _ => return None,
        })
    }

    /// The figures of loss and downtime, for the stage, once there has been a `load`.
    pub fn toll(&self, model: &dyn Witness, now: Time) -> Option<Toll> {
        self.loaded.then(|| {
            let load = self.load.lost(model);
            let all = self.with_named(load, model);
            let gap = self.downtime.longest(now);
            Toll {
                lost_load: load.count as f64,
                lost_bytes: model.lost_bytes() as f64,
                lost_window: all.window() as f64,
                lost_since: (all.count > 0).then_some(all.first as f64),
                downtime: gap.length as f64,
                down_since: gap.began as f64,
            }
        })
    }

    /// Adds the lost named commits to those of the `load`.
    fn with_named(&self, load: Answers, model: &dyn Witness) -> Answers {
        let told =
            self.lost(model, None).into_iter().filter_map(|commit| self.get(commit).told.as_ref());
        told.map(|told| Answers::one(told.at)).fold(load, Answers::and)
    }

    /// How many commits of a `load` it still has to remember, since some history could lack them.
    pub fn load_commits_kept(&self) -> usize {
        self.load.kept()
    }

    /// The answered commits that do not survive. With an `heir`, those that would not if that node
    /// took over.
    pub fn lost(&self, model: &dyn Witness, heir: Option<NodeId>) -> Vec<CommitNumber> {
        match heir {
            Some(node) => {
                self.answered_but(|commit| model.holding(node, commit) != Holding::Absent)
            }
            None if model.is_decided() => self.answered_but(|commit| model.survives(commit)),
            None => Vec::new(),
        }
    }

    /// The answered commits that a reader on `node` would not see.
    pub fn unseen(&self, model: &dyn Witness, node: NodeId) -> Vec<CommitNumber> {
        self.answered_but(|commit| model.holding(node, commit) == Holding::Applied)
    }

    /// What `lost` gives, for the stage, which marks those that are `on_screen`.
    pub fn losses(
        &self,
        model: &dyn Witness,
        heir: Option<NodeId>,
        on_screen: &[CommitNumber],
    ) -> Losses {
        let lost = self.lost(model, heir);
        Losses {
            count: lost.len(),
            shown: on_screen.iter().copied().filter(|n| lost.binary_search(n).is_ok()).collect(),
            first: lost.iter().copied().take(FEW).collect(),
        }
    }

    pub fn fate(&self, model: &dyn Witness, commit: CommitNumber) -> Fate {
        let survives = model.is_decided().then(|| model.survives(commit));
        let answered = self.get(commit).told.as_ref().map(|told| told.answer.is_success());
        match (answered, survives) {
            (None, _) => Fate::Pending,
            (Some(true), Some(false)) => Fate::Lost,
            (Some(true), _) if model.is_safe(commit) => Fate::Safe,
            (Some(true), _) => Fate::AtRisk,
            (Some(false), Some(true)) => Fate::Survived,
            (Some(false), Some(false)) => Fate::Discarded,
            (Some(false), None) => Fate::InDoubt,
        }
    }

    pub fn entry(&self, model: &dyn Model, commit: CommitNumber) -> Option<LedgerEntry> {
        let Entry { written, written_at, told, readers } =
            self.entries.get((commit as usize).checked_sub(1)?)?;
        let is_left_behind = model.is_decided() && !model.survives(commit);
        Some(LedgerEntry {
            chip: model.chip(commit),
            client: model.client_name(written.client),
            node: written.node,
            verb: written.verb,
            level: written.level,
            key: display_bytes(&written.key),
            value: display_bytes(&written.value),
            written_at: *written_at as f64,
            told: told.as_ref().map(|told| ToldView {
                answer: told.answer.word(),
                at: told.at as f64,
                holdings: told.holdings.to_vec(),
            }),
            holdings: holdings(model, commit).collect(),
            readers: readers
                .iter()
                .map(|&(client, node, at)| ReaderView {
                    client: model.client_name(client),
                    node,
                    at: at as f64,
                })
                .collect(),
            fate: self.fate(model, commit),
            fork: is_left_behind.then(|| model.left_behind_at(commit)).flatten(),
        })
    }

    fn get(&self, commit: CommitNumber) -> &Entry {
        &self.entries[commit as usize - 1]
    }

    /// The answered commits that fail the test, in order.
    fn answered_but(&self, has: impl Fn(CommitNumber) -> bool + Copy) -> Vec<CommitNumber> {
        let mut commits: Vec<_> =
            self.lacking(has).filter(|commit| self.is_promised(*commit)).collect();
        commits.sort_unstable();
        commits
    }

    /// Whoever has a commit has the earlier ones of its lineage, so only the ends need looking at.
    fn lacking(
        &self,
        has: impl Fn(CommitNumber) -> bool + Copy,
    ) -> impl Iterator<Item = CommitNumber> {
        self.lineages.iter().flat_map(move |(_, lineage)| {
            let newest_first = (0..lineage.len()).rev().map(|at| lineage[at]);
            newest_first.take_while(move |commit| !has(*commit))
        })
    }
}

fn holdings(model: &dyn Witness, commit: CommitNumber) -> impl Iterator<Item = Holding> {
    (0..model.node_count()).map(move |node| model.holding(node, commit))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::view::Role;

    /// Two nodes with no leader and no common log. A commit survives while either has it.
    struct Leaderless {
        held: [Vec<CommitNumber>; 2],
        testimony: Vec<Testimony>,
    }

    impl Witness for Leaderless {
        fn testimony(&mut self) -> &mut Vec<Testimony> {
            &mut self.testimony
        }

        fn node_count(&self) -> usize {
            self.held.len()
        }

        fn role(&self, _: NodeId) -> Role {
            Role::Standby
        }

        fn holding(&self, node: NodeId, commit: CommitNumber) -> Holding {
            if self.held[node].contains(&commit) { Holding::Applied } else { Holding::Absent }
        }

        fn is_decided(&self) -> bool {
            true
        }

        fn survives(&self, commit: CommitNumber) -> bool {
            self.held.iter().any(|held| held.contains(&commit))
        }
    }

    #[test]
    fn a_model_with_no_leader_and_no_common_order_is_audited() {
        let mut model = Leaderless { held: [vec![1], vec![3]], testimony: Vec::new() };
        for commit in 1..=3 {
            let written = Written {
                client: 0,
                node: 0,
                verb: "write",
                level: "",
                key: Bytes::default(),
                value: Bytes::default(),
                commits: true,
                lineage: commit as usize,
            };
            model
                .testimony
                .extend([Testimony::Wrote(written), Testimony::Told(commit, Answer::Ok)]);
        }
        let mut ledger = Ledger::default();
        ledger.hear(&mut model, 0);
        assert_eq!(ledger.lost(&model, None), [2]);
        assert_eq!(ledger.unseen(&model, 1), [1, 2]);
        assert_eq!([1, 2].map(|commit| ledger.fate(&model, commit)), [Fate::AtRisk, Fate::Lost]);
    }
}
