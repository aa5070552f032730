//! The files that the editor has open, and the others of their projects.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use cep_dsl::build::{__paths, __text};
use cep_dsl::internal::editor::{Analysis, Document, Project};
use lsp_types::{DidChangeTextDocumentParams, TextDocumentItem, Url};

use super::positions::Lines;
use crate::input::rows::spellings;

pub struct Workspace {
    folders: Vec<PathBuf>,
    files: BTreeMap<PathBuf, File>,
    /// The open files whose diagnostics may have changed, the latest edited first.
    unreported: VecDeque<Url>,
}

pub struct File {
    pub uri: Url,
    text: String,
    origin: Origin,
    /// The folder of its project.
    root: PathBuf,
    document: OnceCell<Document>,
    analysis: OnceCell<Analysis>,
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Editor { version: i32 },
    Disk { modified: Option<SystemTime> },
}

/// A file that is not saved yet is known by its address.
fn path_of(uri: &Url) -> PathBuf {
    uri.to_file_path()
        .ok()
        .filter(|_| uri.scheme() == "file")
        .unwrap_or_else(|| uri.as_str().into())
}

impl File {
    fn new(uri: Url, text: String, origin: Origin, root: PathBuf) -> Self {
        Self { uri, text, origin, root, document: OnceCell::new(), analysis: OnceCell::new() }
    }

    /// An editor may leave a byte-order mark in the text. It becomes as many bytes, and one column, of layout.
    pub fn document(&self) -> &Document {
        self.document.get_or_init(|| match self.text.strip_prefix('\u{FEFF}') {
            Some(rest) => Document::new(&path_of(&self.uri), &format!("\u{200E}{rest}")),
            None => Document::new(&path_of(&self.uri), &self.text),
        })
    }

    pub fn lines(&self) -> Lines<'_> {
        Lines::new(&self.text)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn version(&self) -> Option<i32> {
        if let Origin::Editor { version } = self.origin { Some(version) } else { None }
    }
}

impl Workspace {
    pub fn new(folders: impl Iterator<Item = Url>) -> Self {
        Self {
            folders: folders.map(|it| path_of(&it)).collect(),
            files: BTreeMap::new(),
            unreported: VecDeque::new(),
        }
    }

    pub fn file(&self, uri: &Url) -> Option<&File> {
        self.files.get(&path_of(uri))
    }

    pub fn file_of(&self, document: &Document) -> &File {
        &self.files[document.path()]
    }

    pub fn project(&self, file: &File) -> Project<'_> {
        Project::new(
            self.files.values().filter(|it| it.root == file.root).map(File::document).collect(),
        )
    }

    pub fn analysis<'a>(&'a self, file: &'a File) -> &'a Analysis {
        file.analysis.get_or_init(|| self.project(file).analyse(file.document(), spellings::audit))
    }

    /// The crate or repository around a file, or else the editor's folder. Without those it is `None`.
    fn root_of<'p>(&self, path: &'p Path) -> Option<&'p Path> {
        let mut folders = path.ancestors().skip(1).filter(|it| it.is_absolute());
        let is_root = |it: &&Path| ["Cargo.toml", ".git"].iter().any(|name| it.join(name).exists());
        folders
            .clone()
            .find(is_root)
            .or_else(|| folders.find(|it| self.folders.iter().any(|own| own == it)))
    }

    fn root_or_folder(&self, path: &Path) -> PathBuf {
        self.root_of(path)
            .or(path.parent().filter(|it| it.is_absolute()))
            .unwrap_or(path)
            .to_owned()
    }

    pub fn open(&mut self, TextDocumentItem { uri, version, text, .. }: TextDocumentItem) {
        let path = path_of(&uri);
        let file =
            File::new(uri.clone(), text, Origin::Editor { version }, self.root_or_folder(&path));
        self.files.insert(path, file);
        self.scan();
        self.outdate(Some(uri));
    }

    pub fn change(&mut self, params: DidChangeTextDocumentParams) {
        let Some(file) = self.files.get_mut(&path_of(&params.text_document.uri)) else { return };
        for change in params.content_changes {
            let offsets = change
                .range
                .map(|range| [range.start, range.end].map(|it| file.lines().offset(it)));
            let [start, end] = offsets.unwrap_or([0, file.text.len()]);
            file.text.replace_range(start..end.max(start), &change.text);
        }
        (file.origin, file.document) =
            (Origin::Editor { version: params.text_document.version }, OnceCell::new());
        self.outdate(Some(params.text_document.uri));
    }

    pub fn close(&mut self, uri: &Url) {
        self.files.remove(&path_of(uri));
        self.scan();
        self.outdate(None);
    }

    /// Any file may use what has changed.
    fn outdate(&mut self, edited: Option<Url>) {
        self.files.values_mut().for_each(|it| drop(it.analysis.take()));
        let open = self.files.values().filter(|it| it.version().is_some()).map(|it| it.uri.clone());
        self.unreported = open.filter(|it| Some(it) != edited.as_ref()).collect();
        edited.into_iter().for_each(|it| self.unreported.push_front(it));
    }

    pub fn next_unreported(&mut self) -> Option<Url> {
        self.unreported.pop_front()
    }

    /// Reads the files that have changed on the disk. One that cannot be read is left out.
    pub fn scan(&mut self) {
        let open = self.files.iter().filter(|it| it.1.version().is_some());
        let roots = BTreeSet::from_iter(
            open.map(|(path, file)| (&file.root, self.root_of(path).is_some())),
        );
        let paths =
            BTreeSet::from_iter(roots.into_iter().flat_map(
                |(root, is_project)| match is_project {
                    true => __paths(root).unwrap_or_default(),
                    // It could be a home folder, so its subfolders are left alone.
                    false => {
                        let entries =
                            fs::read_dir(root).into_iter().flatten().flatten().map(|it| it.path());
                        entries.filter(|it| it.extension().is_some_and(|it| it == "cep")).collect()
                    }
                },
            ));
        let count = self.files.len();
        self.files.retain(|path, file| file.version().is_some() || paths.contains(path));
        let mut has_changed = self.files.len() < count;
        for path in paths {
            let origin =
                Origin::Disk { modified: fs::metadata(&path).and_then(|it| it.modified()).ok() };
            if self.files.get(&path).is_none_or(|it| it.version().is_none() && it.origin != origin)
                && let (Ok(Some(text)), Ok(uri)) = (__text(&path), Url::from_file_path(&path))
            {
                let file = File::new(uri, text, origin, self.root_or_folder(&path));
                self.files.insert(path, file);
                has_changed = true;
            }
        }
        if has_changed {
            self.outdate(None);
        }
    }
}
