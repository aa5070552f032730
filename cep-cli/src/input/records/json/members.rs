//! Finding the wanted paths in a JSON value, in one pass over it.
//!
//! What a member's name means is worked out when it is first seen. Objects as a rule have their members
//! in the same order, so one comparison finds it again.

use std::collections::HashMap;
use std::ops::Range;

use jiter::{Jiter, JiterError, Peek};

use crate::input::records::names::{self, Fit};
use crate::input::records::{Options, Wanted};

/// Bounds what is remembered of an object whose names are data.
const MOST_NAMES: usize = 4096;

/// A value that was found for a column.
#[derive(Clone)]
pub struct Hit {
    pub fit: Fit,
    pub kind: Peek,
    pub range: Range<usize>,
    /// Another member had a name that fits less well, or no better.
    pub has_rival: bool,
}

/// What is left of a column's path at some depth.
#[derive(Clone)]
struct Path {
    column: usize,
    rest: String,
    fit: Fit,
    least: Fit,
}

#[derive(Clone)]
struct Member {
    name: Box<[u8]>,
    /// The columns whose value it is.
    columns: Vec<(usize, Fit)>,
    /// For the paths that go on inside it.
    inner: Option<usize>,
}

#[derive(Clone, Default)]
struct Level {
    paths: Vec<Path>,
    /// In the order in which they were first seen.
    members: Vec<Member>,
    by_name: HashMap<Box<[u8]>, usize>,
}

#[derive(Clone)]
pub struct Members {
    /// The first is that of the record itself.
    levels: Vec<Level>,
    /// For each wanted column, in the latest value.
    pub hits: Vec<Option<Hit>>,
    /// What a column's path found in the objects of an array, before its hit.
    pub earlier: Vec<(usize, Range<usize>)>,
    is_in_array: bool,
}

impl Members {
    pub fn new(wanted: &Wanted, options: Options) -> Self {
        let paths = wanted.columns.iter().enumerate().filter_map(|(column, it)| {
            let least = names::least_fit(it.is_optional, options.has_exact_names);
            Some(Path { column, rest: it.name()?.to_owned(), fit: Fit::Exact, least })
        });
        let top = Level { paths: paths.collect(), ..Level::default() };
        Self {
            levels: vec![top],
            hits: vec![None; wanted.columns.len()],
            earlier: Vec::new(),
            is_in_array: false,
        }
    }

    /// Reads the next value. Only an object has hits.
    #[inline]
    pub fn read(&mut self, json: &mut Jiter<'_>) -> Result<Peek, JiterError> {
        self.hits.fill(None);
        self.earlier.clear();
        let kind = json.peek()?;
        if kind == Peek::Object {
            self.read_object(0, json)?
        } else {
            json.known_skip(kind)?
        }
        Ok(kind)
    }

    fn read_object(&mut self, level: usize, json: &mut Jiter<'_>) -> Result<(), JiterError> {
        let (mut name, mut guess) = (json.next_object_bytes()?, 0);
        while let Some(found) = name {
            let member = match self.levels[level].members.get(guess) {
                Some(member) if *member.name == *found => Some(guess),
                _ => self.look_up(level, found),
            };
            guess = member.map_or(guess, |member| member + 1);
            let kind = json.peek()?;
            self.read_member(level, member, kind, json)?;
            name = json.next_key_bytes()?;
        }
        Ok(())
    }

    fn read_array(&mut self, level: usize, json: &mut Jiter<'_>) -> Result<(), JiterError> {
        let (mut item, mut index) = (json.known_array()?, 0);
        while let Some(kind) = item {
            // A path without a number here goes on in each object.
            if kind == Peek::Object {
                let was_in_array = std::mem::replace(&mut self.is_in_array, true);
                let read = self.read_object(level, &mut json.clone());
                self.is_in_array = was_in_array;
                read?;
            }
            let member = self.look_up(level, index.to_string().as_bytes());
            self.read_member(level, member, kind, json)?;
            (item, index) = (json.array_step()?, index + 1);
        }
        Ok(())
    }

    #[inline(always)]
    fn read_member(
        &mut self,
        level: usize,
        member: Option<usize>,
        kind: Peek,
        json: &mut Jiter<'_>,
    ) -> Result<(), JiterError> {
        let start = json.current_index();
        match (kind, member.and_then(|it| self.levels[level].members[it].inner)) {
            (Peek::String, _) => drop(json.known_bytes()?),
            (Peek::Object, Some(inner)) => self.read_object(inner, json)?,
            (Peek::Array, Some(inner)) => self.read_array(inner, json)?,
            _ if kind.is_num() => drop(json.known_number_bytes(kind)?),
            _ => json.known_skip(kind)?,
        }
        let Some(member) = member else { return Ok(()) };
        for &(column, fit) in &self.levels[level].members[member].columns {
            let hit = Hit { fit, kind, range: start..json.current_index(), has_rival: false };
            self.hits[column] = Some(match self.hits[column].take() {
                None => hit,
                Some(other) if other.fit > fit => Hit { has_rival: true, ..other },
                Some(other) if self.is_in_array && other.fit == fit => {
                    self.earlier.push((column, other.range));
                    Hit { has_rival: other.has_rival, ..hit }
                }
                // Of two with one name the later counts, as in most readers of JSON.
                Some(other) => Hit { has_rival: other.has_rival || other.fit != Fit::Exact, ..hit },
            });
        }
        Ok(())
    }

    #[inline(never)]
    fn look_up(&mut self, level: usize, name: &[u8]) -> Option<usize> {
        if let Some(&member) = self.levels[level].by_name.get(name) {
            return Some(member);
        }
        let written = [b"\"", name, b"\""].concat();
        let text = Jiter::new(&written).next_str().map(str::to_owned).unwrap_or_default();
        let (mut columns, mut paths) = (Vec::new(), Vec::new());
        for path in &self.levels[level].paths {
            let fit_of = |head| {
                names::fit(&text, head).map(|it| it.min(path.fit)).filter(|&it| it >= path.least)
            };
            columns.extend(fit_of(&path.rest).map(|fit| (path.column, fit)));
            // A member's own name may have dots too.
            for (at, _) in path.rest.match_indices('.') {
                let rest = path.rest[at + 1..].to_owned();
                paths.extend(fit_of(&path.rest[..at]).map(|fit| Path {
                    rest,
                    fit,
                    ..path.clone()
                }));
            }
        }
        if columns.is_empty() && paths.is_empty() && self.levels[level].members.len() >= MOST_NAMES
        {
            return None;
        }
        let inner = (!paths.is_empty()).then(|| {
            self.levels.push(Level { paths, ..Level::default() });
            self.levels.len() - 1
        });
        let Level { members, by_name, .. } = &mut self.levels[level];
        by_name.insert(name.into(), members.len());
        members.push(Member { name: name.into(), columns, inner });
        Some(members.len() - 1)
    }
}
