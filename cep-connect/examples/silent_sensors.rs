//! Watches two gateways for sensors that stop reporting. The last alarm comes when no event does.

use std::time::{Duration, SystemTime};

use cep_connect::stream::Sources;
use cep_runtime::{Matcher, Output, Timestamp, cep};
use futures_util::{Stream, StreamExt, stream};
use tokio::sync::mpsc;
use tokio::time::sleep;

cep! {
    event Beat { sensor: str, count: u32, at: timestamp }

    /// A beat that no other follows within a second.
    pattern Silent on Beat {
        key sensor;
        time at;
        out_of_order 50ms;
        within 1s;

        begin beat;
        not_followed_by another;

        emit Alarm { sensor, beats: beat.count };
    }
}

/// Stands in for a socket: it gives some beats, and then stays open and quiet.
fn gateway(sensor: &'static str, beats: u32) -> impl Stream<Item = Beat> {
    let (sender, mut receiver) = mpsc::channel(16);
    tokio::spawn(async move {
        for count in 1..=beats {
            let at = Timestamp::from(SystemTime::now());
            if sender.send(Beat { sensor: sensor.into(), count, at }).await.is_err() {
                return;
            }
            sleep(Duration::from_millis(100)).await;
        }
        sender.closed().await;
    });
    stream::poll_fn(move |context| receiver.poll_recv(context))
}

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let mut alarms = Sources::new([gateway("boiler", 3), gateway("pump", 20)])
        .idle_timeout(Duration::from_millis(250))
        .run_with(Matcher::<Silent>::builder(), |output| match output {
            Output::Match(silence) => Some(silence.emit().into_owned()),
            other => {
                eprintln!("{other:?}");
                None
            }
        })
        .take(2);
    while let Some(AlarmOwned { sensor, beats, .. }) = alarms.next().await {
        println!("{sensor} fell silent after {beats} beats");
    }
}
