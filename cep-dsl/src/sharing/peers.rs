//! Among files that are compiled together, each may use a type, constant or table that one other declares.
//! It may also be on the `emit` of another's pattern, list that in a `ruleset`, or test it.

use std::collections::{BTreeSet, HashMap};

use super::parsed::{Declaration, Parsed};
use super::spliced::Spliced;
use crate::diagnostic::{Diagnostic, Diagnostics, nearest};
use crate::model::Scalar;
use crate::span::Span;
use crate::syntax::ast;
use crate::vocabulary::{Name, Reach};

pub struct Imports {
    pub spliced: Spliced,
    /// What is wrong with the imports, or the file's own syntax errors if it is blocked.
    pub errors: Vec<Diagnostic>,
    /// Whether a name is missing that another file may declare, once its syntax errors are mended.
    pub is_blocked: bool,
    /// Its patterns that a `ruleset` of some file lists.
    pub listed: Vec<String>,
}

/// The imports of each of the `wanted`, which are among the files.
pub fn resolve(files: &[&Parsed], wanted: &[&Parsed]) -> Vec<Imports> {
    let all: Vec<Declaration<'_>> = files.iter().flat_map(|it| it.declarations()).collect();
    let values: Vec<Declaration<'_>> = files.iter().flat_map(|it| it.values()).collect();
    let (mut patterns, mut emits) = (Patterns::new(), Patterns::new());
    for (file, pattern) in
        files.iter().flat_map(|&file| file.tree.patterns.iter().map(move |it| (file, it)))
    {
        patterns.entry(pattern.header.name.text.clone()).or_default().push((file, pattern));
        for (emit, _) in pattern.emit_names() {
            emits.entry(emit.text).or_default().push((file, pattern));
        }
    }
    let members = files.iter().flat_map(|file| &file.tree.rule_sets).flat_map(|set| &set.members);
    let listed = BTreeSet::from_iter(members.map(|name| &name.text[..]));
    let resolve = |file| {
        let resolver = Resolver {
            file,
            files,
            all: &all,
            values: &values,
            patterns: &patterns,
            emits: &emits,
            taken: Vec::new(),
            borrowed: Vec::new(),
            errors: Diagnostics::default(),
            is_blocked: false,
        };
        resolver.resolve(&listed)
    };
    wanted.iter().copied().map(resolve).collect()
}

type Patterns<'a> = HashMap<String, Vec<(&'a Parsed, &'a ast::Pattern)>>;

struct Resolver<'a> {
    file: &'a Parsed,
    files: &'a [&'a Parsed],
    all: &'a [Declaration<'a>],
    values: &'a [Declaration<'a>],
    patterns: &'a Patterns<'a>,
    /// The patterns by the names of their `emit`s.
    emits: &'a Patterns<'a>,
    taken: Vec<&'a Declaration<'a>>,
    /// Other files' patterns, and the functions that those call.
    borrowed: Vec<Declaration<'a>>,
    errors: Diagnostics,
    is_blocked: bool,
}

impl<'a> Resolver<'a> {
    fn resolve(mut self, listed: &BTreeSet<&str>) -> Imports {
        let file = self.file;
        file.tree.type_uses.iter().for_each(|name| self.import_with_needs(name, file, name.span));
        file.tree.value_uses.iter().for_each(|name| self.import_value(name, file, name.span));
        for name in file.tree.rule_sets.iter().flat_map(|set| &set.members) {
            self.import_pattern(self.patterns, name, file, name.span);
        }
        file.tree.tests.iter().for_each(|test| self.import_subject(&test.subject));
        let imports = self.taken.iter().copied().chain(&self.borrowed).map(Declaration::text);
        let path = self.file.path.display();
        let spliced = Spliced::new(&path.to_string(), imports, &self.file.text);
        let mut errors = match self.is_blocked {
            true => self.file.syntax_errors.clone(),
            false => self.errors.into_sorted(),
        };
        errors.iter_mut().for_each(|error| error.span = spliced.span_of_own(error.span));
        let own = file.tree.patterns.iter().map(|it| &it.header.name.text);
        let listed = own.filter(|name| listed.contains(&name[..])).cloned().collect();
        Imports { spliced, errors, is_blocked: self.is_blocked, listed }
    }

