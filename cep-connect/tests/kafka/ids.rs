//! The ids of a lone pattern, and a checkpoint of version 1. No release may change what these tests expect.

use std::collections::BTreeSet;

use crate::cluster::Cluster;
use crate::member::{Kind, Member};
use crate::orders::{created, paid};

/// Of partition 0 of `orders` in the group `shop`, after `created(1, 0)`, `paid(1, 1)`, `created(1, 2)`
/// and `created(2, 3)`.
pub const VERSION_1: &[u8] = include_bytes!("version_1.checkpoint");

#[test]
fn a_checkpoint_of_version_1_goes_on_with_known_ids() {
    let cluster = Cluster::mocked(1);
    cluster.set_checkpoint("shop", VERSION_1);
    cluster.send((0..4).map(|_| (0, "must not be read".into())));
    cluster.send([paid(1, 4), created(3, 500), created(4, 0)]);
    let log = Member::start(cluster.runner("shop")).stop_when(|log| log.read == 3);
    assert_eq!(
        Vec::from_iter(log.notes.iter().map(|it| (it.kind, it.order, it.nth, &it.id[..]))),
        [
            (Kind::Match, 1, 2, "bbe7ec2e909d6a35642753f8c9bd0803"),
            (Kind::Timeout, 2, 1, "3253fdf6b45fb917d825ae0342da5361"),
            (Kind::Late, 4, 1, "a6faf3eb3804138bd33bb8446f9a88e4")
        ]
    );
}

#[test]
fn matches_of_equal_events_have_different_ids() {
    let cluster = Cluster::new(2);
    let messages = [created(1, 0), created(1, 0), paid(1, 0), created(1, 0), paid(1, 0)];
    cluster.send((0..2).flat_map(|partition| messages.clone().map(|(_, text)| (partition, text))));
    let log = Member::start(cluster.runner("shop")).stop_when(|log| log.read == 10);
    assert_eq!(log.outline(), [(Kind::Match, 1); 6]);
    assert_eq!(BTreeSet::from_iter(log.notes.iter().map(|note| &note.id)).len(), 6);
}
