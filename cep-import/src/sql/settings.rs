//! PARTITION BY, ORDER BY, WATERMARK, WITHIN and AFTER MATCH SKIP, as settings.

use cep_dsl::internal::Diagnostic;
use cep_dsl::internal::vocabulary::{Nanos, Skip};
use sqlparser::ast::{self, BinaryOperator};

use super::Refused;
use super::literals;
use super::query::{Ordering, Query};
use super::reader::Written;
use super::scope::{Row, Scope};
use super::table::Content;
use super::value::Type;
use crate::output::draft::Part;
use crate::output::expr::Expr;
use crate::output::literals::duration;

impl Scope<'_> {
    pub fn plain_column(&self, written: &Written, clause: &str) -> Refused<usize> {
        match &written.expr {
            ast::Expr::Identifier(name) => self.find_column(name),
            ast::Expr::CompoundIdentifier(parts) => self.find_column(&parts[parts.len() - 1]),
            _ => Err(Diagnostic::error(
                written.span,
                format!("an expression in {clause} has no form here"),
                "compute it in the input, as a column",
            )),
        }
    }

    /// Notes the columns that no row may lack. The order has a place for NULL only if the query says so,
    /// as engines differ on it.
    pub fn require_order(&mut self, order: &[Ordering]) -> Refused<()> {
        for (rank, Ordering { by, is_descending, has_nulls_first }) in order.iter().enumerate() {
            let column = self.plain_column(by, "ORDER BY")?;
            if rank == 0 {
                self.time = column;
            }
            if rank == 0 || *has_nulls_first != Some(!is_descending) {
                self.required.insert(column);
            }
        }
        Ok(())
    }

    pub fn key(&mut self, partition: &[Written]) -> Refused<Option<Part>> {
        let (mut parts, mut has_nulls) = (Vec::new(), false);
        for written in partition {
            self.origin = written.span;
            let value = self.at(Row::Current, |scope| scope.value(&written.expr))?;
            // A key cannot be a float.
            let ty = value.ty;
            let value = value.converted(ty);
            has_nulls |= value.is_nullable();
            parts.extend(Some(value.whole()).filter(|it| !parts.contains(it)));
        }
        let nulls = if has_nulls { " or none" } else { "" };
        Ok(partition
            .first()
            .map(|first| Part::new(format!("key {}{nulls};", Expr::separated(parts)), first.span)))
    }

    pub fn order(&mut self, order: &[Ordering]) -> Refused<Vec<Part>> {
        let (span, name) = (order[0].by.span, self.fields[self.time].clone());
        if order[0].is_descending {
            return Err(Diagnostic::error(
                span,
                "a descending order of time has no form here",
                "events are matched as time goes on, so write the pattern that way round",
            ));
        }
        let time = match self.table.columns[self.time].content {
            Content::ProcessingTime => "processing_time;".to_owned(),
            _ => match self.field(self.time, span)?.ty {
                Type::Timestamp => format!("time {name};"),
                // No step between two numbers is then so long as to look like a wrong date.
                Type::Integer | Type::Decimal { scale: 0 } => {
                    format!("time {name} in nanos; // It only orders the rows.")
                }
                ty => {
                    return Err(Diagnostic::error(
                        span,
                        format!(
                            "the rows are ordered first by {}, which has no form here",
                            ty.name()
                        ),
                        "order them by a time or an integer",
                    ));
                }
            },
        };
        let mut ties = Vec::new();
        for Ordering { by, is_descending, .. } in &order[1..] {
            let field = self.field(self.plain_column(by, "ORDER BY")?, by.span)?.whole();
            ties.push(format!("{field}{}", if *is_descending { " desc" } else { "" }));
        }
        let ties =
            order.get(1).map(|it| Part::new(format!("ties by {};", ties.join(", ")), it.by.span));
        Ok([Some(Part::new(time, span)), ties, self.watermark()?].into_iter().flatten().collect())
    }

    /// One for another column than that of the order says nothing of it.
    fn watermark(&self) -> Refused<Option<Part>> {
        let time = &self.table.columns[self.time].name;
        let Some((_, Written { expr, span })) =
            self.table.watermark.as_ref().filter(|it| it.0.is(&time.text))
        else {
            return Ok(None);
        };
        let is_time =
            |expr: &ast::Expr| matches!(expr, ast::Expr::Identifier(name) if time.is(&name.value));
        let lag = match expr {
            _ if is_time(expr) => Some(Nanos(0)),
            ast::Expr::BinaryOp { left, op: BinaryOperator::Minus, right } if is_time(left) => {
                literals::interval(right).filter(|it| it.0 >= 0)
            }
            _ => None,
        };
        let help = "write it as in `WATERMARK FOR at AS at - INTERVAL '5' SECOND`";
        let lag =
            lag.ok_or_else(|| Diagnostic::error(*span, "this watermark has no form here", help))?;
        Ok((lag.0 > 0).then(|| Part::new(format!("out_of_order {};", duration(lag)), *span)))
    }

    pub fn within(&self, Written { expr, span }: &Written) -> Refused<Nanos> {
        if !matches!(
            self.table.columns[self.time].content,
            Content::Values(Type::Timestamp, _) | Content::ProcessingTime
        ) {
            return Err(Diagnostic::error(
                *span,
                "WITHIN needs rows that are ordered by a time",
                "order them by one, or compare with FIRST in DEFINE",
            ));
        }
        let length = literals::interval(expr).filter(|it| it.0 > 0);
        length.ok_or_else(|| {
            Diagnostic::error(
                *span,
                "expected a fixed length of time above 0",
                "write it as in `INTERVAL '10' MINUTE`",
            )
        })
    }

    pub fn skip(&mut self, query: &Query) -> Refused<Part> {
        let (skip, span) = &query.skip;
        let strategy = match skip {
            Skip::ToFirst(variable) | Skip::ToLast(variable) => {
                let (rows, is_first) = (
                    self.stages.find(&variable.text, variable.span)?,
                    matches!(skip, Skip::ToFirst(_)),
                );
                if self.stages.is_always_first(rows.stages[0])
                    && (is_first || self.stages.is_single(rows))
                {
                    let message =
                        "this skips to the first row of the match, which SQL does not allow";
                    return Err(Diagnostic::error(*span, message, "write SKIP TO NEXT ROW"));
                }
                format!("to_{}({})", if is_first { "first" } else { "last" }, self.name_of(rows))
            }
            Skip::PastLast => "past_last".to_owned(),
            Skip::ToNext | Skip::None => "to_next".to_owned(),
        };
        Ok(Part::new(format!("skip {strategy};"), *span))
    }
}
