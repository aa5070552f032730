//! The formatter and the editor's functions, on all patterns at hand.

#[path = "../../mistakes/files.rs"]
mod files;

mod editing;
mod formatting;

/// Texts without a mistake of syntax.
fn sound_texts() -> Vec<String> {
    let folders = ["../examples/cookbook", "tests/snapshots/patterns", "mistakes"];
    let files = folders.into_iter().flat_map(files::all).map(|(_, text)| text);
    let macros = ["steps", "own_types"].map(|name| {
        let text = std::fs::read_to_string(format!("tests/testing/{name}.rs")).unwrap();
        text.split("cep! {\n").nth(1).and_then(|it| it.split("\n}\n").next()).unwrap().to_owned()
    });
    let texts = files.chain(macros).chain([include_str!("style.cep").to_owned()]);
    texts.filter(|text| formatting::formatted(text).is_some()).collect()
}
