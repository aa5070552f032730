//! A `ruleset` and a `PatternSet`, whose events have no offsets.

use std::collections::BTreeSet;
use std::sync::mpsc::{self, Sender};

use cep_connect::kafka::rdkafka::Message;
use cep_connect::kafka::rdkafka::message::BorrowedMessage;
use cep_connect::kafka::{BoxError, Decoder, Delivery, Handler, Partition, Runner};
use cep_dynamic::PatternSet;
use cep_runtime::snapshot::{Portable, Restore, Save};
use cep_runtime::{Clock, Matcher, Rules, SystemClock};

use crate::cluster::{Cluster, PATIENCE};
use crate::guard::{self, Guard, GuardEvent, Login, Purchase, assert_all_matches};
use crate::member::Member;

struct Json<F>(F);

impl<E, F: Fn(GuardEvent) -> E> Decoder for Json<F> {
    type Event = E;

    fn decode(&mut self, message: &BorrowedMessage<'_>) -> Result<Option<E>, BoxError> {
        Ok(Some(self.0(serde_json::from_slice(message.payload().unwrap_or_default())?)))
    }
}

/// Each output's id, with its description if it is a match.
type Outputs = Vec<(String, Option<String>)>;

struct Collector<P: Rules> {
    describe: fn(P::Output<'_>) -> Option<String>,
    outputs: Outputs,
    /// Gets the outputs so far, and the count of events.
    progress: Sender<(Outputs, u64)>,
}

impl<P: Rules> Handler<P> for Collector<P> {
    type State = ();

    fn output(&mut self, output: P::Output<'_>, with: Delivery<'_, ()>) -> Result<(), BoxError> {
        self.outputs.push((with.id.to_string(), (self.describe)(output)));
        Ok(())
    }

    fn flush(&mut self) -> Result<(), BoxError> {
        Ok(())
    }

