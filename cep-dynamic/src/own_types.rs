//! What a pattern that is loaded cannot do with the user's own types. It holds one that adds as a
//! decimal number, and any other as text.

use cep_dsl::internal::Diagnostic;
use cep_dsl::internal::model::{Expr, ExprKind, Fold, Pattern, Scalar, Schema};
use cep_dsl::internal::vocabulary::Comparison;

/// Text need not be in the order of the type that it stands for.
pub(crate) fn refuse_order(schema: &Schema, pattern: &Pattern) -> Result<(), Diagnostic> {
    let ordered = |part: &Expr| match &part.kind {
        ExprKind::Compare(Comparison::Equal | Comparison::NotEqual, ..) => None,
        ExprKind::Compare(_, left, _) => Some(left.ty.scalar),
        ExprKind::Aggregate(it) if matches!(it.fold, Fold::Min | Fold::Max) => {
            Some(it.value.ty.scalar)
        }
        ExprKind::Windowed(it) if matches!(it.fold, Fold::Min | Fold::Max) => {
            Some(it.value.ty.scalar)
        }
        _ => None,
    };
    let ties = pattern
        .settings
        .ties
        .iter()
        .map(|it| schema.events[pattern.event].fields[it.field].ty.scalar);
    let mut all = pattern.expressions().flat_map(Expr::all_parts).filter_map(ordered).chain(ties);
    all.find(|scalar| matches!(scalar, Scalar::Own(own) if !own.is_addable)).map_or(Ok(()), |scalar| {
        let (name, ty) = (&pattern.header.name, scalar.name(schema));
        Err(Diagnostic::error(
            name.span,
            format!("`{name}` needs the order of `{ty}`, which only Rust knows"),
            format!("declare the fields as `str` or as numbers, or give `{ty}` the bounds `Ord + Add` if it is a number"),
        ))
    })
}