    fn import_with_needs(&mut self, name: &Name, user: &'a Parsed, cause: Span) {
        let is_after_on = || user.tree.patterns.iter().any(|it| it.event.span == name.span);
        if self.emits.contains_key(&name.text)
            && is_after_on()
            && self.all.iter().all(|it| it.name() != name.text)
        {
            return self.import_pattern(self.emits, name, user, cause);
        }
        let Some(found) = self.import(name, user, cause) else { return };
        self.check_reach(found);
        for need in &found.needs {
            self.import(need, found.file, cause);
        }
    }

    /// Takes in the pattern or the `ruleset` that a test is for.
    fn import_subject(&mut self, name: &Name) {
        let sets = self
            .files
            .iter()
            .flat_map(|&file| file.tree.rule_sets.iter().map(move |it| (file, it)));
        let named = sets.filter(|(_, set)| set.header.name.text == name.text);
        let is_own_pattern =
            self.file.tree.patterns.iter().any(|it| it.header.name.text == name.text);
        match named.min_by_key(|(file, _)| !file.is(self.file)).filter(|_| !is_own_pattern) {
            None => self.import_pattern(self.patterns, name, self.file, name.span),
            Some((file, _)) if file.is(self.file) => {}
            Some((file, set)) => {
                self.borrow(file.borrowable(&set.header), name.span);
                set.members
                    .iter()
                    .for_each(|it| self.import_pattern(self.patterns, it, file, name.span));
            }
        }
    }

    /// Takes in the pattern that `name` stands for in the file `user`, with all that it needs.
    fn import_pattern(&mut self, among: &'a Patterns<'a>, name: &Name, user: &Parsed, cause: Span) {
        let Some(named) = among.get(&name.text) else {
            return self.is_blocked |=
                self.files.iter().any(|it| !it.is(self.file) && it.may_hide(name));
        };
        let own = named.iter().find(|it| it.0.is(user));
        let &(file, pattern) = own.unwrap_or(&named[0]);
        if let Some((rival, _)) = named.iter().find(|it| own.is_none() && !it.0.is(file)) {
            let message = format!(
                "`{name}` is declared both in {} and in {}",
                file.path.display(),
                rival.path.display()
            );
            self.errors.error(cause, message, "rename one");
        }
        if file.is(self.file) || !self.borrow(file.borrowable(&pattern.header), cause) {
            return;
        }
        let inside = pattern.header.span.range();
        for value in file.tree.value_uses.iter().filter(|it| inside.contains(&it.span.start)) {
            self.import_value(value, file, cause);
        }
        let words = BTreeSet::from_iter(
            file.text[inside].split(|it: char| !it.is_alphanumeric() && it != '_'),
        );
        for function in
            file.tree.functions.iter().filter(|it| words.contains(&it.header.name.text[..]))
        {
            self.borrow(file.borrowable(&function.header), cause);
        }
    }

    /// False if this file has it already.
    fn borrow(&mut self, item: Declaration<'a>, cause: Span) -> bool {
        let own = self.file.tree.functions.iter().map(|it| self.file.borrowable(&it.header));
        let own = Vec::from_iter(own.filter(|it| it.name() == item.name()));
        if let Some(known) = own.iter().chain(&self.borrowed).find(|it| it.name() == item.name()) {
            refuse_rival(&item, known, cause, &mut self.errors);
            return false;
        }
        let (file, needs) = (item.file, item.needs.clone());
        self.borrowed.push(item);
        needs.into_iter().for_each(|need| self.import_with_needs(need, file, cause));
        true
    }

