//! `.cep` files compiled from a build script.

#[path = "build_script/builder.rs"]
mod builder;
#[path = "build_script/cargo.rs"]
mod cargo;
#[path = "build_script/sharing.rs"]
mod sharing;

use std::fs;
use std::path::{Path, PathBuf};

use cep_dsl::build::Builder;

const EVENTS: &str = "\
pub enum Outcome { Granted, Refused }
pub event Login { user: u64, outcome: Outcome, at: i64 }
";

const BURST: &str = "\
pattern Burst on Login {
    key user;
    time at;
    within 10s;
    begin fails{2} where outcome == Outcome::Refused;
}
";

/// Its second stage can wait for ever.
const WARNS: &str = "\
event Tick { at: i64, high: bool }
pattern Endless on Tick {
    time at;
    begin one where high;
    followed_by two where !high;
}
";

/// A folder of one test's own.
struct Scratch(PathBuf);

impl Scratch {
    fn with(files: &[(&str, &str)]) -> Self {
        let test = std::thread::current().name().unwrap().replace("::", "-");
        let scratch = Self(Path::new(env!("CARGO_TARGET_TMPDIR")).join("build_script").join(test));
        if scratch.0.exists() {
            fs::remove_dir_all(&scratch.0).unwrap();
        }
        fs::create_dir_all(&scratch.0).unwrap();
        files.iter().for_each(|(path, text)| scratch.write(path, text));
        scratch
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.join(path)
    }

    fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), contents).unwrap();
    }

    fn builder(&self, paths: &[&str]) -> Builder {
        let builder = Builder::new().out_dir(self.path("out"));
        paths.iter().fold(builder, |builder, path| builder.path(self.path(path)))
    }

    /// Compiles without an error or a warning.
    #[track_caller]
    fn compile(&self, paths: &[&str]) {
        assert_eq!(self.builder(paths).try_compile().unwrap(), [""; 0]);
    }

    /// The error, with paths that start at this folder.
    #[track_caller]
    fn error(&self, paths: &[&str]) -> String {
        let error = self.builder(paths).try_compile().unwrap_err().to_string();
        error.replace(&self.0.display().to_string(), "").replace('\\', "/").replace(" /", " ")
    }

    /// The names that `include_cep!` would know.
    fn outputs(&self) -> Vec<String> {
        let (root, mut names) = (self.path("out/cep"), Vec::new());
        let mut open = vec![root.clone()];
        while let Some(path) = open.pop() {
            if path.is_dir() {
                open.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
            } else if path.exists() {
                let name = path.strip_prefix(&root).unwrap().with_extension("");
                names.push(name.display().to_string().replace('\\', "/"));
            }
        }
        names.sort();
        names
    }
}

/// Where each diagnostic points, as `path:line:column`.
fn places(diagnostics: &str) -> Vec<&str> {
    diagnostics.lines().filter_map(|line| line.trim_start().strip_prefix("--> ")).collect()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
