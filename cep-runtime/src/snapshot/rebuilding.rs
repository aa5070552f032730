//! Putting a fitted snapshot in the place of a matcher's state.

use super::restoring::Fitted;
use crate::image::{Error, Image, Leap};
use crate::leap::Support;
use crate::matcher::Matcher;

use crate::pattern::Pattern;
use crate::run::Hold;
use crate::storage::{Limit, Storage};
use crate::strategy::{FirstEvent, Losses};
use crate::time::Timestamp;

impl<P: Pattern, S: Storage, C> Matcher<P, S, C> {
    /// Works in place, as fixed storage may be too large for the stack. So after a failure it loads the
    /// old runs again.
    pub(crate) fn rebuild(
        &mut self,
        Fitted { image, params, edit, .. }: Fitted<P::Event>,
    ) -> Result<Option<Losses>, Error> {
        self.check_image(&image, edit.is_some())?;
        let Image { head, counts, runs, buffered, leap, .. } = image;
        let Leap { support, first, suspect } =
            leap.unwrap_or(Leap { support: Support::Firm, first: None, suspect: None });
        let watermark = Timestamp::from_nanos(head.watermark);

        let runs = runs.map_events(|event| Ok(Some(Hold::own(event))))?;
        let old_runs = self.engine.take_out()?;
        params.apply(&mut self.engine.core.pattern);
        let losses =
            self.engine.load(runs, edit.as_ref().map(|it| (it, watermark))).inspect_err(|_| {
                params.undo(&mut self.engine.core.pattern);
                self.engine.load(old_runs, None).expect("a matcher's own runs are sound");
            })?;
        self.engine.core.reported = counts.reported();

        let pending = buffered.len() as u64 + u64::from(suspect.is_some());
        self.buffer.clear();
        for (time, event) in buffered {
            self.buffer.push(&self.engine.core.pattern, event, Timestamp::from_nanos(time));
        }
        (self.events, self.late) =
            (counts.processed + counts.late + counts.rejected + pending, counts.late);
        (self.watermark, self.newest, self.is_finished) =
            (watermark, Timestamp::from_nanos(head.newest), head.finished);
        self.suspect = suspect.map(|(time, event)| (event, Timestamp::from_nanos(time)));
        self.engine.core.first = first.map_or(FirstEvent::Forgotten, FirstEvent::Unstored);
        (self.support, self.engine.core.blanks) = (support, head.blanks);
        if !self.policy.guards_leaps() {
            self.trust_first();
        }
        self.choose_path();
        Ok(losses)
    }

    fn check_image(&self, image: &Image<P::Event>, is_edited: bool) -> Result<(), Error> {
        let (pattern, Image { head, runs, buffered, leap, .. }) =
            (&self.engine.core.pattern, image);
        if buffered.len() > self.engine.core.limits.buffered as usize {
            return Err(Error::TooLarge(Limit::Buffered));
        }
        // Taking back the first event ends every run, so there must be no other.
        let may_revisit = pattern.settings().visits || is_edited;
        let stored = if may_revisit { runs.events.len().min(1) } else { runs.events.len() };
        let is_first_sound = leap.as_ref().is_none_or(|it| match it.support {
            Support::First => stored + buffered.len() + usize::from(it.first.is_some()) <= 1,
            _ => it.first.is_none(),
        });
        if !is_first_sound || { image.counts }.each().iter().any(|count| **count >= 1 << 62) {
            return Err(Error::Damaged);
        }
        let has_its_time =
            |time: &i128, event| pattern.time(event).map(|it| it.as_nanos() == *time);
        let mut suspect = leap.iter().flat_map(|it| &it.suspect);
        let has_times = suspect.all(|(time, event)| has_its_time(time, event) == Some(true))
            && buffered.iter().all(|(time, event)| {
                has_its_time(time, event) == Some(true) && *time >= head.watermark
            })
            && runs.events.iter().all(|(time, _, event)| {
                has_its_time(time, event) != Some(false) && *time <= head.watermark
            });
        has_times.then_some(()).ok_or_else(Error::misdated)
    }
}
