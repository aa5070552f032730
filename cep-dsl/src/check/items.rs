//! `type` and `table` items.

use super::schema::{Usage, resolve_type};
use crate::diagnostic::{Diagnostics, Reported, all};
use crate::model::{Id, Lookup, Own, OwnType, OwnTypeId, Scalar, Schema};
use crate::syntax::ast::{self, Damage};

pub(super) fn declare_type(
    source: &ast::OwnType,
    schema: &mut Schema,
    diagnostics: &mut Diagnostics,
) -> Result<(), Reported> {
    all(source.bounds.iter().map(|bound| match &bound.text[..] {
        "Ord" | "Add" | "Eq" | "Hash" | "Copy" | "Clone" => Ok(()),
        _ => Err(diagnostics.error(
            bound.span,
            format!("a pattern has no use for `{bound}`"),
            "`Ord` gives order, `min` and `max`, and `Add` gives `+` and `sum`",
        )),
    }))?;
    let has = |name| source.bounds.iter().any(|bound| bound.text == name);
    let id = OwnTypeId::new(schema.own_types.values().len());
    let scalar = Scalar::Own(Own { id, is_ordered: has("Ord"), is_addable: has("Add") });
    schema.own_types.push(OwnType { header: source.header.clone(), path: source.path, scalar });
    Ok(())
}

pub(super) fn declare_table(
    source: &ast::Table,
    schema: &mut Schema,
    damage: &Damage,
    diagnostics: &mut Diagnostics,
) -> Result<(), Reported> {
    let mut resolve = |written: &ast::Type, is_key| {
        let ty = resolve_type(written, Usage::Value, schema, damage, diagnostics)?;
        let (message, help) = match ty.scalar {
            _ if ty.optional => ("a table holds no absent value", "remove the `?`"),
            Scalar::Enum(_) | Scalar::Own(_) => (
                "a table holds only built-in types",
                "use a text or a number, or ask an `extern fn`",
            ),
            Scalar::Float(_) if is_key => {
                ("a float cannot be looked up", "use an integer or a text")
            }
            scalar => return Ok(scalar),
        };
        Err(diagnostics.error(written.span, message, help))
    };
    let (key, value) = (
        resolve(&source.key, true),
        source.value.as_ref().map(|it| resolve(it, false)).transpose(),
    );
    schema.lookups.push(Lookup { header: source.header.clone(), key: key?, value: value? });
    Ok(())
}
