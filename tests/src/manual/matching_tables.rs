//! Runs the examples in the tables of `docs/matching.md`.

#![allow(deprecated, reason = "patterns this short earn warnings")]

use cep_runtime::Pooled;

use super::pages::read;
use crate::conformance;

/// A pattern's text, and a function from a stream to its results.
type Compiled = (&'static str, fn(&str) -> Vec<String>);

macro_rules! patterns {
    ($($name:ident { $($body:tt)* })*) => {
        cep_runtime::cep! {
            event Ev = conformance::Ev { t: i64, kind: str }
            $(pattern $name on Ev { time t; $($body)* })*
        }

        const PATTERNS: &[Compiled] =
            &[$((stringify!($($body)*), conformance::run::<$name, Pooled>)),*];
    };
}

patterns! {
    Next { begin a where kind == "a"; next b where kind == "b"; }
    FollowedBy { begin a where kind == "a"; followed_by b where kind == "b"; }
    Any { begin a where kind == "a"; followed_by_any b where kind == "b"; }
    Optional { begin a where kind == "a"; followed_by b? where kind == "b"; }
    Count { begin a{2} where kind == "a"; }
    Consecutive { begin a{2} consecutive where kind == "a"; }
    Combinations { begin a{2} combinations where kind == "a"; }
    Group { begin ( begin a where kind == "a"; next b where kind == "b"; ){2}; }
    Choice { begin c where kind == "c"; followed_by any_of ( a where kind == "a"; b where kind == "b"; ); }
    EveryChoice { begin c where kind == "c"; followed_by_any any_of ( a where kind == "a"; b where kind == "b"; ); }
    CountedChoice { begin c where kind == "c"; next any_of ( a where kind == "a"; b where kind == "b"; ){2}; }
    AnyOrder { begin c where kind == "c"; followed_by all_of ( a where kind == "a"; b where kind == "b"; ); }
    Adjacent { begin all_of ( a where kind == "a"; b where kind == "b"; ) consecutive; }
    CountedMember { begin all_of ( a{2} where kind == "a"; b where kind == "b"; ); }
    GuardedMember { begin c where kind == "c"; not_followed_by n where kind == "n"; followed_by all_of ( a where kind == "a"; b where kind == "b"; ); }
    Stopped { begin c where kind == "c"; followed_by all_of ( a where kind == "a"; b where kind == "b"; ) until kind == "x"; }
    Unless { unless kind == "x"; begin a where kind == "a"; followed_by b where kind == "b"; }
    Having { begin a+ where kind == "a"; having count(a) == 2; }
    HavingSkip { skip past_last; begin a+ where kind == "a"; next b where kind == "b"; having count(a) == 2; }
    Until { begin a+ where kind == "a" until kind == "x"; followed_by b where kind == "b"; }
    NotNext { begin a where kind == "a"; not_next n where kind == "n"; followed_by b where kind == "b"; }
    NotFollowedBy { begin a where kind == "a"; not_followed_by n where kind == "n"; followed_by b where kind == "b"; }
    GuardedRepeat { begin a{2} where kind == "a"; not_followed_by n where kind == "n"; followed_by b where kind == "b"; }
    GuardedOptional { begin a where kind == "a"; not_followed_by n where kind == "n"; followed_by b? where kind == "b"; }
    NotNextLast { begin a where kind == "a"; not_next n where kind == "n"; }
    EveryLength { begin c where kind == "c"; next a+ where kind == "a"; followed_by b where kind == "b"; }
    Greedy { begin c where kind == "c"; next a+ greedy where kind == "a"; followed_by b where kind == "b"; }
    GreedyLast { begin c where kind == "c"; next a+ consecutive greedy where kind == "a"; }
    SkipNone { skip none; begin a+ where kind == "a"; }
    SkipLoop { skip to_next; begin a+ where kind == "a"; }
    ToNext { skip to_next; begin a+ where kind == "a"; next b where kind == "b"; }
    PastLast { skip past_last; begin a+ where kind == "a"; next b where kind == "b"; }
    ToLast { skip to_last(a); begin a+ where kind == "a"; next b where kind == "b"; }
    ToFirst { skip to_first(b); begin a+ where kind == "a"; next b where kind == "b"; }
    Reset { until kind == "a"; begin a where kind == "a"; followed_by b where kind == "b"; }
    Most { choose preferred; skip past_last; begin any+ consecutive; next b where kind == "b"; }
    Fewest { choose preferred; skip past_last; begin any+ consecutive reluctant; next b where kind == "b"; }
    EachStart { choose preferred; begin a+ consecutive where kind == "a"; }
    ShortFirst { choose preferred; begin a where kind == "a"; next any_of ( b where kind == "b"; any+ consecutive; ); }
    LongFirst { choose preferred; begin a where kind == "a"; next any_of ( any+ consecutive; b where kind == "b"; ); }
    Latest { choose newest; begin a where kind == "a"; followed_by b where kind == "b"; }
    LatestBeforeEach { choose newest; begin a where kind == "a"; followed_by_any b where kind == "b"; }
    Ahead { choose newest; begin a where kind == "a"; followed_by b where kind == "b"; followed_by c where kind == "c"; }
    Overtaken { choose newest; begin a where kind == "a"; followed_by b where kind == "b"; followed_by c where kind == "c"; }
    LatestPair { choose newest; begin a{2} where kind == "a"; followed_by b where kind == "b"; }
}

/// Without layout, and without the conditions that the page leaves out.
fn essence(pattern: &str) -> String {
    let text: String = pattern.split_whitespace().collect();
    "abcn".chars().fold(text, |text, kind| text.replace(&format!("wherekind==\"{kind}\""), ""))
}

/// The sorted matches, in the page's notation.
fn matches(pattern: &str, events: &str) -> String {
    let (_, run) = PATTERNS
        .iter()
        .find(|(text, _)| essence(text) == essence(pattern))
        .unwrap_or_else(|| panic!("add `{pattern}` to {}", file!()));
    let events: Vec<&str> = events.split(' ').collect();
    let stream: String =
        events.iter().zip(0..).map(|(event, time)| format!("{}0@{time} ", &event[..1])).collect();
    let event = |taken: &str| events[taken.split_once(':').unwrap().1.parse::<usize>().unwrap()];
    let written =
        |found: &String| format!("`{}`", found.split(' ').map(event).collect::<Vec<_>>().join(" "));
    let mut found: Vec<String> = run(&stream).iter().map(written).collect();
    found.sort_by(|one, other| one.trim_matches('`').cmp(other.trim_matches('`')));
    if found.is_empty() { "none".to_owned() } else { found.join(", ") }
}

#[test]
fn each_row_lists_the_matches_of_its_pattern() {
    let page = read("docs/matching.md");
    let tables = page.split("\n\n").filter(|it| it.starts_with("| pattern | events | matches |"));
    let rows: Vec<&str> = tables.flat_map(|table| table.lines().skip(2)).collect();
    assert_eq!(rows.len(), PATTERNS.len());
    for row in rows {
        let cells: Vec<&str> = row.split('|').map(str::trim).collect();
        assert_eq!(
            matches(cells[1].trim_matches('`'), cells[2].trim_matches('`')),
            cells[3],
            "{row}"
        );
    }
}
