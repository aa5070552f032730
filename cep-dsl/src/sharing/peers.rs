//! Among files that are compiled together, each may use a type, constant or table that one other declares.

use super::parsed::{Declaration, Parsed};
use super::spliced::Spliced;
use crate::diagnostic::{Diagnostic, Diagnostics, nearest};
use crate::model::Scalar;
use crate::span::Span;
use crate::vocabulary::{Name, Reach};

pub struct Imports {
    pub spliced: Spliced,
    /// What is wrong with the imports, or the file's own syntax errors if it is blocked.
    pub errors: Vec<Diagnostic>,
    /// Whether a name is missing that another file may declare, once its syntax errors are mended.
    pub is_blocked: bool,
}

/// The imports of each file, in order.
pub fn resolve(files: &[Parsed<'_>]) -> Vec<Imports> {
    let all: Vec<Declaration<'_>> = files.iter().flat_map(Parsed::declarations).collect();
    let values: Vec<Declaration<'_>> = files.iter().flat_map(Parsed::values).collect();
    let resolve = |file| {
        let (errors, taken) = (Diagnostics::default(), Vec::new());
        Resolver { file, files, all: &all, values: &values, taken, errors, is_blocked: false }
            .resolve()
    };
    files.iter().map(resolve).collect()
}

struct Resolver<'a> {
    file: &'a Parsed<'a>,
    files: &'a [Parsed<'a>],
    all: &'a [Declaration<'a>],
    values: &'a [Declaration<'a>],
    taken: Vec<&'a Declaration<'a>>,
    errors: Diagnostics,
    is_blocked: bool,
}

impl<'a> Resolver<'a> {
    fn resolve(mut self) -> Imports {
        for name in &self.file.tree.type_uses {
            let Some(found) = self.import(name, self.file, name.span) else { continue };
            self.check_reach(found);
            for need in &found.needs {
                self.import(need, found.file, name.span);
            }
        }
        self.file.tree.value_uses.iter().for_each(|name| self.import_value(name));
        let (path, imports) = (self.file.path.display(), self.taken.iter().map(|it| it.text()));
        let spliced = Spliced::new(&path.to_string(), imports, self.file.text);
        let mut errors = match self.is_blocked {
            true => self.file.syntax_errors.clone(),
            false => self.errors.into_sorted(),
        };
        errors.iter_mut().for_each(|error| error.span = spliced.span_of_own(error.span));
        Imports { spliced, errors, is_blocked: self.is_blocked }
    }

    /// Takes in what `name` means in the file `user`, and gives it if it is new. `cause` is the
    /// mention in this file that led to it.
    fn import(
        &mut self,
        name: &Name,
        user: &Parsed<'_>,
        cause: Span,
    ) -> Option<&'a Declaration<'a>> {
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
    fn import_value(&mut self, name: &Name) {
        let mut named = self.values.iter().filter(|it| it.name() == name.text);
        let is_known = named.clone().any(|it| {
            it.file.is(self.file) || self.taken.iter().any(|taken| std::ptr::eq(*taken, it))
        });
        let Some(found) = named.next().filter(|_| !is_known) else { return };
        if let Some(rival) = named.find(|it| !it.file.is(found.file)) {
            let message =
                format!("`{name}` is declared both in {} and in {}", found.path(), rival.path());
            self.errors.error(name.span, message, "rename one, or declare it here");
        }
        self.taken.push(found);
    }

    fn look_up(
        &mut self,
        name: &Name,
        user: &Parsed<'_>,
        cause: Span,
    ) -> Option<&'a Declaration<'a>> {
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
