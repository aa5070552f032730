//! What the earlier times of a column tell of the next: its year, and which it is of two hours that the
//! clocks show alike.

use std::cmp::Ordering;

use jiff::civil::DateTime;
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};

/// A step back of no more than this many seconds does not change the direction of a column.
const DISORDER: i64 = 300;
/// A column counts as ordered after this many times in one direction.
const STEADY: u32 = 8;
/// A leap year, in which every date exists.
const SURVEY_YEAR: i16 = 2000;

#[derive(Clone, Copy, PartialEq)]
enum Year {
    /// The first time is taken to be in the past twelve months.
    Unknown,
    /// That has been done, and a look at the whole file may know better.
    Guessed,
    Known,
    /// The years only count from the first time.
    Surveyed,
}

#[derive(Clone)]
pub struct Chronology {
    zone: TimeZone,
    /// The zone's offset, if that never changes.
    fixed_offset: Option<Offset>,
    basis: Year,
    /// The year and month of the latest time that had no year.
    month: Option<(i16, Option<i8>)>,
    /// The greatest such time.
    greatest: Option<DateTime>,
    /// The furthest time in the present direction, in seconds.
    front: Option<i64>,
    direction: Option<Ordering>,
    /// How many times have followed since the direction last changed.
    steady: u32,
    /// The latest time was one that the clocks show twice.
    has_chosen: bool,
    /// The first such time of the present hour, while the column has not begun that hour anew.
    untold: Option<DateTime>,
    /// The same of an earlier hour.
    guessed: Option<DateTime>,
    /// The format that the latest time had, of those that need none.
    pub spelling: Option<&'static str>,
    /// The latest date in ISO's form, and its midnight on the clock, in seconds.
    pub day: Option<([u8; 10], i64)>,
}

const UNORDERED: &str = "the rows are not in order of time, so nothing tells which is meant; \
                         export the times in UTC or with their offsets";

/// The last year in which a date is not after `limit`. A log's clock may be a day ahead of UTC.
fn last_year(month: i8, day: i8, limit: Timestamp) -> i16 {
    let limit = Offset::UTC
        .to_datetime(limit.saturating_add(SignedDuration::from_hours(24)).unwrap_or(limit));
    limit.year() - i16::from((month, day) > (limit.month(), limit.day()))
}

impl Chronology {
    /// `year` is that of the first time.
    pub fn new(zone: &TimeZone, year: Option<i16>) -> Self {
        Self {
            zone: zone.clone(),
            fixed_offset: zone.to_fixed_offset().ok(),
            basis: if year.is_some() { Year::Known } else { Year::Unknown },
            month: year.map(|year| (year, None)),
            greatest: None,
            front: None,
            direction: None,
            steady: STEADY,
            has_chosen: false,
            untold: None,
            guessed: None,
            spelling: None,
            day: None,
        }
    }

    /// For a column that goes on after this time.
    pub fn after(zone: &TimeZone, time: Timestamp) -> Self {
        let civil = zone.to_datetime(time);
        let month = Some((civil.year(), Some(civil.month())));
        Self { month, front: Some(time.as_second()), ..Self::new(zone, Some(civil.year())) }
    }

    /// For a pass over a file that only finds its [first year](Self::first_year).
    pub fn survey() -> Self {
        Self { basis: Year::Surveyed, ..Self::new(&TimeZone::UTC, Some(SURVEY_YEAR)) }
    }

    /// After a survey: the year that puts the end at or before `written`.
    pub fn first_year(&self, written: Timestamp) -> Option<i16> {
        let end = self.greatest?;
        Some(last_year(end.month(), end.day(), written) - (end.year() - SURVEY_YEAR))
    }

    #[inline]
    pub fn has_guessed_year(&self) -> bool {
        self.basis == Year::Guessed
    }

    #[inline]
    pub fn fixed_offset(&self) -> Option<Offset> {
        self.fixed_offset
    }

    /// With a fixed offset, only the year depends on earlier times.
    pub fn has_year_of(&self, other: &Self) -> bool {
        (self.basis, self.month) == (other.basis, other.month)
    }

