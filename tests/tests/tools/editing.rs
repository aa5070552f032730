//! The editor's functions agree with the compiler, and take any half of a text.

use cep_dsl::internal::compile;
use cep_dsl::internal::editor::{Document, Edit, Project, Role};

use crate::{files, sound_texts};

fn document(text: &str) -> Document {
    Document::new("p.cep".as_ref(), text)
}

fn edited(text: &str, edits: &[Edit]) -> String {
    let mut text = text.to_owned();
    edits.iter().rev().for_each(|edit| text.replace_range(edit.span.range(), &edit.text));
    text
}

#[test]
fn each_quick_fix_mends_its_mistake() {
    let mut fixes = 0;
    for (name, text) in files::all("mistakes") {
        let diagnostics = compile(&text).diagnostics;
        for mistake in &diagnostics {
            for fix in document(&text).fixes(mistake) {
                let alike = |it: &&_| *it == mistake;
                let after = compile(&edited(&text, &[fix.edit])).diagnostics;
                assert_eq!(after.iter().find(alike), None, "{name}.cep: {}", fix.title);
                fixes += 1;
            }
        }
    }
    assert!(fixes > 50, "there are only {fixes} fixes");
}

/// A use that the editor missed would be an unknown name afterwards.
#[test]
fn any_name_can_be_changed() {
    for text in sound_texts().iter().filter(|it| compile(it).program.is_some()) {
        let document = document(text);
        let project = Project::new(vec![&document]);
        let mentions = project.mentions(&document);
        let declared = mentions.iter().filter(|it| it.is_declaration).map(|it| it.symbol);
        for symbol in declared.filter(|it| it.check_renamable().is_ok() && it.role != Role::Test) {
            let changes = project
                .rename(symbol, "Fresh_name")
                .unwrap_or_else(|why| panic!("{why} in\n{text}"));
            let after = edited(text, &changes[0].1);
            let compiled = compile(&after);
            assert!(compiled.program.is_some(), "{:?} in\n{after}", compiled.diagnostics);
        }
    }
}

#[test]
fn half_written_texts() {
    let mut rng = fastrand::Rng::with_seed(1);
    for whole in sound_texts().iter().filter(|it| it.len() < 4_000) {
        let offsets = Vec::from_iter(whole.char_indices().map(|it| it.0));
        for _ in 0..6 {
            let start = rng.usize(..offsets.len());
            let end = offsets.get(start + rng.usize(..80)).filter(|_| rng.u8(..3) > 0);
            let (offset, rest) = (offsets[start], end.map_or("", |&end| &whole[end..]));
            let document = document(&format!("{}{rest}", &whole[..offset]));
            let project = Project::new(vec![&document]);
            let analysis = project.analyse(&document, |_| Vec::new());
            let fixes = analysis.diagnostics.iter().flat_map(|it| document.fixes(it));
            let spans = (analysis.diagnostics.iter().map(|it| it.span))
                .chain(fixes.map(|it| it.edit.span))
                .chain(project.colours(&document).into_iter().map(|it| it.0))
                .chain(
                    project.hover(&document, &analysis, offset.saturating_sub(1)).map(|it| it.0),
                );
            for span in spans {
                assert!(
                    document.text().get(span.range()).is_some(),
                    "{span:?} in\n{}",
                    document.text()
                );
            }
            assert!(project.complete(&document, offset).iter().all(|it| !it.word.is_empty()));
        }
    }
}