    fn observe(&mut self, _: &Partition, matcher: &Matcher<P>) {
        let _ = self.progress.send((self.outputs.clone(), matcher.stats().events));
    }
}

/// Says when to stop, from the outputs and the count of events.
type Until = fn(&Outputs, u64) -> bool;

fn collect<P: Rules<Event: Portable<P>> + Save + Restore + Send>(
    runner: Runner<'static, P>,
    convert: impl Fn(GuardEvent) -> P::Event + Send + 'static,
    describe: fn(P::Output<'_>) -> Option<String>,
    until: Until,
) -> Outputs {
    let (progress, shown) = mpsc::channel();
    let mut handler = Collector { describe, outputs: Outputs::new(), progress };
    let member = Member::custom(move |stop| runner.run(Json(convert), &mut handler, stop));
    let mut shown = (0..120).map_while(|_| shown.recv_timeout(PATIENCE).ok());
    let found = shown.find(|(outputs, events)| until(outputs, *events));
    member.stop();
    found.unwrap().0
}

fn generated(cluster: &Cluster, group: &str, until: Until) -> Outputs {
    let runner = cluster.runner_of::<Guard>(&cluster.config(group));
    collect::<Guard>(runner, |event| event, guard::of_generated, until)
}

fn loaded(cluster: &Cluster, group: &str, until: Until) -> Outputs {
    let runner =
        cluster.runner_of::<PatternSet>(&cluster.config(group)).matcher(guard::loaded().into());
    let types = guard::loaded();
    collect::<PatternSet>(
        runner,
        move |event| guard::record(&types, &event),
        guard::of_loaded,
        until,
    )
}

fn send(cluster: &Cluster, events: &[GuardEvent]) {
    cluster.send(events.iter().map(|event| (0, serde_json::to_string(event).unwrap())));
}

fn fail(at: i64) -> GuardEvent {
    Login { user: "ada".into(), ok: false, at }.into()
}

#[track_caller]
fn assert_distinct_ids(outputs: &Outputs) {
    assert_eq!(BTreeSet::from_iter(outputs.iter().map(|(id, _)| id)).len(), outputs.len());
}

type Run = fn(&Cluster, &str, Until) -> Outputs;

fn goes_on_after_a_handover_with_the_ids_of_a_replay(run: Run) {
    let (cluster, events) = (Cluster::new(1), guard::events());
    send(&cluster, &events[..152]);
    let mut outputs = run(&cluster, "shop", |_, events| events == 152);
    send(&cluster, &events[152..]);
    outputs.extend(run(&cluster, "shop", |_, events| events == 301));

    assert_distinct_ids(&outputs);
    assert_eq!(run(&cluster, "replay", |_, events| events == 301), outputs);
    assert_all_matches(outputs.into_iter().filter_map(|(_, found)| found).collect());
}

#[test]
fn a_ruleset_is_handed_over() {
    goes_on_after_a_handover_with_the_ids_of_a_replay(generated);
}

#[test]
fn a_loaded_set_is_handed_over() {
    goes_on_after_a_handover_with_the_ids_of_a_replay(loaded);
}

/// Equal events give matches, chained matches and late events that differ in nothing.
fn numbers_twins_across_a_handover(run: Run) {
    let cluster = Cluster::new(1);
    let batch = [fail(5), fail(5), fail(5), fail(5), fail(0), fail(0)];
    send(&cluster, &batch);
    let mut outputs = run(&cluster, "shop", |_, events| events == 6);
    send(&cluster, &batch);
    outputs.extend(run(&cluster, "shop", |_, events| events == 12));

    let count = |text| outputs.iter().filter(|it| it.1.as_deref() == Some(text)).count();
    assert_eq!((count(r#"Burst "ada" 5"#), count(r#"Siege "ada" 5"#)), (7, 6));
    assert_distinct_ids(&outputs);
    assert_eq!(run(&cluster, "replay", |_, events| events == 12), outputs);
}

#[test]
fn twins_of_a_ruleset_have_different_ids() {
    numbers_twins_across_a_handover(generated);
}

#[test]
fn twins_of_a_loaded_set_have_different_ids() {
    numbers_twins_across_a_handover(loaded);
}

#[test]
fn the_absence_of_a_set_fires_in_a_live_partition() {
    let cluster = Cluster::new(1);
    let event = Purchase { id: 7, paid: false, at: SystemClock::default().now().as_secs() }.into();
    let expected = format!("Unsettled 7 {}", guard::second_of(&event) + 20);
    send(&cluster, &[event]);
    assert_eq!(loaded(&cluster, "shop", |outputs, _| !outputs.is_empty())[0].1, Some(expected));
}

/// No release may change what this expects.
#[test]
fn ids_are_known_and_the_same_for_generated_and_loaded_rules() {
    let cluster = Cluster::mocked(1);
    send(&cluster, &[fail(5), fail(5), fail(5)]);
    for (group, run) in [("generated", generated as Run), ("loaded", loaded)] {
        let outputs = run(&cluster, group, |_, events| events == 3);
        assert_eq!(
            Vec::from_iter(outputs.iter().map(|(id, _)| &id[..])),
            [
                "7373ef85688c30ce7095aa2ba4838982",
                "5cb9e384aa3694516ac4c793bda62be6",
                "55b4c93704a246de5b84d595cb391de2"
            ]
        );
    }
}

/// Of partition 0 of `orders` in the group `shop`, after three times `fail(5)`.
const VERSION_2: &[u8] = include_bytes!("version_2.checkpoint");

/// No release may change what this expects.
#[test]
fn a_checkpoint_of_version_2_goes_on_with_its_runs_its_twins_and_its_last_message() {
    let cluster = Cluster::mocked(1);
    cluster.set_checkpoint("shop", VERSION_2);
    send(&cluster, &[fail(5), fail(5), fail(5), fail(5)]);
    let replay = generated(&cluster, "replay", |_, events| events == 4);
    assert_eq!(generated(&cluster, "shop", |_, events| events == 4), replay[3..]);
    assert_eq!(replay.len(), 5);
}
