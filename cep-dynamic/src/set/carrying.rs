//! Keeping the runs of a pattern that is edited while the stream runs. That goes by way of a snapshot, so
//! it is the same as across a restart.

use cep_runtime::__private::prelude::Timed;
use cep_runtime::__private::set::{SetRestore, Stream, Waiting};
use cep_runtime::__private::{Anew, Field};
use cep_runtime::Timestamp;
use cep_runtime::snapshot::Error as SnapshotError;

use super::Member;
use super::lanes::{lane_of, stream_of};
use crate::declaration::Declaration;
use crate::loader::{Loaded, Loader};
use crate::machine::Interpreter;
use crate::saved_record::{self, SavedFields, SavedRecord};
use crate::{Error, PatternSet, Record};

/// An edited pattern with the runs of its predecessor.
pub(super) struct Carried {
    member: Member,
    /// That of its lane, if the event is declared in another way now.
    stream: Option<Stream<Record>>,
}

impl Member {
    /// True if it goes on from the snapshot.
    pub(crate) fn restore(
        &mut self,
        restore: &mut SetRestore<'_>,
        snapshot: Option<&[u8]>,
        terms: (&Waiting, &[&str]),
    ) -> Result<bool, SnapshotError> {
        let load = |saved: &_, fields: &[Field<'_>]| saved_record::load(&self.event, saved, fields);
        restore.rule_from(&mut self.rule, snapshot, terms, load)
    }

    /// A saved stream with the records that the pattern can take, and why it cannot take some other.
    pub(crate) fn load_stream(
        &self,
        stream: Stream<SavedRecord>,
        fields: &SavedFields,
    ) -> (Stream<Record>, Waiting, Option<SnapshotError>) {
        let (fields, mut waiting, mut misfit) =
            (saved_record::described(fields), Waiting::default(), None);
        let stream = stream.filter_map(|time, saved| {
            let loaded = saved_record::load(&self.event, &saved, &fields);
            let (record, filled) = loaded.map_err(|why| misfit = Some(why)).ok()?;
            let Some(time) = time else { return Some(record) };
            if self.pattern().time(&record) != Some(Timestamp::from_nanos(time)) {
                misfit = Some(SnapshotError::Value(
                    "a record's time is not the one that it was saved with".into(),
                ));
                return None;
            }
            waiting.note(time, filled);
            Some(record)
        });
        (stream, waiting, misfit)
    }
}

impl PatternSet {
    /// Adds to a text the other patterns on the events that it declares in another way, compiled anew.
    /// Gives the loader that knows of it all.
    pub(super) fn redeclare(&self, loaded: &mut Loaded) -> Result<Loader, Error> {
        let mut loader = self.loader.clone();
        loader.keep(loaded);
        let is_in_text = |it: &Member| {
            loaded.patterns.iter().any(|own| own.0.model().header.name.text == it.name)
        };
        let lanes = self.lanes.all.iter().map(|lane| lane.__pattern());
        let stale = lanes.filter(|group| !loader.events.contains(&group.event));
        let mut stale =
            Vec::from_iter(stale.flat_map(|group| group.members()).filter(|it| !is_in_text(it)));
        stale.sort_by_key(|member| (member.pattern().depth(), member.turn));
        for old in stale {
            let name = &old.name;
            let mut again =
                loader.compile(&loader.text_of(name), |_| false, false).map_err(|why| {
                    Error(format!(
                        "`{name}` does not compile with the declarations of this text\n\n{why}"
                    ))
                })?;
            // The first line is the event.
            let meaning = |it: &Interpreter| {
                Vec::from_iter(
                    it.model().normal_form(it.schema()).lines().skip(1).map(String::from),
                )
            };
            if again.patterns.iter().any(|it| meaning(&it.0) != meaning(old.pattern())) {
                return Err(Error(format!(
                    "`{name}` has to be compiled anew, and would mean something else, by a `const` or a type that has changed; put it in this text"
                )));
            }
            loader.keep(&mut again);
            loaded.patterns.append(&mut again.patterns);
        }
        Ok(loader)
    }

    /// Changes nothing.
    pub(super) fn carry(
        &self,
        old: &Member,
        mut pattern: Interpreter,
        event: &Declaration,
    ) -> Result<Carried, Error> {
        let name = &old.name;
        let refusal =
            |why: SnapshotError| Error(format!("{why}\nhelp: `replace_anew` starts `{name}` anew"));
        self.equip(&mut pattern, Some(old));
        let replaced =
            Vec::from_iter(pattern.replaced_functions(old.pattern()).into_iter().map(String::from));
        let mut member = Member::new(pattern, event.clone(), old.turn);
        if (event.name(), &member.source) != (old.event.name(), &old.source) {
            let changes = vec![format!(
                "it is on another event than the `{}` that it was on",
                old.event.name()
            )];
            return Err(refusal(SnapshotError::Edited { pattern: name.clone(), changes }));
        }
        let (mut stream, mut waiting, mut misfit) = (None, Waiting::default(), None);
        if member.source.is_none() {
            let own = stream_of(&self.lanes.all[self.place(name)?.lane]);
            if *event == old.event {
                own.buffered.iter().for_each(|it| waiting.note(it.0, Vec::new()));
            } else {
                let saved = own.filter_map(|_, record| Some(saved_record::save(&record)));
                let converted;
                (converted, waiting, misfit) =
                    member.load_stream(saved, &saved_record::fields_of(&old.event));
                stream = Some(converted);
            }
        }
        let snapshot = old.rule.matcher.__snapshot_as(saved_record::save).map_err(refusal)?;
        let mut restore = SetRestore::new(self.settings.__setup(), Anew::default(), true);
        let replaced = Vec::from_iter(replaced.iter().map(String::as_str));
        member.restore(&mut restore, Some(&snapshot), (&waiting, &replaced)).map_err(refusal)?;
        misfit.map_or(Ok(Carried { member, stream }), |why| Err(refusal(why)))
    }

    /// For a pattern on an `emit`, which its source may have added to as it ended.
    pub(super) fn carry_again(&self, carried: Carried) -> Carried {
        let new = &carried.member;
        let old = self.find(&new.name).filter(|_| new.source.is_some());
        old.and_then(|old| self.carry(old, new.pattern().anew(), &new.event).ok())
            .unwrap_or(carried)
    }

    /// Puts a pattern in the place of its predecessor. Its lane has yet to be settled.
    pub(super) fn transplant(&mut self, Carried { mut member, stream }: Carried) {
        let place = self.lanes.place(&member.name).expect("it has a predecessor");
        member.counts = self.lanes.member(place).counts;
        if member.source.is_some() || self.lanes.suits(place.lane, &member) {
            return self.lanes.swap(place, member);
        }
        let stream = stream.unwrap_or_else(|| stream_of(&self.lanes.all[place.lane]));
        let mut tree = self.lanes.take_tree(place);
        tree.retain(|it| it.name != member.name);
        tree.push(member);
        let mut lane = lane_of(tree, &self.settings);
        lane.__resume(stream);
        self.lanes.add(lane);
    }
}
