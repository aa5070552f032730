//! Draws a pattern under `choose preferred` whose later attempts follow the first through a streak, and
//! then often fare otherwise. So runs are put off and covered, and have to catch up.

use fastrand::Rng;

use super::parts::{add_stage, aggregate, binary, int, kinds, with_settings};
use super::random_shape::{chance, pick};
use super::tree::*;

pub fn pattern(name: String, rng: &mut Rng) -> Pattern {
    let mut nodes = Vec::new();
    if chance(rng, 40) {
        add_stage(&mut nodes, Link::Next, kinds(rng, &[&["a"], &["a", "b", "c"]]));
    }
    let main = StageId(nodes.len());
    let condition =
        sometimes_telling(kinds(rng, &[&["a"], &["a", "b"], &["a", "c"]]), main, 15, rng);
    repeat(add_stage(&mut nodes, Link::Next, condition), rng);
    for _ in 0..pick(rng, &[0, 1, 1, 2, 2, 3]) {
        let kinds = kinds(rng, &[&["b"], &["b", "c"], &["b", "c"], &["c", "x"], &["a", "b"]]);
        let node = add_stage(&mut nodes, Link::Next, sometimes_telling(kinds, main, 50, rng));
        node.optional = chance(rng, 20);
        if chance(rng, 35) {
            repeat(node, rng);
        }
    }
    let mut pattern = with_settings(name, nodes, rng);
    pattern.choose = Some(Choose::Preferred);
    pattern.within = chance(rng, 70).then(|| Limit::Literal(rng.i64(3..16)));
    pattern.unless = None;
    if pattern.skip == Skip::None {
        pattern.skip = Skip::ToNext;
    }
    pattern.having = chance(rng, 25).then(|| telling(main, rng));
    pattern.emit = vec![Expr::Count(Over::Run), Expr::Lag(Field::Size, 2)];
    pattern.emit.truncate(rng.usize(1..=2));
    pattern
}

fn repeat(node: &mut Node, rng: &mut Rng) {
    (node.least, node.most) = pick(rng, &[(1, None), (1, None), (1, None), (3, None)]);
    (node.repeat_link, node.reluctant) = (Link::Next, chance(rng, 25));
}

fn sometimes_telling(kinds: Expr, main: StageId, percent: u32, rng: &mut Rng) -> Expr {
    if chance(rng, percent) { binary(Binary::And, kinds, telling(main, rng)) } else { kinds }
}

/// A test that tells the attempts in one streak apart. It reads no parameter, or no run would be put off.
fn telling(main: StageId, rng: &mut Rng) -> Expr {
    use {Aggregate::*, Binary::*};
    let (count, size) = (Expr::Count(Over::Stage(main)), Expr::Field(Field::Size));
    let of = |function, field| aggregate(function, main, field);
    match rng.u8(..6) {
        0 => binary(Less, count, int(rng.i64(2..12))),
        1 => {
            binary(Unequal, binary(Multiply, binary(Divide, count.clone(), int(2)), int(2)), count)
        }
        2 => binary(Less, of(Sum(Value::Int(0)), Field::Size), int(rng.i64(0..9))),
        3 => binary(Unequal, of(pick(rng, &[First, AfterFirst(1), Max]), Field::Size), size),
        4 => binary(Equal, of(First, Field::Rank), Expr::Field(Field::Rank)),
        _ => binary(Less, of(Distinct, Field::Name), int(rng.i64(2..5))),
    }
}
