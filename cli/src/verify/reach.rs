//! Whether the model can do what real servers did, under some timing of its statements.
//!
//! Real servers race: a reload may land inside a standby's try or between two. So many copies of
//! the model are run side by side, each with its statements at other instants around the measured
//! ones. At each check, the copies that show something else than the server did are dropped. A
//! check is within reach if some copy is left, and so has matched every check before it too.

use walscope_core::kernel::{MS, NodeId, Random, Time};
use walscope_core::postgres::{Cluster, Name, Op, Target};
use walscope_core::scenario::{Clock, Condition, Line, Operator, Scenario, Statement, Value};
use walscope_core::session::Run;

use super::plan::PAUSE;
use super::replay::{Observation, Replay, flickers};

/// How many copies run side by side: first a few, and then enough to find a narrow window.
const COPIES: [usize; 2] = [400, 4000];
/// How far a statement may lie outside the time in which the real one took effect. A real server's
/// timers start later than the model's, and its retries drift.
const SLACK: Time = 150 * MS;
/// The same under Patroni, whose agents take real time to start, stop and rewind a server.
const MANAGED_SLACK: Time = 1500 * MS;

/// How long real servers may have been up at time zero. Their background writer's 15s count from then.
const HEAD_START: Time = 10_000 * MS;

/// How much a message may be held up, so that standbys which try at one instant come in either order.
const JITTER: Time = 5 * MS;
/// A real copy to the archive takes this long, so a standby can hear of a timeline before it is there.
const COPY_TIME: Time = 100 * MS;
/// The image of a page with a few rows, in bytes.
const HINT_RECORD: u64 = 200;

#[derive(Clone)]
struct Copy {
    run: Run,
    slack: Time,
    /// What its clock shows at time zero.
    head_start: Time,
    /// How much later than `slack` before their measured times the present checks are made.
    delay: Time,
}

/// The line of the first check or refusal that no timing explains, if there is one.
pub fn first_out_of_reach(scenario: &Scenario, replay: &Replay) -> Option<u32> {
    let [few, many] = COPIES;
    let first = search(scenario, replay, few)?;
    Some(search(scenario, replay, many)?.max(first))
}

