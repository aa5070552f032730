//! A *lane* is a group of patterns behind one watermark and one buffer.
//!
//! Each pattern behaves as if it had those to itself. So one that comes in while the stream runs starts
//! in a lane of its own, which joins another as soon as the two are level.

use std::collections::HashMap;
use std::convert::Infallible;

use cep_runtime::__private::Matching;
use cep_runtime::__private::set::{Stopped, Stream};
use cep_runtime::{Builder, Matcher, Pooled, Stats};

use super::group::Group;
use super::member::{Member, Sink};
use crate::{PatternSet, Record};

pub(crate) type Lane = Matcher<Group, Pooled, Stopped>;

#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) lane: usize,
    pub(crate) member: usize,
}

#[derive(Default)]
pub(crate) struct Lanes {
    pub(crate) all: Vec<Lane>,
    places: HashMap<String, Place>,
    /// Whether two of them may become level.
    has_twins: bool,
}

/// One of the members has no source, and feeds the others.
pub(crate) fn lane_of(members: Vec<Member>, settings: &Builder<PatternSet>) -> Lane {
    settings.__build_for(Group::new(members, settings.__setup().reports_timeouts()), Stopped)
}

pub(crate) fn stream_of(lane: &Lane) -> Stream<Record> {
    let mut stream = lane.__stream();
    (stream.first, stream.counts) = (lane.__pattern().first(), lane.__counts());
    let Ok(stream) = stream.map(|record| Ok::<_, Infallible>(record.clone()));
    stream
}

fn are_twins(one: &Lane, other: &Lane) -> bool {
    let [one, other] = [one, other].map(Lane::__pattern);
    one.order == other.order && one.event == other.event
}

impl Lanes {
    pub(crate) fn place(&self, pattern: &str) -> Option<Place> {
        self.places.get(pattern).copied()
    }

    pub(crate) fn member(&self, Place { lane, member }: Place) -> &Member {
        &self.all[lane].__pattern().members[member]
    }

    /// Not to change its runs or its name.
    pub(crate) fn member_mut(&mut self, Place { lane, member }: Place) -> &mut Member {
        &mut self.all[lane].params_mut().members[member]
    }

    /// Lane by lane.
    pub(crate) fn members(&self) -> impl Iterator<Item = &Member> {
        self.all.iter().flat_map(|lane| &lane.__pattern().members)
    }

    pub(crate) fn members_mut(&mut self) -> impl Iterator<Item = &mut Member> {
        self.all.iter_mut().flat_map(|lane| &mut lane.params_mut().members)
    }

    /// Puts a member of the same name, event and source in the place of one.
    pub(crate) fn swap(&mut self, place: Place, member: Member) {
        let group = self.all[place.lane].__engine_mut().change_rules();
        group.members[place.member] = member;
        group.link();
    }

    pub(crate) fn stats(&self, place: Place) -> Stats {
        let lane = &self.all[place.lane];
        let counts = lane.__counts().zip(self.member(place).counts, u64::wrapping_add);
        lane.__engine().stats_of(place.member, lane.__stats_of_stream(counts))
    }

    /// Lets each member report what an edit has left it.
    pub(crate) fn settle(&mut self, sink: &mut Sink<'_>) {
        for lane in &mut self.all {
            let now = lane.__watermark();
            lane.__engine_mut().settle(now, sink);
        }
    }

    /// Whether a member without a source orders its records as a lane does.
    pub(crate) fn suits(&self, lane: usize, member: &Member) -> bool {
        let (group, setup) = (self.all[lane].__pattern(), self.all[lane].__engine().setup());
        group.event == member.event && group.order == member.order(setup.reports_timeouts())
    }

    /// Adds a lane, which may at once join another.
    pub(crate) fn add(&mut self, lane: Lane) {
        self.add_apart(lane);
        self.join(self.all.len() - 1);
    }

    /// It stays apart until the next [`join_level`](Self::join_level).
    pub(crate) fn add_apart(&mut self, lane: Lane) {
        self.all.push(lane);
        let last = self.all.len() - 1;
        self.has_twins |= self.all[..last].iter().any(|it| are_twins(it, &self.all[last]));
        self.note_places(last, 0);
    }

    /// Adds members to a lane. Each has its source there or among them, or else is level with the lane.
    pub(crate) fn add_to(&mut self, lane: usize, members: Vec<Member>) {
        let moved = self.all[lane].__engine_mut().change_rules().add(members);
        self.note_places(lane, moved);
    }

    /// Takes out a member and all that it feeds. A lane that this leaves empty goes.
    pub(crate) fn take_tree(&mut self, place: Place) -> Vec<Member> {
        let tree = self.all[place.lane].__engine_mut().change_rules().take_tree(place.member);
        for member in &tree {
            self.places.remove(&member.name);
        }
        if self.all[place.lane].__pattern().members.is_empty() {
            self.remove(place.lane);
        } else {
            self.note_places(place.lane, 0);
        }
        tree
    }

    /// Gives a pattern a lane in which there are only those that feed it, or that those feed.
    pub(crate) fn set_apart(&mut self, pattern: &str, settings: &Builder<PatternSet>) -> Place {
        let Place { lane, member } = self.places[pattern];
        let (stream, root) =
            (stream_of(&self.all[lane]), self.all[lane].__pattern().root_of(member));
        let mut own = lane_of(self.take_tree(Place { lane, member: root }), settings);
        own.__resume(stream);
        self.add_apart(own);
        self.places[pattern]
    }

    #[inline(always)]
    pub(crate) fn join_level(&mut self) {
        if self.has_twins {
            self.join_twins();
        }
    }

    #[cold]
    fn join_twins(&mut self) {
        let mut lane = 1;
        while lane < self.all.len() {
            lane += usize::from(!self.join(lane));
        }
        let has_twin = |at: usize| self.all[..at].iter().any(|it| are_twins(it, &self.all[at]));
        self.has_twins = (1..self.all.len()).any(has_twin);
    }

    /// Moves a lane's members to an earlier one that is level with it. False if there is none.
    fn join(&mut self, lane: usize) -> bool {
        let own = &self.all[lane];
        let is_level = |it: &Lane| are_twins(it, own) && it.__is_level_with(own);
        let Some(into) = self.all[..lane].iter().position(is_level) else { return false };
        let ahead = own.__counts().zip(self.all[into].__counts(), u64::wrapping_sub);
        let mut members = std::mem::take(&mut self.remove(lane).__engine_mut().rules_mut().members);
        members.iter_mut().for_each(|it| it.counts = it.counts.zip(ahead, u64::wrapping_add));
        self.add_to(into, members);
        true
    }

    fn remove(&mut self, lane: usize) -> Lane {
        let removed = self.all.remove(lane);
        (lane..self.all.len()).for_each(|later| self.note_places(later, 0));
        removed
    }

    fn note_places(&mut self, lane: usize, from: usize) {
        for (member, it) in self.all[lane].__pattern().members.iter().enumerate().skip(from) {
            match self.places.get_mut(&it.name) {
                Some(place) => *place = Place { lane, member },
                None => {
                    self.places.insert(it.name.clone(), Place { lane, member });
                }
            }
        }
    }
}
