//! Draws a plain sequence around one main loop: counts, streaks, sessions and sliding aggregates.

use fastrand::Rng;

use super::parts::{add_stage, aggregate, binary, int, limit, on_the_event, with_settings};
use super::random_measure;
use super::random_shape::{chance, pick};
use super::tree::*;

pub fn pattern(name: String, rng: &mut Rng) -> Pattern {
    let mut nodes = Vec::new();
    for _ in 0..pick(rng, &[0, 0, 0, 1, 1, 2]) {
        add_opening(&mut nodes, rng);
    }
    let main = add_main_loop(&mut nodes, rng);
    for _ in 0..pick(rng, &[0, 0, 0, 1, 1, 1, 2, 3]) {
        add_sequel(&mut nodes, main, rng);
    }
    let mut pattern = with_settings(name, nodes, rng);
    pattern.having = chance(rng, 50).then(|| random_measure::test(main, 2, rng));
    pattern.emit = Vec::from_iter((0..3).map(|_| random_measure::value(main, rng)));
    pattern
}

fn add_opening(nodes: &mut Vec<Node>, rng: &mut Rng) {
    let link = pick(rng, &[Link::Next, Link::FollowedBy, Link::FollowedBy]);
    let node =
        add_stage(nodes, link, on_the_event(rng, &[&["a"], &["b"], &["b", "c"], &["a", "c"]]));
    if chance(rng, 30) {
        let count = rng.u32(2..=3);
        (node.least, node.most) = (count, Some(count));
        node.repeat_link = pick(rng, &[Link::Next, Link::FollowedBy, Link::FollowedBy]);
    }
}

fn add_main_loop(nodes: &mut Vec<Node>, rng: &mut Rng) -> StageId {
    let (id, is_consecutive) = (StageId(nodes.len()), chance(rng, 40));
    let mut condition = on_the_event(rng, &[&["a"], &["a"], &["a", "b"], &["a", "b", "c"]]);
    if is_consecutive && rng.bool() {
        condition = binary(Binary::And, condition, follows_on(id, rng));
    }
    let node = add_stage(nodes, pick(rng, &[Link::Next, Link::FollowedBy]), condition);
    let count = rng.u32(2..=if is_consecutive { 4 } else { 7 });
    let most = count + rng.u32(1..=4);
    let counts = [(count, Some(count)), (count - 1, Some(most)), (count, None), (1, None)];
    (node.least, node.most) = pick(rng, &counts);
    node.repeat_link = if is_consecutive { Link::Next } else { Link::FollowedBy };
    node.greedy = chance(rng, 45);
    node.gap = limit(rng, 35, 8);
    node.until = chance(rng, 20).then(|| on_the_event(rng, &[&["x"], &["c"], &["c", "x"]]));
    node.first_limit = limit(rng, if id.0 > 0 { 15 } else { 0 }, 8);
    id
}

/// A stage or a negation after the main loop.
fn add_sequel(nodes: &mut Vec<Node>, main: StageId, rng: &mut Rng) {
    if nodes.last().is_some_and(|node| !node.optional) && chance(rng, 30) {
        let link = pick(rng, &[Link::NotNext, Link::NotFollowedBy, Link::NotFollowedBy]);
        add_stage(nodes, link, on_the_event(rng, &[&["x"], &["c"], &["b"]]));
        return;
    }
    let link = pick(rng, &[Link::Next, Link::FollowedBy, Link::FollowedBy]);
    let mut condition = on_the_event(rng, &[&["b"], &["b"], &["c"], &["b", "c"], &["a", "b"]]);
    if link == Link::Next && chance(rng, 35) {
        condition = binary(Binary::And, condition, follows_on(main, rng));
    }
    let node = add_stage(nodes, link, condition);
    node.optional = chance(rng, 20);
    node.first_limit = limit(rng, 25, 8);
    if chance(rng, 20) {
        (node.least, node.most) = pick(rng, &[(1, None), (2, Some(2)), (1, Some(2))]);
        node.repeat_link = pick(rng, &[Link::Next, Link::FollowedBy]);
        node.greedy = rng.bool();
    }
}

/// Compares the event with the one before it. It mostly holds, so that streaks grow long.
pub fn follows_on(main: StageId, rng: &mut Rng) -> Expr {
    let field = pick(rng, &[Field::Size, Field::Size, Field::Name, Field::Rank, Field::Score]);
    let last = aggregate(Aggregate::Last, main, field);
    let before = pick(rng, &[Expr::Prev(field), last]);
    if field != Field::Size {
        return binary(Binary::Unequal, Expr::Field(field), before);
    }
    // With the greater default, some events can go on with a streak but not start one.
    let before = binary(Binary::OrElse, before, int(pick(rng, &[0, 4])));
    let fall = binary(Binary::Subtract, before, Expr::Field(field));
    binary(Binary::Less, fall, pick(rng, &[int(1), int(4), Expr::Bound]))
}
