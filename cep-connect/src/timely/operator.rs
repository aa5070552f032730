//! The operator: its exchange, its frontier and its capability.

use std::fmt;

use cep_runtime::{Builder, Output, Pattern};
use timely::ExchangeData;
use timely::container::CapacityContainerBuilder;
use timely::dataflow::StreamVec;
use timely::dataflow::channels::pact::{Exchange, Pipeline};
use timely::dataflow::operators::Operator;

use super::route::hash_of_key;
use super::shard::{Sender, Shard};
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
pub struct MatchOperator<P: Pattern> {
    shard: Shard<P>,
}

impl<P: Pattern<Event: ExchangeData>> MatchOperator<P> {
    /// The builder's limits count for each worker.
    pub fn new(builder: Builder<P>, unit: TimeUnit) -> Self {
        Self { shard: Shard::new(builder, unit) }
    }

    /// The pattern, to set its parameters for this worker.
    pub fn params_mut(&mut self) -> &mut P {
        self.shard.params_mut()
    }

    /// Gives every output, with clones of its events.
    pub fn run<'scope>(
        self,
        events: StreamVec<'scope, u64, P::Event>,
    ) -> StreamVec<'scope, u64, OwnedOutput<P::Event>>
    where
        P::Event: Clone,
    {
        self.run_with(events, |output| Some(output.into()))
    }

    /// Gives what `map` makes of each output: an `Option`, or any number of values.
    pub fn run_with<'scope, I>(
        self,
        events: StreamVec<'scope, u64, P::Event>,
        mut map: impl FnMut(Output<'_, P>) -> I + 'static,
    ) -> StreamVec<'scope, u64, I::Item>
    where
        I: IntoIterator<Item: 'static>,
    {
        let mut shard = self.shard;
        // A key does not depend on parameters.
        let pattern = P::INITIAL.expect("the builder has made a matcher from it");
        let by_key =
            Exchange::new(move |(_, event): &(Sender, P::Event)| hash_of_key(&pattern, event));
        let tagged = tag_with_sender(events);
        tagged.unary_frontier::<CapacityContainerBuilder<_>, _, _, _>(
            by_key,
            "Match",
            |start, _| {
                let mut capability = Some(start);
                let mut ready = Vec::<(Epoch, I::Item)>::new();
                move |(input, frontier), output| {
                    let frontier = frontier.frontier().first().copied();
                    input.for_each(|message, events| {
                        // A message under no capability makes no claim about time, so it counts as new.
                        if let Some(epoch) = message.least().copied().or(frontier) {
                            shard.receive(epoch, events);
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

/// timely's own `map` sorts its messages unstably, which could change the order of equal events.
fn tag_with_sender<E: 'static>(events: StreamVec<'_, u64, E>) -> StreamVec<'_, u64, (Sender, E)> {
    let sender = events.scope().index() as Sender;
    events.unary(Pipeline, "TagWithSender", |_, _| {
        move |input, output| {
            input.for_each(|message, events| {
                output.session(&message).give_iterator(events.drain(..).map(|it| (sender, it)));
            });
        }
    })
}

impl<P: Pattern> fmt::Debug for MatchOperator<P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MatchOperator").finish_non_exhaustive()
    }
}
