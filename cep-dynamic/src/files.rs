//! Loading the files of a folder, for the `cep` command.

use crate::{Error, PatternSet};

impl PatternSet {
    /// Adds a text that declares all that it uses, so its cost does not grow with the earlier ones.
    /// The caller has checked that events and tables of one name are the same in all texts.
    #[doc(hidden)]
    pub fn __add_whole(&mut self, path: &str, text: &str) -> Result<(), Error> {
        self.loader.forget_texts();
        self.__add_file(path, text).map(drop)
    }
}
