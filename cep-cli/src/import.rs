//! `cep import`

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result};
use cep_import::MOST_BYTES;
use encoding_rs_io::DecodeReaderBytes;

use crate::args::ImportArgs;
use crate::console::{self, Diagnostics};
use crate::init;

pub fn import(args: &ImportArgs) -> Result<()> {
    let path = &args.file;
    let rule = read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let sample =
        args.sample.clone().map(|events| init::sample(events, &args.format)).transpose()?;
    let pattern = cep_import::import(path, &rule, &sample.unwrap_or_default());
    console::print(pattern.map_err(|error| Diagnostics(error.to_string()))?)
}

/// Reads UTF-8, or UTF-16 with a byte-order mark.
fn read(path: &Path) -> Result<String> {
    let mut bytes = Vec::new();
    DecodeReaderBytes::new(File::open(path)?)
        .take(2 * MOST_BYTES as u64)
        .read_to_end(&mut bytes)?;
    anyhow::ensure!(bytes.len() <= MOST_BYTES, "it is longer than the limit of {MOST_BYTES} bytes");
    String::from_utf8(bytes).context("it is not text in UTF-8, or in UTF-16 with a byte-order mark")
}
