use core::time::Duration;

use cep_runtime::{Fixed, Matcher, Output, Timestamp};

use crate::{Button, Held, Input, Report, Warming};

#[test]
fn the_users_own_struct() {
    let (mut matcher, mut peaks) = (Matcher::<Warming, Fixed<8, 8>>::with_seed(1), 0);
    let mut sink = |output: Output<'_, Warming>| {
        if let Output::Match(found) = output {
            let warmed = found.emit();
            assert_eq!(
                (warmed.sensor, warmed.peak, warmed.busy.as_millis()),
                ("room 1", Some(24), 30)
            );
            peaks += 1;
        }
    };
    for (uptime, celsius) in [(0, 15), (2, 21), (1, 18), (3, 24), (4, 24)] {
        let (celsius, took) = (Some(celsius), Duration::from_millis(10));
        matcher.push(Report { sensor: "room 1", celsius, uptime, took }, &mut sink);
    }
    matcher.finish(&mut sink);
    assert_eq!(peaks, 1);
}

#[test]
fn a_generated_enum() {
    let (mut matcher, mut held) = (Matcher::<Held, Fixed<8, 8>>::with_seed(1), None);
    matcher.push(Input::Press { button: Button::Up, at: 100 }, |_| panic!("it is too early"));
    matcher.advance_to(Timestamp::from_secs(1), |output| {
        if let Output::Match(found) = output {
            held = Some((found.emit().into_owned().button, found.time().as_millis()));
        }
    });
    assert_eq!(held, Some((Button::Up, 600)));
}
