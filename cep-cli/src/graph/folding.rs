//! Keeps the drawing of a large pattern small, without leaving anything out.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::drawing::{Drawing, Edge, Move, Node, Shape};

/// A drawing with no more edges than this is easy to read as it is.
const FEW_EDGES: usize = 80;
/// Sharing fewer edges than this would not pay for the junction.
const LEAST_SHARED: usize = 3;
const NAMES_ON_A_LINE: usize = 8;

impl Drawing {
    /// Makes one node of each family. Its edges have the lines of all that they stand for.
    pub(super) fn merge(&mut self, families: Vec<(Vec<String>, Vec<String>)>) {
        let mut heads = HashMap::new();
        for (members, label) in families {
            self.nodes
                .iter_mut()
                .filter(|it| it.id == members[0])
                .for_each(|it| it.label.clone_from(&label));
            heads.extend(members[1..].iter().map(|it| (it.clone(), members[0].clone())));
        }
        self.nodes.retain(|node| !heads.contains_key(&node.id));
        let merged = HashSet::<&String>::from_iter(heads.values());
        let (mut edges, mut places, mut lines) =
            (Vec::<Edge>::new(), HashMap::new(), HashSet::new());
        for mut edge in std::mem::take(&mut self.edges) {
            for end in [&mut edge.from, &mut edge.to] {
                heads.get(end).into_iter().for_each(|head| end.clone_from(head));
            }
            if !merged.contains(&edge.from) && !merged.contains(&edge.to) {
                edges.push(edge);
                continue;
            }
            let label = std::mem::take(&mut edge.label);
            let place = *places
                .entry((edge.from.clone(), edge.to.clone(), edge.kind))
                .or_insert(edges.len());
            edges.extend((place == edges.len()).then_some(edge));
            edges[place]
                .label
                .extend(label.into_iter().filter(|line| lines.insert((place, line.clone()))));
        }
        self.edges = edges;
    }

    /// Places whose ways onward end alike get a junction for those, so that n places and n waits need 2n
    /// edges and not n².
    pub(super) fn add_junctions(&mut self) {
        if self.edges.len() <= FEW_EDGES {
            return;
        }
        let places = HashSet::<&String>::from_iter(
            self.nodes.iter().filter(|it| it.shape == Shape::Place).map(|it| &it.id),
        );
        let (onward, mut edges): (Vec<_>, Vec<_>) = std::mem::take(&mut self.edges)
            .into_iter()
            .partition(|it| it.kind == Move::Proceed && places.contains(&it.from));
        let ways = onward.chunk_by(|one, other| one.from == other.from);
        let ways = Vec::from_iter(ways.flat_map(|way| self.with_common_test_apart(way)));

        // Equal tails get one number, and each notes the different things that come before it.
        let (mut numbers, mut leaders) = (HashMap::new(), BTreeMap::<usize, usize>::new());
        let mut tails = Vec::new();
        for way in &ways {
            let (mut rest, mut own) = (None, Vec::new());
            for edge in way.iter().rev() {
                let fresh = numbers.len();
                let number = *numbers.entry((&edge.to, &edge.label, rest)).or_insert(fresh);
                rest.filter(|_| number == fresh)
                    .into_iter()
                    .for_each(|it| *leaders.entry(it).or_default() += 1);
                rest = Some(number);
                own.push(number);
            }
            rest.into_iter().for_each(|it| *leaders.entry(it).or_default() += 1);
            own.reverse();
            tails.push(own);
        }

        let mut drawn = HashSet::new();
        for (way, tails) in ways.iter().zip(tails) {
            let mut from = way[0].from.clone();
            for (index, (edge, tail)) in way.iter().zip(tails).enumerate() {
                if way.len() - index >= LEAST_SHARED && leaders[&tail] > 1 {
                    let to = format!("{}_j{tail}", self.id);
                    edges.push(Edge {
                        from,
                        to: to.clone(),
                        kind: Move::Proceed,
                        label: vec!["proceed".to_owned()],
                    });
                    if !drawn.insert(tail) {
                        break;
                    }
                    self.nodes.push(junction(to.clone()));
                    from = to;
                }
                edges.push(Edge {
                    from: from.clone(),
                    to: edge.to.clone(),
                    kind: edge.kind,
                    label: edge.label.clone(),
                });
            }
        }
        self.edges = edges;
    }

    /// The edges of one place. Those that ask the same, as of the place's own count, leave from a junction
    /// behind that test, and so can be shared with other places.
    fn with_common_test_apart(&mut self, way: &[Edge]) -> Vec<Vec<Edge>> {
        let mut uses = BTreeMap::<&String, usize>::new();
        let tests = way.iter().flat_map(|it| &it.label).filter(|it| it.starts_with("if "));
        tests.for_each(|test| *uses.entry(test).or_default() += 1);
        let Some((test, LEAST_SHARED..)) = uses.into_iter().max_by_key(|it| it.1) else {
            return vec![way.to_vec()];
        };
        let (mut behind, mut others): (Vec<_>, Vec<_>) =
            way.iter().cloned().partition(|it| it.label.contains(test));
        let id = format!("{}_j", way[0].from);
        others.push(Edge {
            to: id.clone(),
            label: vec!["proceed".to_owned(), test.clone()],
            ..way[0].clone()
        });
        for edge in &mut behind {
            edge.from.clone_from(&id);
            edge.label.retain(|it| it != test);
        }
        self.nodes.push(junction(id));
        vec![others, behind]
    }
}

fn junction(id: String) -> Node {
    Node { id, shape: Shape::Junction, label: vec!["all".to_owned()] }
}

/// A heading, and the names below it.
pub(super) fn listing(heading: String, names: &[&str]) -> Vec<String> {
    std::iter::once(heading).chain(names.chunks(NAMES_ON_A_LINE).map(|it| it.join(", "))).collect()
}
