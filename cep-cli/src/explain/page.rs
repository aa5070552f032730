//! A story as one HTML page, with no script and nothing to fetch.

use std::fmt::{self, Write};
use std::ops::Range;

use cep_dynamic::explain::{Heading, Lead, Narrator, PathId, Story, What};

use super::timeline::Timeline;

/// More would make a browser slow.
const MOST_MOMENTS: usize = 2_000;
const MOST_NOTES: usize = 20_000;
const MOMENTS_BEFORE: usize = 10;

/// Displays as text, in an element or in an attribute.
pub struct Escaped<'a>(pub &'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|c| match c {
            '&' => f.write_str("&amp;"),
            '<' => f.write_str("&lt;"),
            '>' => f.write_str("&gt;"),
            '"' => f.write_str("&quot;"),
            _ => f.write_char(c),
        })
    }
}

pub fn html(narrator: &Narrator<'_>) -> Result<String, fmt::Error> {
    let (lead, story, mut out) = (Lead::new(narrator), narrator.story, String::new());
    let shown = shown_moments(story, lead.featured);
    write!(
        out,
        "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>{}</title>\n<style>\n{}</style>\n</head>\n<body>\n<h1>{}</h1>\n<ul>\n",
        Escaped(&narrator.title),
        include_str!("page.css"),
        Escaped(&lead.headline)
    )?;
    lead.details.iter().try_for_each(|line| writeln!(out, "<li>{}</li>", Escaped(line)))?;
    writeln!(out, "</ul>")?;
    let excerpt = (shown.len() < story.moments.len()).then(|| {
        let (from, all) = (shown.start + 1, story.moments.len());
        format!("This page has steps {from} to {} of {all}. The text form has all.", shown.end)
    });
    for remark in lead.remarks.iter().chain(&excerpt) {
        writeln!(out, "<p class=\"remark\">{}</p>", Escaped(remark))?;
    }
    Timeline::new(narrator, shown.clone(), lead.featured).write(&mut out)?;

    writeln!(out, "<h2>Event by event</h2>")?;
    for index in shown {
        let Heading { label, place, event } = narrator.heading(&story.moments[index]);
        write!(
            out,
            "<section id=\"m{index}\"><h3>{label} <small>{}</small></h3>",
            Escaped(&place)
        )?;
        event.iter().try_for_each(|event| write!(out, "<code>{}</code>", Escaped(event)))?;
        write!(out, "<ul>")?;
        for sentence in narrator.sentences(&story.moments[index]) {
            write!(
                out,
                "<li class=\"{}\">{}</li>",
                sentence.tone.class(),
                Escaped(&sentence.text)
            )?;
        }
        writeln!(out, "</ul></section>")?;
    }
    writeln!(out, "</body>\n</html>")?;
    Ok(out)
}

/// Of a long story, those from shortly before the featured run starts.
fn shown_moments(story: &Story, featured: Option<PathId>) -> Range<usize> {
    let first = std::iter::successors(featured, |path| story.paths[path.0].before).last();
    let start = first.and_then(|first| {
        story.moments.iter().position(|it| it.notes.iter().any(|it| it.what == What::Takes(first)))
    });
    let is_short = story.moments.len() <= MOST_MOMENTS
        && story.moments.iter().map(|it| it.notes.len()).sum::<usize>() <= MOST_NOTES;
    let start = start.filter(|_| !is_short).unwrap_or(0).saturating_sub(MOMENTS_BEFORE);
    let mut notes = 0;
    let fitting = story.moments[start..].iter().take(MOST_MOMENTS).take_while(|moment| {
        let has_room = notes < MOST_NOTES;
        notes += moment.notes.len();
        has_room
    });
    start..start + fitting.count()
}
