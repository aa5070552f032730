//! `cep lsp`, through the protocol. In a text, `$` marks the cursor.

use std::io::BufReader;
use std::process::{Child, ChildStdout, Stdio};

use lsp_server::{Message, Notification, Request};
use lsp_types::Url;
use serde_json::{Value, json};

use crate::Folder;

const EVENTS: &str = "enum Level { Low, High }
/// Someone at the door.
pub event Login {
    /// Who it is.
    user: u64,
    level: Level,
    ok: bool,
    at: i64,
}
";

const RULE: &str = "pattern Burst on Login {
    key user;
    time at;
    within 10s;
    begin fails{3} where !ok;
    emit { user, tries: count(fails) };
}
";

struct Editor {
    folder: Folder,
    server: Child,
    answers: BufReader<ChildStdout>,
    version: i32,
    cursor: Value,
}

impl Editor {
    /// With the events in a folder of their own, and an empty file of rules open.
    fn new() -> Self {
        let folder = Folder::new("").with("events/login.cep", EVENTS);
        let mut server =
            folder.command("lsp").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let answers = BufReader::new(server.stdout.take().unwrap());
        let mut editor = Self { folder, server, answers, version: 0, cursor: Value::Null };
        editor.ask("initialize", json!({ "capabilities": {}, "rootUri": editor.uri("") })).unwrap();
        editor.tell("initialized", json!({}));
        let document = json!({ "uri": editor.uri("rules/my rule.cep"), "languageId": "cep", "version": 0, "text": "" });
        editor.tell("textDocument/didOpen", json!({ "textDocument": document }));
        editor
    }

    fn uri(&self, name: &str) -> String {
        Url::from_file_path(self.folder.path(name).components().as_path()).unwrap().into()
    }

    fn send(&mut self, message: Message) {
        message.write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn tell(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.into(), params).into());
    }

    fn ask(&mut self, method: &str, params: Value) -> Result<Value, String> {
        self.send(Request::new(1.into(), method.into(), params).into());
        loop {
            if let Message::Response(response) = Message::read(&mut self.answers).unwrap().unwrap()
            {
                return response
                    .error
                    .map_or(Ok(response.result.unwrap_or_default()), |it| Err(it.message));
            }
        }
    }

    fn change(&mut self, change: Value) -> &mut Self {
        self.version += 1;
        let document = json!({ "uri": self.uri("rules/my rule.cep"), "version": self.version });
        self.tell(
            "textDocument/didChange",
            json!({ "textDocument": document, "contentChanges": [change] }),
        );
        self
    }

    fn write(&mut self, text: &str) -> &mut Self {
        let before = text.split('$').next().unwrap();
        let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
        self.cursor = json!({ "line": before.matches('\n').count(), "character": column });
        self.change(json!({ "text": text.replace('$', "") }))
    }

    fn diagnostics(&mut self) -> Vec<Value> {
        loop {
            if let Message::Notification(it) = Message::read(&mut self.answers).unwrap().unwrap()
                && it.params["version"] == self.version
            {
                return it.params["diagnostics"].as_array().unwrap().clone();
            }
        }
    }

    /// A request about the cursor, with further parameters.
    fn at_cursor(&mut self, method: &str, mut params: Value) -> Result<Value, String> {
        params["textDocument"] = json!({ "uri": self.uri("rules/my rule.cep") });
        params["position"] = self.cursor.clone();
        params["range"] = json!({ "start": self.cursor, "end": self.cursor });
        self.ask(&format!("textDocument/{method}"), params)
    }

    fn labels(&mut self, text: &str) -> Vec<String> {
        let items = self.write(text).at_cursor("completion", json!({})).unwrap();
        items
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["label"].as_str().unwrap().to_owned())
            .collect()
    }

    fn hover(&mut self, text: &str) -> String {
        self.write(text).at_cursor("hover", json!({})).unwrap()["contents"]["value"]
            .as_str()
            .unwrap()
            .to_owned()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().and_then(|()| self.server.wait()).ok();
    }
}

/// For texts in ASCII.
fn edited(text: &str, edits: &Value) -> String {
    let offset = |it: &Value| {
        let lines = text.split_inclusive('\n').take(it["line"].as_u64().unwrap() as usize);
        lines.map(str::len).sum::<usize>() + it["character"].as_u64().unwrap() as usize
    };
    edits.as_array().unwrap().iter().rev().fold(text.to_owned(), |mut text, edit| {
        let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
        text.replace_range(range, edit["newText"].as_str().unwrap());
        text
    })
}

