//! The ledger of named commits, for any model.

use std::rc::Rc;

use rpds::{RedBlackTreeMap, Vector};

use crate::kernel::{ClientId, CommitNumber, NodeId, Time};
use crate::model::{Answer, Model, Testimony, Written};
use crate::scenario::{Query, Subject, Value, display_bytes};
use crate::view::{Fate, Holding, LedgerEntry, Losses, ReaderView, Role, ToldView};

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
    entries: Vector<Entry>,
    /// The commits of each lineage, in order.
    lineages: RedBlackTreeMap<usize, Vector<CommitNumber>>,
}

impl Ledger {
    /// Takes down what the model's clients have done and heard in the last move.
    pub fn hear(&mut self, model: &mut dyn Model) {
        if model.testimony().is_empty() {
            return;
        }
        let now = model.kernel().now();
        let mut heard = std::mem::take(model.testimony());
        for testimony in heard.drain(..) {
            match testimony {
                Testimony::Wrote(written) => {
                    let number = self.entries.len() as CommitNumber + 1;
                    match self.lineages.get_mut(&written.lineage) {
                        Some(lineage) => lineage.push_back_mut(number),
                        None => self
                            .lineages
                            .insert_mut(written.lineage, Vector::new().push_back(number)),
                    }
                    let entry = Entry { written, written_at: now, told: None, readers: Vec::new() };
                    self.entries.push_back_mut(entry);
                }
                Testimony::Told(commit, answer) => {
                    let holdings = holdings(model, commit).collect();
                    self.entries[commit as usize - 1].told =
                        Some(Told { answer, at: now, holdings });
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

    /// The properties that only the audit can answer.
    pub fn property(&self, model: &dyn Model, query: &Query) -> Option<Value> {
        let counts: fn(&Entry) -> bool = match (&query.subject, query.property.name()) {
            (Subject::Cluster, "lost") => Entry::is_promised,
            (Subject::Cluster, "seen_then_lost") => |entry| !entry.readers.is_empty(),
            _ => return None,
        };
        Some(model.survivor().map_or(Value::None, |survivor| {
            Value::count(self.missing(model, survivor).filter(|n| counts(self.get(*n))).count())
        }))
    }

    /// The answered commits that would be gone if `node`'s history were the one that counts.
    pub fn lost_with(&self, model: &dyn Model, node: NodeId) -> Vec<CommitNumber> {
        let mut lost: Vec<_> =
            self.missing(model, node).filter(|number| self.get(*number).is_promised()).collect();
        lost.sort_unstable();
        lost
    }

    /// The same for the stage, which marks those that are `on_screen`.
    pub fn losses(&self, model: &dyn Model, node: NodeId, on_screen: &[CommitNumber]) -> Losses {
        let lost = self.lost_with(model, node);
        Losses {
            count: lost.len(),
            shown: on_screen.iter().copied().filter(|n| lost.binary_search(n).is_ok()).collect(),
            first: lost.iter().copied().take(FEW).collect(),
        }
    }

    pub fn fate(&self, model: &dyn Model, commit: CommitNumber) -> Fate {
        let survives = model.survivor().map(|node| model.holding(node, commit) != Holding::Absent);
        let answered = self.get(commit).told.as_ref().map(|told| told.answer.is_success());
        match (answered, survives) {
            (None, _) => Fate::Pending,
            (Some(true), Some(false)) => Fate::Lost,
            (Some(true), _) if is_safe(model, commit) => Fate::Safe,
            (Some(true), _) => Fate::AtRisk,
            (Some(false), Some(true)) => Fate::Survived,
            (Some(false), Some(false)) => Fate::Discarded,
            (Some(false), None) => Fate::InDoubt,
        }
    }

    pub fn entry(&self, model: &dyn Model, commit: CommitNumber) -> Option<LedgerEntry> {
        let Entry { written, written_at, told, readers } =
            self.entries.get((commit as usize).checked_sub(1)?)?;
        let lacking =
            model.survivor().filter(|node| model.holding(*node, commit) == Holding::Absent);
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
            fork: lacking.and_then(|survivor| model.parting(survivor, commit)),
        })
    }

    fn get(&self, commit: CommitNumber) -> &Entry {
        &self.entries[commit as usize - 1]
    }

    /// A node holds the start of each lineage, so only the ends need looking at.
    fn missing(&self, model: &dyn Model, node: NodeId) -> impl Iterator<Item = CommitNumber> {
        self.lineages.values().flat_map(move |lineage| {
            let newest_first = lineage.iter().rev().copied();
            newest_first.take_while(move |commit| model.holding(node, *commit) == Holding::Absent)
        })
    }
}

fn holdings(model: &dyn Model, commit: CommitNumber) -> impl Iterator<Item = Holding> {
    (0..model.node_count()).map(move |node| model.holding(node, commit))
}

fn is_safe(model: &dyn Model, commit: CommitNumber) -> bool {
    let durable = |node: &NodeId| model.holding(*node, commit) >= Holding::Flushed;
    let nodes = 0..model.node_count();
    let mut running = nodes.clone().filter(|node| model.role(*node) != Role::Down);
    nodes.filter(durable).count() > 1 && running.all(|node| durable(&node))
}
