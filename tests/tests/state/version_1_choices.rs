//! As `version_1`, for the forms that its pattern lacks. Neither the snapshot nor the pattern below
//! may ever be changed.

use std::time::Duration;

use cep_runtime::{Matcher, Output};

cep_runtime::cep! {
    #[derive(serde::Serialize, serde::Deserialize)]
    enum Way { Card, Cash }
    #[derive(serde::Serialize, serde::Deserialize)]
    event Shop {
        Item { at: timestamp, sku: u32, cents: u32 },
        Pay { at: timestamp, way: Way },
        Ship { at: timestamp },
    }
    pattern Sale on Shop {
        param window: duration = 1m;
        param pause: duration = 10s;
        time at;
        within window;
        unless is Pay && way is Cash;
        allow quadratic_cost;
        begin all_of (
            items: Item{2} gap pause where !(sku in items.sku);
            ( begin pay: Pay; );
        ) consecutive;
        followed_by any_of (
            ship within pause where is Ship;
            more: Item where millis(at - pay.at) > 1;
        );
        having distinct(items.sku / 10) == 2 && (ship is Ship || seconds(at - pay.at) < 30);
        emit { cents: sum(if items.sku > 20 { items.cents * 2 } else { items.cents }) };
    }
}

#[test]
fn a_snapshot_inside_an_all_of_opens() {
    let at = cep_runtime::Timestamp::from_secs;
    let item = |second, sku| Shop::Item { at: at(second), sku, cents: sku * 100 };
    let new = || Matcher::<Sale>::builder().fix(Sale::PAUSE, Duration::from_secs(20)).build();
    let (mut unbroken, mut restored) = (new(), new());
    for event in [Shop::Pay { at: at(0), way: Way::Card }, item(1, 11)] {
        unbroken.push(event, |_| {});
    }
    restored.restore(include_bytes!("fixtures/choices.1.snapshot")).unwrap();
    assert_eq!(restored.stats(), unbroken.stats());

    let mut totals = Vec::new();
    for event in [item(2, 11), item(18, 22), Shop::Ship { at: at(35) }] {
        restored.push(event, |output| {
            if let Output::Match(sale) = output {
                totals.push(sale.emit().cents);
            }
        });
    }
    assert_eq!(totals, [5_500]);
}
