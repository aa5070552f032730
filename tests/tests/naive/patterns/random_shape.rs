//! Draws a pattern's settings, stages and groups, without their expressions.

use fastrand::Rng;

use super::tree::*;

/// Past this many stages no further group is begun, so that short streams still match.
const ENOUGH_STAGES: usize = 5;

pub fn pattern(name: String, rng: &mut Rng) -> Pattern {
    let mut shape = Shape { rng, stages: 0 };
    let mut nodes = shape.sequence(0);
    let within = shape.limit(70, 14);
    let last = nodes.last_mut().unwrap();
    if last.link == Link::NotFollowedBy {
        last.first_limit = shape.limit(if within.is_some() { 50 } else { 100 }, 5);
    }
    let stages = flatten(&nodes).into_iter().filter(|node| !node.is_negation());
    let target = rng.choice(Vec::from_iter(stages.filter_map(Node::stage))).unwrap();
    let skips = [Skip::ToNext, Skip::PastLast, Skip::ToFirst(target), Skip::ToLast(target)];
    Pattern {
        name,
        careless: chance(rng, 12),
        keyed: chance(rng, 60),
        key_parts: Vec::new(),
        out_of_order: if chance(rng, 15) { rng.i64(1..4) } else { 0 },
        ties_by: Vec::from_iter(
            chance(rng, 8).then_some(Tie { field: Field::Rank, descending: false }),
        ),
        within,
        skip: if rng.bool() { Skip::None } else { pick(rng, &skips) },
        choose: None,
        mute: None,
        windows: Vec::new(),
        unless: None,
        until: None,
        subsets: Vec::new(),
        nodes,
        having: None,
        emit: Vec::new(),
        timeout_emit: Vec::new(),
    }
}

pub fn chance(rng: &mut Rng, percent: u32) -> bool {
    rng.u32(..100) < percent
}

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.u32(..choices.len() as u32) as usize].clone()
}

struct Shape<'a> {
    rng: &'a mut Rng,
    stages: usize,
}

impl Shape<'_> {
    fn sequence(&mut self, depth: u32) -> Vec<Node> {
        use Link::*;
        let mut nodes = vec![self.node(Begin, depth)];
        for _ in 0..pick(self.rng, if depth == 0 { &[0, 1, 1, 2, 2, 3] } else { &[0, 1, 1, 2] }) {
            let link = if !nodes.last().unwrap().optional && chance(self.rng, 25) {
                pick(self.rng, &[NotNext, NotFollowedBy, NotFollowedBy])
            } else {
                pick(self.rng, &[Next, FollowedBy, FollowedBy, FollowedBy, FollowedByAny])
            };
            nodes.push(self.node(link, depth));
        }
        if depth > 0 && nodes.iter().all(|node| node.optional) {
            nodes.last_mut().unwrap().optional = false;
        }
        nodes
    }

    fn node(&mut self, link: Link, depth: u32) -> Node {
        let takes_events = !matches!(link, Link::NotNext | Link::NotFollowedBy);
        let grouped = takes_events && depth < 3 && self.stages < ENOUGH_STAGES;
        let is_stage = !(grouped && chance(self.rng, if depth == 0 { 45 } else { 22 }));
        let body = if is_stage { self.stage() } else { self.group(depth + 1) };
        let is_all_of = matches!(body, Body::Group(Order::AllOf, _));

        let repeats = takes_events && chance(self.rng, if depth == 0 { 42 } else { 28 });
        let counts = [(1, None), (1, None), (2, None), (2, Some(2)), (1, Some(2)), (2, Some(3))];
        let (least, most) = if repeats { pick(self.rng, &counts) } else { (1, Some(1)) };
        let repeat_link = match self.rng.u8(..10) {
            0..3 if repeats || is_all_of => Link::Next,
            3 if repeats => Link::FollowedByAny,
            _ => Link::FollowedBy,
        };
        let is_loop = is_stage && repeats;
        let has_first_limit = is_loop || (is_stage && takes_events && link != Link::Begin);
        Node {
            link,
            body,
            least,
            most,
            times_for: None,
            optional: takes_events && link != Link::Member && chance(self.rng, 22),
            repeat_link,
            greedy: is_loop && repeat_link != Link::FollowedByAny && chance(self.rng, 35),
            reluctant: false,
            first_limit: self.limit(if has_first_limit { 20 } else { 0 }, 5),
            gap: self.limit(if is_loop { 25 } else { 0 }, 5),
            by: Vec::new(),
            until: None,
        }
    }

    fn stage(&mut self) -> Body {
        self.stages += 1;
        let variant = chance(self.rng, 15).then(|| pick(self.rng, &[Variant::Paid, Variant::Sent]));
        Body::Stage { id: StageId(self.stages - 1), variant, condition: None }
    }

    fn group(&mut self, depth: u32) -> Body {
        match pick(self.rng, &[Order::Sequence, Order::AnyOf, Order::AllOf]) {
            Order::Sequence => Body::Group(Order::Sequence, self.sequence(depth)),
            order => {
                let members = 0..pick(self.rng, &[2, 2, 2, 3, 3, 4]);
                Body::Group(order, members.map(|_| self.member(depth)).collect())
            }
        }
    }

    /// The stage that begins a member takes a limit too.
    fn member(&mut self, depth: u32) -> Node {
        let mut member = self.node(Link::Member, depth);
        if let Body::Group(Order::Sequence, inside) = &mut member.body
            && matches!(inside[0].body, Body::Stage { .. })
        {
            inside[0].first_limit = self.limit(20, 5);
        }
        member
    }

    fn limit(&mut self, percent: u32, longest: Millis) -> Option<Limit> {
        let literal = Limit::Literal(self.rng.i64(longest / 4..=longest));
        chance(self.rng, percent)
            .then(|| if self.rng.u32(..4) == 0 { Limit::Pause } else { literal })
    }
}
