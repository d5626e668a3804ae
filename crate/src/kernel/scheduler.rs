//! The event queue. Events are plain data, so that a whole simulation can be cloned.

use std::cmp::Ordering;
use std::collections::{BinaryHeap, VecDeque};
use std::ops::{Deref, DerefMut};

use super::{Fact, FactId, Kernel, Time};

/// An event that is further off than this would keep nearer ones out of `Sim::soon`.
const SOON: Time = 100;

#[derive(Clone)]
struct Scheduled<E> {
    due: Time,
    order: u64,
    cause: FactId,
    event: E,
}

impl<E> Ord for Scheduled<E> {
    /// Reversed, for the heap: earliest first, and ties in the order scheduled.
    fn cmp(&self, other: &Self) -> Ordering {
        if self.due == other.due { other.order.cmp(&self.order) } else { other.due.cmp(&self.due) }
    }
}

impl<E> PartialOrd for Scheduled<E> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<E> PartialEq for Scheduled<E> {
    fn eq(&self, other: &Self) -> bool {
        self.order == other.order
    }
}

impl<E> Eq for Scheduled<E> {}

/// A kernel with a queue of one model's events.
#[derive(Clone)]
pub struct Sim<E> {
    kernel: Kernel,
    queue: BinaryHeap<Scheduled<E>>,
    /// Most events are due at once or very soon, and come in their order, so they need no heap.
    soon: VecDeque<Scheduled<E>>,
    scheduled: u64,
}

impl<E> Sim<E> {
    pub fn new(seed: u64) -> Self {
        Self {
            kernel: Kernel::new(seed),
            queue: BinaryHeap::new(),
            soon: VecDeque::new(),
            scheduled: 0,
        }
    }

    /// Queues `event`. What it brings about is traced to the fact emitted last.
    pub fn schedule(&mut self, due: Time, event: E) {
        self.scheduled += 1;
        let due = due.max(self.now);
        let cause = self.trace.cause();
        let scheduled = Scheduled { due, order: self.scheduled, cause, event };
        if due - self.now < SOON && self.soon.back().is_none_or(|last| last.due <= due) {
            self.soon.push_back(scheduled);
        } else {
            self.queue.push(scheduled);
        }
    }

    /// Makes `timer` fire at `due`, unless it will fire sooner.
    pub fn arm(&mut self, timer: &mut Timer, due: Time, event: E) {
        let due = due.max(self.now);
        if timer.due.is_none_or(|armed| due < armed) {
            timer.due = Some(due);
            self.schedule(due, event);
        }
    }

    /// What is queued, in the order in which it will run.
    pub fn pending(&self) -> impl Iterator<Item = (Time, E)>
    where
        E: Clone,
    {
        let mut queue = self.queue.clone();
        queue.extend(self.soon.iter().cloned());
        std::iter::from_fn(move || queue.pop().map(|next| (next.due, next.event)))
    }

    pub fn next_due(&self) -> Option<Time> {
        match (self.soon.front(), self.queue.peek()) {
            (Some(one), Some(other)) => Some(one.due.min(other.due)),
            (one, other) => one.or(other).map(|next| next.due),
        }
    }

    /// Takes the earliest event and moves the clock to it.
    pub fn pop(&mut self) -> Option<E> {
        let is_queue_first = self.queue.peek() > self.soon.front();
        let next = if is_queue_first { self.queue.pop() } else { self.soon.pop_front() }?;
        self.kernel.pass_to(next.due);
        self.kernel.events += 1;
        self.kernel.trace.resume(next.cause);
        Some(next.event)
    }

    #[inline(always)]
    pub fn emit(&mut self, fact: Fact) -> FactId {
        let now = self.now;
        self.kernel.trace.emit(now, fact)
    }

    /// Asks playback to spend `screen_ms` on the stretch from now to `until`.
    pub fn watch(&mut self, until: Time, screen_ms: u32) {
        let now = self.now;
        self.kernel.attention.watch(now, until, screen_ms);
    }
}

impl<E> Deref for Sim<E> {
    type Target = Kernel;

    fn deref(&self) -> &Kernel {
        &self.kernel
    }
}

impl<E> DerefMut for Sim<E> {
    fn deref_mut(&mut self) -> &mut Kernel {
        &mut self.kernel
    }
}

/// A wake-up that can be moved or dropped without searching the queue.
///
/// The event of a dropped timer stays queued, and `fires` tells it from the live one. A deadline
/// that keeps moving later, such as a timeout, is left to fire early and is armed again then.
#[derive(Clone, Copy, Default, Hash)]
pub struct Timer {
    due: Option<Time>,
}

impl Timer {
    /// Whether the event now running is this timer's. If so, the timer is spent.
    pub fn fires(&mut self, now: Time) -> bool {
        self.due.take_if(|due| *due == now).is_some()
    }

    pub fn cancel(&mut self) {
        self.due = None;
    }

    pub fn is_armed(self) -> bool {
        self.due.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ties_run_in_the_order_scheduled() {
        let mut sim = Sim::new(0);
        for (due, name) in [(5, 'a'), (2, 'b'), (5, 'c'), (2, 'd')] {
            sim.schedule(due, name);
        }
        assert_eq!(std::iter::from_fn(|| sim.pop()).collect::<String>(), "bdac");
        assert_eq!((sim.now(), sim.events()), (5, 4));
    }

    #[test]
    fn an_event_for_this_instant_follows_those_that_were_already_due() {
        let mut sim = Sim::new(0);
        for (due, name) in [(2, 'a'), (2, 'b'), (3, 'd')] {
            sim.schedule(due, name);
        }
        assert_eq!(sim.pop(), Some('a'));
        sim.schedule(2, 'c');
        assert_eq!(sim.pending().map(|(_, name)| name).collect::<String>(), "bcd");
        assert_eq!(std::iter::from_fn(|| sim.pop()).collect::<String>(), "bcd");
    }

    #[test]
    fn near_and_far_events_run_in_one_order() {
        let mut sim = Sim::new(7);
        let mut ran = Vec::new();
        for number in 0..5000 {
            let delay = sim.random.between(0, 3) * sim.random.between(0, SOON);
            sim.schedule(sim.now() + delay, number);
            if sim.random.one_in(2) {
                let due = sim.next_due();
                ran.extend(sim.pop().map(|number| (sim.now(), number)));
                assert_eq!(due, Some(sim.now()));
            }
        }
        ran.extend(sim.pending());
        assert!(ran.len() == 5000 && ran.is_sorted());
    }

    #[test]
    fn a_timer_moved_earlier_fires_once() {
        let (mut sim, mut timer) = (Sim::new(0), Timer::default());
        for due in [9, 4, 7] {
            sim.arm(&mut timer, due, ());
        }
        let mut fired = Vec::new();
        while sim.pop().is_some() {
            fired.extend(timer.fires(sim.now()).then_some(sim.now()));
        }
        assert_eq!(fired, [4]);
    }
}
