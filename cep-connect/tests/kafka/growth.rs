//! Partitions are added to the topic.

use cep_connect::kafka::Error;

use crate::cluster::Cluster;
use crate::member::{Discard, Kind, Manner, Member};
use crate::orders::{Orders, created, paid};

#[test]
fn a_new_owner_goes_on_only_if_the_handler_accepts_it() {
    let (before, after) = (Cluster::mocked(1), Cluster::mocked(2));
    before.send([created(0, 0)]);
    Member::start(before.runner("shop")).stop_when(|log| log.read == 1);
    after.set_checkpoint("shop", &before.checkpoint("shop").unwrap());
    after.send([created(0, 0), paid(0, 1)]);

    let runner = after.runner("shop");
    assert_eq!(
        Member::custom(|stop| runner.run(Orders, &mut Discard, stop)).failure().to_string(),
        "the topic has grown from 1 to 2 partitions, so open runs of partition 0 of \"orders\" in group \
         \"shop\" may miss their events; to go on all the same, accept the added partitions"
    );
    let accepting = Member::start_as(Manner::AcceptsAddedPartitions, after.runner("shop"));
    let log = accepting.stop_when(|log| log.read == 1);
    assert_eq!((log.outline(), log.growths), (vec![(Kind::Match, 0)], vec![(1, 2)]));

    after.send([created(0, 2)]);
    assert_eq!(Member::start(after.runner("shop")).stop_when(|log| log.read == 1).growths, []);
}

#[test]
#[ignore = "the mock cannot add partitions"]
fn a_member_notices_while_it_runs() {
    let cluster = Cluster::real(1);
    cluster.send([created(1, 0)]);
    let member = Member::start(cluster.runner("shop"));
    member.wait_until(|log| log.read == 1);
    cluster.grow_to(3);
    assert!(matches!(member.failure(), Error::PartitionsAdded { before: 1, now: 3, .. }));
}
