//! The slips that people make, most of them habits from Flink, SQL or Rust.

use super::stuck::{Part, Stuck, shown};
use super::{Slip, forms, is_word};
use crate::diagnostic::{folded, nearest};
use crate::syntax::{Rule, keywords};

pub fn recognize(stuck: &Stuck<'_>) -> Option<Slip> {
    let advice = || {
        layout(stuck).or_else(|| match stuck.part {
            Part::Item => item(stuck),
            Part::Member | Part::Field | Part::Step => None,
            Part::Clause if stuck.progress() == 0 => clause_start(stuck),
            Part::Clause => expression(stuck).or_else(|| stage(stuck)).or_else(|| setting(stuck)),
        })
    };
    nameless_stage(stuck)
        .or_else(|| linked_member(stuck))
        .or_else(|| method_call(stuck))
        .or_else(|| spaced_unit(stuck))
        .or_else(|| word_for_not(stuck))
        .or_else(|| restricted_field(stuck))
        .or_else(|| missing_separator(stuck))
        .or_else(|| advice().or_else(|| type_name(stuck)).map(|help| stuck.slip(help)))
        .or_else(|| misspelt_keyword(stuck))
}

fn is_number(token: &str) -> bool {
    token.starts_with(|first: char| first.is_ascii_digit())
}

/// In `begin where ok`, the keyword has been read as the name.
fn nameless_stage(stuck: &Stuck<'_>) -> Option<Slip> {
    let is_nameless =
        stuck.is_in_stage() && stuck.progress() == 2 && matches!(stuck.at(-1), "where" | "until");
    is_nameless.then(|| Slip {
        span: stuck.span(-1),
        message: "this stage has no name".to_owned(),
        help: match stuck.is_unlinked {
            true => format!("add one, as in `name {} ..;`", stuck.at(-1)),
            false => format!("add one, as in `{} name {} ..;`", stuck.keyword(), stuck.at(-1)),
        },
    })
}

/// In `any_of ( begin a; )`, the link has been read as the name.
fn linked_member(stuck: &Stuck<'_>) -> Option<Slip> {
    let link = stuck.keyword();
    (stuck.is_unlinked && stuck.progress() == 2 && keywords::LINKS.contains(&link)).then(|| Slip {
        span: stuck.span(-1),
        message: format!("a member takes no link such as `{link}`"),
        help: "remove it; for several stages in one member, write `( begin a; next b; );`"
            .to_owned(),
    })
}

fn method_call(stuck: &Stuck<'_>) -> Option<Slip> {
    let dot = [0, -2].into_iter().find(|&dot| stuck.at(dot) == "." && stuck.at(dot + 2) == "(")?;
    let method = stuck.at(dot + 1);
    if stuck.part != Part::Clause || !is_word(method) {
        return None;
    }
    let help = match method {
        "is_some" | "isPresent" => "write `x != none`".to_owned(),
        "is_none" => "write `x == none`".to_owned(),
        "unwrap" | "unwrap_or" | "unwrap_or_default" | "orElse" => {
            "write `x ?? default`".to_owned()
        }
        "or" => "join conditions with `||`".to_owned(),
        "where" | "until" => format!("write it as in `begin first+ {method} amount > 100;`"),
        "within" => "write it as in `within 10m`".to_owned(),
        "optional" | "consecutive" | "greedy" => {
            format!("write `{method}` after the name and count, with no dot or parentheses")
        }
        "equals" | "eq" => "compare with `==`".to_owned(),
        "is_empty" | "isEmpty" => "write `len(x) == 0`".to_owned(),
        "len" | "abs" | "count" | "trim" | "lower" | "upper" | "sqrt" | "round" | "floor"
        | "ceil" => format!("write `{method}(x)`"),
        "to_lowercase" | "toLowerCase" | "to_ascii_lowercase" => "write `lower(x)`".to_owned(),
        "to_uppercase" | "toUpperCase" | "to_ascii_uppercase" => "write `upper(x)`".to_owned(),
        "matches" | "is_match" => r#"write it as in `text matches r"^a+$"`"#.to_owned(),
        "iter" | "any" | "all" => "write it as in `any(list, v => v > 0)`".to_owned(),
        "contains" | "starts_with" | "ends_with" => format!("write `{method}(text, \"x\")`"),
        _ => match (flink(method), nearest(method, keywords::LINKS)) {
            (Some(help), _) => help.to_owned(),
            (_, Some(link)) => {
                format!("end the stage with `;`, and start the next with `{link} name`")
            }
            _ if stuck.follows_value() => {
                "read a field by its name, or call an `extern fn`".to_owned()
            }
            _ => forms::STAGE.to_owned(),
        },
    };
    let message = format!("a pattern cannot call methods such as {}", shown(method));
    Some(Slip { span: stuck.span(dot + 1), message, help })
}

