//! Draws a pattern without gaps, whose stages compete for the events of a streak.

use fastrand::Rng;

use super::parts::{add_stage, binary, kinds, limit, on_the_event, with_settings};
use super::random_expression::{Draw, Extras};
use super::random_loop::follows_on;
use super::random_measure;
use super::random_mix::{join, rarely};
use super::random_shape::{self, chance, pick};
use super::scope::{self, Readable};
use super::tree::*;

/// Most streaks are of `a`.
const OVERLAPPING: [&[&str]; 8] =
    [&["a"], &["a"], &["a", "b"], &["a", "c"], &["a", "b", "c"], &["b"], &["b", "c"], &["c"]];

pub fn pattern(name: String, rng: &mut Rng) -> Pattern {
    let mut nodes = Vec::new();
    if rng.bool() {
        nodes = random_shape::pattern(String::new(), rng).nodes;
    } else {
        for _ in 0..rng.u8(1..=4) {
            add_stage(&mut nodes, Link::Next, kinds(rng, &OVERLAPPING));
        }
    }
    close_gaps(Order::Sequence, &mut nodes, rng);
    let mut pattern = with_settings(name, nodes, rng);
    pattern.choose = Some(Choose::Preferred);
    let longest = pick(rng, &[8, 28, 90]);
    pattern.within = limit(rng, 60, longest);
    if pattern.skip == Skip::None {
        pattern.skip = pick(rng, &[Skip::ToNext, Skip::PastLast]);
    }
    fill(&mut pattern, rng);
    pattern
}

fn close_gaps(order: Order, nodes: &mut [Node], rng: &mut Rng) {
    for node in nodes {
        if !matches!(node.link, Link::Begin | Link::Member) {
            node.link = Link::Next;
        }
        if node.stage().is_some() && chance(rng, 45) {
            let counts = [(1, None), (1, None), (1, None), (3, None), (1, Some(4)), (2, Some(12))];
            (node.least, node.most) = pick(rng, &counts);
        }
        node.optional |= order != Order::AllOf && chance(rng, 15);
        node.repeat_link = if node.takes_until() { Link::Next } else { Link::FollowedBy };
        node.reluctant = (node.repeats() || node.optional) && chance(rng, 30);
        (node.greedy, node.first_limit, node.gap) = (false, None, None);
        match &mut node.body {
            // A variant breaks most streaks.
            Body::Stage { variant, .. } => *variant = variant.filter(|_| chance(rng, 30)),
            Body::Group(order, inside) => close_gaps(*order, inside, rng),
        }
        if (node.repeats() || order == Order::AllOf) && node.has_empty_body() {
            require_an_event(&mut node.body);
        }
    }
}

fn require_an_event(body: &mut Body) {
    if let Body::Group(order, inside) = body {
        let first = if *order == Order::Sequence { inside.len() - 1 } else { 0 };
        for node in &mut inside[first..] {
            node.optional = false;
            node.reluctant &= node.repeats();
            require_an_event(&mut node.body);
        }
    }
}

fn fill(pattern: &mut Pattern, rng: &mut Rng) {
    let mut draw = Draw::new(pattern, rng);
    draw.extras =
        Extras { lag: chance(draw.rng, 20), tables: false, functions: true, tries: false };
    let reading = pick(draw.rng, &[0, 20, 50]);
    scope::change_each(&mut pattern.nodes, &mut |node, stages| {
        draw.readable = stages.to_vec();
        if node.takes_until() && chance(draw.rng, 8) {
            node.until = Some(rarely(&mut draw));
        }
        let Body::Stage { condition, .. } = &mut node.body else { return };
        *condition = chance(draw.rng, 90).then(|| on_the_event(draw.rng, &OVERLAPPING));
        if chance(draw.rng, reading) {
            read_the_run(condition, &mut draw);
        }
    });
    draw.readable = scope::past(&pattern.nodes, false);
    if chance(draw.rng, 25) {
        read_the_run(&mut pattern.having, &mut draw);
    }
    pattern.emit = vec![draw.emitted(), draw.emitted()];
}

fn read_the_run(condition: &mut Option<Expr>, draw: &mut Draw) {
    let test = match (draw.rng.choice(&draw.readable), draw.rng.u8(..3)) {
        (Some(&Readable { id: Over::Stage(stage), sure: true, .. }), 0) => {
            random_measure::test(stage, 1, draw.rng)
        }
        (Some(&Readable { id: Over::Stage(stage), .. }), 1) => follows_on(stage, draw.rng),
        _ => return join(condition, draw),
    };
    *condition =
        Some(condition.take().into_iter().fold(test, |test, it| binary(Binary::And, it, test)));
}
