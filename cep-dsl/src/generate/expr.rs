//! Expressions. The code reads the locals `pattern` and `event`, `past` and `memory` for the run, and
//! `recent` for the key.

use proc_macro2::{Delimiter, Literal, Span, TokenStream, TokenTree};
use quote::quote;

use super::Machine;
use super::lists::variable_name;
use super::names::{alias, identifier};
use crate::model::{Expr, ExprKind, FloatType, Id, IntType, Scalar, Type, Value};
use crate::vocabulary::{Arithmetic, Logic};

/// How an expression reads the aggregates of its run.
#[derive(Clone, Copy, PartialEq)]
pub enum Reading {
    /// A condition or `having` reads the totals that the run keeps.
    Totals,
    /// `having` under the log strategy also reads the totals that the runtime has of the loop.
    Measures,
    /// `emit` folds over the events of the match.
    Events,
}

fn symbol(symbol: &str) -> TokenStream {
    symbol.parse().expect("an operator is made of Rust tokens")
}

pub fn int_literal(value: i128, suffix: &str) -> TokenStream {
    let digits: Literal =
        format!("{}{suffix}", value.unsigned_abs()).parse().expect("digits make a literal");
    if value < 0 { quote!(-#digits) } else { quote!(#digits) }
}

impl Machine<'_> {
    /// An expression that can stand beside any operator, or before a method call.
    pub(super) fn operand(&self, expr: &Expr, reading: Reading) -> TokenStream {
        let code = self.expr(expr, reading);
        let binds_loosely = |tree| match tree {
            TokenTree::Punct(punct) => !".:".contains(punct.as_char()),
            TokenTree::Ident(word) => word == "as",
            TokenTree::Group(group) => group.delimiter() == Delimiter::Brace,
            TokenTree::Literal(_) => false,
        };
        if code.clone().into_iter().any(binds_loosely) { quote!((#code)) } else { code }
    }

    pub(super) fn expr(&self, expr: &Expr, reading: Reading) -> TokenStream {
        let (whole, operand) =
            (|inner| self.expr(inner, reading), |inner| self.operand(inner, reading));
        match &expr.kind {
            ExprKind::Literal(value) => self.literal(value, expr.ty),
            ExprKind::Field(field) => self.of.read(self.pattern.event, *field),
            ExprKind::IsVariant(variant) => {
                let test = self.of.variant_test_name(self.pattern.event, *variant);
                quote!(#test(event))
            }
            ExprKind::Param(id) => {
                let name = identifier(&self.pattern.params[*id].name.text, Span::call_site());
                match (expr.ty.scalar, expr.ty.optional) {
                    (Scalar::Text, false) => quote!(Text::as_ref(&pattern.#name)),
                    (Scalar::Text, true) => quote!(pattern.#name.as_ref().map(Text::as_ref)),
                    _ => quote!(pattern.#name),
                }
            }
            ExprKind::Previous(field) => {
                let value = self.of.read(self.pattern.event, *field);
                let map = if self.event.fields[*field].ty.optional {
                    quote!(and_then)
                } else {
                    quote!(map)
                };
                quote!(past.previous().#map(|event| #value))
            }
            ExprKind::Aggregate(aggregate) => self.aggregate(aggregate, reading),
            ExprKind::Bound(end, aggregate) => self.measured(aggregate, *end),
            ExprKind::Windowed(aggregate) => self.windowed(aggregate),
            ExprKind::At(pick, value) => {
                let (event, value) = (self.pick(*pick), self.present(value));
                quote!(#event.and_then(|event| #value))
            }
            ExprKind::Collect(..) => unreachable!("only `emit` has a whole list"),
            ExprKind::WholeEvent => quote!(event),
            ExprKind::OnRoute(route) => {
                let route = Literal::usize_unsuffixed(route.index());
                quote!(recent.is_on(Route(#route)))
            }
            ExprKind::Found(value, search) => self.found(value, *search, reading),
            ExprKind::InNetworks(value, networks) => self.in_networks(value, networks, reading),
            ExprKind::InZone(time, zone) => self.in_zone(time, *zone, reading),
            ExprKind::InTable(key, table) => {
                let found = self.look_up(*table, key, reading);
                quote!(#found.is_some())
            }
            ExprKind::Entry(table, key) => {
                let (found, ty) = (
                    self.look_up(*table, key, reading),
                    self.of.value_type(expr.ty.scalar.plain()),
                );
                quote!(#found.and_then(<#ty as Loadable>::load))
            }
            ExprKind::Length(list) => self.length(list),
            ExprKind::Quantified(quantifier, list, variable, test) => {
                self.quantified(*quantifier, list, (variable, test), reading)
            }
            ExprKind::Variable(variable) => {
                quote::ToTokens::to_token_stream(&variable_name(variable))
            }
            ExprKind::Abs(inner) => {
                let inner = operand(inner);
                if expr.ty.scalar == Scalar::I128 {
                    quote!(#inner.saturating_abs())
                } else {
                    quote!(#inner.abs())
                }
            }
            ExprKind::Mean(sum, count) => {
                let (sum, count) = (operand(sum), whole(count));
                quote!(mean(#sum as f64, #count))
            }
            ExprKind::Sure(inner) | ExprKind::Tried(inner) => {
                let inner = whole(inner);
                quote!(sure(#inner))
            }
            ExprKind::Present(inner) => {
                let inner = whole(inner);
                quote!(Some(#inner))
            }
            ExprKind::Cast(inner) | ExprKind::Convert(inner) => {
                self.each(inner, reading, |value| self.cast(value, inner.ty.scalar, expr.ty.scalar))
            }
            ExprKind::Saturate(inner) => self.each(inner, reading, |value| {
                let ty = self.of.value_type(expr.ty.scalar.plain());
                quote!((#value as i128).clamp(#ty::MIN as i128, #ty::MAX as i128) as #ty)
            }),
            ExprKind::Not(inner) => {
                let inner = operand(inner);
                quote!(!#inner)
            }
            ExprKind::Negate(inner) => {
                let inner = operand(inner);
                if expr.ty.scalar == Scalar::I128 {
                    quote!(#inner.saturating_neg())
                } else {
                    quote!(-#inner)
                }
            }
            ExprKind::Arithmetic(operator, left, right) if expr.ty.optional => {
                let (left, right) = (whole(left), whole(right));
                let result = arithmetic(*operator, &quote!(left), &quote!(right), expr.ty.scalar);
                quote!({
                    let (left, right) = (#left, #right);
                    (right != 0).then(|| #result)
                })
            }
            ExprKind::Arithmetic(operator, left, right) => {
                arithmetic(*operator, &operand(left), &operand(right), expr.ty.scalar)
            }
            ExprKind::Compare(comparison, left, right) => {
                let (left, symbol, right) =
                    (operand(left), symbol(comparison.symbol()), operand(right));
                quote!(#left #symbol #right)
            }
            ExprKind::In(value, list) => self.membership(value, list, reading),
            ExprKind::Among(value, over, each) => self.among(value, *over, each, reading),
            ExprKind::If(parts) | ExprKind::Trying(parts) => {
                let (test, then, otherwise) =
                    (operand(&parts[0]), whole(&parts[1]), whole(&parts[2]));
                quote!((if #test { #then } else { #otherwise }))
            }
            ExprKind::OrElse(value, default) => {
                let (value, fallback) = (operand(value), whole(default));
                match (default.ty.optional, &default.kind) {
                    (true, _) => quote!(#value.or_else(|| #fallback)),
                    (false, ExprKind::Literal(_)) => quote!(#value.unwrap_or(#fallback)),
                    (false, _) => quote!(#value.unwrap_or_else(|| #fallback)),
                }
            }
            ExprKind::Logic(logic, terms) => {
                let term = |term: &'_ Expr| match term.kind {
                    ExprKind::Compare(..) | ExprKind::Not(_) | ExprKind::In(..) => {
                        self.expr(term, reading)
                    }
                    _ => self.operand(term, reading),
                };
                chain(*logic, terms.iter().map(term).collect())
            }
            ExprKind::Builtin(builtin, arguments) => self.builtin(*builtin, arguments, reading),
            ExprKind::Call(id, arguments) => {
                let name = alias(&self.of.schema.functions[*id].header.name);
                let arguments =
                    arguments.iter().map(|argument| self.of.outwards(whole(argument), argument.ty));
                self.of.inwards(quote!(#name(#(#arguments),*)), expr.ty)
            }
        }
    }

    /// Converts a value, or the inside of one that is optional.
    fn each(
        &self,
        inner: &Expr,
        reading: Reading,
        convert: impl Fn(TokenStream) -> TokenStream,
    ) -> TokenStream {
        let value = self.operand(inner, reading);
        if !inner.ty.optional {
            return convert(value);
        }
        let converted = convert(quote!(value));
        quote!(#value.map(|value| #converted))
    }

    fn cast(&self, value: TokenStream, from: Scalar, to: Scalar) -> TokenStream {
        let ty = self.of.value_type(to.plain());
        match (from, to) {
            (_, Scalar::Cased) => quote!(Cased::from(#value)),
            (Scalar::Cased, _) => quote!(sure(#value.as_plain())),
            (_, Scalar::Own(_)) => quote!(<#ty as From<i64>>::from(#value)),
            (Scalar::I128, Scalar::Timestamp | Scalar::Duration) => quote!(#ty::from_nanos(#value)),
            (_, Scalar::Timestamp | Scalar::Duration) => quote!(#ty::from_nanos(#value as i128)),
            (Scalar::Timestamp | Scalar::Duration, Scalar::I128) => quote!(#value.as_nanos()),
            (Scalar::Timestamp | Scalar::Duration, _) => quote!(#value.as_nanos() as #ty),
            _ => quote!(#value as #ty),
        }
    }

    pub(super) fn literal(&self, value: &Value, ty: Type) -> TokenStream {
        let rust_type = self.of.value_type(ty.scalar.plain());
        match (value, ty.scalar) {
            (Value::Bool(value), _) => quote!(#value),
            (Value::Char(value), _) => quote!(#value),
            (Value::Text(value), _) => quote!(#value),
            (Value::Int(value), Scalar::Int(_)) => {
                int_literal(*value, ty.scalar.name(self.of.schema))
            }
            (Value::Int(_), Scalar::Own(_)) => quote!(<#rust_type as Default>::default()),
            (Value::Int(bits), Scalar::Address) => {
                let bits = *bits as u128;
                quote!(address_of(#bits as i128))
            }
            (Value::Int(nanos), _) => {
                let nanos = int_literal(*nanos, "");
                quote!(#rust_type::from_nanos(#nanos))
            }
            (Value::Float(value), scalar) => {
                let is_narrow = scalar == Scalar::Float(FloatType::F32);
                let size = if is_narrow {
                    Literal::f32_suffixed(value.abs() as f32)
                } else {
                    Literal::f64_suffixed(value.abs())
                };
                if value.is_sign_negative() { quote!(-#size) } else { quote!(#size) }
            }
            (Value::Variant(variant), Scalar::Enum(id)) => {
                let variant = self.of.enum_variant(id, *variant);
                quote!(discriminant(&#variant))
            }
            (Value::Absent | Value::Variant(_), _) => quote!(None::<#rust_type>),
        }
    }

    fn membership(&self, value: &Expr, list: &[Expr], reading: Reading) -> TokenStream {
        if let Some(sorted) = Expr::sorted_literals(list) {
            return self.in_sorted(value, &sorted, reading);
        }
        let is_pattern = |member: &Expr| {
            let can_match =
                matches!(member.ty.scalar, Scalar::Int(_) | Scalar::Char | Scalar::Text);
            can_match && matches!(member.kind, ExprKind::Literal(_)) && !member.ty.optional
        };
        let members = list.iter().map(|member| self.expr(member, reading));
        if !list.is_empty() && list.iter().all(is_pattern) {
            let value = self.expr(value, reading);
            return quote!(::core::matches!(#value, #(#members)|*));
        }
        let value = self.operand(value, reading);
        quote!([#(#members),*].contains(&#value))
    }
}

/// Arithmetic in `i128` saturates. In `i64` the checker has shown that nothing overflows.
pub fn arithmetic(
    operator: Arithmetic,
    left: &TokenStream,
    right: &TokenStream,
    scalar: Scalar,
) -> TokenStream {
    let method = match (operator, scalar) {
        (Arithmetic::Add, Scalar::Int(IntType::I128)) => quote!(saturating_add),
        (Arithmetic::Subtract, Scalar::Int(IntType::I128)) => quote!(saturating_sub),
        (Arithmetic::Multiply, Scalar::Int(IntType::I128)) => quote!(saturating_mul),
        (Arithmetic::Divide, Scalar::Int(IntType::I128)) => quote!(saturating_div),
        (Arithmetic::Remainder, Scalar::Int(_)) => quote!(wrapping_rem),
        _ => {
            let symbol = symbol(operator.symbol());
            return quote!(#left #symbol #right);
        }
    };
    quote!(#left.#method(#right))
}

/// Joins conditions. A long chain is nested, since rustc recurses once for each link of a flat one.
pub fn chain(logic: Logic, mut terms: Vec<TokenStream>) -> TokenStream {
    const LONGEST: usize = 16;
    let symbol = symbol(logic.symbol());
    let join = |terms: &[TokenStream]| match terms {
        [] if logic == Logic::And => quote!(true),
        [] => quote!(false),
        [first, rest @ ..] => quote!(#first #(#symbol #rest)*),
    };
    while terms.len() > LONGEST {
        terms = terms.chunks(LONGEST).map(join).map(|part| quote!((#part))).collect();
    }
    join(&terms)
}
