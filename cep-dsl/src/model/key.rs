//! A pattern's key: the parts that `key` gives, and then those that a `by` does.

use super::{Expr, ExprKind, RouteId, Table, Type};

#[derive(Debug, Default)]
pub struct Key {
    pub shared: Vec<Expr>,
    /// Whether an absent value of those is a value like any other.
    pub keeps_absent: bool,
    /// The `by`s that differ, in the order of the text. Their parts have the same scalar types.
    pub routes: Table<RouteId, Route>,
}

/// One way in which an event can have a key.
#[derive(Debug, PartialEq)]
pub struct Route {
    /// Whether the event's variant has the fields that the parts read, unless every one has.
    pub guard: Option<Expr>,
    pub parts: Vec<Expr>,
}

impl Key {
    pub fn is_empty(&self) -> bool {
        self.shared.is_empty() && self.routes.values().is_empty()
    }

    /// Each route, or `None` alone without `by`.
    pub fn each_route(&self) -> impl Iterator<Item = Option<&Route>> + Clone {
        let routes = self.routes.values();
        routes.iter().map(Some).chain(routes.is_empty().then_some(None))
    }

    /// The whole key of an event that has it on a route. On every route it has the same types.
    pub fn parts(&self, route: Option<&Route>) -> Vec<Expr> {
        let sure = |part: &Expr| match part.ty.optional {
            true => Expr { kind: ExprKind::Sure(part.clone().into()), ty: part.ty.scalar.plain() },
            false => part.clone(),
        };
        self.shared.iter().cloned().chain(route.iter().flat_map(|it| &it.parts).map(sure)).collect()
    }

    /// The parts whose absence leaves an event without a key on a route.
    pub fn optional_parts<'a>(
        &'a self,
        route: Option<&'a Route>,
    ) -> impl Iterator<Item = &'a Expr> {
        self.shared
            .iter()
            .filter(|_| !self.keeps_absent)
            .chain(route.into_iter().flat_map(|it| &it.parts))
            .filter(|part| part.ty.optional)
    }

    pub fn types(&self) -> Vec<Type> {
        self.parts(self.routes.values().first()).iter().map(|part| part.ty).collect()
    }

    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.shared
            .iter()
            .chain(self.routes.values().iter().flat_map(|it| it.guard.iter().chain(&it.parts)))
    }
}
