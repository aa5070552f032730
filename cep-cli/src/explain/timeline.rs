//! The runs of a story as SVG: a column for each moment, and a line for each run.
//! Runs that do not overlap share a row.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Write};
use std::ops::Range;

use cep_dynamic::explain::{Heading, Narrator, Note, Occasion, PathId, RunNumber, Tone, What};

use super::page::Escaped;

const COLUMN: usize = 76;
const ROW: usize = 52;
const TOP: usize = 58;
const LEFT: usize = 50;
const LEGEND: [(Tone, &str); 8] = [
    (Tone::Take, "takes the event"),
    (Tone::Pass, "passes over it"),
    (Tone::Close, "a wait closes"),
    (Tone::Held, "match is held"),
    (Tone::Match, "matches"),
    (Tone::Muted, "match is muted"),
    (Tone::Timeout, "times out"),
    (Tone::End, "ends"),
];

pub struct Timeline<'a> {
    narrator: &'a Narrator<'a>,
    shown: Range<usize>,
    featured: Option<RunNumber>,
    runs: BTreeMap<RunNumber, Line<'a>>,
}

/// Positions are those of moments.
#[derive(Default)]
struct Line<'a> {
    row: usize,
    notes: BTreeMap<usize, Vec<&'a Note>>,
    /// The run that it branches off.
    parent: Option<RunNumber>,
}

impl<'a> Timeline<'a> {
    pub fn new(narrator: &'a Narrator<'a>, shown: Range<usize>, featured: Option<PathId>) -> Self {
        let mut runs = BTreeMap::<RunNumber, Line<'a>>::new();
        for index in shown.clone() {
            for note in &narrator.story.moments[index].notes {
                let (path, parent) = match (&note.what, note.path) {
                    (What::Takes(child), parent) => (*child, parent.filter(|_| !note.is_ending)),
                    (_, Some(path)) => (path, None),
                    (_, None) => continue,
                };
                let line = runs.entry(narrator.run(path)).or_default();
                line.notes.entry(index).or_default().push(note);
                line.parent = line.parent.or(parent.map(|parent| narrator.run(parent)));
            }
        }
        let (mut busy, mut free) = (BTreeSet::<(usize, usize)>::new(), BTreeSet::new());
        for line in runs.values_mut() {
            let (first, last) = line.span();
            while busy.first().is_some_and(|&(until, _)| until < first) {
                free.extend(busy.pop_first().map(|(_, row)| row));
            }
            line.row = free.pop_first().unwrap_or(busy.len());
            busy.insert((last, line.row));
        }
        Self { narrator, shown, featured: featured.map(|path| narrator.run(path)), runs }
    }

    fn x(&self, moment: usize) -> usize {
        LEFT + (moment - self.shown.start) * COLUMN
    }

    pub fn write(&self, out: &mut String) -> fmt::Result {
        write!(out, "<h2>Runs</h2>\n<ul class=\"legend\">")?;
        for (tone, meaning) in LEGEND {
            write!(out, "<li class=\"{}\">{meaning}</li>", tone.class())?;
        }
        let rows = self.runs.values().map(|line| line.row + 1).max().unwrap_or(0);
        let (width, height) = (self.x(self.shown.end), TOP + ROW * rows);
        writeln!(
            out,
            "</ul>\n<div class=\"timeline\"><svg width=\"{width}\" height=\"{height}\">"
        )?;
        if let Some(line) = self.featured.and_then(|run| self.runs.get(&run)) {
            let (first, last) = line.span();
            let (x, y) = (self.x(first) - COLUMN / 2, TOP + ROW * line.row);
            let width = (last - first + 1) * COLUMN;
            writeln!(
                out,
                "<rect class=\"band\" x=\"{x}\" y=\"{y}\" width=\"{width}\" height=\"{ROW}\"/>"
            )?;
        }
        self.write_columns(out, height)?;
        self.runs.iter().try_for_each(|(&run, line)| self.write_line(out, run, line))?;
        self.runs.values().try_for_each(|line| self.write_marks(out, line))?;
        writeln!(out, "</svg></div>")
    }

