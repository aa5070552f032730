//! What a name stands for: a variable, a `let`, a parameter, a field, a constant or the variant of an
//! enum.

use super::Typer;
use super::scope::{Readable, Reader};
use super::typed::Typed;
use crate::check::settings::Declared;
use crate::diagnostic::{Reported, suggest};
use crate::model::{Binding, EnumId, Expr, ExprKind, FieldId, Id, ParamId, Scalar, Value};
use crate::vocabulary::Name;

#[derive(Clone, Copy)]
pub(super) enum LetState {
    Unused,
    Used,
    Open,
    Circular(Reported),
}

impl Typer<'_, '_> {
    pub(super) fn name(&mut self, name: &Name) -> Result<Typed, Reported> {
        if let Some(value) = self.variable(name) {
            return Ok(value.clone());
        }
        let Declared { params, lets, .. } = self.declared;
        if let Some(index) = lets.iter().position(|(known, _)| known.text == name.text) {
            return self.binding(index, name);
        }
        if let Some(index) = params.iter().position(|known| known.name.text == name.text) {
            self.require(Readable::Param, name.span)?;
            let param = Typed::new(ExprKind::Param(ParamId::new(index)), params[index].ty?);
            if self.scope.reader == Reader::Limit {
                if param.expr.ty != Scalar::Duration.plain() {
                    let message = "a `param` in a limit has to be a `duration`, which is fixed when the matcher is made";
                    return Err(self.error(name.span, message, "use a literal or a `const`"));
                }
                crate::check::durations::check_constant_name(index, params, self.cx)?;
            }
            return Ok(param.absent_because(|| format!("the parameter `{name}` is optional")));
        }
        if let Some(value) = self.cx.constant(name) {
            let is_list = matches!(value.kind, crate::syntax::ast::ExprKind::List(_));
            return if is_list { Err(self.misplaced_list(name.span)) } else { self.check(value) };
        }
        if !self.is_field(name)
            && let Some(reported) = self.misplaced_name(name)
        {
            return Err(reported);
        }
        self.refuse_in_aggregate(&format!("`{name}` without a stage"), name.span)?;
        self.require(Readable::EventInHand, name.span)?;
        let mut others: Vec<&str> = lets.iter().map(|(name, _)| &name.text[..]).collect();
        others.extend(params.iter().map(|param| &param.name.text[..]));
        let field = self.field_in_hand(name, &others)?;
        Ok(self.field_value(ExprKind::Field(field), field))
    }

    /// `others` are further names that the author may have meant.
    pub(super) fn field_in_hand(
        &mut self,
        name: &Name,
        others: &[&str],
    ) -> Result<FieldId, Reported> {
        let unknown_variant = match self.scope.node {
            Some(node) => self.stages.unknown_variants.get(&node),
            None if matches!(self.scope.reader, Reader::Key | Reader::Window) => None,
            None => self.stages.unknown_variants.values().next(),
        };
        let variants = match self.shown_variant(None) {
            Some(shown) => &[Some(shown)][..],
            None if unknown_variant.is_some() => &[],
            None => &self.scope.variants,
        };
        self.cx.field(name, variants, others)
    }

    pub(super) fn variable(&self, name: &Name) -> Option<&Typed> {
        self.variables[self.hidden_variables..].iter().rfind(|it| it.0 == name.text).map(|it| &it.1)
    }