fn search(scenario: &Scenario, replay: &Replay, count: usize) -> Option<u32> {
    let mut random = Random::new(scenario.seed);
    let is_manager = |line: &Line| matches!(&line.statement, Statement::Do(command) if matches!(Op::decode(command), Op::Manager { .. }));
    // The phases of the agents' loops come from the seed, and decide their races.
    let is_managed = scenario.lines.iter().any(is_manager);
    let copy = |number| {
        let (slack, offset, head_start) = match number {
            _ if is_managed => (MANAGED_SLACK, number, 0),
            _ if number % 2 == 0 => (SLACK, 0, 0),
            _ => (SLACK, 0, random.between(0, HEAD_START)),
        };
        let run =
            Run::new(&Scenario { seed: scenario.seed.wrapping_add(offset), ..scenario.clone() });
        Some(Copy { run: run.ok()?, slack, head_start, delay: 0 })
    };
    let mut copies: Vec<_> = (0..count as u64).map(copy).collect::<Option<_>>()?;
    let mut observations = replay.observations.iter();
    let refused = replay.refusal.as_ref().map(|(line, _)| *line);
    for (index, line) in scenario.lines[scenario.setup..].iter().enumerate() {
        // Past the last time, the real cluster was no longer driven.
        let Some(&began) = replay.times.get(index) else { break };
        let ended = replay.times.get(index + 1).map_or(began, |ended| *ended);
        let earlier = &scenario.lines[..scenario.setup + index];
        let last = earlier.iter().rfind(|line| !matches!(line.statement, Statement::Wait(_)));
        let follows = |kind: fn(&Line) -> bool| last.is_some_and(kind);
        match &line.statement {
            Statement::Do(_) => {
                replenish(&mut copies, count, &mut random);
                if follows(is_read) {
                    copies.iter_mut().for_each(|copy| copy.perhaps_log_a_page(&mut random));
                }
                let is_refused = refused == Some(line.span.line);
                copies.retain_mut(|copy| {
                    let statement =
                        with_measured_target(&line.statement, scenario, replay, copy.head_start);
                    let mut instant =
                        || random.between(began, ended) + random.between(0, 2 * copy.slack);
                    let (one, other) = (instant(), instant());
                    let source = copy.backup_source(&statement);
                    let source = source.filter(|_| !line.tried && !is_managed && one > other);
                    let is_backup = source.is_some();
                    if let Some(node) = source {
                        copy.wait_until(other);
                        copy.begin_backup(node, &mut random);
                    }
                    copy.wait_until(one);
                    copy.perhaps_end_a_checkpoint(&mut random);
                    copy.shake_a_link(&mut random);
                    copy.delay = random.between(0, 2 * copy.slack);
                    if line.tried {
                        copy.run.attempt(&statement, Clock::Microseconds);
                        return true;
                    }
                    let archives_late = is_promotion(line) && random.one_in(2);
                    if archives_late {
                        copy.deschedule_archivers(true);
                    }
                    let result = copy.run.execute(&statement, Clock::Microseconds);
                    if archives_late {
                        copy.wait_until(one + COPY_TIME);
                        copy.deschedule_archivers(false);
                    }
                    if is_backup {
                        copy.deschedule(&[]);
                    }
                    copy.perhaps_bunch_arrivals(&mut random);
                    result.is_err() == is_refused
                });
            }
            Statement::Expect(condition) => {
                if !follows(|line| matches!(line.statement, Statement::Expect(_))) {
                    replenish(&mut copies, count, &mut random);
                    for copy in &mut copies {
                        copy.wait_until((began + copy.delay).saturating_sub(PAUSE));
                        copy.perhaps_log_a_page(&mut random);
                        copy.perhaps_end_a_checkpoint(&mut random);
                    }
                }
                let Some(Observation::Seen(seen)) = observations.next() else { continue };
                copies.retain_mut(|copy| {
                    copy.wait_until(began + copy.delay);
                    copy.shows(condition, seen)
                        || (flickers(condition)
                            && copy.shows_by(ended + copy.delay, condition, seen))
                });
            }
            // The measured times have the waits in them.
            _ => {}
        }
        if copies.is_empty() {
            return Some(line.span.line);
        }
    }
    refused.filter(|_| replay.times.is_empty())
}

impl Copy {
    fn shows(&self, condition: &Condition, seen: &Value) -> bool {
        self.run.property(&condition.query).is_ok_and(|own| is_alike(condition, &own, seen))
    }

    /// For a check that took the server many looks, up to `end`.
    fn shows_by(&self, end: Time, condition: &Condition, seen: &Value) -> bool {
        let mut later = self.clone();
        (self.run.now() - self.head_start..end).step_by(PAUSE as usize).skip(1).any(|time| {
            later.wait_until(time);
            later.shows(condition, seen)
        })
    }

    fn any_node(&self, random: &mut Random) -> Name {
        let model = &self.run.model;
        model.node_name(random.between(0, model.node_count() as u64 - 1) as usize)
    }

    /// A read on a real primary can log a page for its hint bits, and a check is such a read.
    fn perhaps_log_a_page(&mut self, random: &mut Random) {
        if random.one_in(4) {
            let op = Op::Fill { node: self.any_node(random), size: HINT_RECORD };
            // A standby refuses it.
            let _ = self.run.execute(&Statement::Do(op.encode()), Clock::Microseconds);
        }
    }

    /// A spread checkpoint lasts as long as it has pages to write. The model takes a `fill` to change
    /// many, and the one that real servers get changes none.
    fn perhaps_end_a_checkpoint(&mut self, random: &mut Random) {
        for node in (0..self.run.model.node_count()).filter(|_| random.one_in(8)) {
            self.run.act(|cluster: &mut Cluster| cluster.hasten_checkpoint(node));
        }
    }

    /// What a heal lets through comes within microseconds, and a real walreceiver may find it all at
    /// once. On a stalled disk that decides how much it confirms before it hangs.
    fn perhaps_bunch_arrivals(&mut self, random: &mut Random) {
        if random.one_in(4) {
            self.run.act(|cluster: &mut Cluster| cluster.bunch_arrivals(MS));
        }
    }

