//! Giving a symbol another name, in all files.

use super::scope::is_name;
use super::symbol::Spelling;
use super::{Document, Edit, Mention, Project, Symbol};
use crate::span::Span;

impl Symbol<'_> {
    /// Fails with the reason.
    pub fn check_renamable(&self) -> Result<(), String> {
        match self.is_rusts {
            true => Err(format!(
                "`{}` is the name of a variant in Rust; rename both by hand",
                self.name
            )),
            false => Ok(()),
        }
    }
}

impl<'a> Project<'a> {
    /// Fails if any name would then mean something else.
    pub fn rename(
        &self,
        symbol: Symbol<'a>,
        name: &str,
    ) -> Result<Vec<(&'a Document, Vec<Edit>)>, String> {
        symbol.check_renamable()?;
        let alone = Document::new(symbol.document.path(), name);
        if alone.tree().tokens != [Span::from(0..name.len())] || !is_name(name) {
            return Err(format!("`{name}` is not a name"));
        }
        let references = self.references(symbol);
        let by_document = references.chunk_by(|one, other| std::ptr::eq(one.0, other.0));
        let changes = Vec::from_iter(by_document.map(|own| {
            (
                own[0].0,
                Vec::from_iter(own.iter().flat_map(|(document, it)| edits(document, it, name))),
            )
        }));

        let edited = Vec::from_iter(changes.iter().map(|(document, edits)| {
            let (mut text, mut done) = (String::new(), 0);
            for edit in edits {
                text.extend([&document.text()[done..edit.span.start], &edit.text]);
                done = edit.span.end;
            }
            Document::new(document.path(), &(text + &document.text()[done..]))
        }));
        let newest =
            |old: &&'a Document| edited.iter().find(|it| it.path() == old.path()).unwrap_or(old);
        let after = Project::new(self.documents.iter().map(newest).collect());
        if self.census(symbol.name, name) != after.census(symbol.name, name) {
            return Err(format!(
                "`{name}` already means something where `{}` is used",
                symbol.name
            ));
        }
        Ok(changes)
    }

    /// How often each symbol is mentioned in the files that have either word. If a name comes to mean
    /// another, or two become one, this changes.
    fn census(&self, old: &str, new: &str) -> Vec<usize> {
        let concerned =
            self.documents.iter().filter(|it| it.text().contains(old) || it.text().contains(new));
        let symbols = concerned.flat_map(|it| self.mentions(it)).map(|it| it.symbol);
        let mut places =
            Vec::from_iter(symbols.map(|it| (it.document.path(), it.span, it.role as u8)));
        places.sort_unstable();
        let mut counts = Vec::from_iter(places.chunk_by(PartialEq::eq).map(<[_]>::len));
        counts.sort_unstable();
        counts
    }
}

fn edits(document: &Document, mention: &Mention<'_>, name: &str) -> Vec<Edit> {
    let (span, old) = (mention.span, document.slice(mention.span));
    let text = match mention.spelling {
        Spelling::Plain | Spelling::Accessed(_) | Spelling::Captured(_) => name.to_owned(),
        Spelling::LoneValue => format!("{old}: {name}"),
        Spelling::LoneName => format!("{name}: {old}"),
        Spelling::Prefix => old.replacen(mention.symbol.name, name, 1),
    };
    let accessor = match mention.spelling {
        Spelling::Accessed(end) => {
            Some(Edit { span: (end..end).into(), text: format!(" = {old}") })
        }
        Spelling::Captured(end) => {
            Some(Edit { span: (end..end).into(), text: format!(" from {:?}", mention.symbol.name) })
        }
        _ => None,
    };
    std::iter::once(Edit { span, text }).chain(accessor).collect()
}
