//! Draws a plain sequence whose waits and negations are joined by equality to earlier stages.

use fastrand::Rng;

use super::parts::{add_stage, aggregate, binary, int, limit, on_the_event, with_settings};
use super::random_shape::{chance, pick};
use super::tree::*;

pub fn pattern(name: String, rng: &mut Rng) -> Pattern {
    let mut nodes = Vec::new();
    let first = add_stage(&mut nodes, Link::Begin, on_the_event(rng, &[&["a"], &["a", "b"]]));
    if chance(rng, 12) {
        (first.least, first.most) = (rng.u32(1..=2), Some(2));
    }
    for _ in 0..pick(rng, &[1, 1, 1, 2, 2, 3]) {
        add_joined(&mut nodes, rng);
    }
    let emit = Vec::from_iter((0..3).map(|_| {
        let field = pick(rng, &[Field::Size, Field::Name, Field::Rank]);
        earlier(&nodes, field, rng)
    }));
    let having = binary(Binary::AtMost, earlier(&nodes, Field::Size, rng), Expr::Bound);
    Pattern { having: chance(rng, 15).then_some(having), emit, ..with_settings(name, nodes, rng) }
}

fn add_joined(nodes: &mut Vec<Node>, rng: &mut Rng) {
    use Link::*;
    let mut terms = vec![equality(nodes, rng)];
    terms.extend(chance(rng, 20).then(|| equality(nodes, rng)));
    terms.extend(chance(rng, 80).then(|| on_the_event(rng, &[&["b"], &["b", "c"], &["a", "b"]])));
    terms.extend(chance(rng, 25).then(|| {
        let operator = pick(rng, &[Binary::AtLeast, Binary::Unequal]);
        binary(operator, Expr::Field(Field::Took), earlier(nodes, Field::Took, rng))
    }));
    rng.shuffle(&mut terms);
    // An equality under `||` must not be taken for a join.
    let operator = if chance(rng, 8) { Binary::Or } else { Binary::And };
    let condition = terms.into_iter().reduce(|all, term| binary(operator, all, term)).unwrap();

    let link = match rng.u8(..20) {
        0..6 if nodes.last().is_some_and(|node| !node.optional) => NotFollowedBy,
        6 if nodes.last().is_some_and(|node| !node.optional) => NotNext,
        7 => Next,
        8 | 9 => FollowedByAny,
        _ => FollowedBy,
    };
    let node = add_stage(nodes, link, condition);
    if !node.is_negation() {
        node.first_limit = limit(rng, 25, 12);
        node.optional = chance(rng, 10);
        if chance(rng, 15) {
            (node.least, node.most) = pick(rng, &[(2, Some(2)), (1, Some(3)), (1, None)]);
            node.greedy = chance(rng, 30);
        }
    }
}

fn equality(nodes: &[Node], rng: &mut Rng) -> Expr {
    use Field::*;
    let same = pick(rng, &[Size, Size, Name, Rank, Note, Score, Took]);
    let mixed = pick(rng, &[(Name, Note), (Note, Name), (Rank, Size)]);
    let (own, other) = if chance(rng, 80) { (same, same) } else { mixed };
    let mut sides = [Expr::Field(own), earlier(nodes, other, rng)];
    if own == Size && chance(rng, 40) {
        // The script changes `bound` while runs wait, and so their side of the equality.
        let side = &mut sides[usize::from(rng.bool())];
        *side = binary(Binary::Add, side.clone(), pick(rng, &[int(1), Expr::Bound]));
    }
    rng.shuffle(&mut sides);
    Expr::Binary(Binary::Equal, Box::new(sides))
}

/// A field of a stage that is sure to have an event.
fn earlier(nodes: &[Node], field: Field, rng: &mut Rng) -> Expr {
    let sure = nodes.iter().filter(|node| !node.is_negation() && !node.optional);
    let node = pick(rng, &Vec::from_iter(sure));
    let stage = node.stage().unwrap();
    match node.repeats() {
        true => aggregate(pick(rng, &[Aggregate::First, Aggregate::Last]), stage, field),
        false => Expr::FieldOf(Over::Stage(stage), field),
    }
}