    /// The node that a statement takes a base backup of, if it takes one.
    fn backup_source(&self, statement: &Statement) -> Option<Name> {
        let Statement::Do(command) = statement else { return None };
        match Op::decode(command) {
            Op::Standby { from, .. } => from.or_else(|| Some(self.run.model.node_name(0))),
            Op::Rebuild { source: node, .. } | Op::Backup { node, .. } => Some(node),
            _ => None,
        }
    }

    /// A backup begins with a switch, and ends its checkpoint some time later. The model does both
    /// at once. A real walsender may send the rest of the segment before the checkpoint removes it,
    /// or get so little CPU that it does not even fill its socket.
    fn begin_backup(&mut self, node: Name, random: &mut Random) {
        let nodes = 0..self.run.model.node_count();
        self.deschedule(&nodes.filter(|_| random.one_in(4)).collect::<Vec<_>>());
        // A standby refuses it, and its backups have no switch either.
        let _ = self.run.execute(&Statement::Do(Op::Switch { node }.encode()), Clock::Microseconds);
    }

    fn deschedule(&mut self, standbys: &[NodeId]) {
        self.run.act(|cluster: &mut Cluster| cluster.deschedule_walsenders(standbys));
    }

    fn deschedule_archivers(&mut self, are_descheduled: bool) {
        self.run.act(|cluster: &mut Cluster| cluster.deschedule_archivers(are_descheduled));
    }

    fn shake_a_link(&mut self, random: &mut Random) {
        let [a, b] = [(); 2].map(|()| self.any_node(random));
        let jitter = Some(*random.pick(&[0, JITTER]));
        let op = Op::Link { a, b, latency: None, jitter, bandwidth: None };
        // It is refused, and changes nothing, if both ends are one node.
        let _ = self.run.execute(&Statement::Do(op.encode()), Clock::Microseconds);
    }

    fn wait_until(&mut self, time_plus_slack: Time) {
        let time = self.head_start + time_plus_slack.saturating_sub(self.slack);
        let rest = time.saturating_sub(self.run.now());
        // A copy that is over its budget of events stands still, and the next check drops it.
        let _ = self.run.execute(&Statement::Wait(rest), Clock::Microseconds);
    }
}

/// The copies live by the measured times, so a restore's target by time has to move with them.
fn with_measured_target(
    statement: &Statement,
    scenario: &Scenario,
    replay: &Replay,
    head_start: Time,
) -> Statement {
    let Statement::Do(command) = statement else { return statement.clone() };
    let mut op = Op::decode(command);
    if let Op::Restore { options, .. } = &mut op
        && let [Target::Time(target)] = &mut options.targets[..]
    {
        let (wanted, mut now) = (*target, 0);
        for (line, began) in scenario.lines[scenario.setup..].iter().zip(&replay.times) {
            if let (Statement::Wait(duration), true) = (&line.statement, now <= wanted) {
                *target = head_start + began + (wanted - now);
                now += duration;
            }
        }
    }
    Statement::Do(op.encode())
}

fn is_promotion(line: &Line) -> bool {
    matches!(&line.statement, Statement::Do(it) if matches!(Op::decode(it), Op::Promote { .. }))
}

fn is_read(line: &Line) -> bool {
    match &line.statement {
        Statement::Do(command) => matches!(Op::decode(command), Op::Read { .. }),
        other => matches!(other, Statement::Expect(_)),
    }
}

fn replenish(copies: &mut Vec<Copy>, count: usize, random: &mut Random) {
    let survivors = copies.len();
    while copies.len() < count {
        copies.push(random.pick(&copies[..survivors]).clone());
    }
}

/// Two values that both fail a check for equality must be one value. Gaps never are to the byte.
fn is_alike(condition: &Condition, own: &Value, seen: &Value) -> bool {
    match (own, seen) {
        _ if condition.holds(own) != condition.holds(seen) => false,
        _ if condition.holds(own) => true,
        (Value::Number(_), Value::Number(_))
            if condition.query.property.name().ends_with("_gap") =>
        {
            true
        }
        _ => matches!(condition.operator, Operator::Contains | Operator::Lacks) || own == seen,
    }
}

#[cfg(test)]
mod tests {
    use walscope_core::session::parse;

