//! SQL's MATCH_RECOGNIZE, which becomes a pattern with `choose preferred`.
//!
//! The [`reader`] gives a [`table`], a [`query`] and its [`row_pattern`], whose variables become [`stages`]. In a
//! [`scope`], each expression becomes a [`value`], by way of [`conditions`], [`values`], [`literals`], [`functions`],
//! [`navigation`] and [`aggregates`]. [`settings`] and [`body`] write the clauses.

mod aggregates;
mod body;
mod conditions;
mod functions;
mod literals;
mod navigation;
mod query;
mod reader;
mod row_pattern;
mod scope;
mod settings;
mod stages;
mod table;
mod value;
mod values;

use std::collections::BTreeSet;

use cep_dsl::internal::Diagnostic;

use crate::Source;
use crate::output::comments;
use crate::output::draft::{Draft, Part};
use crate::output::expr::{Expr, Operator};
use crate::output::literals::duration;
use crate::output::names::Names;
use body::{Comments, Condition};
use query::Query;
use reader::{Places, Reader};
use scope::{Row, Scope};
use stages::Stages;
use table::Content;

type Refused<T> = Result<T, Diagnostic>;

pub fn translate(source: &Source<'_>) -> Result<String, Vec<Diagnostic>> {
    draft(source).map_err(|refusal| vec![refusal])?.finish()
}

fn draft(source: &Source<'_>) -> Refused<Draft> {
    let places = Places::new(source.text);
    let mut reader = Reader::new(source.text, &places)?;
    let query = query::read(&mut reader)?;
    let (root, origin) = &query.pattern;
    if root.can_be_empty() {
        let message = "this pattern has empty matches, which have no form here";
        return Err(Diagnostic::error(
            root.span,
            message,
            "make a variable required, as with `A+` for `A*`",
        ));
    }

    let mut names = Names::default();
    let whole_match = names.stage("run");
    let fields =
        query.table.columns.iter().map(|it| names.value(&it.name.text, "column")).collect();
    let stages = Stages::new(root, &query.subsets, whole_match, &mut names)?;
    let mut scope = Scope {
        places: &places,
        table: &query.table,
        stages: &stages,
        fields,
        required: BTreeSet::new(),
        time: 0,
        names,
        stage: None,
        row: Row::Named,
        origin: *origin,
        depth: 0,
        read_columns: BTreeSet::new(),
        read_subsets: BTreeSet::new(),
        reads_lag: false,
        lets: Vec::new(),
    };
    let (mut draft, mut comments) =
        (Draft::new(source.stem), Comments { text: source.text, left: reader.comments });
    scope.require_order(&query.order)?;
    draft.settings.extend(scope.key(&query.partition)?);
    draft.settings.extend(scope.order(&query.order)?);
    let mut conditions = scope.conditions(&query, &mut comments)?;
    let emit = scope.emit(&query, &mut comments)?;
    draft.settings.extend(limit_length(&query, &mut scope, &mut conditions)?);
    draft.settings.extend([Part::new("choose preferred;", *origin), scope.skip(&query)?]);

    let written = Vec::from_iter(source.text[origin.range()].split_whitespace()).join(" ");
    let mut body =
        body::stages(root, &mut stages.all.iter().map(|it| &it.name[..]).zip(conditions));
    body[0].text.insert_str(0, &comments::plain(&written));
    draft.paragraphs = vec![declarations(&scope), body, emit];
    draft.fields =
        scope.read_columns.iter().filter_map(|&it| field(&scope, it, &mut comments)).collect();
    let sorting = query
        .sorts_results
        .then_some("The query sorts its rows, while matches come as they are found.");
    let remarks = Vec::from_iter(comments.left.iter().map(|it| it.text.trim_end()).chain(sorting));
    draft.heading = comments::plain(&remarks.join("\n"));
    Ok(draft)
}

/// WITHIN as a setting. That would also hide older rows from `lag`, so beside one it is a test in each stage.
fn limit_length(
    query: &Query,
    scope: &mut Scope<'_>,
    conditions: &mut [Condition],
) -> Refused<Option<Part>> {
    let Some(written) = &query.within else { return Ok(None) };
    let length = duration(scope.within(written)?);
    if !scope.reads_lag {
        return Ok(Some(Part::new(format!("within {length};"), written.span)));
    }
    let (time, run) = (scope.field(scope.time, written.span)?.present, &scope.stages.whole_match);
    let start = Expr::call("first", [Expr::atom(format!("{}.{time}", run.name))])
        .binary(Operator::Default, time.clone());
    let is_in_time = scope.named(
        "is in time",
        time.binary(Operator::Subtract, start).binary(Operator::Less, Expr::atom(length)),
    );
    for (stage, condition) in conditions.iter_mut().enumerate() {
        if scope.stages.may_exist(run, Some(stage)) {
            condition.test = Expr::all([condition.test.clone(), is_in_time.clone()]);
        }
    }
    Ok(None)
}

/// The subsets that are read, and the `let`s.
fn declarations(scope: &Scope<'_>) -> Vec<Part> {
    let subsets =
        scope.stages.subsets().filter(|it| scope.read_subsets.contains(&it.name)).map(|rows| {
            let members =
                Vec::from_iter(rows.stages.iter().map(|&it| &scope.stages.all[it].name[..]));
            Part::new(format!("subset {} = {};", rows.name, members.join(", ")), scope.origin)
        });
    subsets
        .chain(
            scope
                .lets
                .iter()
                .map(|(name, value, origin)| Part::new(format!("let {name} = {value};"), *origin)),
        )
        .collect()
}

fn field(scope: &Scope<'_>, index: usize, comments: &mut Comments<'_>) -> Option<Part> {
    let column = &scope.table.columns[index];
    let Content::Values(_, ty) = column.content else { return None };
    let ty = format!("{ty}{}", if scope.is_nullable(index) { "?" } else { "" });
    let mut part = Part::field(&scope.fields[index], &ty, &column.name.text, column.span);
    part.text.insert_str(0, &comments.of(column.span));
    Some(part)
}
