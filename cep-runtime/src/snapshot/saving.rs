//! Saving the matcher of one pattern.

use alloc::vec::Vec;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::envelope::{Subject, seal};
use super::{fields, params};
use crate::codec::Encoded;
use crate::image::{Counts, Error, Head, Image, Leap, Nanos};
use crate::leap::Support;
use crate::matcher::Matcher;
use crate::pattern::{OwnedKey, Pattern};
use crate::stateful::States;
use crate::storage::Storage;
use crate::strategy::FirstEvent;
use crate::time::Timestamp;

/// A handler's state, each with its key and the time at which it expires.
pub(crate) type SavedStates = Vec<(OwnedKey, Nanos, Encoded)>;

impl<T> States<T> {
    pub(crate) fn saved(&self) -> Result<SavedStates, Error>
    where
        T: Serialize + DeserializeOwned,
    {
        let each = self.values.iter().map(|(key, (expiry, value))| {
            Ok((key.clone(), expiry.as_nanos(), Encoded::checked(value)?.0))
        });
        each.collect()
    }
}

impl<P: Pattern, S: Storage, C> Matcher<P, S, C> {
    /// For events that have a form of their own in snapshots.
    #[doc(hidden)]
    pub fn __snapshot_as<'a, W: Serialize>(
        &'a self,
        convert: impl Fn(&'a P::Event) -> W,
    ) -> Result<Vec<u8>, Error> {
        let subject = Subject::Matcher(self.engine.core.pattern.fingerprint());
        seal(subject, &self.image()?.map_events(|event| Ok(convert(event)))?)
    }

    pub(super) fn snapshot_with(&self, states: SavedStates) -> Result<Vec<u8>, Error>
    where
        P::Event: Serialize + DeserializeOwned,
    {
        seal_image(&self.engine.core.pattern, Image { states, ..self.image()? })
    }

    fn image(&self) -> Result<Image<&P::Event>, Error> {
        let (engine, pattern) = (&self.engine, &self.engine.core.pattern);
        let buffered = self.buffer.in_order(pattern).into_iter();
        let mut image = Image {
            head: Head {
                watermark: self.watermark.as_nanos(),
                newest: self.newest.as_nanos(),
                finished: self.is_finished,
                params: params::saved(pattern)?,
                description: Some(pattern.description().as_ref().into()),
                blanks: engine.core.blanks.clone(),
                checksums: Default::default(),
            },
            counts: Counts::of(&self.stats()),
            runs: engine.save().map_events(|id| Ok(engine.core.event(id)))?,
            buffered: buffered.map(|(time, event)| (time.as_nanos(), event)).collect(),
            states: Vec::new(),
            leap: self.leap(),
        };
        // Events that wait in a set around it are not before its watermark.
        let oldest = image.events().map(|(time, _)| time).fold(image.head.watermark, Ord::min);
        image.head.blanks.retain(|_, until| oldest <= *until);
        Ok(image)
    }

    fn leap(&self) -> Option<Leap<&P::Event>> {
        let first = match &self.engine.core.first {
            FirstEvent::Unstored(event) => Some(event),
            _ => None,
        };
        let suspect = self.suspect.as_ref().map(|(event, time)| (time.as_nanos(), event));
        let has_begun = self.reached() > Timestamp::MIN && self.policy.guards_leaps();
        let is_in_doubt = suspect.is_some() || (has_begun && self.support != Support::Firm);
        is_in_doubt.then_some(Leap { support: self.support, first, suspect })
    }
}

pub(super) fn seal_image<P, E>(pattern: &P, mut image: Image<E>) -> Result<Vec<u8>, Error>
where
    P: Pattern<Event: Serialize + DeserializeOwned>,
    E: core::borrow::Borrow<P::Event>,
{
    image.head.checksums = fields::checksums(pattern, image.events().map(|it| it.1.borrow()));
    let image = image.map_events(|event| fields::encode(pattern, event.borrow()))?;
    seal(Subject::Matcher(pattern.fingerprint()), &image)
}
