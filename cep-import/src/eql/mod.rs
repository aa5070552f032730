//! Elastic's Event Query Language.
//!
//! The [`parser`] makes the [`syntax`] of a query, which may come from a [`rule_file`]. One pass over that
//! finds the [`kinds`] of its [`fields`]. Then each step becomes one of the [`clauses`]: its [`logic`] is
//! made of [`predicates`] on [`values`], and its `by` of [`keys`]. A [`sequence`] puts those in order.

mod clauses;
mod concat;
mod ecs;
mod fields;
mod functions;
mod keys;
mod kinds;
mod logic;
mod lucene;
mod parser;
mod predicates;
mod rule_file;
mod searches;
mod sequence;
mod stage_names;
mod syntax;
mod values;

use cep_dsl::internal::Diagnostic;

use crate::output::comments;
use crate::output::draft::{Draft, Part};
use crate::output::expr::Expr;
use crate::output::names::Names;
use crate::{Source, ValueKind};
use clauses::Clauses;
use fields::Fields;
use rule_file::RuleFile;
use syntax::{Form, Query};

/// Stages that are all shorter than this stand without blank lines between them.
const SHORT_STAGE: usize = 90;

/// What a search is told beside its query.
struct Options {
    /// The rule's name and description.
    about: String,
    time_field: String,
    category_field: String,
    tiebreaker_field: Option<String>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            about: String::new(),
            time_field: ecs::TIME.to_owned(),
            category_field: ecs::CATEGORY.to_owned(),
            tiebreaker_field: None,
        }
    }
}

pub fn translate_query(source: &Source<'_>) -> Result<String, Vec<Diagnostic>> {
    translate(source, &Options::default())
}

pub fn translate_rule_file(source: &Source<'_>) -> Result<String, Vec<Diagnostic>> {
    let file = RuleFile::read(source.text).map_err(|refusal| vec![refusal])?;
    translate(&Source { text: &file.query, ..*source }, &file.options).map_err(|mut refusals| {
        refusals.iter_mut().for_each(|it| it.span = file.locate(it.span, source.text));
        refusals
    })
}

fn translate(source: &Source<'_>, options: &Options) -> Result<String, Vec<Diagnostic>> {
    let draft = parser::parse(source.text).and_then(|query| draft(&query, source, options));
    draft.map_err(|refusal| vec![refusal])?.finish()
}

fn draft(query: &Query, source: &Source<'_>, options: &Options) -> Result<Draft, Diagnostic> {
    let (mut draft, mut names) = (Draft::new(source.stem), Names::default());
    draft.heading = comments::plain(&query.remarks.join("\n")) + &comments::doc(&options.about);
    let time = names.value(&options.time_field, "field");
    draft.fields.push(Part::field(&time, "timestamp", &options.time_field, query.span));

    let usages = clauses::usages(query, &options.category_field);
    let mut fields = Fields::new(usages, source.sample, &options.time_field, names);
    let clauses = Clauses::new(query, &mut fields, &options.category_field)?;
    if !clauses.key.is_empty() {
        let parts = Expr::separated(clauses.key.iter().cloned());
        draft.settings.push(Part::new(format!("key {parts};"), query.span));
    }
    draft.settings.push(Part::new(format!("time {time};"), query.span));
    if let Some(path) = &options.tiebreaker_field {
        // It is not optional, as Elasticsearch puts events without it last and `ties by` first.
        let ty = match source.sample.get(path) {
            Some(ValueKind::Text) => "str",
            Some(ValueKind::Float) => "f64",
            Some(ValueKind::Time) => "timestamp",
            _ => "i64",
        };
        let name = fields.names.value(path, "field");
        draft.fields.push(Part::field(&name, ty, path, query.span));
        draft.settings.push(Part::new(format!("ties by {name};"), query.span));
    }
    draft.fields.extend(fields.declarations());

    match query.form {
        Form::Event => {
            let only = &clauses.steps[0];
            add_stages(&mut draft, vec![only.part(&format!("begin {}{}", only.name, only.tail()))]);
        }
        Form::Sequence => sequence::write(query, clauses, &time, &mut fields.names, &mut draft)?,
        Form::Sample => write_sample(query, &clauses, &mut draft)?,
    }
    Ok(draft)
}

fn write_sample(query: &Query, clauses: &Clauses<'_>, draft: &mut Draft) -> Result<(), Diagnostic> {
    if clauses.steps.len() < 2 {
        let help = "for one, write the query without `[ ]`";
        return Err(Diagnostic::error(query.span, "a sample needs two events", help));
    }
    let settings =
        ["choose newest;", "// A key has one sample, however long the input is.\nmute 36500d;"];
    draft.settings.extend(settings.map(|text| Part::new(text, query.span)));
    let members = clauses.steps.iter().map(|it| it.part(&format!("{}{}", it.name, it.tail())));
    let [open, close] = ["begin all_of (", ");"].map(|text| Part::new(text, query.span));
    draft.paragraphs.push([open].into_iter().chain(members).chain([close]).collect());
    Ok(())
}

fn add_stages(draft: &mut Draft, stages: Vec<Part>) {
    if stages.iter().all(|stage| stage.text.len() < SHORT_STAGE) {
        draft.paragraphs.push(stages);
    } else {
        draft.paragraphs.extend(stages.into_iter().map(|stage| vec![stage]));
    }
}
