//! The conditions, keys and names of a query's steps, before they are put in order.

use cep_dsl::internal::{Diagnostic, Span};

use super::fields::Fields;
use super::kinds::{Kind, Usages};
use super::syntax::{Node, Query, Step};
use super::{keys, logic, stage_names};
use crate::output::comments;
use crate::output::draft::Part;
use crate::output::expr::{Expr, Operator};

pub struct Clause<'a> {
    pub step: &'a Step,
    pub name: String,
    pub by: Vec<Expr>,
    pub condition: Expr,
}

pub struct Clauses<'a> {
    pub key: Vec<Expr>,
    pub steps: Vec<Clause<'a>>,
    pub until: Option<Clause<'a>>,
}

pub fn usages(query: &Query, category_field: &str) -> Usages {
    let mut usages = Usages::default();
    if query.all_steps().any(|step| step.category.is_some()) {
        usages.entry(category_field).as_text = true;
    }
    query.all_steps().for_each(|step| usages.note(&step.condition, Some(Kind::Bool)));
    let keys = query.keys.iter().chain(query.all_steps().flat_map(|step| &step.keys));
    keys.for_each(|key| mention(key, &mut usages));
    usages
}

/// A key is read apart from the tests of its field, so it says nothing of their kind.
fn mention(key: &Node, usages: &mut Usages) {
    if let Some(path) = key.path() {
        usages.entry(path);
    }
    key.term.operands().into_iter().for_each(|operand| mention(operand, usages));
}

impl<'a> Clauses<'a> {
    pub fn new(
        query: &'a Query,
        fields: &mut Fields<'_>,
        category_field: &str,
    ) -> Result<Self, Diagnostic> {
        let steps = Vec::from_iter(query.all_steps());
        keys::check_counts(&steps)?;
        let conditions = steps.iter().map(|step| condition(step, fields, category_field));
        let conditions: Vec<Expr> = conditions.collect::<Result<_, _>>()?;
        let key = keys::parts(fields, &[&query.keys])?.concat();
        let routes = keys::parts(fields, &Vec::from_iter(steps.iter().map(|it| &it.keys[..])))?;
        let each = steps.into_iter().zip(conditions).zip(routes).zip(1..);
        let mut steps = Vec::from_iter(each.map(|(((step, condition), by), number)| {
            let name = fields.names.stage(&stage_names::describe(step, number));
            Clause { step, name, by, condition }
        }));
        let until = steps.pop_if(|_| query.until.is_some());
        Ok(Self { key, steps, until })
    }
}

fn condition(
    step: &Step,
    fields: &mut Fields<'_>,
    category_field: &str,
) -> Result<Expr, Diagnostic> {
    let mut terms = Vec::new();
    if let Some(category) = &step.category {
        let categories = fields.list(category_field, Kind::Text, step.span)?;
        terms.push(Expr::text(category).binary(Operator::In, categories.expr()));
    }
    terms.extend(logic::terms(fields, &step.condition, true)?);
    Ok(Expr::all(terms))
}

impl Clause<'_> {
    /// Its `by`, with a space before it, or nothing.
    pub fn route(&self) -> String {
        match self.by.is_empty() {
            true => String::new(),
            false => format!(" by {}", Expr::separated(self.by.iter().cloned())),
        }
    }

    /// What follows the name and the count of a stage or a window.
    pub fn tail(&self) -> String {
        match self.condition.as_truth() {
            Some(true) => format!("{};", self.route()),
            _ => format!("{} where {};", self.route(), self.condition),
        }
    }

    /// A clause of the pattern, below the step's comments.
    pub fn part(&self, text: &str) -> Part {
        Part::new(comments::plain(&self.step.remarks.join("\n")) + text, self.origin())
    }

    pub fn origin(&self) -> Span {
        self.step.span
    }
}
