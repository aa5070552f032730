//! `cep init`. It reads the first rows of a file, makes a [`guess`] at each column's type, and prints the
//! declaration. For a common kind of text log it has a [`template`].

mod guess;
mod template;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, bail};
use cep_import::Sample;
use indicatif::ProgressBar;

use crate::args::{FormatArgs, InitArgs};
use crate::console;
use crate::input::bytes::{Halt, Input, Step, Supply, Window};
use crate::input::records::names::words;
use crate::input::records::{self, Column, ColumnId, Found, Key, Raw, Record, Wanted};
use guess::Guess;

const MOST_ROWS: usize = 100_000;
/// Rust has no way to write these as names.
const IMPOSSIBLE_NAMES: [&str; 4] = ["self", "Self", "super", "crate"];

pub fn init(args: &InitArgs) -> Result<()> {
    let input = Input::all(std::slice::from_ref(&args.events))?.remove(0);
    let mut sampler = Sampler::open(&input)?;
    let name = event_name(input.path.as_deref());
    if let Some(text) =
        sampler.retry(|window| Ok(template::find(window.first_filled_line()?.1, &name)))?
    {
        return console::print(text);
    }
    let (keys, guesses) = guess_columns(sampler, &args.format)?;
    console::print(declaration(&name, &keys, &guesses)?)
}

/// What the first rows of a file show of its named columns.
pub fn sample(events: PathBuf, format: &FormatArgs) -> Result<Sample> {
    let input = Input::all(&[events])?.remove(0);
    let (keys, guesses) = guess_columns(Sampler::open(&input)?, format)?;
    let mut sample = Sample::default();
    for (key, guess) in keys.into_iter().zip(guesses) {
        let Key::Name(name) = key else { continue };
        match guess.kind(&field_name(&name)) {
            Some(kind) if guess.has_several_values() => sample.insert_list(name, kind),
            Some(kind) => sample.insert(name, kind),
            None => {}
        }
    }
    Ok(sample)
}

fn guess_columns(mut sampler: Sampler<'_>, format: &FormatArgs) -> Result<(Vec<Key>, Vec<Guess>)> {
    let (input, mut options) = (sampler.input, format.options());
    let keys = sampler.retry(|window| records::column_names(window, input, &mut options))?;
    if keys.is_empty() {
        bail!("{} has no columns", input.name);
    }
    options.has_exact_names = true;
    let columns = keys
        .iter()
        .map(|key| Column { takes_list: true, ..Column::optional(key.clone()) })
        .collect();
    let wanted = Wanted { columns, ..Wanted::default() };
    let mut record = Record::new(keys.len());
    let records =
        sampler.retry(|window| records::open(window, input, &wanted, options, &mut record))?;
    let Some(mut records) = records else { bail!("{} is empty", input.name) };
    let mut guesses = vec![Guess::new(&format.notation(), records.numerals()); keys.len()];
    for _ in 0..MOST_ROWS {
        let found = sampler.retry(|window| match records.advance(window, &mut record) {
            Err(Halt::Bad(bad)) if !bad.is_fatal => Ok(Found::Other),
            step => step,
        })?;
        match found {
            Found::Record => {
                for (guess, column) in guesses.iter_mut().zip((0..).map(ColumnId)) {
                    match record.get(&sampler.window, column) {
                        Raw::List(..) => guess.note_list(record.each(&sampler.window, column)),
                        value => guess.note_lone(value),
                    }
                }
            }
            Found::Other => {}
            Found::End => break,
        }
    }
    Ok((keys, guesses))
}

struct Sampler<'a> {
    window: Window,
    supply: Supply,
    input: &'a Input,
}

impl<'a> Sampler<'a> {
    fn open(input: &'a Input) -> Result<Self> {
        let supply = Supply::open(input, false, ProgressBar::hidden())?;
        let mut sampler = Self { window: Window::new(supply.clone()), supply, input };
        sampler.retry(|window| window.prepare())?;
        Ok(sampler)
    }

    fn retry<T>(&mut self, mut step: impl FnMut(&mut Window) -> Step<T>) -> Result<T> {
        loop {
            match step(&mut self.window) {
                Ok(value) => return Ok(value),
                Err(Halt::Pending | Halt::Stopped) => self.supply.wait()?,
                Err(Halt::Bad(bad)) => return Err(anyhow!(bad.describe(self.input))),
                Err(Halt::Failed(error)) => {
                    return Err(error.context(format!("cannot read {}", self.input.name)));
                }
            }
        }
    }
}

fn declaration(event: &str, keys: &[Key], guesses: &[Guess]) -> Result<String> {
    let (mut text, mut taken) = (format!("event {event} {{\n"), BTreeSet::new());
    for (key, guess) in keys.iter().zip(guesses) {
        let (stem, from) = match key {
            Key::Name(name) => (field_name(name), format!(" from {name:?}")),
            Key::Number(number) => (format!("column_{number}"), format!(" from {number}")),
        };
        let mut candidates =
            std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
        let name = candidates.find(|name| taken.insert(name.clone())).unwrap_or_default();
        let from = if *key == Key::Name(name.clone()) { "" } else { &from };
        let (types, remark) = guess.types(&name);
        let lines = Vec::from_iter(types.iter().map(|ty| format!("{name}: {ty}{from},")));
        if let Some(remark) = remark {
            console::tell(format_args!("warning: column {key}: {remark}"));
            writeln!(text, "    // {}{}.", remark[..1].to_uppercase(), &remark[1..])?;
        }
        writeln!(text, "    {}", lines.join("\n    // "))?;
    }
    Ok(text + "}\n")
}

fn field_name(column: &str) -> String {
    match words(column).join("_") {
        name if name.is_empty() => "column".to_owned(),
        name if name.starts_with(|c: char| c.is_ascii_digit()) => format!("column_{name}"),
        // A condition could not read a field of these names.
        name if IMPOSSIBLE_NAMES.contains(&&name[..])
            || ["if", "else", "as", "in", "true", "false", "none"].contains(&&name[..]) =>
        {
            name + "_field"
        }
        name => name,
    }
}

fn event_name(path: Option<&Path>) -> String {
    let file = path.and_then(Path::file_name).and_then(|it| it.to_str()).unwrap_or_default();
    let mut words = words(file.split('.').next().unwrap_or_default());
    words.retain(|word| word.starts_with(char::is_alphabetic));
    let name = String::from_iter(words.iter().map(|word| word[..1].to_uppercase() + &word[1..]));
    if name.is_empty() || IMPOSSIBLE_NAMES.contains(&&name[..]) { "Event".to_owned() } else { name }
}
