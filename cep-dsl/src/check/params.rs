//! A pattern's parameters. They are declared before its stages, since a timer can name one.

use super::Context;
use crate::diagnostic::Reported;
use crate::model::{Scalar, Type};
use crate::syntax::ast::{self, ClauseKind, Setting};
use crate::vocabulary::{Attribute, Name};

pub struct DeclaredParam<'a> {
    pub attributes: &'a [Attribute],
    pub name: &'a Name,
    pub ty: Result<Type, Reported>,
    pub default: &'a ast::Expr,
}

pub(super) fn declare<'a>(
    pattern: &'a ast::Pattern,
    cx: &mut Context<'_>,
) -> Vec<DeclaredParam<'a>> {
    let declare = |clause: &'a ast::Clause| match &clause.kind {
        ClauseKind::Setting(Setting::Param { name, ty, default }) => Some(DeclaredParam {
            attributes: &clause.attributes,
            name,
            ty: cx.resolve_type(ty).and_then(|resolved| match resolved.scalar {
                Scalar::Own(_) => Err(cx.diagnostics.error(
                    ty.span,
                    "a `param` has a literal default, which a type of your own lacks",
                    "use an integer: it can be compared with a type that has `Add`",
                )),
                _ => Ok(resolved),
            }),
            default,
        }),
        _ => None,
    };
    pattern.body.iter().filter_map(declare).collect()
}