    /// Gives a year to parts that have none.
    pub fn complete(&mut self, parts: &mut BrokenDownTime) -> Result<(), String> {
        let (month, day) = (parts.month().unwrap_or(1), parts.day().unwrap_or(1));
        let year = match self.month {
            None => {
                self.basis = Year::Guessed;
                last_year(month, day, Timestamp::now())
            }
            Some((year, Some(before))) if before - month >= 6 => year + 1,
            Some((year, Some(1))) if month == 12 => year - 1,
            Some((year, _)) => year,
        };
        self.month = Some((year, Some(month)));
        parts.set_year(Some(year)).map_err(|error| error.to_string())?;
        parts.set_weekday(None);
        let civil = parts.to_datetime().map_err(|_| {
            format!("there is no such day in {year}; give --year if the first row is not of the year that was taken")
        })?;
        self.greatest = self.greatest.max(Some(civil));
        Ok(())
    }

    /// The instant at which the clocks of the column's zone show this time.
    pub fn locate(&mut self, civil: DateTime) -> Result<Timestamp, String> {
        let at = |offset: Offset| offset.to_timestamp(civil).map_err(|error| error.to_string());
        let (zone, had_chosen) =
            (self.zone.iana_name().unwrap_or("the time zone"), self.has_chosen);
        match self.zone.to_ambiguous_timestamp(civil).offset() {
            AmbiguousOffset::Unambiguous { offset } => {
                let instant = at(offset)?;
                let doubt = (had_chosen && self.turns(instant)).then(|| {
                    format!("the row before has a time that the clocks of {zone} show twice, but {UNORDERED}")
                });
                self.note(instant, false);
                self.guessed = self.guessed.or(self.untold.take());
                doubt.map_or(Ok(instant), Err)
            }
            AmbiguousOffset::Gap { .. } => Err(format!(
                "the clocks of {zone} skip that time, so the log keeps another; check --timezone"
            )),
            AmbiguousOffset::Fold { before, after } => {
                let mut both = [at(before)?, at(after)?];
                if self.direction.is_none() && self.goes_back(both[1]) {
                    self.direction = Some(Ordering::Less);
                }
                if self.direction == Some(Ordering::Less) {
                    both.reverse();
                }
                let chosen =
                    both.into_iter().find(|&it| self.steady >= STEADY && !self.goes_back(it));
                let chosen = chosen.ok_or_else(|| {
                    format!("the clocks of {zone} show that time twice, and {UNORDERED}")
                })?;
                self.untold = if had_chosen { self.untold } else { Some(civil) }
                    .filter(|_| chosen == both[0]);
                self.note(chosen, true);
                Ok(chosen)
            }
        }
    }

    /// What to say, at the end, of a repeated hour that the column has gone through only once.
    pub fn doubt(&self) -> Option<String> {
        let (time, zone) =
            (self.guessed.or(self.untold)?, self.zone.iana_name().unwrap_or("the time zone"));
        Some(format!(
            "the clocks of {zone} show {time} twice, and the order of the rows allows both; the hour that comes first was taken"
        ))
    }

    /// The direction of a step that is more than disorder.
    fn step_to(&self, time: Timestamp) -> Option<Ordering> {
        let step = time.as_second() - self.front?;
        (step.abs() > DISORDER).then(|| step.cmp(&0))
    }

    /// Time is taken to rise until it is seen to fall.
    fn goes_back(&self, time: Timestamp) -> bool {
        self.step_to(time) == Some(self.direction.unwrap_or(Ordering::Greater).reverse())
    }

    fn turns(&self, time: Timestamp) -> bool {
        (self.direction.is_some() || self.has_chosen) && self.goes_back(time)
    }

    fn note(&mut self, time: Timestamp, is_chosen: bool) {
        self.steady = if self.turns(time) { 0 } else { self.steady.saturating_add(1) };
        self.direction = self.step_to(time).or(self.direction);
        if self.front.is_none_or(|front| Some(time.as_second().cmp(&front)) == self.direction) {
            self.front = Some(time.as_second());
        }
        self.has_chosen = is_chosen;
    }
}