/// What stands here for one of Flink's methods, in either spelling.
fn flink(word: &str) -> Option<&'static str> {
    Some(match &folded(word)[..] {
        "times" => "write the count after the stage's name, as in `fails{3}` or `fails{2,5}`",
        "timesormore" => "write the count after the stage's name, as in `fails{2,}`",
        "oneormore" => "write the count after the stage's name, as in `fails+`",
        "allowcombinations" => "write `combinations` after the count",
        "subtype" => "pick a variant as in `begin name: Variant`",
        "keyby" => "write `key field;`",
        "select" | "flatselect" => forms::EMIT,
        "inprocessingtime" => "write `processing_time;`",
        "ineventtime" => "write `time field;`",
        "noskip" => "write `skip none;`",
        "skiptonext" => "write `skip to_next;`",
        "skippastlastevent" | "pastlastevent" => "write `skip past_last;`",
        "skiptofirst" => "write `skip to_first(stage);`",
        "skiptolast" => "write `skip to_last(stage);`",
        _ => return None,
    })
}

/// `10 minutes`
fn spaced_unit(stuck: &Stuck<'_>) -> Option<Slip> {
    let (amount, word) = (stuck.at(-1), stuck.at(0));
    let unit = crate::syntax::literals::unit_meant_by(word)?;
    amount.parse::<f64>().ok().filter(|_| is_number(amount) && !stuck.wants(Rule::rbrace))?;
    Some(Slip {
        span: stuck.span(-1).to(stuck.span(0)),
        message: format!("`{amount} {word}` is not a duration"),
        help: format!("write `{amount}{unit}`"),
    })
}

/// In `not ok`, the word has been read as a field.
fn word_for_not(stuck: &Stuck<'_>) -> Option<Slip> {
    (stuck.follows_value() && stuck.at(-1).eq_ignore_ascii_case("not")).then(|| Slip {
        span: stuck.span(-1),
        message: format!("`{}` is not an operator", stuck.at(-1)),
        help: "write `!`, as in `!ok` or `!(a && b)`".to_owned(),
    })
}

fn missing_separator(stuck: &Stuck<'_>) -> Option<Slip> {
    let (found, before) = (stuck.at(0), stuck.span(-1));
    let starts_attribute = stuck.is_at_attribute();
    let starts_item =
        starts_attribute || matches!(found, "" | "}") || keywords::ITEMS.contains(&found);
    if stuck.part == Part::Item && stuck.wants(Rule::semicolon) && starts_item {
        return Some(Slip::missing_semicolon(before, stuck.text));
    }
    let starts_member = starts_attribute
        || (is_word(found) && (found == "pub" || matches!(stuck.at(1), ":" | "{")));
    (stuck.wants(Rule::comma) && stuck.wants(Rule::rbrace) && starts_member).then(|| Slip {
        span: before,
        message: format!("expected `,` after {}", shown(stuck.at(-1))),
        help: "add `,` here".to_owned(),
    })
}

