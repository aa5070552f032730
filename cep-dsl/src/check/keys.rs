//! The parts of `key`, and each stage's and window's `by`.

use std::collections::BTreeMap;

use super::expr::{Reader, Scope, Typed, Typer, common_type};
use super::settings::Declared;
use super::stages::Stages;
use crate::diagnostic::{Reported, all};
use crate::limits;
use crate::model::{
    Expr, ExprKind, Id, IntType, Key, NodeId, Route, RouteId, Scalar, VariantId, WindowId,
};
use crate::syntax::ast::{self, By};
use crate::vocabulary::{Logic, Name};

/// What can have a `by`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Routed {
    /// The setting.
    Until,
    Window(WindowId),
    Stage(NodeId),
}

/// The route of each stage and window. It is empty unless there are several.
#[derive(Default)]
pub struct Routes(BTreeMap<Routed, RouteId>);

impl Routes {
    /// A condition that also tests the owner's route, and a variant.
    pub fn restrict(
        &self,
        owner: Routed,
        variant: Option<VariantId>,
        written: Option<Expr>,
    ) -> Expr {
        let tests = self
            .0
            .get(&owner)
            .map(|&it| ExprKind::OnRoute(it))
            .into_iter()
            .chain(variant.map(ExprKind::IsVariant));
        let terms = tests.map(|kind| Expr { kind, ty: Scalar::Bool.plain() }).chain(written);
        Expr::join(Logic::And, terms.collect()).unwrap_or(Expr::truth(true))
    }
}

struct Owner<'a> {
    id: Routed,
    name: &'a Name,
    variant: Result<Option<VariantId>, Reported>,
    by: Option<&'a By>,
}

pub(super) fn check(
    declared: &Declared<'_>,
    stages: &Stages<'_>,
    typer: &mut Typer<'_, '_>,
) -> (Result<Key, Reported>, Routes) {
    let windows = declared.windows.iter().enumerate().map(|(index, it)| Owner {
        id: Routed::Window(WindowId::new(index)),
        name: &it.written.name,
        variant: it.variant,
        by: it.written.by.as_ref(),
    });
    let of_stages = stages.elements.iter().filter_map(|(&id, element)| {
        let stage = stages.outline.nodes[id].stage()?;
        let variant = stages.unknown_variants.get(&id).map_or(Ok(stage.variant), |&it| Err(it));
        Some(Owner { id: Routed::Stage(id), name: &stage.name, variant, by: element.by.as_ref() })
    });
    let until =
        declared.until.map(|(name, by)| Owner { id: Routed::Until, name, variant: Ok(None), by });
    let shared = parts(declared.key, None, 0, typer)
        .map(|parts| parts.into_iter().map(|it| narrowed(&[&it], it.clone())).collect());
    let (mut key, mut routes) = (Key::default(), Routes::default());
    let routed = add_routes(
        &Vec::from_iter(windows.chain(of_stages).chain(until)),
        declared.key.len(),
        (&mut key, &mut routes),
        typer,
    );
    routes.0.retain(|_, _| key.routes.values().len() > 1);
    (
        routed.and(shared).map(|shared| Key {
            shared,
            keeps_absent: declared.keeps_absent_keys,
            ..key
        }),
        routes,
    )
}

/// `before` is the number of the key's parts that come before these.
fn parts(
    written: &[ast::Expr],
    variant: Option<VariantId>,
    before: usize,
    typer: &mut Typer<'_, '_>,
) -> Result<Vec<Typed>, Reported> {
    if let Some(extra) = written.get(limits::KEY_FIELDS.saturating_sub(before)) {
        let message = format!("the key has more fields than the limit of {}", limits::KEY_FIELDS);
        return Err(typer.cx.diagnostics.error(
            extra.span,
            message,
            "combine some of them into one field",
        ));
    }
    let mut earlier = Vec::new();
    all(written.iter().map(|expr| {
        let part = typer.value(expr, Scope::of_event(variant, Reader::Key))?;
        let subject = if let ast::ExprKind::Name(name) = &expr.kind {
            format!("`{name}`")
        } else {
            "this".to_owned()
        };
        let (flaw, help) = match part.scalar() {
            Scalar::Float(_) => (
                "is a float, which cannot be a key",
                "use an integer, a text or an enum, as in `floor(x) as i64`",
            ),
            _ if part.is_none() => ("is always absent, so no event has the key", "name a field"),
            _ if earlier.contains(&part.expr) => ("is in the key twice", "remove one"),
            _ => {
                earlier.push(part.expr.clone());
                return Ok(part);
            }
        };
        Err(typer.cx.diagnostics.error(expr.span, format!("{subject} {flaw}"), help))
    }))
}

/// A part in the type that it has beside its `peers`. No two values become one by that.
fn narrowed(peers: &[&Typed], part: Typed) -> Expr {
    let range = peers.iter().fold(part.range, |range, it| range.union(it.range));
    let scalar = match common_type(peers).expect("their types go together") {
        Scalar::I128 => [IntType::I64, IntType::U64]
            .into_iter()
            .find(|&it| range.fits(it))
            .map_or(Scalar::I128, Scalar::Int),
        scalar => scalar,
    };
    part.converted(scalar).expr
}

fn add_routes(
    owners: &[Owner<'_>],
    shared: usize,
    (key, routes): (&mut Key, &mut Routes),
    typer: &mut Typer<'_, '_>,
) -> Result<(), Reported> {
    let Some((model, model_by)) = owners.iter().find_map(|it| Some((it.name, it.by?))) else {
        return Ok(());
    };
    let typed = all(owners.iter().map(|owner| {
        let Some(by) = owner.by else {
            let message = format!("`{}` has no `by`, but `{model}` has", owner.name);
            let help = "give every stage and window one, before its `where`; a part that all share can go in `key`";
            return Err(typer.cx.diagnostics.error(owner.name.span, message, help));
        };
        if by.value.len() != model_by.value.len() {
            let message = format!("this `by` has {} parts, but that of `{model}` has {}", by.value.len(), model_by.value.len());
            return Err(typer.cx.diagnostics.error(by.span, message, "give each the same number"));
        }
        Ok((owner, by, parts(&by.value, owner.variant?, shared, typer)?))
    }))?;
    let peers = Vec::from_iter(
        (0..model_by.value.len()).map(|index| Vec::from_iter(typed.iter().map(|it| &it.2[index]))),
    );
    all(typed.iter().flat_map(|(_, by, parts)| by.value.iter().zip(parts).zip(&peers)).map(
        |((written, part), peers)| {
            common_type(&[peers[0], part]).ok_or_else(|| {
                let (types, help) = typer.mismatch_of(peers[0], part);
                typer.cx.diagnostics.error(
                    written.span,
                    format!("the `by` of `{model}` and this one give {types}"),
                    help,
                )
            })
        },
    ))?;
    for (owner, by, parts) in &typed {
        let parts = Vec::from_iter(
            parts.iter().zip(&peers).map(|(part, peers)| narrowed(peers, part.clone())),
        );
        let route = Route {
            guard: owner.variant?.and_then(|own| typer.has_fields(&parts, Some(own))),
            parts,
        };
        let id = key.routes.find(|known| *known == route).unwrap_or_else(|| key.routes.push(route));
        if id.index() == limits::ROUTES {
            let message = format!(
                "the pattern has more different `by`s than the limit of {}",
                limits::ROUTES
            );
            return Err(typer.cx.diagnostics.error(
                by.span,
                message,
                "split it into several patterns",
            ));
        }
        routes.0.insert(owner.id, id);
    }
    Ok(())
}