#[test]
fn diagnostics_follow_the_typing() {
    let mut editor = Editor::new();
    assert_eq!(editor.write(RULE).diagnostics(), [Value::Null; 0]);

    let found = editor
        .write(&RULE.replace("key user", "/* 😀 */ key usr").replace("!ok", "!(ok"))
        .diagnostics();
    assert_eq!(found.len(), 2, "{found:?}");
    assert_eq!(found[0]["message"], "`Login` has no field `usr`\nhelp: did you mean `user`?");
    assert_eq!(found[0]["range"]["start"], json!({ "line": 1, "character": 17 }));

    let found = editor.change(json!({ "range": found[0]["range"], "text": "user" })).diagnostics();
    assert_eq!(found.len(), 1, "{found:?}");
    assert_eq!(found[0]["message"], "this `(` is never closed\nhelp: add `)` where it ends");
}

#[test]
fn a_saved_change_of_another_file_is_seen() {
    let mut editor = Editor::new();
    editor.write(RULE).diagnostics();
    std::fs::remove_file(editor.folder.path("events/login.cep")).unwrap();
    editor.tell("workspace/didChangeWatchedFiles", json!({ "changes": [] }));
    assert!(
        editor.diagnostics()[0]["message"].as_str().unwrap().starts_with("unknown event `Login`")
    );
}

#[test]
fn hints_are_quick_fixes() {
    let mut editor = Editor::new();
    let endless = RULE.replace("    within 10s;\n", "");
    let allowed = endless.replace("{\n", "{\n    allow endless_wait;\n");
    for (text, mended) in [
        (RULE.replace("key user", "key u$sr"), RULE),
        (RULE.replace("time at;", "time at$"), RULE),
        (RULE.replace("10s", "10 sec$onds"), RULE),
        (endless.replace("fails{", "fai$ls{"), &allowed),
    ] {
        let actions = editor
            .write(&text)
            .at_cursor("codeAction", json!({ "context": { "diagnostics": [] } }))
            .unwrap();
        let edits = &actions[0]["edit"]["changes"][editor.uri("rules/my rule.cep")];
        assert_eq!(edited(&text.replace('$', ""), edits), mended);
    }
}

#[test]
fn completion_in_half_written_text() {
    let mut editor = Editor::new();
    let start = "pattern P on Login {\n param limit: u64 = 1;\n begin fails{3} where !ok;\n";
    for (rest, wanted, unwanted) in [
        ("fol$", "followed_by", "user"),
        ("next b where $", "user", "begin"),
        ("next b where user > li$", "limit", "begin"),
        ("next b where co$ \n}", "count", "key"),
        ("next b where (last(fa$", "fails", "next"),
        ("next b where last(fails.$", "level", "count"),
        ("next b where level == Level::$", "High", "ok"),
        ("next b where level is $", "Low", "ok"),
        ("next b{2} $", "consecutive", "user"),
        ("next b where ok $", "until", "user"),
        ("next ( $", "begin", "user"),
        ("skip to_last($", "fails", "user"),
        ("emit { n: $ }; }\npattern Q on Login { begin q; }", "fails", "q"),
        ("}\npattern Q on $", "Login", "P"),
        ("}\nevent E { n: $", "Level", "Login"),
        ("}\npat$", "pattern", "begin"),
        ("}\ntest t for P { giv$", "given", "begin"),
        ("}\ntest t for P { given Login { user: 7, $", "ok", "user"),
        ("}\ntest t for P { set $", "limit", "fails"),
    ] {
        let labels = editor.labels(&format!("{start}{rest}"));
        let has = |word: &str| labels.iter().any(|it| it == word);
        assert!(has(wanted) && !has(unwanted), "{rest}: {labels:?}");
    }
    assert_eq!(editor.labels(&format!("{start}// fol$")), [""; 0]);
}

#[test]
fn hover_shows_types_and_docs() {
    let mut editor = Editor::new();
    assert_eq!(
        editor.hover(&RULE.replace("key user", "key us$er")),
        "```cep\nuser: u64\n```\n\nWho it is."
    );
    assert!(
        editor.hover(&RULE.replace("Login", "Lo$gin")).ends_with("```\n\nSomeone at the door.")
    );
    assert_eq!(editor.hover(&RULE.replace("tries", "tr$ies")), "```cep\ntries: i64\n```");
    assert!(editor.hover(&RULE.replace("within", "wi$thin")).contains("limits a whole match"));

    // The checker has refused `usr`, and the clause after `next` does not parse.
    let broken = RULE.replace("!ok;", "usr > la$st(fails.at) ?? 0; next b where user >;");
    assert!(editor.hover(&broken).contains("last(fails.at): i64?"));
    assert!(editor.hover(&RULE.replace("!ok;", "us$er > ;")).contains("Who it is."));
}

