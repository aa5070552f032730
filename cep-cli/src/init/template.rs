//! Declarations for the commonest logs of text.

use regex::Regex;

struct Template {
    expression: &'static str,
    fields: &'static [&'static str],
}

const TEMPLATES: [Template; 2] = [
    // The common and the combined format of Apache and nginx.
    Template {
        expression: r#"^(?<client>\S+) \S+ (?<user>.+?) \[(?<at>[^\]]+)\] "(?:(?<method>[A-Z]+) (?<path>[^\s"]+))?(?:[^"\\]|\\.)*" (?<status>\d{3}) (?<bytes>\d+|-)"#,
        fields: &[
            "at: timestamp",
            "client: str",
            "user: str?",
            "method: str?",
            "path: str?",
            "status: u16",
            "bytes: u64?",
        ],
    },
    // syslog, with its old time or with ISO's.
    Template {
        expression: r"^(?<at>[A-Z][a-z]{2} +\d+ [\d:.]+|\d{4}-\d\d-\d\dT[\d:.+Z-]+) (?<host>\S+) (?<program>[^\s\[:]+)(?:\[(?<pid>\d+)\])?: (?<message>.*)",
        fields: &["at: timestamp", "host: str", "program: str", "pid: u32?", "message: str"],
    },
];

pub fn find(first_line: &[u8], event: &str) -> Option<String> {
    let line = String::from_utf8_lossy(first_line);
    let fits = |it: &&Template| Regex::new(it.expression).is_ok_and(|it| it.is_match(&line));
    let Template { expression, fields } = TEMPLATES.iter().find(fits)?;
    let fields = String::from_iter(fields.iter().map(|field| format!("    {field},\n")));
    Some(format!("event {event} matching r#\"{expression}\"# {{\n{fields}}}\n"))
}