    /// A date is written only where it changes.
    fn write_columns(&self, out: &mut String, height: usize) -> fmt::Result {
        let mut last_date = String::new();
        for index in self.shown.clone() {
            let (moment, x) = (&self.narrator.story.moments[index], self.x(index));
            let Heading { label, place, event } = self.narrator.heading(moment);
            let instant = moment.time.map(|time| time.to_string()).unwrap_or_default();
            let (date, clock) = instant.trim_end_matches('Z').split_once('T').unwrap_or_default();
            let (class, short, clock) = match moment.occasion {
                Occasion::Event(_) => ("event", &label[..], clock),
                Occasion::Refused(..) | Occasion::Keyless(_) => ("end", &label[..], "not seen"),
                Occasion::TimePassing => ("pass", "time", clock),
                Occasion::EndOfInput => ("pass", "end", "of input"),
            };
            let clock = &clock[..clock.len().min("00:00:00.000".len())];
            write!(
                out,
                "<a href=\"#m{index}\" class=\"{class}\"><title>{label} {}\n{}</title>\
                 <text x=\"{x}\" y=\"32\" class=\"label\">{short}</text>\
                 <text x=\"{x}\" y=\"47\">{clock}</text>",
                Escaped(&place),
                Escaped(&event.unwrap_or_default())
            )?;
            if !date.is_empty() && date != last_date {
                write!(out, "<text x=\"{x}\" y=\"15\">{date}</text>")?;
                last_date = date.to_owned();
            }
            writeln!(out, "</a><path class=\"grid\" d=\"M{x} {}V{height}\"/>", TOP - 4)?;
        }
        Ok(())
    }

    fn write_line(&self, out: &mut String, run: RunNumber, line: &Line<'_>) -> fmt::Result {
        let (y, first, last) = (line.y(), self.x(line.span().0), self.x(line.span().1));
        let start = match line.parent.and_then(|run| self.runs.get(&run)) {
            Some(parent) => {
                let (from, bend) = (parent.y(), first - COLUMN / 2);
                format!(
                    "M{} {from}C{bend} {from} {bend} {y} {first} {y}",
                    first.saturating_sub(COLUMN * 3 / 4)
                )
            }
            None => format!("M{first} {y}"),
        };
        write!(out, "<path class=\"life\" d=\"{start}H{last}\"/>")?;
        writeln!(out, "<text class=\"name\" x=\"{first}\" y=\"{}\">run {}</text>", y + 20, run.0)
    }

    /// A mark shows the weightiest thing that happens to a run in a moment, and its tooltip all.
    fn write_marks(&self, out: &mut String, line: &Line<'_>) -> fmt::Result {
        const LONGEST_NAME: usize = 11;
        for (&index, notes) in &line.notes {
            let (x, y) = (self.x(index), line.y());
            let tone = notes.iter().map(|note| Tone::of(&note.what)).max().unwrap_or(Tone::Pass);
            write!(out, "<a href=\"#m{index}\" class=\"{}\"><title>", tone.class())?;
            for note in notes {
                writeln!(out, "{}", Escaped(&self.narrator.sentence(note)))?;
            }
            let radius = if tone <= Tone::Close { 4 } else { 8 };
            write!(out, "</title><circle cx=\"{x}\" cy=\"{y}\" r=\"{radius}\"/>")?;
            let sign = match tone {
                Tone::Match => "✓",
                Tone::Muted => "–",
                Tone::End => "×",
                Tone::Timeout => "!",
                _ => "",
            };
            if !sign.is_empty() {
                write!(out, "<text class=\"sign\" x=\"{x}\" y=\"{}\">{sign}</text>", y + 4)?;
            }
            for note in notes {
                let What::Takes(path) = note.what else { continue };
                let stage = self.narrator.story.paths[path.0].stage.chars();
                let name = String::from_iter(stage.take(LONGEST_NAME));
                write!(out, "<text x=\"{x}\" y=\"{}\">{}</text>", y - 12, Escaped(&name))?;
            }
            writeln!(out, "</a>")?;
        }
        Ok(())
    }
}

impl Line<'_> {
    fn y(&self) -> usize {
        TOP + ROW * self.row + ROW / 2
    }

    /// Its first and last moment.
    fn span(&self) -> (usize, usize) {
        let mut moments = self.notes.keys().copied();
        let first = moments.next().expect("a line is made for a note");
        (first, moments.next_back().unwrap_or(first))
    }
}