fn layout(stuck: &Stuck<'_>) -> Option<&'static str> {
    Some(match stuck.at(0) {
        ";" | "," if stuck.progress() == 0 => "remove it",
        _ if stuck.is_at_attribute() => {
            "doc comments and attributes stand before what they describe; a plain comment starts with `//`"
        }
        "#" | "--" => "a comment starts with `//`",
        "," if stuck.wants(Rule::semicolon) && keywords::clauses().any(|it| it == stuck.at(1)) => {
            "write `;`"
        }
        "," | "|" if stuck.is_unlinked && stuck.wants(Rule::semicolon) => {
            "end each member with `;`"
        }
        ";" if stuck.wants(Rule::comma) && stuck.wants(Rule::rbrace) => "write `,`",
        found if found.starts_with('"') && stuck.wants(Rule::name) => {
            "write the name without quotes"
        }
        _ => return None,
    })
}

fn item(stuck: &Stuck<'_>) -> Option<&'static str> {
    Some(match (stuck.keyword(), stuck.at(0)) {
        ("struct" | "class", _) => "write `event`",
        ("use" | "import" | "mod", _) => {
            "Rust items go outside; name a type of your own as in `event E = path::To { .. }`"
        }
        ("static" | "let" | "param", _) => {
            "put a `let` or a `param` inside the pattern, or write `const NAME = literal;`"
        }
        ("enum", "{" | "(") if stuck.wants(Rule::comma) => {
            "an `enum` has plain variants; for events of several kinds write `event E { A { .. }, B { .. } }`"
        }
        ("enum", "=") if stuck.wants(Rule::comma) => {
            "leave out the value, or name an enum of your own as in `enum E = path::To { .. }`"
        }
        ("test", "on" | "of") => "write `for`",
        ("test", found) if found.starts_with('"') => "give it a name such as `three_failures`",
        ("pattern", "::") => {
            "declare the event as in `event E = path::To { .. }`, and name `E` here"
        }
        _ => return None,
    })
}

/// In `pub(crate) f: T`, the visibility has been read as a variant.
fn restricted_field(stuck: &Stuck<'_>) -> Option<Slip> {
    let start = [-4, -1]
        .into_iter()
        .find(|&at| (stuck.at(at), stuck.at(at + 1), stuck.at(at + 3)) == ("pub", "(", ")"))?;
    matches!(stuck.part, Part::Member | Part::Field).then(|| Slip {
        span: stuck.span(start).to(stuck.span(start + 3)),
        message: "a field cannot have a visibility of its own".to_owned(),
        help: "remove it; the fields are as visible as the event".to_owned(),
    })
}

fn type_name(stuck: &Stuck<'_>) -> Option<&'static str> {
    let follows_type = stuck.wants(Rule::question);
    Some(match (stuck.at(-1), stuck.at(0)) {
        ("Option" | "Optional", "<") => "write an optional type as `T?`",
        ("Vec" | "List", "<") => "write a list as `[T]`",
        (_, "&") if stuck.wants_type() => "write the type without `&` or a lifetime; text is `str`",
        (_, "<" | "::") if follows_type => forms::TYPE,
        _ => return None,
    })
}

fn clause_start(stuck: &Stuck<'_>) -> Option<&'static str> {
    let (found, after) = (stuck.at(0), stuck.at(1));
    let opens_group = stuck.at(-1) == "(" && keywords::LINKS.contains(&stuck.at(-2));
    Some(match &found.to_lowercase()[..] {
        _ if opens_group && after == ")" => {
            "write the stage's name without parentheses or quotes, as in `begin first`"
        }
        "followed" | "then" => "write `followed_by` or `followed_by_any`",
        "not" | "!" => "write `not_next` or `not_followed_by`",
        "where" | "until" => "this is part of a stage; remove the `;` before it",
        "optional" | "consecutive" | "combinations" | "greedy" | "reluctant" | "starts_within"
        | "gap" => "this is part of a stage, and goes after its name and count",
        "partition" | "group" => "write `key field;`",
        "order" => "write `time field;`",
        "timeout" => "write it as in `within 10m;`",
        "throttle" | "suppress" | "cooldown" | "debounce" => "write it as in `mute 1h;`",
        "by" => "write `key field;`, or give each stage its own, as in `begin first by field`",
        "after" => "write it as in `skip past_last;`",
        "measures" | "return" => forms::EMIT,
        "const" | "var" | "define" => "write `let name = value;`",
        "pub" => "remove it; all parts of a pattern are as visible as the pattern",
        "event" | "enum" | "extern" | "pattern" | "ruleset" | "table" | "type" | "test" => {
            "move it out of the pattern"
        }
        _ => return flink(found),
    })
}

const RESERVED: &str =
    "`if`, `else`, `as` and `in` are reserved; a field of such a name takes `r#`";

const TRIED: &str = "`?` follows a value that may be absent, as in `x? > 1`; to choose, use `if`";

fn expression(stuck: &Stuck<'_>) -> Option<&'static str> {
    let (found, after) = (stuck.at(0).to_lowercase(), stuck.at(1).to_lowercase());
    if stuck.wants_value() {
        return Some(match &found[..] {
            "if" if !matches!(&after[..], "==" | "!=" | "<" | ">" | "<=" | ">=" | ";") => {
                "an `if` in the condition of another needs parentheses"
            }
            _ if stuck.at(-1) == "if" => RESERVED,
            "if" | "else" | "as" | "in" => RESERVED,
            "*" if stuck.at(-1) == "(" => "name a stage, as in `count(fails)`",
            "|" | "||" if matches!(stuck.at(-1), "where" | "until" | "(") => {
                "write the condition without a closure, and the event's fields by their names"
            }
            "&" | "*" if is_word(&after) => "there are no references; remove it",
            "===" => "write `==`",
            "!==" => "write `!=`",
            "." if is_number(&after) => "put a digit before the point, as in `0.5`",
            _ => return None,
        });
    }
    if stuck.wants(Rule::lbracket) {
        return Some(
            "list the values in square brackets, as in `x in [1, 2]`, or write `x in stage.field`, or name a list or a table; for a range, compare twice",
        );
    }
    if !stuck.follows_value() {
        return None;
    }
    Some(match &found[..] {
        _ if stuck.at(-1) == "cidr" && stuck.at(-2) == "in" => {
            "put the networks in square brackets, as in `x in cidr[NETS]`"
        }
        "=" if after == "!" => "write `!=`",
        "=" => "compare with `==`",
        "=>" => "write `>=`",
        "=<" => "write `<=`",
        "<>" => "write `!=`",
        "and" => "write `&&`",
        "or" => "write `||`",
        "not" | "!" if ["like", "ilike", "matches"].contains(&&after[..]) => {
            "write `!(text like \"a*\")`"
        }
        "not" | "!" if after == "in" => "write `!(x in [a, b])`",
        "is" if after == "not" => "write `x != none`, or for a variant `!(x is Paid)`",
        "is" => "write `x == none`",
        "like" | "ilike" | "matches" => "write it in small letters",
        "~" | "regex" | "rlike" => r#"write it as in `text matches r"^a+$"` or `text like "a*"`"#,
        "by" if stuck.is_in_stage() => "`by` comes before `where`",
        "between" | ".." => "compare twice, as in `1 <= x && x <= 5`",
        "^" | "<<" | ">>" => "there is no `^`, `<<` or `>>`; use arithmetic or an `extern fn`",
        "?" => TRIED,
        "::" if stuck.at(-2) == "is" => "name the variant alone, as in `is Paid`",
        "." if stuck.at(-1) == "]" => {
            "read a stage's events with `first(stage.field)` or `last(stage.field)`"
        }
        "." => "only a stage's name takes a dot; declare a nested field as in `f: T = meta.f`",
        "::" => "name an enum's variant as in `Status::Good`, with no path before it",
        "where" => "a stage has one `where`, before `until`; join conditions with `&&` or `||`",
        "until" if stuck.is_in_stage() => "a stage has one `until`; join conditions with `||`",
        "within" if stuck.is_in_stage() => {
            "a stage's `within` comes before `where`; the pattern's is a setting, before the stages"
        }
        word if stuck.is_in_stage() && (word == "{" || keywords::MODIFIERS.contains(&word)) => {
            "counts and modifiers come before `where`"
        }
        _ if stuck.at(-1) == "?" => TRIED,
        word => return flink(word),
    })
}

const GROUP: &str =
    "a group stands in parentheses and has no name, as in `next ( begin a; next b; )+`";

const CHOICE: &str =
    "write `any_of ( a where ..; b where ..; )`, or `all_of` for each in any order";

fn means_choice(word: &str) -> bool {
    ["any", "all", "or", "and", "either", "oneof", "permute"].contains(&&folded(word)[..])
        || nearest(word, keywords::CHOICES).is_some()
}

fn stage(stuck: &Stuck<'_>) -> Option<&'static str> {
    if !stuck.is_in_stage() || stuck.follows_value() {
        return None;
    }
    Some(match (stuck.at(-1), stuck.at(0)) {
        (_, "[" | "{") if stuck.progress() == 1 => GROUP,
        (word, "{" | "[") if keywords::CHOICES.contains(&word) => CHOICE,
        (_, _)
            if stuck.progress() == 3
                && keywords::CHOICES.contains(&stuck.at(-2))
                && stuck.at(-1) == "{" =>
        {
            CHOICE
        }
        (word, "(") if stuck.progress() == 2 && means_choice(word) => CHOICE,
        (_, "(") if keywords::LINKS.contains(&stuck.at(1)) => GROUP,
        (before, _) if stuck.progress() == 2 && keywords::MODIFIERS.contains(&before) => {
            "the stage's name comes first, then its count and modifiers"
        }
        ("{", ",") => "give the least count too, as in `{0,5}`",
        (_, ".." | "-") if stuck.wants(Rule::comma) => "write a range as `{2,5}`",
        ("}" | "+" | "*", "?") => {
            "write `optional` after the count, or for SQL's meaning `reluctant`"
        }
        (_, "(") if stuck.wants(Rule::count) && is_number(stuck.at(1)) => {
            "write a count in braces, as in `{3}`"
        }
        (_, "::") => "name the variant alone, without its event",
        (_, "if" | "when" | "filter") => "write `where`",
        (_, word) => return flink(word),
    })
}

fn setting(stuck: &Stuck<'_>) -> Option<&'static str> {
    match (stuck.keyword(), stuck.at(0)) {
        ("time" | "ties", ".") => {
            Some("name a field; declare a nested one in the event, as in `f: T = meta.f`")
        }
        ("emit", "." | "(") if stuck.wants(Rule::colon) => {
            Some("give the value a name, as in `tries: count(fails)`")
        }
        ("window", _) if ["within", "for", "over"].contains(&stuck.at(-1)) => {
            Some("the length needs no word, as in `window fails 10m where !ok;`")
        }
        ("skip", word) => flink(word),
        _ => None,
    }
}

fn misspelt_keyword(stuck: &Stuck<'_>) -> Option<Slip> {
    let (word, keywords) = (stuck.at(0), stuck.keywords());
    let meant = nearest(word, keywords.iter().map(String::as_str))?;
    (is_word(word) && meant != word).then(|| stuck.slip(format!("did you mean `{meant}`?")))
}
