//! Events a second: generated code beside loops written by hand and, with the feature `peers`,
//! beside Flink and varpulis-sase.

mod chart;
#[cfg(feature = "peers")]
mod flink;
#[cfg(feature = "peers")]
mod varpulis;

use std::error::Error;
use std::path::PathBuf;

use cep_bench::drive::Rate;
use cep_bench::workloads::{Group, WORKLOADS, Workload};
use clap::Parser;
use clap::builder::PossibleValuesParser;

const ROUNDS: usize = 15;

#[derive(Parser)]
struct Arguments {
    /// The workloads to run, if not all
    #[arg(value_parser = PossibleValuesParser::new(WORKLOADS.map(|it| it.name)))]
    names: Vec<String>,
    /// Draws the results in this SVG file
    #[arg(long)]
    chart: Option<PathBuf>,
}

struct Row {
    workload: &'static Workload,
    generated: Rate,
    interpreted: Rate,
    by_hand: Option<Rate>,
    flink: Option<Rate>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let Arguments { names, chart } = Arguments::parse();
    let is_chosen = |name| names.is_empty() || names.iter().any(|it| it == name);
    println!(
        "| workload | generated | by hand | of by hand | Flink | times Flink | interpreted | times slower | times Flink |"
    );
    println!("| --- | --: | --: | --: | --: | --: | --: | --: | --: |");
    let mut rows = Vec::new();
    for workload in WORKLOADS.iter().filter(|it| is_chosen(it.name)) {
        let row = measure(workload);
        #[cfg(feature = "peers")]
        let row = Row {
            flink: (workload.group == Group::Sequences)
                .then(|| flink::rate(workload))
                .transpose()?,
            ..row
        };
        let beside = |other: Option<Rate>, digits: usize| {
            other.map_or("|".to_owned(), |it| format!("{it} | {:.digits$}", row.generated.0 / it.0))
        };
        let (by_hand, flink) = (beside(row.by_hand, 2), beside(row.flink, 0));
        let slower = row.generated.0 / row.interpreted.0;
        let gain = row
            .flink
            .map(|flink| format!("{:.0}", row.interpreted.0 / flink.0))
            .unwrap_or_default();
        println!(
            "| {} | {} | {by_hand} | {flink} | {} | {slower:.1} | {gain} |",
            workload.name, row.generated, row.interpreted
        );
        rows.push(row);
    }

    println!();
    print_mean(&rows, Group::Sequences, "sequences");
    print_mean(&rows, Group::Everyday, "everyday rules");
    #[cfg(feature = "peers")]
    if let Some(row) = rows.iter().find(|row| row.workload.name == "login_burst") {
        varpulis::report(row.generated);
    }
    if let Some(path) = chart {
        rows.retain(|row| row.workload.group == Group::Sequences);
        std::fs::write(path, chart::draw(&rows)?)?;
    }
    Ok(())
}

fn print_mean(rows: &[Row], group: Group, title: &str) {
    let rows = rows.iter().filter(|row| row.workload.group == group);
    let shares = Vec::from_iter(rows.filter_map(|row| Some(row.generated.0 / row.by_hand?.0)));
    if shares.len() > 1 {
        let mean = shares.iter().product::<f64>().powf(1.0 / shares.len() as f64);
        println!("Of by hand, as a geometric mean of {} {title}: {mean:.2}", shares.len());
    }
}

/// The best rate of each side. They take turns, to meet the same noise.
fn measure(workload: &'static Workload) -> Row {
    let loaded = (workload.load)();
    let mut row = Row {
        workload,
        generated: Rate::default(),
        interpreted: Rate::default(),
        by_hand: None,
        flink: None,
    };
    for _ in 0..ROUNDS {
        let (rate, tally) = Rate::of(loaded.events(), || loaded.generated());
        assert_eq!(tally, workload.right, "generated code is wrong");
        row.generated.keep_best(rate);
        if let (rate, Some(tally)) = Rate::of(loaded.events(), || loaded.by_hand()) {
            assert_eq!(tally, workload.right.without_timeouts(), "the loop is wrong");
            row.by_hand.get_or_insert_default().keep_best(rate);
        }
        let set = loaded.pattern_set();
        let (rate, tally) = Rate::of(loaded.events(), || loaded.interpreted(set));
        assert_eq!(tally, workload.right, "the interpreter is wrong");
        row.interpreted.keep_best(rate);
    }
    row
}
