//! `cep graph` on large patterns.

use std::collections::{BTreeMap, BTreeSet};

use crate::Folder;

fn dot(stages: &str) -> String {
    let pattern = format!("event E {{ n: i64 }} pattern P on E {{ time n; within 1m; {stages} }}");
    Folder::new(&pattern).cep("graph p.cep --format dot").text().to_owned()
}

fn each(count: usize, text: impl Fn(usize) -> String) -> String {
    (0..count).map(text).collect()
}

#[test]
fn many_plain_members_are_drawn_as_one() {
    for (choice, count, repeat) in [("any_of", 250, "+"), ("all_of", 64, "")] {
        let members = each(count, |it| format!("m{it} where n == {it};"));
        let graph = dot(&format!("begin {choice} ( {members} ){repeat};"));
        assert!(graph.matches(" -> ").count() < 12, "{graph}");
        assert!((0..count).all(|it| graph.contains(&format!("m{it}: n == {it}"))), "{graph}");
    }
}

#[test]
fn junctions_keep_every_way_onward() {
    const STAGES: usize = 120;
    let graph =
        dot(&format!("begin s; {}", each(STAGES, |it| format!("next o{it}? where n == {it};"))));
    let mut onward = BTreeMap::<&str, Vec<&str>>::new();
    for line in graph.lines().filter(|it| it.contains("label=\"proceed")) {
        let words = Vec::from_iter(line.split_whitespace());
        onward.entry(words[0]).or_default().push(words[2]);
    }
    assert!(onward.values().map(Vec::len).sum::<usize>() < 5 * STAGES);
    for taken in 0..STAGES {
        let (place, mut waits) = (format!("p0_s{taken}"), BTreeSet::new());
        let mut open = vec![&place[..]];
        while let Some(node) = open.pop() {
            open.extend(onward[node].iter().filter(|it| it.contains("_j")));
            waits.extend(onward[node].iter().filter(|it| it.contains("_w")));
        }
        assert_eq!(BTreeSet::<&&str>::len(&waits), STAGES - taken);
    }
}

#[test]
fn counts_and_greedy_stages_add_only_a_few_edges_each() {
    const STAGES: usize = 60;
    let counted = each(STAGES, |it| format!("m{it}{{2}} where n == {it};"));
    let greedy = each(STAGES, |it| format!("followed_by m{it}* greedy where n == {it};"));
    for stages in [format!("begin any_of ( {counted} )+;"), format!("begin s; {greedy}")] {
        let edges = dot(&stages).matches(" -> ").count();
        assert!(edges < 16 * STAGES, "{edges}");
    }
}
