//! `const` items. One stands for what it is written as, so it is typed where it is used.

use super::Context;
use crate::diagnostic::{Diagnostics, Reported, all};
use crate::syntax::ast::{ClauseKind, Constant, Expr, ExprKind, Setting};
use crate::vocabulary::Name;

pub(super) fn check(constant: &Constant, diagnostics: &mut Diagnostics) -> Result<(), Reported> {
    let members = match &constant.value.kind {
        ExprKind::List(members) => &members[..],
        _ => std::slice::from_ref(&constant.value),
    };
    let check = |member: &Expr| match if let ExprKind::Negate(inner) = &member.kind {
        &inner.kind
    } else {
        &member.kind
    } {
        ExprKind::Literal(_) | ExprKind::Variant(..) => Ok(()),
        _ => Err(diagnostics.error(
            member.span,
            "a `const` is a literal, or a list of literals",
            "name an expression with `let`, inside the pattern",
        )),
    };
    all(members.iter().map(check)).map(drop)
}

impl<'a> Context<'a> {
    /// The value of the constant of this name, unless a field, `param` or `let` has that too.
    pub(super) fn constant(&self, name: &Name) -> Option<&'a Expr> {
        let found = self.constants.iter().find(|it| it.header.name.text == name.text)?;
        let is_sound = self.schema.constants.iter().any(|header| header.span == found.header.span);
        (is_sound && !self.names_value(name)).then_some(&found.value)
    }

    /// Whether a field, `param` or `let` has the name.
    pub(super) fn names_value(&self, name: &Name) -> bool {
        self.event.fields.values().iter().any(|field| field.name == name.text)
            || self.body.iter().any(|clause| {
                matches!(&clause.kind, ClauseKind::Setting(Setting::Param { name: own, .. } | Setting::Let { name: own, .. }) if own.text == name.text)
            })
    }
}
