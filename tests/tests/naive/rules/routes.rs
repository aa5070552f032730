//! Which keys an event has: "Keys".

use super::Rules;
use super::evaluate::{Scope, has_field};
use crate::patterns::tree::{Expr, Value, flatten};
use crate::script::Event;

/// An event's coming to one of its keys.
pub struct Visit<'a> {
    pub event: &'a Event,
    pub key: Vec<Value>,
    /// Each `by` that gave this key. A pattern without any has the empty one.
    pub routes: Vec<&'a [Expr]>,
}

/// Gives the event's visits, and whether it is keyless.
pub fn visits<'a>(rules: Rules<'a>, event: &'a Event) -> (Vec<Visit<'a>>, bool) {
    let (pattern, scope) = (rules.pattern, Scope::of_event(rules, event));
    let mut shared = Vec::from_iter(pattern.keyed.then_some(Value::Int(event.key.into())));
    shared.extend(pattern.key_parts.iter().map(|part| scope.value(part)));

    let stages = flatten(&pattern.nodes).into_iter().filter(|node| node.stage().is_some());
    let routes = pattern.windows.iter().map(|it| &it.by[..]);
    let routes =
        routes.chain(pattern.until.iter().map(|it| &it.by[..])).chain(stages.map(|it| &it.by[..]));
    let (mut visits, mut is_keyless) = (Vec::<Visit>::new(), false);
    for route in routes.filter(|route| route.iter().all(|part| can_read(event, part))) {
        let own = route.iter().map(|part| scope.value(part));
        let key = Vec::from_iter(shared.iter().cloned().chain(own));
        if key.contains(&Value::Absent) {
            is_keyless = true;
        } else if let Some(visit) = visits.iter_mut().find(|visit| visit.key == key) {
            visit.routes.push(route);
        } else {
            visits.push(Visit { event, key, routes: vec![route] });
        }
    }
    (visits, is_keyless)
}

/// Whether the event's variant has the fields that a part reads.
fn can_read(event: &Event, part: &Expr) -> bool {
    match part {
        Expr::Field(field) => has_field(event, *field),
        Expr::Unary(_, operand) => can_read(event, operand),
        Expr::Binary(_, operands) => operands.iter().all(|operand| can_read(event, operand)),
        Expr::Literal(_) | Expr::IsRed => true,
        other => panic!("no key is drawn with {other}"),
    }
}