    /// Takes in what `name` means in the file `user`, and gives it if it is new. `cause` is the
    /// mention in this file that led to it.
    fn import(&mut self, name: &Name, user: &Parsed, cause: Span) -> Option<&'a Declaration<'a>> {
        let found = self.look_up(name, user, cause)?;
        let own = self.all.iter().filter(|it| it.file.is(self.file));
        let Some(known) =
            own.chain(self.taken.iter().copied()).find(|it| it.name() == found.name())
        else {
            self.taken.push(found);
            return Some(found);
        };
        if !known.file.is(found.file) && known.is_generated && found.is_generated {
            let (name, one, other) = (found.name(), found.path(), known.path());
            let message = format!("this needs the `{name}` of {one}, but {other} declares another");
            self.errors.error(cause, message, "remove one of them, or rename it");
        }
        None
    }

    /// A name in an expression is mostly that of a field, so it is no mistake if no file declares it.
    fn import_value(&mut self, name: &Name, user: &Parsed, cause: Span) {
        let mut named = self.values.iter().filter(|it| it.name() == name.text);
        let own = named.clone().find(|it| it.file.is(user));
        let is_known = |it: &&Declaration<'a>| {
            it.file.is(self.file) || self.taken.iter().any(|taken| std::ptr::eq(*taken, *it))
        };
        let known = named.clone().find(is_known);
        let Some(found) = own.or_else(|| named.next()) else { return };
        if let Some(known) = known {
            // A pattern of another file has to mean here what it means there.
            return own
                .into_iter()
                .for_each(|own| refuse_rival(own, known, cause, &mut self.errors));
        }
        if let Some(rival) = named.find(|it| own.is_none() && !it.file.is(found.file)) {
            let message =
                format!("`{name}` is declared both in {} and in {}", found.path(), rival.path());
            self.errors.error(cause, message, "rename one, or declare it here");
        }
        self.taken.push(found);
    }

    fn look_up(&mut self, name: &Name, user: &Parsed, cause: Span) -> Option<&'a Declaration<'a>> {
        let mut named = self.all.iter().filter(|it| it.name() == name.text);
        if let Some(own) = named.clone().find(|it| it.file.is(user)) {
            return Some(own);
        }
        // No other file can change what a built-in name means here.
        if Scalar::named(&name.text).is_some() {
            return None;
        }
        let Some(found) = named.next() else { return self.stand_in_for(name) };
        // If `user` is another file, it reports this itself.
        if let Some(rival) = named.find(|it| !it.file.is(found.file) && user.is(self.file)) {
            let (one, other) = (found.path(), rival.path());
            let help = "rename one, or declare it here, as in `event E = path::To { .. }`";
            self.errors.error(
                cause,
                format!("`{name}` is declared both in {one} and in {other}"),
                help,
            );
        }
        Some(found)
    }

    /// The checker will refuse `name`, and can suggest only what it sees.
    fn stand_in_for(&mut self, name: &Name) -> Option<&'a Declaration<'a>> {
        self.is_blocked |= self.files.iter().any(|it| !it.is(self.file) && it.may_hide(name));
        let meant = nearest(&name.text, self.all.iter().map(Declaration::name))?;
        self.all.iter().filter(|it| it.name() == meant).min_by_key(|it| !it.file.is(self.file))
    }

    /// Within one file an event is made as visible as its patterns. Across files it cannot be.
    fn check_reach(&mut self, event: &Declaration<'_>) {
        for pattern in self.file.tree.patterns.iter().filter(|it| it.event.text == event.name()) {
            let (name, reach) = (&pattern.header.name, pattern.header.reach());
            if event.is_generated && event.reach() < reach && reach > Reach::Parent {
                let message =
                    format!("`{}` is less visible than the pattern `{name}`", event.name());
                let help = format!("make it `pub` in {}", event.path());
                self.errors.error(pattern.event.span, message, help);
                return;
            }
        }
    }
}

fn refuse_rival(
    needed: &Declaration<'_>,
    known: &Declaration<'_>,
    cause: Span,
    errors: &mut Diagnostics,
) {
    if !needed.file.is(known.file) && needed.text() != known.text() {
        let (name, one, other) = (needed.name(), needed.path(), known.path());
        let message = format!("this needs the `{name}` of {one}, but {other} declares another");
        errors.error(cause, message, "remove one of them, or rename it");
    }
}