    use super::*;

    /// The commit takes 2s, and the checks are made 1.95s after it, on lines 8 and 9.
    const ON_THE_EDGE: &str = "primary pg1\nstandby pg2\nlink pg1 pg2 latency 1s\n\
        set pg1 synchronous_standby_names = pg2\nclient alice on pg1\nwrite alice k 1\nwait 1950ms\n\
        expect alice status = waiting\nexpect pg1 value k = none\n";

    fn unexplained(status: &str, row: Option<&str>) -> Option<u32> {
        let replay = Replay {
            observations: vec![Observation::Seen(status.into()), Observation::Seen(row.into())],
            times: [1000, 1000, 2950, 2950].map(|time| time * MS).into(),
            ..Replay::default()
        };
        first_out_of_reach(&parse(ON_THE_EDGE).unwrap(), &replay)
    }

    #[test]
    fn either_side_of_a_race_is_within_reach() {
        assert_eq!(unexplained("waiting", None), None);
        assert_eq!(unexplained("ok", Some("1")), None);
    }

    #[test]
    fn what_no_timing_gives_is_not() {
        assert_eq!(unexplained("failed", None), Some(8));
        assert_eq!(unexplained("ok", Some("2")), Some(9));
    }

    #[test]
    fn a_backup_may_end_a_walsender_that_has_not_filled_its_socket() {
        let text = "primary pg1\nstandby pg2\nwait 1s\ncut pg1 pg2\nstandby pg3\nwait 1s\n\
            expect pg1 state pg2 = streaming\n";
        let unexplained = |state: &str| {
            let replay = Replay {
                observations: vec![Observation::Seen(state.into())],
                times: [0, 1000, 1100, 1500, 2500].map(|time| time * MS).into(),
                ..Replay::default()
            };
            first_out_of_reach(&parse(text).unwrap(), &replay)
        };
        assert_eq!(["streaming", "startup", "catchup"].map(unexplained), [None, None, Some(7)]);
    }

    #[test]
    fn a_stalled_standby_may_confirm_all_that_a_heal_lets_through() {
        let text = "primary pg1\nstandby pg2\nset pg1 synchronous_standby_names = pg2\n\
            set pg1 synchronous_commit = remote_write\nclient alice on pg1\nclient bob on pg1\n\
            wait 1s\nstall pg2\ncut pg1 pg2\nwrite alice a 1\nwrite bob b 2\nheal pg1 pg2\nwait 1s\n\
            expect alice status = ok\nexpect bob status = waiting\n";
        let unexplained = |statuses: [&str; 2]| {
            let replay = Replay {
                observations: statuses.map(|status| Observation::Seen(status.into())).into(),
                times: [0, 1000, 1500, 2000, 2500, 3000, 3100, 4100, 4100].map(|t| t * MS).into(),
                ..Replay::default()
            };
            first_out_of_reach(&parse(text).unwrap(), &replay)
        };
        let outcomes = [["ok", "waiting"], ["ok", "ok"], ["waiting", "ok"]];
        assert_eq!(outcomes.map(unexplained), [None, None, Some(14)]);
    }

    #[test]
    fn a_standby_may_look_in_the_archive_before_the_newest_timeline_is_there() {
        let text = "primary pg1\nstandby pg2\nstandby pg3 from pg2\narchive store\nwait 0s\n\
            backup b0 from pg1\nrestore pg4 from b0\nrestore pg5 from b0 timeline current\n\
            fill pg1 1MB\nwait 1s\npromote pg2\nwait 1s\nexpect pg3 log lacks 'forked off'\n";
        let unexplained = |log: &str| {
            let replay = Replay {
                observations: vec![Observation::Seen(log.into())],
                times: [0, 0, 500, 1500, 2500, 2600, 3600, 3700, 4700].map(|t| t * MS).into(),
                ..Replay::default()
            };
            first_out_of_reach(&parse(text).unwrap(), &replay)
        };
        assert_eq!(["", "new timeline 3 forked off"].map(unexplained), [None, None]);
    }

    #[test]
    fn one_timing_has_to_explain_every_check() {
        assert_eq!(unexplained("ok", None), Some(9));
    }
}