    /// Types what does not see the variables around it.
    pub(super) fn without_variables<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let hidden = std::mem::replace(&mut self.hidden_variables, self.variables.len());
        let result = work(self);
        self.hidden_variables = hidden;
        result
    }

    pub(super) fn is_field(&self, name: &Name) -> bool {
        self.cx.event.fields.values().iter().any(|field| field.name == name.text)
    }

    pub(super) fn is_stage(&self, name: &Name) -> bool {
        self.stages.outline.takers().any(|(_, stage)| stage.name.text == name.text)
    }

    pub(super) fn is_value(&self, name: &Name) -> bool {
        self.cx.names_value(name) || self.variable(name).is_some()
    }

    /// Reports a name that means something, but not a value.
    pub(super) fn misplaced_name(&mut self, name: &Name) -> Option<Reported> {
        let mut enums = self.cx.schema.enums.values().iter();
        let owner = enums
            .find(|it| it.variants.values().iter().any(|(_, variant)| variant.text == name.text));
        let (message, help) = if self.is_stage(name) {
            (
                "is a stage, not a value",
                format!("read one of its fields, as in `{name}.field`, or `count({name})`"),
            )
        } else if self.window(name).is_some() {
            (
                "is a window, not a value",
                format!(
                    "write `count({name})`, or as in `sum({name}.field)` or `x in {name}.field`"
                ),
            )
        } else if self.subset(name).is_some() {
            (
                "stands for several events",
                format!("write `count({name})`, or as in `first({name}.field)`"),
            )
        } else if self.table(name).is_some() {
            ("is a table, not a value", format!("write `x in {name}`, or for a map `{name}[x]`"))
        } else if let Some(owner) = owner {
            ("is a variant of an enum", format!("write `{}::{name}`", owner.header.name))
        } else if ["None", "null", "NULL", "nil"].contains(&&name.text[..]) {
            ("is not a value here", "the absent value is `none`".to_owned())
        } else {
            return None;
        };
        Some(self.cx.unknown(name, format!("`{name}` {message}"), help))
    }

    pub(super) fn field_value(&self, kind: ExprKind, field: FieldId) -> Typed {
        let field = &self.cx.event.fields[field];
        Typed::new(kind, field.ty)
            .absent_because(|| format!("the field `{}` is optional", field.name))
    }

    pub(super) fn binding(&mut self, index: usize, name: &Name) -> Result<Typed, Reported> {
        match self.lets[index] {
            LetState::Circular(reported) => Err(reported),
            LetState::Open => {
                let message = format!("`{name}` is defined in terms of itself");
                let reported = self.error(
                    name.span,
                    message,
                    "use `prev(field)` or `last(stage.field)` to look back",
                );
                self.lets[index] = LetState::Circular(reported);
                Err(reported)
            }
            LetState::Unused | LetState::Used => {
                self.lets[index] = LetState::Open;
                let typed = self.without_variables(|typer| {
                    typer.check_value_or_list(typer.declared.lets[index].1)
                });
                if matches!(self.lets[index], LetState::Open) {
                    self.lets[index] = LetState::Used;
                }
                typed.inspect(|typed| self.note_binding(index, name, &typed.expr))
            }
        }
    }

    /// A condition explains itself better by its terms, and a lone value by itself.
    fn note_binding(&mut self, index: usize, name: &Name, value: &Expr) {
        let is_computed = value.operands().len() > 1
            || matches!(
                value.kind,
                ExprKind::Builtin(..) | ExprKind::Abs(_) | ExprKind::Call(..) | ExprKind::Entry(..)
            );
        if is_computed && value.ty.scalar != Scalar::Bool {
            let over = self.inside.as_ref().and_then(|inside| inside.over);
            let binding = Binding { name: name.text.clone(), value: value.clone(), over };
            if !self.bindings[index].contains(&binding) {
                self.bindings[index].push(binding);
            }
        }
    }

    pub(super) fn variant(&mut self, name: &Name, variant: &Name) -> Result<Typed, Reported> {
        let enums = &self.cx.schema.enums;
        let Some(id) = enums.find(|known| known.header.name.text == name.text) else {
            let help = if name.text == self.cx.event.header.name.text {
                format!(
                    "write `is {variant}`, or pick it in the stage, as in `begin name: {variant}`"
                )
            } else {
                suggest(
                    &name.text,
                    "enums",
                    enums.values().iter().map(|known| &known.header.name.text[..]),
                )
            };
            return Err(self.cx.unknown(name, format!("unknown enum `{name}`"), help));
        };
        self.variant_of(id, variant)
    }

    pub(super) fn variant_of(&mut self, id: EnumId, variant: &Name) -> Result<Typed, Reported> {
        let enumeration = &self.cx.schema.enums[id];
        let (name, variants) = (&enumeration.header.name, &enumeration.variants);
        let Some(found) = variants.find(|(_, known)| known.text == variant.text) else {
            let help = suggest(
                &variant.text,
                "variants",
                variants.values().iter().map(|(_, known)| &known.text[..]),
            );
            return Err(self.cx.diagnostics.unknown(
                variant.span,
                format!("`{name}` has no variant `{variant}`"),
                help,
            ));
        };
        Ok(Typed::new(ExprKind::Literal(Value::Variant(found)), Scalar::Enum(id).plain()))
    }
}
