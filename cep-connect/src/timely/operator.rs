//! The operator: its exchange, its frontier and its capability.

use std::cell::RefCell;
use std::rc::Rc;
use std::{fmt, mem};

use cep_runtime::snapshot::Portable;
use cep_runtime::{Builder, Pattern, Rules};
use timely::container::CapacityContainerBuilder;
use timely::dataflow::StreamVec;
use timely::dataflow::channels::pact::{Exchange, Pipeline};
use timely::dataflow::operators::Operator;

use super::parcel::{Parcel, Worker};
use super::route::hash_of_key;
use super::shard::Shard;
use super::unit::{Epoch, TimeUnit};
use crate::OwnedOutput;

/// Sends each event to the worker that owns its key, and matches it there.
///
/// The input's frontier is the watermark, so `out_of_order` has no effect. Send an event at a
/// dataflow time no later than its own time, or it is late. A match or a timeout goes out at its own
/// time, rounded down. When the frontier is empty, the matcher is finished.
///
/// Events with equal times are matched in the order of `ties by`, then of the dataflow times at
/// which they were sent, then of the workers that sent them, then as each worker sent them.
#[must_use]
pub struct MatchOperator<P: Rules> {
    shard: Shard<P>,
}

impl<P: Rules<Event: Portable<P> + Send>> MatchOperator<P> {
    /// The builder's limits count for each worker.
    pub fn new(builder: Builder<P>, unit: TimeUnit) -> Self {
        Self { shard: Shard::new(builder, unit) }
    }

    /// The pattern or set, to set its parameters for this worker.
    pub fn params_mut(&mut self) -> &mut P {
        self.shard.params_mut()
    }

    /// Gives what `map` makes of each output: an `Option`, or any number of values.
    ///
    /// # Panics
    ///
    /// A worker panics if an event from another process does not deserialise, since a dataflow has no
    /// other way to fail.
    pub fn run_with<'scope, I>(
        self,
        events: StreamVec<'scope, u64, P::Event>,
        mut map: impl FnMut(P::Output<'_>) -> I + 'static,
    ) -> StreamVec<'scope, u64, I::Item>
    where
        I: IntoIterator<Item: 'static>,
    {
        let shard = Rc::new(RefCell::new(self.shard));
        let by_key = Exchange::new(|parcel: &Parcel<P>| parcel.to.into());
        pack(events, Rc::clone(&shard)).unary_frontier::<CapacityContainerBuilder<_>, _, _, _>(
            by_key,
            "Match",
            |start, _| {
                let mut capability = Some(start);
                let mut ready = Vec::<(Epoch, I::Item)>::new();
                move |(input, frontier), output| {
                    let mut shard = shard.borrow_mut();
                    let frontier = frontier.frontier().first().copied();
                    input.for_each(|message, parcels| {
                        // A message under no capability makes no claim about time, so it counts as new.
                        let Some(epoch) = message.least().copied().or(frontier) else { return };
                        for parcel in parcels.drain(..) {
                            let sender = parcel.from;
                            match parcel.open(shard.rules()) {
                                Ok(events) => shard.receive(epoch, sender, events),
                                Err(why) => {
                                    panic!("cannot read the events of worker {sender}: {why}")
                                }
                            }
                        }
                    });
                    let Some(held) = &mut capability else { return };
                    shard.advance(frontier, |epoch, found| {
                        ready.extend(map(found).into_iter().map(|value| (epoch, value)));
                    });

                    let mut values = ready.drain(..).peekable();
                    while let Some(&(epoch, _)) = values.peek() {
                        let delayed = held.delayed(&epoch);
                        let mut session = output.session(&delayed);
                        while let Some((_, value)) = values.next_if(|(next, _)| *next == epoch) {
                            session.give(value);
                        }
                    }
                    match frontier {
                        Some(_) => held.downgrade(&shard.output_frontier()),
                        None => capability = None,
                    }
                }
            },
        )
    }
}

impl<P: Pattern<Event: Portable<P> + Send + Clone>> MatchOperator<P> {
    /// Gives every output of one pattern, with clones of its events.
    pub fn run<'scope>(
        self,
        events: StreamVec<'scope, u64, P::Event>,
    ) -> StreamVec<'scope, u64, OwnedOutput<P::Event>> {
        self.run_with(events, |output| Some(output.into()))
    }
}

/// Deals each message's events out by key, in their order.
fn pack<P: Rules<Event: Portable<P>>>(
    events: StreamVec<'_, u64, P::Event>,
    shard: Rc<RefCell<Shard<P>>>,
) -> StreamVec<'_, u64, Parcel<P>> {
    let (sender, peers) = (events.scope().index() as Worker, events.scope().peers());
    let mut shares = Vec::from_iter((0..peers).map(|_| Vec::new()));
    events.unary(Pipeline, "Pack", |_, _| {
        move |input, output| {
            let shard = shard.borrow();
            input.for_each(|message, events| {
                for event in events.drain(..) {
                    shares[(hash_of_key(shard.rules(), &event) % peers as u64) as usize]
                        .push(event);
                }
                let filled = (0..).zip(&mut shares).filter(|(_, share)| !share.is_empty());
                let parcels = filled.map(|(to, share)| Parcel::new(sender, to, mem::take(share)));
                output.session(&message).give_iterator(parcels);
            });
        }
    })
}

impl<P: Rules> fmt::Debug for MatchOperator<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MatchOperator").finish_non_exhaustive()
    }
}
