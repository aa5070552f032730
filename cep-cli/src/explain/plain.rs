//! A story as text.

use std::fmt::{self, Write};

use super::lead::Lead;
use super::narration::{Heading, Narrator};

pub fn text(narrator: &Narrator<'_>) -> Result<String, fmt::Error> {
    let (lead, mut out) = (Lead::new(narrator), String::new());
    writeln!(out, "{}", lead.headline)?;
    lead.details.iter().try_for_each(|line| writeln!(out, "    {line}"))?;
    lead.remarks.iter().try_for_each(|line| writeln!(out, "{line}"))?;
    for moment in &narrator.story.moments {
        let Heading { label, place, event } = narrator.heading(moment);
        let heading = format!("{label} {place}  {}", event.unwrap_or_default());
        writeln!(out, "\n{}", heading.trim_end())?;
        narrator.sentences(moment).iter().try_for_each(|it| writeln!(out, "    {}", it.text))?;
    }
    Ok(out)
}
