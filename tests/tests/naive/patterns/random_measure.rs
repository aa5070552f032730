//! Draws `having` and `emit` from the aggregates of one loop, which is sure to have an event.

use fastrand::Rng;

use super::parts::{aggregate, binary, int};
use super::random_shape::{chance, pick};
use super::tree::Aggregate::*;
use super::tree::*;

pub fn test(stage: StageId, depth: u32, rng: &mut Rng) -> Expr {
    let operand = |rng: &mut Rng| test(stage, depth - 1, rng);
    match rng.u8(..12) {
        0 | 1 if depth > 0 => binary(Binary::And, operand(rng), operand(rng)),
        2 if depth > 0 => binary(Binary::Or, operand(rng), operand(rng)),
        3 if depth > 0 => Expr::Unary(Unary::Not, Box::new(operand(rng))),
        4 => {
            let field = pick(rng, &[Field::Rank, Field::Note, Field::Score]);
            let operator = pick(rng, &[Binary::Equal, Binary::Unequal]);
            binary(operator, aggregate(First, stage, field), aggregate(Last, stage, field))
        }
        _ => {
            use Binary::*;
            let operator = pick(rng, &[AtLeast, AtLeast, AtLeast, Greater, AtMost, Less, Equal]);
            let (measure, threshold) = measure(stage, rng);
            binary(operator, measure, threshold)
        }
    }
}

pub fn value(stage: StageId, rng: &mut Rng) -> Expr {
    if chance(rng, 75) {
        return measure(stage, rng).0;
    }
    let field = pick(rng, &[Field::Rank, Field::Note, Field::Name]);
    aggregate(pick(rng, &[First, Last, Min, Max]), stage, field)
}

/// A number that is never absent, and a threshold that it often crosses.
fn measure(stage: StageId, rng: &mut Rng) -> (Expr, Expr) {
    let of = |function, field| aggregate(function, stage, field);
    let spread = |rng: &mut Rng, field| {
        let (high, low) = pick(rng, &[(Max, Min), (Last, First), (Max, Last)]);
        binary(Binary::Subtract, of(high, field), of(low, field))
    };
    let float = |rng: &mut Rng| Expr::Literal(Value::Float(pick(rng, &[0.0, 0.5, 1.0, 2.0])));
    let (number, range) = match rng.u8(..16) {
        0 | 1 => (Expr::Count(Over::Stage(stage)), 2..8),
        2..5 => (of(Sum(Value::Int(0)), pick(rng, &[Field::Size, Field::Size, Field::Rank])), 0..9),
        5..8 => {
            let fields = [Field::Size, Field::Name, Field::Note, Field::Rank, Field::Score];
            (of(Distinct, pick(rng, &fields)), 2..5)
        }
        8 | 9 => (of(pick(rng, &[Min, Max, Min, Max, First, Last]), Field::Size), -2..5),
        10 => (binary(Binary::OrElse, of(pick(rng, &[Min, Max]), Field::Rank), int(1)), 0..3),
        11 => (spread(rng, Field::Size), 0..7),
        12 => return (spread(rng, Field::At), Expr::Literal(Value::Duration(rng.i64(1..8)))),
        13 => return (of(Avg, pick(rng, &[Field::Size, Field::Score])), float(rng)),
        14 => return (of(Sum(Value::Float(0.0)), Field::Score), float(rng)),
        _ if rng.bool() => return (spread(rng, Field::Score), float(rng)),
        _ => return (of(pick(rng, &[Min, Max]), Field::Score), float(rng)),
    };
    (number, if chance(rng, 25) { Expr::Bound } else { int(rng.i64(range)) })
}
