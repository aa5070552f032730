//! Draws further parts of the key, and the `by` of each stage and window.

use fastrand::Rng;

use super::parts::{binary, int};
use super::random_shape::{chance, pick};
use super::scope;
use super::tree::*;

/// Each has few values, so that events still meet under one key.
#[derive(Clone, Copy)]
enum Part {
    Truth,
    Number,
    Text,
}

pub fn add_parts(pattern: &mut Pattern, rng: &mut Rng) {
    use Part::*;
    if chance(rng, 25) {
        pattern.key_parts = vec![part(pick(rng, &[Truth, Number, Text]), None, rng)];
        pattern.keyed &= chance(rng, 30);
    }
    if chance(rng, 35) {
        let lists: [&[Part]; 5] = [&[Truth], &[Number], &[Number], &[Text], &[Truth, Number]];
        add_routes(pattern, pick(rng, &lists), rng);
        pattern.keyed &= chance(rng, 30);
    }
}

fn add_routes(pattern: &mut Pattern, parts: &[Part], rng: &mut Rng) {
    let draw = |variant, rng: &mut Rng| parts.iter().map(|&it| part(it, variant, rng)).collect();
    let common: Vec<Vec<Expr>> = (0..pick(rng, &[1, 2, 2, 3])).map(|_| draw(None, rng)).collect();
    let mut by = |variant: Option<Variant>| match variant {
        Some(_) if chance(rng, 70) => draw(variant, rng),
        _ => pick(rng, &common),
    };
    pattern.windows.iter_mut().for_each(|window| window.by = by(window.variant));
    pattern.until.iter_mut().for_each(|until| until.by = by(None));
    scope::change_each(&mut pattern.nodes, &mut |node, _| {
        if let Body::Stage { variant, .. } = node.body {
            node.by = by(variant);
        }
    });
}

fn part(part: Part, variant: Option<Variant>, rng: &mut Rng) -> Expr {
    use Field::*;
    let field = Expr::Field;
    let unary = |operator, operand| Expr::Unary(operator, Box::new(operand));
    let choices = match (part, variant) {
        (Part::Truth, _) => vec![
            Expr::IsRed,
            binary(Binary::AtLeast, field(Size), int(1)),
            binary(Binary::Equal, field(Rank), int(1)),
        ],
        (Part::Number, Some(Variant::Paid)) => {
            vec![field(Cents), unary(Unary::Halve, field(Cents))]
        }
        (Part::Number, _) => vec![
            field(Size),
            field(Rank),
            unary(Unary::Halve, field(Size)),
            binary(Binary::OrElse, field(Rank), int(0)),
            binary(Binary::Divide, field(Size), field(Size)),
        ],
        (Part::Text, Some(Variant::Sent)) => vec![field(To), unary(Unary::Lower, field(To))],
        (Part::Text, _) => vec![
            field(Name),
            field(Note),
            unary(Unary::Lower, field(Name)),
            binary(Binary::OrElse, field(Note), Expr::Literal(Value::Text("ann".into()))),
        ],
    };
    pick(rng, &choices)
}
