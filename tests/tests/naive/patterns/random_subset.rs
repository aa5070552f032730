//! Adds subsets, `?`, the setting `until` and several ties to a pattern of another family.

use fastrand::Rng;

use super::parts::on_the_event;
use super::random_expression::{Draw, Extras};
use super::random_mix::{join, rarely};
use super::random_shape::{chance, pick};
use super::scope::{self, Readable};
use super::tree::*;

pub fn add_settings(pattern: &mut Pattern, rng: &mut Rng) {
    if chance(rng, 10) {
        let mut fields = [Field::Rank, Field::Score, Field::Note, Field::Size];
        rng.shuffle(&mut fields);
        let fields = fields.into_iter().take(rng.usize(1..=3));
        pattern.ties_by = fields.map(|field| Tie { field, descending: rng.bool() }).collect();
    }
    if pattern.unless.is_none() && chance(rng, 30) {
        let condition = match rng.bool() {
            true => on_the_event(rng, &[&["x"], &["c"], &["b"]]),
            false => rarely(&mut Draw::new(pattern, rng)),
        };
        pattern.until = Some(Until { by: Vec::new(), condition });
    }
    let stages = flatten(&pattern.nodes).into_iter().filter(|node| !node.is_negation());
    let mut stages = Vec::from_iter(stages.filter_map(Node::stage));
    for _ in 0..rng.u8(..3) {
        rng.shuffle(&mut stages);
        pattern.subsets.push(stages[..rng.usize(1..=stages.len().min(3))].to_vec());
    }
}

pub fn add_expressions(pattern: &mut Pattern, rng: &mut Rng) {
    let mut draw = Draw::new(pattern, rng);
    draw.extras = Extras { functions: true, tries: true, ..Extras::default() };
    let (subsets, percent) = (&pattern.subsets, pick(draw.rng, &[0, 15, 40]));
    scope::change_each(&mut pattern.nodes, &mut |node, stages| {
        if let Body::Stage { variant, condition, .. } = &mut node.body
            && chance(draw.rng, percent)
        {
            (draw.variant, draw.readable) = (*variant, readable(subsets, stages));
            join(condition, &mut draw);
        }
    });
    (draw.variant, draw.readable) = (None, readable(subsets, &scope::past(&pattern.nodes, false)));
    if chance(draw.rng, percent) {
        join(&mut pattern.having, &mut draw);
    }
    pattern.emit.extend([draw.emitted(), draw.emitted()]);
}

/// The subsets that have one of these stages.
fn readable(subsets: &[Vec<StageId>], stages: &[Readable]) -> Vec<Readable> {
    let of = |id, members: Vec<&Readable>| {
        let sure = members.iter().any(|stage| stage.sure);
        (!members.is_empty()).then_some(Readable { id, variant: None, sure, several: true })
    };
    let named = subsets.iter().enumerate().map(|(index, subset)| {
        let is_member = |stage: &&Readable| subset.iter().any(|&it| stage.id == Over::Stage(it));
        of(Over::Subset(index), stages.iter().filter(is_member).collect())
    });
    named.chain([of(Over::Run, stages.iter().collect())]).flatten().collect()
}