#[test]
fn definition_and_references_cross_files() {
    let mut editor = Editor::new();
    let place = editor
        .write(&RULE.replace("key user", "key user$"))
        .at_cursor("definition", json!({}))
        .unwrap();
    assert_eq!(place["uri"], editor.uri("events/login.cep"));
    assert_eq!(place["range"]["start"], json!({ "line": 4, "character": 4 }));
    for (with_declaration, count) in [(true, 3), (false, 2)] {
        let places = editor.at_cursor(
            "references",
            json!({ "context": { "includeDeclaration": with_declaration } }),
        );
        assert_eq!(places.unwrap().as_array().unwrap().len(), count);
    }
}

#[test]
fn rename_crosses_files_and_keeps_what_is_emitted() {
    let mut editor = Editor::new();
    let test =
        "test t for Burst { given Login { user: 7, ok: true, at: 0 }; expect match { user: 7 }; }";
    let other =
        "event Visit { user: u64 } pattern V on Visit { key user; processing_time; begin v; }";
    editor.folder.append("t.cep", test).append("v.cep", other);
    editor.write(&RULE.replace("key user", "key $user"));
    assert_eq!(editor.at_cursor("prepareRename", json!({})).unwrap()["placeholder"], "user");

    let changes =
        editor.at_cursor("rename", json!({ "newName": "who" })).unwrap()["changes"].take();
    let after = |name: &str, text: &str| edited(text, &changes[editor.uri(name)]);
    assert_eq!(changes.as_object().unwrap().len(), 3);
    assert_eq!(after("events/login.cep", EVENTS), EVENTS.replace("user", "who"));
    assert_eq!(
        after("rules/my rule.cep", RULE),
        RULE.replace("key user", "key who").replace("{ user", "{ user: who")
    );
    assert_eq!(after("t.cep", test), test.replacen("user", "who", 1));

    for (name, refusal) in [
        ("ok", "already means something"),
        ("true", "already means something"),
        ("a b", "is not a name"),
    ] {
        let why = editor.at_cursor("rename", json!({ "newName": name })).unwrap_err();
        assert!(why.contains(refusal), "{why}");
    }
}

#[test]
fn formatting_leaves_a_broken_text() {
    let (mut editor, options) =
        (Editor::new(), json!({ "options": { "tabSize": 4, "insertSpaces": true } }));
    let untidy = RULE.replace("\n    ", " ");
    let edits = editor.write(&untidy).at_cursor("formatting", options.clone()).unwrap();
    assert_eq!(edited(&untidy, &edits), RULE);
    assert_eq!(editor.write("pattern P on {").at_cursor("formatting", options), Ok(Value::Null));
}

#[test]
fn semantic_tokens_go_by_meaning() {
    let mut editor = Editor::new();
    editor.write("/* a\nb */ event E { key: u8 }\npattern P on E { key key;");
    let tokens = editor.at_cursor("semanticTokens/full", json!({})).unwrap();
    let [keyword, comment, structure, ty, property, class] = [0, 1, 4, 6, 8, 9];
    let expected = [
        [0, 0, 4, comment, 0],
        [1, 0, 4, comment, 0],
        [0, 5, 5, keyword, 0],
        [0, 6, 1, structure, 1],
        [0, 4, 3, property, 1],
        [0, 5, 2, ty, 2],
        [1, 0, 7, keyword, 0],
        [0, 8, 1, class, 1],
        [0, 2, 2, keyword, 0],
        [0, 3, 1, structure, 0],
        [0, 4, 3, keyword, 0],
        [0, 4, 3, property, 0],
    ];
    assert_eq!(tokens["data"], json!(expected.as_flattened()));
}

#[test]
fn it_survives_bad_requests_and_then_shuts_down() {
    let mut editor = Editor::new();
    assert!(editor.ask("textDocument/unknown", json!({})).unwrap_err().contains("not supported"));
    assert!(editor.ask("textDocument/hover", json!({})).unwrap_err().contains("missing field"));
    editor.write(RULE).cursor = json!({ "line": 99, "character": 99 });
    assert_eq!(editor.at_cursor("hover", json!({})), Ok(Value::Null));
    editor.ask("shutdown", Value::Null).unwrap();
    editor.tell("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
}
