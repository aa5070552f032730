//! Draws limits from data: durations that a run reads, and counts that are a parameter.

use fastrand::Rng;

use super::parts::{binary, millis};
use super::random_shape::{chance, pick};
use super::scope::{self, Readable};
use super::tree::*;

pub fn read_from_runs(pattern: &mut Pattern, rng: &mut Rng) {
    let (can_be_zero, has_pause) = (chance(rng, 30), pattern.has_pause());
    scope::change_each(&mut pattern.nodes, &mut |node, stages| {
        if node.stage().is_none() || stages.is_empty() {
            return;
        }
        let has_first_limit = match node.link {
            Link::Begin => false,
            _ => !node.is_negation() || node.first_limit.is_some(),
        };
        let has_gap = node.repeats();
        for (limit, fits) in [(&mut node.first_limit, has_first_limit), (&mut node.gap, has_gap)] {
            // Expressions may read `pause`, which only a limit declares.
            if fits && *limit != Some(Limit::Pause) && chance(rng, 60) {
                let length = length(pick(rng, stages), can_be_zero, has_pause, rng);
                *limit = Some(Limit::Read { length, can_be_zero });
            }
        }
    });
}

/// No event's `took` is below -1ms.
fn length(stage: Readable, can_be_zero: bool, has_pause: bool, rng: &mut Rng) -> Expr {
    use Aggregate::*;
    let took = Expr::FieldOf(stage.id, Field::Took);
    let or_default = |value| binary(Binary::OrElse, value, millis(2));
    let read = match rng.u8(..6) {
        0..3 if stage.sure && !stage.several => took,
        3 => or_default(Expr::Prev(Field::Took)),
        _ => {
            let function = pick(rng, &[First, Last, Min, Max, BeforeLast(1)]);
            or_default(Expr::Aggregate(function, stage.id, Box::new(took)))
        }
    };
    match (can_be_zero, has_pause) {
        (true, true) => binary(Binary::Add, read, Expr::Pause),
        (true, false) => read,
        (false, _) => binary(Binary::Add, read, millis(rng.i64(2..6))),
    }
}

pub fn count_by_param(pattern: &mut Pattern, rng: &mut Rng) {
    scope::change_each(&mut pattern.nodes, &mut |node, _| {
        if node.repeats() && chance(rng, 70) {
            node.times_for = Some(match node.most {
                None => Bounds::Least,
                Some(most) if most == node.least => Bounds::Both,
                Some(_) if node.least > 2 => Bounds::Least,
                Some(_) => pick(rng, &[Bounds::Least, Bounds::Most]),
            });
        }
    });
}
