//! Mixes windows, `lag`, tables, `mute` and `emit on timeout` into a pattern of another family.

use fastrand::Rng;

use super::parts::{add_stage, binary, limit, on_the_event, with_settings};
use super::random_expression::{Draw, Extras, Type};
use super::random_shape::{chance, pick};
use super::scope::{self, Readable};
use super::tree::*;
use super::{random_key, random_limit};

/// The usual shape of a rule on windows: one stage, and perhaps an absence after it.
pub fn lone_stage(name: String, rng: &mut Rng) -> Pattern {
    let mut nodes = Vec::new();
    add_stage(&mut nodes, Link::Begin, on_the_event(rng, &[&["a"], &["a", "b"], &["b", "c"]]));
    if chance(rng, 30) {
        let link = pick(rng, &[Link::NotNext, Link::NotFollowedBy, Link::NotFollowedBy]);
        add_stage(&mut nodes, link, on_the_event(rng, &[&["x"], &["c"]]));
    }
    with_settings(name, nodes, rng)
}

pub fn into(mut pattern: Pattern, rng: &mut Rng) -> Pattern {
    pattern.mute = chance(rng, 40).then(|| Mute { length: length(rng), renewed: rng.bool() });
    if chance(rng, 20) && !pattern.is_preferred() {
        random_limit::read_from_runs(&mut pattern, rng);
    }
    if chance(rng, 30) {
        random_limit::count_by_param(&mut pattern, rng);
    }

    let (lag, tables) = (chance(rng, 35), chance(rng, 35));
    let mut draw = Draw::new(&pattern, rng);
    draw.extras = Extras { lag: false, tables, functions: true, tries: false };
    let windows = 0..pick(draw.rng, &[0, 1, 1, 1, 2, 3]);
    pattern.windows = windows.map(|_| window(&mut draw)).collect();
    draw.extras.lag = lag;
    add_to_conditions(&mut pattern, &mut draw);
    add_to_results(&mut pattern, &mut draw);

    random_key::add_parts(&mut pattern, rng);
    pattern
}

fn length(rng: &mut Rng) -> Limit {
    let longest = pick(rng, &[4, 8, 20]);
    limit(rng, 100, longest).unwrap()
}

fn window(draw: &mut Draw) -> Window {
    let variant = chance(draw.rng, 20).then(|| pick(draw.rng, &[Variant::Paid, Variant::Sent]));
    draw.variant = variant;
    let condition = match draw.rng.u8(..4) {
        0 => Some(draw.plain(Type::Bool, 1)),
        1 => Some(on_the_event(draw.rng, &[&["a"], &["a", "b"], &["b", "c"]])),
        _ => None,
    };
    draw.variant = None;
    let until = chance(draw.rng, 35).then(|| draw.rare_condition());
    Window { variant, length: length(draw.rng), by: Vec::new(), condition, until }
}

/// Most additions read no stage, so that a loop can still be shared and a join indexed.
fn add_to_conditions(pattern: &mut Pattern, draw: &mut Draw) {
    let windows = scope::windows(&pattern.windows);
    draw.readable = windows.clone();
    if chance(draw.rng, 15) && pattern.until.is_none() {
        pattern.unless = Some(rarely(draw));
    }
    scope::change_each(&mut pattern.nodes, &mut |node, stages| {
        draw.readable = with_some_of(&windows, stages, 20, draw.rng);
        if node.takes_until() && chance(draw.rng, 15) {
            node.until = Some(rarely(draw));
        }
        if let Body::Stage { variant, condition, .. } = &mut node.body
            && chance(draw.rng, 30)
        {
            draw.variant = *variant;
            join(condition, draw);
            draw.variant = None;
        }
    });
}

fn add_to_results(pattern: &mut Pattern, draw: &mut Draw) {
    let (windows, stages) = (scope::windows(&pattern.windows), scope::past(&pattern.nodes, false));
    if chance(draw.rng, 25) {
        draw.readable = with_some_of(&windows, &stages, 30, draw.rng);
        join(&mut pattern.having, draw);
    }
    // A held match whose `emit` reads no window is kept in another way.
    let emitted_windows = if chance(draw.rng, 75) { &windows[..] } else { &[] };
    pattern.emit.truncate(1);
    for _ in 0..3 {
        draw.readable = with_some_of(emitted_windows, &stages, 30, draw.rng);
        pattern.emit.push(draw.emitted());
    }
    if pattern.is_preferred() {
        return;
    }
    for _ in 0..pick(draw.rng, &[0, 2]) {
        draw.readable = with_some_of(&windows, &scope::unsure(stages.clone()), 50, draw.rng);
        pattern.timeout_emit.push(draw.emitted());
    }
}

fn with_some_of(
    windows: &[Readable],
    stages: &[Readable],
    percent: u32,
    rng: &mut Rng,
) -> Vec<Readable> {
    let percent = if windows.is_empty() { 2 * percent } else { percent };
    [windows, if chance(rng, percent) { stages } else { &[] }].concat()
}

/// For what ends runs or waits.
pub fn rarely(draw: &mut Draw) -> Expr {
    let kinds = on_the_event(draw.rng, &[&["x"], &["c"], &["b", "x"]]);
    binary(Binary::And, kinds, draw.plain(Type::Bool, 1))
}

pub fn join(condition: &mut Option<Expr>, draw: &mut Draw) {
    let (operator, test) = (pick(draw.rng, &[Binary::And, Binary::Or]), draw.plain(Type::Bool, 1));
    *condition = Some(match condition.take() {
        Some(condition) => binary(operator, condition, test),
        None => test,
    });
}
