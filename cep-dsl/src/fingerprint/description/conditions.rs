//! A condition as clauses that all have to hold, each with tests of which one has to. From those the
//! runtime can show that one condition implies another.

use std::collections::BTreeSet;

use super::Describer;
use crate::fingerprint::expr::terms;
use crate::model::{Expr, ExprKind, Over, Pick, Value};
use crate::vocabulary::{Comparison, Logic};

impl Describer<'_> {
    pub(super) fn condition(&mut self, keyword: &str, condition: Option<&Expr>) {
        let Some(condition) = condition else { return };
        self.line([keyword]);
        for clause in condition.terms().into_iter().filter(|&it| *it != Expr::truth(true)) {
            self.line(["and"]);
            terms(Logic::Or, clause).into_iter().for_each(|test| self.test(test));
        }
    }

    fn test(&mut self, test: &Expr) {
        let equality = |left, right| format!("{} == {}", self.expr(left), self.expr(right));
        let alternatives = match &test.kind {
            ExprKind::In(value, members) => {
                members.iter().map(|it| (equality(value, it), vec![&**value, it])).collect()
            }
            ExprKind::Compare(Comparison::Equal, left, right) => {
                vec![(equality(left, right), vec![test])]
            }
            ExprKind::Compare(comparison, left, right) if self.bound(*comparison, left, right) => {
                return;
            }
            _ => vec![(self.expr(test), vec![test])],
        };
        for (text, parts) in alternatives {
            let inputs = BTreeSet::from_iter(parts.into_iter().flat_map(|it| self.inputs(it)));
            self.line(["test", &text].into_iter().chain(inputs.iter().map(String::as_str)));
        }
    }

    /// Writes a comparison with a number or a parameter. False if it is none.
    fn bound(&mut self, comparison: Comparison, left: &Expr, right: &Expr) -> bool {
        let (symbol, mirrored) = match comparison {
            Comparison::Less => ("<", ">"),
            Comparison::AtMost => ("<=", ">="),
            Comparison::Greater => (">", "<"),
            Comparison::AtLeast => (">=", "<="),
            Comparison::Equal | Comparison::NotEqual => return false,
        };
        let (value, symbol, limit) = match (self.number(left), self.number(right)) {
            (_, Some(limit)) => (left, symbol, limit),
            (Some(limit), None) => (right, mirrored, limit),
            (None, None) => return false,
        };
        let (text, inputs) = (self.expr(value), self.inputs(value));
        self.line(
            ["bound", &text, symbol, &limit].into_iter().chain(inputs.iter().map(|it| &it[..])),
        );
        true
    }

    fn number(&self, expr: &Expr) -> Option<String> {
        match &expr.kind {
            ExprKind::Literal(Value::Int(number)) => Some(number.to_string()),
            ExprKind::Literal(Value::Float(number)) => Some(format!("{number:e}")),
            ExprKind::Param(_) => Some(self.expr(expr)),
            ExprKind::Present(inner) | ExprKind::Convert(inner) => self.number(inner),
            _ => None,
        }
    }

    /// What its value depends on beside the events of a run: parameters, `window w`, `subset a, b`, `lag` and `fn f`.
    pub(super) fn inputs(&self, expr: &Expr) -> BTreeSet<String> {
        let input = |part: &Expr| match (&part.kind, part.elsewhere()) {
            (ExprKind::Param(_), _) => Some(self.expr(part)),
            (ExprKind::Call(id, _), _) => {
                Some(format!("fn {}", self.schema.functions[*id].header.name.text))
            }
            (ExprKind::At(Pick::Lag(_) | Pick::KeptLag(_) | Pick::LagOf { .. }, _), _) => {
                Some("lag".to_owned())
            }
            (_, Some((Some(Over::Subset(id)), _))) => {
                let (outline, subset) = (&self.pattern.outline, &self.pattern.outline.subsets[id]);
                Some(format!(
                    "subset {}",
                    Vec::from_iter(subset.stages.iter().map(|&it| outline.name(it))).join(", ")
                ))
            }
            (_, Some((Some(Over::Window(id)), _))) => {
                Some(format!("window {}", self.pattern.windows[id].name.text))
            }
            _ => None,
        };
        expr.all_parts().filter_map(input).collect()
    }
}
