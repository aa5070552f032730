//! What the skip strategies say of a match's events, which are given as the sequence of each with
//! the stage that took it, the latest first.

use core::cmp::Ordering;

use crate::pattern::Skip;
use crate::run::{Sequence, StageId, Subset, Takers};

/// A match drops whatever started before this event.
#[inline]
pub(super) fn resume_point(
    skip: Option<Skip>,
    start: Sequence,
    mut backwards: impl Iterator<Item = (Sequence, StageId)>,
) -> Sequence {
    let taken_by = |target: Subset| move |(event, stage)| target.has(stage).then_some(event);
    let point = skip.and_then(|skip| match skip {
        Skip::ToNext => Some(start.successor()),
        Skip::PastLast => backwards.next().map(|(event, _)| event.successor()),
        Skip::ToFirst(stage) => backwards.filter_map(taken_by(stage)).last(),
        Skip::ToLast(stage) => backwards.find_map(taken_by(stage)),
    });
    point.unwrap_or(start)
}

/// Orders two matches by their first difference. If one begins the other, the longer comes first.
pub(super) fn compare_from_start<I: Iterator<Item = (Sequence, StageId)> + Clone>(
    one: I,
    other: I,
) -> Ordering {
    let (one_len, other_len) = (one.clone().count(), other.clone().count());
    let shared = one_len.min(other_len);
    let pairs = one.skip(one_len - shared).zip(other.skip(other_len - shared));
    pairs.fold(other_len.cmp(&one_len), |later, (a, b)| a.cmp(&b).then(later))
}
