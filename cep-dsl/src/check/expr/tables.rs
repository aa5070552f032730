//! Reading a `table`.

use super::Typer;
use super::scope::Readable;
use super::typed::{Typed, common_type};
use crate::diagnostic::{Reported, suggest};
use crate::model::{Expr, ExprKind, LookupId};
use crate::span::Span;
use crate::syntax::ast;
use crate::vocabulary::Name;

impl Typer<'_, '_> {
    /// The table of this name, unless a field, `param` or `let` has that too.
    pub(super) fn table(&self, name: &Name) -> Option<LookupId> {
        self.cx
            .schema
            .lookups
            .find(|it| it.header.name.text == name.text)
            .filter(|_| !self.is_value(name))
    }

    /// Integers of any type are looked up by their value, and texts in any case by their letters.
    fn key_for(
        &mut self,
        table: &Name,
        value: Typed,
        written: &ast::Expr,
    ) -> Result<(LookupId, Box<Expr>), Reported> {
        self.require(Readable::Table, table.span)?;
        let id = self.table(table).expect("the caller has found it");
        let key = Typed::new(ExprKind::WholeEvent, self.cx.schema.lookups[id].key.plain());
        let value = self.adapt(written, value, key.scalar())?;
        if value.is_none() || common_type(&[&key, &value]).is_none() {
            let (message, help) = (
                format!(
                    "`{table}` has {} as its keys, not {}",
                    self.describe(&key),
                    self.describe(&value)
                ),
                self.mismatch_of(&key, &value).1,
            );
            return Err(self.error(written.span, message, help));
        }
        Ok((id, value.expr.into()))
    }

    /// For a list, whether any element is.
    pub(super) fn in_table(&mut self, value: &ast::Expr, table: &Name) -> Result<Typed, Reported> {
        self.for_any(value, |typer, typed| {
            typer.key_for(table, typed, value).map(|(id, key)| ExprKind::InTable(key, id))
        })
    }

    /// `name[keys]`
    pub(super) fn subscript(
        &mut self,
        name: &Name,
        keys: &[ast::Expr],
        span: Span,
    ) -> Result<Typed, Reported> {
        let (message, help) =
            match (self.table(name).map(|id| self.cx.schema.lookups[id].value), keys) {
                (Some(Some(scalar)), [key]) => {
                    let typed = self.check(key)?;
                    let (id, key) = self.key_for(name, typed, key)?;
                    return Ok(Typed::new(ExprKind::Entry(id, key), scalar.plain())
                        .or_absent(format!("`{name}` may lack the key")));
                }
                (Some(Some(_)), _) => {
                    (format!("`{name}` takes one key"), format!("write `{name}[key]`"))
                }
                (Some(None), _) => (
                    format!("`{name}` is a set, which has no values"),
                    format!("write `x in {name}`"),
                ),
                _ if self.is_cidr(name) => (
                    "networks are not a value".to_owned(),
                    "write `address in cidr[..]`".to_owned(),
                ),
                _ if self.is_stage(name) || self.window(name).is_some() => (
                    format!("the events of `{name}` take no index"),
                    format!(
                        "write `first({name}.field, 1)` or `last({name}.field, 1)`, counting from 0"
                    ),
                ),
                _ if self.is_value(name) || self.cx.constant(name).is_some() => (
                    format!("`{name}` takes no index"),
                    "for a list, write `x in list`, or as in `any(list, v => v > 0)`".to_owned(),
                ),
                _ => {
                    let known =
                        self.cx.schema.lookups.values().iter().map(|it| &it.header.name.text[..]);
                    return Err(self.cx.unknown(
                        name,
                        format!("unknown table `{name}`"),
                        suggest(&name.text, "tables", known),
                    ));
                }
            };
        Err(self.error(span, message, help))
    }
}
