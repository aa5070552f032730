//! A member as both the decoder and the handler of a runner, which calls one at a time.

use std::cell::RefCell;

use cep_connect::kafka::{BoxError, Decoder, Delivery, Error, Handler, NewRules, Partition};
use cep_dynamic::{PatternSet, Record, RuleOutput};
use cep_runtime::Matcher;
use rdkafka::Message;
use rdkafka::error::KafkaError;
use rdkafka::message::BorrowedMessage;

use super::explained;
use super::member::Member;

pub struct Adapter<'m, 'a>(pub &'m RefCell<Member<'a>>);

fn boxed(error: anyhow::Error) -> BoxError {
    format!("{error:#}").into()
}

impl Decoder for Adapter<'_, '_> {
    type Event = Record;

    fn decode(&mut self, message: &BorrowedMessage<'_>) -> Result<Option<Record>, BoxError> {
        let payload = message.payload().unwrap_or_default();
        self.0.borrow_mut().decode(payload, message.partition(), message.offset()).map_err(boxed)
    }
}

impl Handler<PatternSet> for Adapter<'_, '_> {
    type State = ();

    fn output(&mut self, output: RuleOutput<'_>, with: Delivery<'_, ()>) -> Result<(), BoxError> {
        self.0.borrow_mut().output(&output, with.id).map_err(boxed)
    }

    fn flush(&mut self) -> Result<(), BoxError> {
        self.0.borrow_mut().flush().map_err(boxed)
    }

    fn retrying(&mut self, trouble: &KafkaError) -> Result<(), BoxError> {
        self.0.borrow_mut().warn_of(trouble);
        Ok(())
    }

    fn observe(&mut self, partition: &Partition, matcher: &Matcher<PatternSet>) {
        let stats = matcher.stats_by_rule().into_iter().map(|(_, stats)| stats).collect();
        let Member { tally, loaded, .. } = &mut *self.0.borrow_mut();
        tally.note(&loaded.job.rules, partition.number, stats);
    }

    fn released(&mut self, partition: &Partition) {
        self.0.borrow_mut().tally.release(partition.number);
    }

    fn accepts_added_partitions(&mut self, _: &Partition, _: u32, _: u32) -> bool {
        self.0.borrow().args.kafka.accept_added_partitions
    }

    fn new_rules(&mut self) -> Result<Option<NewRules<PatternSet>>, BoxError> {
        self.0.borrow_mut().attend().map_err(boxed)
    }

    fn reloaded(&mut self, outcome: Result<(), Error>) {
        self.0.borrow_mut().end_reload(outcome.map_err(explained));
    }
}
