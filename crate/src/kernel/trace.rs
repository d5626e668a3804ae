//! What happened, and because of what.
//!
//! The trace is not stored: it would grow by a hundred megabytes a second. Each fact is folded into
//! a running digest, and a stretch that someone asks about is run again with recording on.

use std::rc::Rc;

use super::{ClientId, CommitNumber, NodeId, Time};

/// A fact's place in the trace, from 1. Zero is the cause of whatever a statement starts.
pub type FactId = u64;

pub struct FactKind {
    /// The key of its wording in the front end.
    pub name: &'static str,
    /// The process that it happens in.
    pub process: &'static str,
    /// The function of the real system that it mirrors, if any.
    pub mirrors: &'static str,
    /// How long playback stands still to show it. With 0 it is narrated and no more.
    pub screen_ms: u32,
    code: u64,
}

impl FactKind {
    pub const fn new(name: &'static str, process: &'static str, mirrors: &'static str) -> Self {
        Self { name, process, mirrors, screen_ms: 0, code: fold_bytes(0, name.as_bytes()) }
    }

    pub const fn lasting(self, screen_ms: u32) -> Self {
        Self { screen_ms, ..self }
    }

    /// A fact of this kind, at `node`.
    pub fn at(&'static self, node: NodeId) -> Fact {
        Fact {
            kind: self,
            node,
            peer: None,
            client: None,
            commit: None,
            position: 0,
            word: "",
            text: None,
            shown: false,
        }
    }
}

#[derive(Clone)]
pub struct Fact {
    pub kind: &'static FactKind,
    pub node: NodeId,
    pub peer: Option<NodeId>,
    pub client: Option<ClientId>,
    pub commit: Option<CommitNumber>,
    /// A place in the log, or 0.
    pub position: u64,
    /// A level, a queue or a reason: one of a few fixed words.
    pub word: &'static str,
    /// The server's own words, or the user's.
    pub text: Option<Rc<str>>,
    /// Whether it is a *happening*: something that the stage shows and the narrator tells.
    pub shown: bool,
}

impl Fact {
    pub fn peer(self, peer: impl Into<Option<NodeId>>) -> Self {
        Self { peer: peer.into(), ..self }
    }

    pub fn client(self, client: impl Into<Option<ClientId>>) -> Self {
        Self { client: client.into(), ..self }
    }

    pub fn commit(self, commit: impl Into<Option<CommitNumber>>) -> Self {
        Self { commit: commit.into(), ..self }
    }

    #[inline(always)]
    pub fn position(self, position: impl Into<u64>) -> Self {
        Self { position: position.into(), ..self }
    }

    #[inline(always)]
    pub fn word(self, word: &'static str) -> Self {
        Self { word, ..self }
    }

    pub fn text(self, text: impl Into<Rc<str>>) -> Self {
        Self { text: Some(text.into()), ..self }
    }

    pub fn shown(self) -> Self {
        self.shown_if(true)
    }

    pub fn shown_if(self, shown: bool) -> Self {
        Self { shown, ..self }
    }
}

/// A fact with its place in time and in the chain of causes.
#[derive(Clone)]
pub struct Recorded {
    pub id: FactId,
    pub cause: FactId,
    pub time: Time,
    pub fact: Fact,
}

#[derive(Clone, Default)]
pub struct Trace {
    count: FactId,
    cause: FactId,
    digest: u64,
    /// Whether facts that are not shown go to the outbox too.
    pub recording: bool,
    /// While this is set no fact is shown, as when a machine repeats itself.
    pub muted: bool,
    /// The facts since the session last looked.
    pub outbox: Vec<Recorded>,
}

impl Trace {
    pub(super) fn emit(&mut self, time: Time, mut fact: Fact) -> FactId {
        fact.shown &= !self.muted;
        let id = |index: Option<usize>| index.map_or(0, |index| index as u64 + 1);
        let parties = id(Some(fact.node)) << 48 | id(fact.peer) << 32 | id(fact.client);
        let commit = u64::from(fact.commit.unwrap_or(0));
        let when = fold(fold(fold(self.digest, fact.kind.code), time), self.cause);
        let what = fold(fold(fold(when, parties), commit), fact.position);
        self.digest = fold_bytes(what, fact.word.as_bytes());
        if let Some(text) = &fact.text {
            self.mix(text.as_bytes());
        }
        self.count += 1;
        if fact.shown || self.recording {
            self.outbox.push(Recorded { id: self.count, cause: self.cause, time, fact });
        }
        self.cause = self.count;
        self.count
    }

    /// Folds data that no fact carries, such as a row's bytes, into the digest.
    pub fn mix(&mut self, bytes: &[u8]) {
        self.digest = fold(fold_bytes(self.digest, bytes), bytes.len() as u64);
    }

    /// What the next fact will name as its cause: the last one emitted, unless resumed.
    pub fn cause(&self) -> FactId {
        self.cause
    }

    /// Picks a chain up again: for a message that was queued, or for each of several effects.
    pub fn resume(&mut self, cause: FactId) {
        self.cause = cause;
    }

    pub fn digest(&self) -> u64 {
        self.digest
    }

    /// How many facts there have been.
    pub fn count(&self) -> FactId {
        self.count
    }
}

/// Written out, because `std`'s hashers promise nothing across platforms or releases.
const fn fold(digest: u64, word: u64) -> u64 {
    (digest.rotate_left(23) ^ word).wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_add(1)
}

const fn fold_bytes(mut digest: u64, mut bytes: &[u8]) -> u64 {
    while let [first, rest @ ..] = bytes {
        digest = fold(digest, *first as u64);
        bytes = rest;
    }
    digest
}
