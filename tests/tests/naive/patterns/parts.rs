//! What random patterns are built from.

use fastrand::Rng;

use super::random_shape::{chance, pick};
use super::tree::*;

pub fn int(number: i64) -> Expr {
    Expr::Literal(Value::Int(number))
}

pub fn millis(length: Millis) -> Expr {
    Expr::Literal(Value::Duration(length))
}

pub fn binary(operator: Binary, left: Expr, right: Expr) -> Expr {
    Expr::Binary(operator, Box::new([left, right]))
}

pub fn aggregate(function: Aggregate, stage: StageId, field: Field) -> Expr {
    let over = Over::Stage(stage);
    Expr::Aggregate(function, over, Box::new(Expr::FieldOf(over, field)))
}

/// The event is of a kind in one of these sets.
pub fn kinds(rng: &mut Rng, choices: &[&[&str]]) -> Expr {
    let kinds = pick(rng, choices).iter().map(|&it| Expr::Literal(Value::Text(it.into())));
    Expr::InList(Box::new(Expr::Field(Field::Kind)), kinds.collect())
}

/// The same, and sometimes more that reads only the event.
pub fn on_the_event(rng: &mut Rng, choices: &[&[&str]]) -> Expr {
    let kinds = kinds(rng, choices);
    let more = match rng.u8(..12) {
        0 => binary(Binary::AtLeast, Expr::Field(Field::Size), int(-1)),
        1 => binary(Binary::AtMost, Expr::Field(Field::Size), Expr::Bound),
        2 => binary(Binary::Unequal, Expr::Field(Field::Rank), int(1)),
        _ => return kinds,
    };
    binary(Binary::And, kinds, more)
}

/// Adds a stage that takes one event.
pub fn add_stage(nodes: &mut Vec<Node>, link: Link, condition: Expr) -> &mut Node {
    let id = StageId(nodes.len());
    nodes.push(Node {
        link: if nodes.is_empty() { Link::Begin } else { link },
        body: Body::Stage { id, variant: None, condition: Some(condition) },
        least: 1,
        most: Some(1),
        times_for: None,
        optional: false,
        repeat_link: Link::FollowedBy,
        greedy: false,
        reluctant: false,
        first_limit: None,
        gap: None,
        by: Vec::new(),
        until: None,
    });
    &mut nodes[id.0]
}

pub fn limit(rng: &mut Rng, percent: u32, longest: Millis) -> Option<Limit> {
    let literal = Limit::Literal(rng.i64(longest / 4..=longest));
    chance(rng, percent).then(|| if chance(rng, 10) { Limit::Pause } else { literal })
}

/// Draws the settings. The pattern still lacks its `emit`.
pub fn with_settings(name: String, mut nodes: Vec<Node>, rng: &mut Rng) -> Pattern {
    let within = limit(rng, 75, 28);
    let mut last_negations = nodes.iter_mut().rev().take_while(|node| node.is_negation());
    if let Some(absence) = last_negations.find(|node| node.link == Link::NotFollowedBy) {
        absence.first_limit = limit(rng, if within.is_some() { 40 } else { 100 }, 12);
    }
    let stages =
        flatten(&nodes).into_iter().filter(|node| !node.is_negation()).filter_map(Node::stage);
    let target = pick(rng, &Vec::from_iter(stages));
    let skips = [Skip::None, Skip::ToNext, Skip::ToFirst(target), Skip::ToLast(target)];
    Pattern {
        name,
        careless: false,
        keyed: chance(rng, 60),
        key_parts: Vec::new(),
        out_of_order: if chance(rng, 10) { rng.i64(1..4) } else { 0 },
        ties_by: Vec::new(),
        within,
        skip: if chance(rng, 30) { Skip::PastLast } else { pick(rng, &skips) },
        choose: None,
        mute: None,
        windows: Vec::new(),
        unless: chance(rng, 15).then(|| on_the_event(rng, &[&["x"]])),
        until: None,
        subsets: Vec::new(),
        nodes,
        having: None,
        emit: Vec::new(),
        timeout_emit: Vec::new(),
    }
}
