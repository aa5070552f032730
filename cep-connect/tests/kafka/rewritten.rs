//! A new owner checks that the log is the one that was read. A second cluster stands for the changed one.

use crate::cluster::Cluster;
use crate::member::{Kind, Member};
use crate::orders::{created, paid};

#[test]
fn a_log_that_was_cut_short_and_has_grown_again_is_an_error() {
    let (before, cluster) = (Cluster::mocked(1), Cluster::mocked(1));
    before.send([created(0, 0), created(1, 0)]);
    Member::start(before.runner("shop")).stop_when(|log| log.read == 2);
    cluster.set_checkpoint("shop", &before.checkpoint("shop").unwrap());
    cluster.send([created(0, 0), paid(0, 1), created(2, 2)]);
    let (outcome, log) = Member::start(cluster.runner("shop")).end();
    assert_eq!(
        outcome.unwrap_err().to_string(),
        "the message at offset 1 of partition 0 of \"orders\" in group \"shop\" is not the one that was \
         read before: the topic was cut short or made anew; remove its checkpoints to start again with \
         an empty matcher"
    );
    assert_eq!(log.read, 0);
}

#[test]
fn retention_may_remove_all_that_has_been_read() {
    for strategy in ["range", "cooperative-sticky"] {
        let cluster = Cluster::mocked(3);
        let mut config = cluster.config("shop");
        config.set("partition.assignment.strategy", strategy);
        // The mock keeps 5 MiB of a partition, so the sixth of these pushes out the first.
        let padded = |(id, text)| (id, format!("{text}{}", " ".repeat(900_000)));
        cluster.send((0..3).map(|id| padded(created(id, 0))));
        Member::start(cluster.runner_of(&config)).stop_when(|log| log.read == 3);

        cluster.send((0..2).flat_map(|id| (0..5).map(move |_| padded((id, "null".into())))));
        cluster.send((0..3).map(|id| paid(id, 1)));
        let log = Member::start(cluster.runner_of(&config)).stop_when(|log| log.notes.len() == 3);
        assert!(log.read == 13 && log.notes.iter().all(|note| note.kind == Kind::Match), "{log:?}");
    }
}
