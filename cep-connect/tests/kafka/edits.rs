//! A group goes on from its checkpoints after the pattern has been edited.

use std::sync::mpsc;

use cep_connect::kafka::{BoxError, Delivery, Error, Handler, Runner};
use cep_runtime::snapshot::{self, Restore, Save};
use cep_runtime::{Output, Pattern, Rules, RunView};

use crate::cluster::{Cluster, PATIENCE};
use crate::member::Member;
use crate::orders::{Order, Orders, created, paid};

cep_runtime::cep! {
    event Edited = Order { id: i32, paid: bool, at: i64 }

    pattern Later on Edited {
        key id;
        time at in seconds;
        within 200s;
        param least_id: i32 = 2;
        begin created where !paid && id >= least_id;
        followed_by payment where paid;
    }

    pattern Guarded on Edited {
        key id;
        time at in seconds;
        within 200s;
        begin created where !paid;
        not_followed_by again where !paid;
        followed_by payment where paid;
    }
}

struct Teller(mpsc::Sender<(&'static str, i32)>);

impl<P> Handler<P> for Teller
where
    P: Pattern<Event = Order> + for<'a> Rules<Output<'a> = Output<'a, P>>,
{
    type State = u32;

    fn output(&mut self, output: Output<'_, P>, _: Delivery<'_, u32>) -> Result<(), BoxError> {
        let (kind, mut events) = match output {
            Output::Match(run) => ("match", run.events()),
            Output::Abandoned(run) => ("abandoned", run.events()),
            _ => return Ok(()),
        };
        Ok(self.0.send((kind, events.next().unwrap().1.id))?)
    }

    fn flush(&mut self) -> Result<(), BoxError> {
        Ok(())
    }
}

fn start<P>(runner: Runner<'static, P>) -> (Member, mpsc::Receiver<(&'static str, i32)>)
where
    P: Pattern<Event = Order>
        + for<'a> Rules<Event = Order, Output<'a> = Output<'a, P>>
        + Save
        + Restore
        + Send,
{
    let (sender, receiver) = mpsc::channel();
    (Member::custom(|stop| runner.run(Orders, &mut Teller(sender), stop)), receiver)
}

/// Of partition 0 of `orders` in the group `shop`, after the orders 1 to 3 were created at 0 under `Paid`.
const DESCRIBED: &[u8] = include_bytes!("described.checkpoint");

#[test]
fn an_edit_is_carried_or_refused_and_a_setting_starts_the_rule_anew() {
    let cluster = Cluster::mocked(1);
    cluster.send((1..=3).map(|id| created(id, 0)));
    cluster.set_checkpoint("shop", DESCRIBED);
    let config = cluster.config("shop");

    cluster.send([paid(1, 150), paid(2, 150)]);
    let (member, told) = start(cluster.runner_of::<Later>(&config).anew("Later"));
    assert_eq!(
        [(); 2].map(|()| told.recv_timeout(PATIENCE).unwrap()),
        [("abandoned", 1), ("match", 2)]
    );
    member.stop();

    let refused = start(cluster.runner_of::<Guarded>(&config)).0.failure();
    assert!(
        matches!(refused, Error::Snapshot { cause: snapshot::Error::Edited { .. }, .. }),
        "{refused}"
    );
    cluster.send([paid(3, 151), created(4, 152), paid(4, 153)]);
    let (member, told) = start(cluster.runner_of::<Guarded>(&config).anew("Guarded"));
    assert_eq!(told.recv_timeout(PATIENCE).unwrap(), ("match", 4));
    member.stop();
}
