//! How each part of the language is written: the advice when nothing better is known.

use super::stuck::{Part, Stuck};
use crate::syntax::Rule;

pub const STAGE: &str = "a stage reads `link name: Variant count modifiers by key where condition until condition;`, in that order";
pub const TYPE: &str = "a type is `bool`, `char`, a number type such as `u64`, `str`, `timestamp`, `duration`, `ip`, a list `[T]`, or an `enum` or `type` declared here";
const MATCHING: &str = r#"write a regular expression as raw text, as in `matching r"job=(\w+)"`"#;
const IF: &str = "write it as in `if amount > 100 { 2 } else { 1 }`";
pub const EMIT: &str = "write it as in `emit { user, tries: count(fails) };`";

pub fn advice(stuck: &Stuck<'_>) -> &'static str {
    match stuck.part {
        Part::Step => step(stuck.keyword()),
        _ if stuck.wants_value() => "write a field, a literal, `stage.field` or a call here",
        _ if stuck.wants_type() => TYPE,
        _ if stuck.at(-1) == "matching" && stuck.wants(Rule::string) => MATCHING,
        Part::Item => item(stuck.keyword()),
        Part::Member | Part::Field if stuck.wants(Rule::string) => {
            "write it as in `f: T from \"column\"` or `f: timestamp(\"%Y%m%d\")`"
        }
        Part::Member | Part::Field if matches!(stuck.at(-1), "=" | "." | "(") => {
            "say where a field is read as in `f: T = meta.sender` or `f: T = sender()`"
        }
        Part::Member | Part::Field => "fields read `name: type`, with commas between them",
        Part::Clause if stuck.keyword() == "key" && stuck.at(-1) == "by" => setting("key"),
        Part::Clause
            if stuck.follows_value() && stuck.wants(Rule::comma) && !stuck.wants(Rule::rbrace) =>
        {
            "put commas between the values"
        }
        Part::Clause
            if stuck.wants(Rule::kw_else)
                || (stuck.wants(Rule::lbrace) && stuck.follows_value()) =>
        {
            IF
        }
        Part::Clause if stuck.at(-1) == "." => "name a field, as in `stage.field`",
        Part::Clause if stuck.at(-1) == "::" => "name a variant, as in `Status::Good`",
        Part::Clause if stuck.follows_value() && stuck.keyword() != "emit" => {
            "join conditions with `&&` or `||`, and end with `;`"
        }
        Part::Clause if stuck.is_in_stage() => stage(stuck),
        Part::Clause => setting(stuck.keyword()),
    }
}

fn item(keyword: &str) -> &'static str {
    match keyword {
        "event" => "write it as in `event Login { user: u64, at: timestamp }`",
        "enum" => "write it as in `enum Status { Good, Bad }`",
        "extern" | "fn" => "write it as in `extern fn is_local(str) -> bool = path::to::is_local;`",
        "const" => "write it as in `const SHELLS = [\"sh\", \"bash\"];`, with no type",
        "table" => "write it as in `table blocked: set<ip>;` or `table limits: map<str, i64>;`",
        "type" => "write it as in `type Id = uuid::Uuid;` or `type Money = Decimal: Ord + Add;`",
        "ruleset" => "list its patterns by name, as in `ruleset Guard { Burst, Siege }`",
        "test" => "a test starts `test name for Pattern {`",
        "pattern" => "a pattern starts `pattern Name on Event {`",
        _ => "remove it; settings and stages go inside `pattern Name on Event { .. }`",
    }
}

fn step(keyword: &str) -> &'static str {
    match keyword {
        "given" => "write it as in `given Login { user: 7, at: 1 };`, with literals or constants",
        "expect" => {
            "write it as in `expect match { user: 7 };`; a match that nothing expects fails the test"
        }
        "advance" => "write it as in `advance 1m;`",
        "set" => "write it as in `set limit = 5;`, `set blocked = [7, 8];` or `set limits[7] = 5;`",
        "finish" => "write `finish;`",
        _ => "write it as in `given Login { user: 7, at: 1 };` or `expect match;`",
    }
}

fn stage(stuck: &Stuck<'_>) -> &'static str {
    if stuck.progress() == 1 && stuck.is_unlinked {
        "give each member a name, as in `any_of ( sms where ..; mail where ..; )`"
    } else if stuck.progress() == 1 {
        "give the stage a name, as in `begin first where ..;`"
    } else if stuck.wants(Rule::duration) {
        "write a duration as in `90s`, `1.5m` or `1h30m`"
    } else if stuck.wants(Rule::number) || stuck.wants(Rule::rbrace) {
        "write a count as in `{3}`, `{2,}` or `{2,5}`, or with the name of a `param`; a condition goes after `where`"
    } else {
        STAGE
    }
}

fn setting(keyword: &str) -> &'static str {
    match keyword {
        "key" => "write it as in `key user;` or `key user, ip;`",
        "time" => "write it as in `time at;` or `time at in seconds;`",
        "processing_time" => "write `processing_time;`",
        "ties" => "write it as in `ties by sequence;` or `ties by rank desc, id;`",
        "out_of_order" => "write it as in `out_of_order 5s;`",
        "within" => "write it as in `within 10m;`",
        "skip" => "write it as in `skip past_last;` or `skip to_first(stage);`",
        "unless" => "write it as in `unless kind == \"logout\";`",
        "until" => {
            "write it as in `until kind == \"exit\";` or `until by pid where kind == \"exit\";`"
        }
        "choose" => "write `choose preferred;` or `choose newest;`",
        "subset" => "write it as in `subset falls = down, down_again;`",
        "having" => "write it as in `having count(fails) > 3;`",
        "param" => "write it as in `param limit: u64 = 100;`",
        "let" => "write it as in `let large = amount > 100;`, with no type",
        "allow" => "write it as in `allow endless_wait;`",
        "window" => {
            "write it as in `window fails 10m where !ok until ok;`; to limit a whole match, write `within 10m;`"
        }
        "mute" => "write it as in `mute 1h;` or `mute 1h renewed;`",
        "emit" => EMIT,
        _ => {
            "a stage starts with `begin`, `next`, `followed_by`, `followed_by_any`, `not_next` or `not_followed_by`"
        }
    }
}
