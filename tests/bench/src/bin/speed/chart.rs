//! The results as bars on a logarithmic scale.

use std::fmt::{self, Write};

use cep_bench::drive::Rate;

use crate::Row;

const LEFT: f64 = 150.0;
const TOP: f64 = 44.0;
const DECADE: f64 = 96.0;
const BAR: f64 = 13.0;
const SCALE: [&str; 7] = ["1 k", "10 k", "100 k", "1 M", "10 M", "100 M", "1 G"];

struct Side {
    name: &'static str,
    colour: &'static str,
    rate: fn(&Row) -> Option<Rate>,
}

const SIDES: &[Side] = &[
    Side { name: "by hand", colour: "#9aa5b1", rate: |row| row.by_hand },
    Side { name: "generated code", colour: "#1f6feb", rate: |row| Some(row.generated) },
    Side { name: "interpreter", colour: "#8fb8f5", rate: |row| Some(row.interpreted) },
    Side { name: "Flink 2.3.0", colour: "#d9730d", rate: |row| row.flink },
];

pub fn draw(rows: &[Row]) -> Result<String, fmt::Error> {
    let pitch = BAR * (SIDES.len() + 1) as f64;
    let bottom = TOP + pitch * rows.len() as f64;
    let (mut svg, height) = (String::new(), bottom + 42.0);
    writeln!(
        svg,
        r#"<svg xmlns="http://www.w3.org/2000/svg" width="760" height="{height}" font-family="sans-serif" font-size="12">"#
    )?;
    writeln!(svg, r#"<rect width="100%" height="100%" fill="white"/>"#)?;
    for (decade, label) in SCALE.iter().enumerate() {
        let x = LEFT + DECADE * decade as f64;
        writeln!(svg, r##"<path d="M{x} {}V{bottom}" stroke="#e3e6ea"/>"##, TOP - 6.0)?;
        text(&mut svg, x, bottom + 14.0, "middle", label)?;
    }
    text(
        &mut svg,
        LEFT + DECADE * 3.0,
        bottom + 32.0,
        "middle",
        "events a second, on a logarithmic scale",
    )?;
    for (index, side) in SIDES.iter().enumerate() {
        bar(&mut svg, LEFT + 140.0 * index as f64, 12.0, BAR, side.colour, side.name)?;
    }
    for (number, row) in rows.iter().enumerate() {
        let top = TOP + pitch * number as f64;
        text(&mut svg, LEFT - 10.0, top + pitch / 2.0 - 3.0, "end", row.workload.name)?;
        for (index, side) in SIDES.iter().enumerate() {
            let Some(rate) = (side.rate)(row) else { continue };
            let length = (DECADE * (rate.0 / 1e3).log10()).round().max(1.0);
            bar(&mut svg, LEFT, top + BAR * index as f64, length, side.colour, rate)?;
        }
    }
    Ok(svg + "</svg>\n")
}

fn bar(
    svg: &mut String,
    x: f64,
    y: f64,
    length: f64,
    colour: &str,
    label: impl fmt::Display,
) -> fmt::Result {
    writeln!(
        svg,
        r#"<rect x="{x}" y="{y}" width="{length}" height="{}" fill="{colour}"/>"#,
        BAR - 1.0
    )?;
    text(svg, x + length + 5.0, y + 10.0, "start", label)
}

fn text(svg: &mut String, x: f64, y: f64, anchor: &str, words: impl fmt::Display) -> fmt::Result {
    writeln!(svg, r#"<text x="{x}" y="{y}" text-anchor="{anchor}">{words}</text>"#)
}
