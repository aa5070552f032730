//! The built-in words, each with its meaning in a sentence.

use crate::check::{FORMS, form_of};
use crate::model::Builtin;

const KEYWORDS: &[(&str, &str)] = &[
    ("event", "Declares the fields of the events that patterns read."),
    ("enum", "Declares the values of a field."),
    ("extern", "Makes a Rust function callable in conditions."),
    ("fn", "Makes a Rust function callable in conditions."),
    ("pub", "Makes the generated types public."),
    ("const", "Names a literal, or a list of literals."),
    ("table", "Declares a set or a map that can change while patterns run."),
    ("type", "Lets fields have a Rust type of your own."),
    ("pattern", "Names a sequence of events."),
    ("ruleset", "Puts patterns behind one matcher."),
    ("test", "Gives a pattern events, and says what it has to find."),
    ("key", "Matches each value of this on its own."),
    ("time", "The field that has an event's time."),
    ("processing_time", "Each event has the time at which it arrives."),
    ("ties", "The order of events with equal times."),
    ("out_of_order", "How far an event may lag behind the newest."),
    (
        "within",
        "As a setting, it limits a whole match. On a stage, it limits the wait for its event.",
    ),
    ("skip", "Which runs a match drops."),
    ("past_last", "A match drops the runs that began up to its last event."),
    ("to_next", "A match drops the runs that began with its first event."),
    ("to_first", "A match drops the runs that began before that stage's first event."),
    ("to_last", "A match drops the runs that began before that stage's last event."),
    ("unless", "Such an event ends every run of its key."),
    ("choose", "Which of the matches, or of the runs, are kept."),
    ("preferred", "A first event has one match, the first in SQL's order of preference."),
    ("newest", "A key keeps one run at each stage, and a newer one replaces it."),
    ("subset", "Names several stages, to read their events together."),
    ("desc", "The greater value comes first."),
    ("having", "A completed run is a match only if this holds."),
    ("param", "A value that the program can set."),
    ("let", "Names an expression."),
    ("allow", "Silences a warning for this pattern."),
    ("window", "Keeps the key's recent events, to look back."),
    ("mute", "After a match, the key's next ones are only counted for this long."),
    ("renewed", "Each muted match starts the mute anew."),
    ("emit", "The values that a match reports."),
    ("begin", "The first stage of a pattern or group."),
    ("next", "Takes the very next event of the key."),
    ("followed_by", "Takes the first event that fits, and passes over the others."),
    ("followed_by_any", "Takes any event that fits, each in a run of its own."),
    ("not_next", "The very next event must not fit."),
    ("not_followed_by", "No event may fit before the following stage, or the deadline."),
    ("any_of", "Matches one of its members."),
    ("all_of", "Matches each of its members, in any order."),
    ("optional", "None, or the full count."),
    ("consecutive", "No other event may come between the repeats."),
    ("combinations", "Repeats may pass over events that fit."),
    ("greedy", "The following stage cannot take what fits this one."),
    ("reluctant", "Under `choose preferred`, as few repeats as will do."),
    ("starts_within", "Limits the wait for the first of the repeats."),
    ("gap", "Limits the wait between repeats."),
    ("by", "Further parts of the key, for this stage or window."),
    ("where", "The events that fit."),
    (
        "until",
        "Such an event stops the repeats, or empties the window. As a setting, it ends the key's runs.",
    ),
    ("like", "Whether the whole text fits a wildcard."),
    ("ilike", "Whether the whole text fits a wildcard, in any letter case."),
    ("matches", "Whether a regular expression is found in the text."),
    ("matching", "The regular expression that reads this from a line of text."),
    ("from", "The column that this is read from."),
    ("is", "Whether an event or a value is of this variant."),
    ("in", "Whether the value is in a list, a table, a network, a stage or a window."),
    ("cidr", "Networks, as in `x in cidr[\"10.0.0.0/8\"]`."),
    ("none", "The absent value."),
    ("given", "Pushes an event. Fields that are left out are as in the one before."),
    ("expect", "The next match or timeout has to have come, with these values."),
    ("advance", "Lets time pass."),
    ("set", "In a test, it sets a parameter or a table."),
    ("finish", "Ends the input, so that open runs time out."),
];

/// Those that say all that there is to say.
const PLAIN_KEYWORDS: [&str; 10] =
    ["on", "for", "as", "if", "else", "true", "false", "map", "match", "timeout"];

pub(super) fn meaning(keyword: &str) -> Option<&'static str> {
    KEYWORDS.iter().find(|it| it.0 == keyword).map(|it| it.1)
}

pub(super) fn is_keyword(word: &str) -> bool {
    meaning(word).is_some() || PLAIN_KEYWORDS.contains(&word)
}

/// The name of each built-in function, and how a call is written.
pub(super) fn functions() -> impl Iterator<Item = (&'static str, String)> {
    let on_values = Builtin::ALL.iter().map(|&it| (it.name(), form_of(it)));
    FORMS.into_iter().map(|(name, form)| (name, form.to_owned())).chain(on_values)
}
