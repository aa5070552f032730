//! A story as text.

use std::fmt;

use super::lead::Lead;
use super::narration::{Heading, Narrator};

impl fmt::Display for Narrator<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let lead = Lead::new(self);
        writeln!(out, "{}", lead.headline)?;
        lead.details.iter().try_for_each(|line| writeln!(out, "    {line}"))?;
        lead.remarks.iter().try_for_each(|line| writeln!(out, "{line}"))?;
        for moment in &self.story.moments {
            let Heading { label, place, event } = self.heading(moment);
            let heading = format!("{label} {place}  {}", event.unwrap_or_default());
            writeln!(out, "\n{}", heading.trim_end())?;
            self.sentences(moment).iter().try_for_each(|it| writeln!(out, "    {}", it.text))?;
        }
        Ok(())
    }
}
