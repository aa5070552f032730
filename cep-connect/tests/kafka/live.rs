//! By default, time runs on with the system's clock in a partition whose events are new.

use std::sync::mpsc::{self, Receiver, Sender};

use cep_connect::kafka::{BoxError, Delivery, Handler, Partition, Runner};
use cep_runtime::{Clock, Matcher, Output, Pattern, Stats, SystemClock, Timestamp};

use crate::cluster::{Cluster, PATIENCE};
use crate::member::Member;
use crate::orders::{Order, Orders, PaidSoon, Unpaid, created, paid};

/// Passes on the counts of each partition.
struct Counts(Sender<(i32, Stats)>);

impl<P: Pattern> Handler<P> for Counts {
    type State = ();

    fn output(&mut self, _: Output<'_, P>, _: Delivery<'_, ()>) -> Result<(), BoxError> {
        Ok(())
    }

    fn flush(&mut self) -> Result<(), BoxError> {
        Ok(())
    }

    fn observe(&mut self, partition: &Partition, matcher: &Matcher<P>) {
        let _ = self.0.send((partition.number, matcher.stats()));
    }
}

struct Watched(Member, Receiver<(i32, Stats)>);

impl Watched {
    fn start<P: Pattern<Event = Order> + Send>(runner: Runner<'static, P>) -> Self {
        let (sender, counts) = mpsc::channel();
        Self(Member::custom(|stop| runner.run(Orders, &mut Counts(sender), stop)), counts)
    }

    /// The first counts of the partition, from now on, of which this `holds`.
    fn counts(&self, partition: i32, holds: impl Fn(&Stats) -> bool) -> Stats {
        self.1.try_iter().for_each(drop);
        let mut shown = (0..600).map(|_| self.1.recv_timeout(PATIENCE).unwrap());
        shown.find(|(number, stats)| *number == partition && holds(stats)).unwrap().1
    }

    /// Once it is reading, so that new events are not delayed by the forming of the group.
    fn when_ready(self) -> Self {
        self.counts(0, |_| true);
        self
    }
}

fn now() -> i64 {
    SystemClock::default().now().as_secs()
}

#[test]
fn an_absence_fires_in_a_live_partition_and_not_in_a_replay() {
    let cluster = Cluster::new(2);
    let runner = |group| cluster.runner_of::<Unpaid>(&cluster.config(group));
    let still = Watched::start(runner("still").without_heartbeat());
    let (default, still) = (Watched::start(runner("default")).when_ready(), still.when_ready());
    let (new, old) = (now(), now() - 3_600);
    cluster.send([created(1, old), created(0, new)]);

    let live = default.counts(0, |it| it.matches == 1);
    assert_eq!(
        live.watermark,
        Timestamp::from_secs(new + 3),
        "time goes no further than is needed"
    );
    assert_eq!(still.counts(0, |it| it.events == 1).matches, 0);
    cluster.send([paid(1, old + 1)]);
    let replay = default.counts(1, |it| it.events == 2);
    assert_eq!((replay.matches, replay.late), (0, 0));
}

#[test]
fn a_partition_stays_live_for_its_next_owner() {
    let cluster = Cluster::new(1);
    let runner = || cluster.runner_of::<Unpaid>(&cluster.config("shop"));
    let first = Watched::start(runner().without_heartbeat()).when_ready();
    cluster.send([created(0, now())]);
    assert_eq!(first.counts(0, |it| it.events == 1).matches, 0);
    first.0.stop();
    assert_eq!(Watched::start(runner()).counts(0, |it| it.matches == 1).events, 1);
}

#[test]
fn processing_time_meets_its_deadlines() {
    let cluster = Cluster::new(1);
    cluster.send([created(0, 0)]);
    let member = Watched::start(cluster.runner_of::<PaidSoon>(&cluster.config("shop")));
    assert_eq!(member.counts(0, |it| it.timeouts == 1).events, 1);
}
