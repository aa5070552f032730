//! Calls of the functions in the table of built-in ones.

use super::Typer;
use super::typed::Typed;
use crate::check::zones;
use crate::diagnostic::{Reported, all};
use crate::model::{
    Absence, Builtin, Expr, ExprKind, FloatType, Fold, IntRange, IntType, Operand, Scalar, Time,
    Value,
};
use crate::span::Span;
use crate::syntax::ast::{self, Literal};
use crate::vocabulary::Arithmetic;

const F32: Scalar = Scalar::Float(FloatType::F32);

/// How a call is written.
pub fn form_of(builtin: Builtin) -> String {
    format!(
        "{}({})",
        builtin.name(),
        Vec::from_iter(builtin.parameters().iter().map(|it| it.0)).join(", ")
    )
}

impl Typer<'_, '_> {
    pub(super) fn builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[ast::Expr],
        span: Span,
    ) -> Result<Typed, Reported> {
        let (arguments, zone) = match (builtin.parameters(), arguments) {
            ([(_, Operand::Timestamp)], [_, zone]) => (&arguments[..1], Some(zone)),
            _ => (arguments, None),
        };
        if arguments.len() != builtin.parameters().len() {
            return Err(self.error(
                span,
                format!("`{}` cannot take these arguments", builtin.name()),
                format!("write `{}`", form_of(builtin)),
            ));
        }
        let given = all(arguments.iter().map(|argument| self.check_value_or_list(argument)))?;
        if builtin == Builtin::Len && given[0].expr.ty.is_list {
            return self.length(given[0].clone(), arguments[0].span);
        }
        // A result stays in the type of its arguments, where that holds it.
        let keeps_type = |scalar| {
            given.iter().any(|it| it.scalar() == scalar)
                && given.iter().all(|it| it.adapts || it.scalar() == scalar)
        };
        let is_part = matches!(builtin, Builtin::Trim | Builtin::Substring);
        let scalar = match builtin.result() {
            Operand::Float if keeps_type(F32) => F32,
            Operand::Text if is_part && given[0].scalar() == Scalar::Text => Scalar::Text,
            other => other.scalar(),
        };
        let operands = builtin.parameters().iter().map(|it| it.1).zip(arguments).zip(given);
        let mut operands = all(operands
            .map(|((wanted, written), typed)| self.operand(builtin, wanted, typed, written)))?;
        if let Some(zone) = zone {
            operands = vec![self.in_zone(operands.remove(0), zone)?];
        }
        let absence = match builtin.absence() {
            Absence::Refused | Absence::False => None,
            Absence::Absent => operands.iter().find_map(|it| it.absence.clone()),
            Absence::Partial => Some(format!("`{}` may find nothing", builtin.name())),
        };
        let kind = ExprKind::Builtin(builtin, operands.into_iter().map(|it| it.expr).collect());
        let result = match builtin.result() {
            Operand::Natural => Typed::computed(
                kind,
                IntType::I64,
                IntRange { least: 0, greatest: i64::MAX.into() },
            ),
            other => Typed::new(kind, other.scalar().plain()),
        };
        Ok(absence.into_iter().fold(result, Typed::or_absent).converted(scalar))
    }

    fn operand(
        &mut self,
        builtin: Builtin,
        wanted: Operand,
        typed: Typed,
        written: &ast::Expr,
    ) -> Result<Typed, Reported> {
        if typed.expr.ty.is_list {
            return Err(self.misplaced_list(written.span));
        }
        let typed = self.adapt(written, typed, wanted.scalar())?;
        let typed = if builtin.absence() == Absence::Refused || typed.is_none() {
            self.require_present(typed, written)?
        } else {
            typed
        };
        let (what, help) = match (wanted, typed.scalar(), self.unit_of_time(&typed.expr)) {
            (Operand::Text, ..) => return self.as_text(typed, written, builtin.name()),
            (Operand::Float, Scalar::Float(_), _) => return Ok(typed.converted(Scalar::F64)),
            (Operand::Integer, Scalar::Int(_), _) => return Ok(typed.saturated(IntType::I64)),
            (Operand::Integer, ..) => ("an integer", "convert a float with `as i64`"),
            (Operand::Timestamp, _, Some(unit)) => {
                let unit =
                    Expr { kind: ExprKind::Literal(Value::Int(unit)), ty: Scalar::I128.plain() };
                let nanos = ExprKind::Arithmetic(
                    Arithmetic::Multiply,
                    typed.converted(Scalar::I128).expr.into(),
                    unit.into(),
                );
                return Ok(Typed::new(nanos, Scalar::I128.plain()).converted(Scalar::Timestamp));
            }
            (_, found, _) if found == wanted.scalar() => return Ok(typed),
            (Operand::Duration, Scalar::Timestamp, _) => {
                ("a `duration`", "subtract another timestamp to get one")
            }
            (Operand::Duration, ..) => (
                "a `duration`",
                "a time field that is an integer is a number already; convert it with `as f64`",
            ),
            (Operand::Timestamp, ..) => {
                ("a `timestamp`", "use one, or the pattern's own `time` field")
            }
            _ => ("a float", "convert an integer with `as f64`"),
        };
        Err(self.error(
            written.span,
            format!("`{}` takes {what}, not {}", builtin.name(), self.describe(&typed)),
            help,
        ))
    }

    /// What an integer counts, if it is the pattern's time of some event.
    fn unit_of_time(&self, expr: &Expr) -> Option<i128> {
        let Time::Integer { field, unit } = self.declared.settings.as_ref().ok()?.time else {
            return None;
        };
        match &expr.kind {
            ExprKind::Field(read) | ExprKind::Previous(read) => (*read == field).then_some(unit.0),
            ExprKind::Sure(inner) | ExprKind::At(_, inner) | ExprKind::OrElse(inner, _) => {
                self.unit_of_time(inner)
            }
            ExprKind::Aggregate(it)
                if matches!(it.fold, Fold::First | Fold::Last | Fold::Min | Fold::Max) =>
            {
                self.unit_of_time(&it.value)
            }
            _ => None,
        }
    }

    fn in_zone(&mut self, time: Typed, written: &ast::Expr) -> Result<Typed, Reported> {
        let ast::ExprKind::Literal(Literal::Text(name)) = &self.written(written).kind else {
            return Err(self.error(
                written.span,
                "a zone has to be known when the pattern is compiled",
                r#"write its name, as in "Europe/Berlin""#,
            ));
        };
        let id = match self.zones.find(|zone| zone.name.eq_ignore_ascii_case(name)) {
            Some(known) => known,
            None => {
                let zone = zones::find(name)
                    .map_err(|help| self.error(written.span, "unknown time zone", help))?;
                self.zones.push(zone)
            }
        };
        Ok(Typed::new(ExprKind::InZone(time.expr.into(), id), Scalar::Timestamp.plain()))
    }
}
