//! An expression with what the checker knows of it beyond its type, and its conversions.

use crate::model::{Expr, ExprKind, IntRange, IntType, Scalar, Type, Value};

#[derive(Clone)]
pub struct Typed {
    pub expr: Expr,
    /// The values that an integer can have, or a time in nanoseconds.
    pub range: IntRange,
    /// An integer that has no declared type.
    pub is_computed: bool,
    /// Whether it is made of literals alone, and so takes its type from its context.
    pub adapts: bool,
    /// Why it may be absent. It is there exactly if the type is optional.
    pub absence: Option<String>,
}

impl Typed {
    pub fn new(kind: ExprKind, ty: Type) -> Self {
        let range = if let Scalar::Int(int) = ty.scalar { int } else { IntType::I128 }.range();
        let absence = ty.optional.then(String::new);
        Self { expr: Expr { kind, ty }, range, is_computed: false, adapts: false, absence }
    }

    pub fn condition(kind: ExprKind) -> Self {
        Self::new(kind, Scalar::Bool.plain())
    }

    pub fn computed(kind: ExprKind, int: IntType, range: IntRange) -> Self {
        Self { range, is_computed: true, ..Self::new(kind, Scalar::Int(int).plain()) }
    }

    pub fn scalar(&self) -> Scalar {
        self.expr.ty.scalar
    }

    pub fn is_none(&self) -> bool {
        self.expr.kind == ExprKind::Literal(Value::Absent)
    }

    /// Gives the reason, if the type is optional.
    pub fn absent_because(self, reason: impl FnOnce() -> String) -> Self {
        Self { absence: self.expr.ty.optional.then(reason), ..self }
    }

    /// Makes the type optional, for an operation that can have no result.
    pub fn or_absent(mut self, reason: String) -> Self {
        self.expr.ty.optional = true;
        Self { absence: Some(reason), ..self }
    }

    fn wrapped(self, kind: fn(Box<Expr>) -> ExprKind, ty: Type) -> Self {
        Self { expr: Expr { kind: kind(Box::new(self.expr)), ty }, ..self }
    }

    /// Converts it to a type that holds all its values.
    pub fn converted(self, to: Scalar) -> Self {
        self.retyped(ExprKind::Convert, to)
    }

    /// The user's `as`. The caller sees to the range.
    pub fn cast(self, to: Scalar) -> Self {
        self.retyped(ExprKind::Cast, to)
    }

    fn retyped(mut self, kind: fn(Box<Expr>) -> ExprKind, to: Scalar) -> Self {
        let ty = Type { scalar: to, ..self.expr.ty };
        let keeps_literal = match (&self.expr.kind, to) {
            (ExprKind::Literal(Value::Absent), _) => true,
            (ExprKind::Literal(Value::Int(_)), Scalar::Int(int)) => self.range.fits(int),
            _ => false,
        };
        if keeps_literal || self.scalar() == to {
            self.expr.ty = ty;
            return self;
        }
        self.wrapped(kind, ty)
    }

    pub fn saturated(self, to: IntType) -> Self {
        let ty = Type { scalar: Scalar::Int(to), ..self.expr.ty };
        if self.range.fits(to) {
            self.converted(ty.scalar)
        } else {
            self.wrapped(ExprKind::Saturate, ty)
        }
    }

    /// Makes a `T` a `T?` if `optional`.
    pub fn lifted(self, optional: bool) -> Self {
        let ty = self.scalar().optional();
        if optional && !self.expr.ty.optional { self.wrapped(ExprKind::Present, ty) } else { self }
    }

    /// As `emit` gives it, in which a computed integer is an `i64`.
    pub fn for_output(self) -> Expr {
        if self.is_computed || self.scalar() == Scalar::I128 {
            self.saturated(IntType::I64).expr
        } else {
            self.expr
        }
    }

    pub fn tried(self) -> Self {
        let ty = self.scalar().plain();
        Self { absence: None, adapts: false, ..self.wrapped(ExprKind::Tried, ty) }
    }

    pub fn sure(self) -> Self {
        let ty = self.scalar().plain();
        Self { absence: None, ..self.wrapped(ExprKind::Sure, ty) }
    }
}

/// The type in which values can meet, if there is one. It is one of theirs where that holds them all.
pub fn common_type(values: &[&Typed]) -> Option<Scalar> {
    let typed: Vec<&Typed> = values.iter().copied().filter(|value| !value.is_none()).collect();
    let Some(first) = typed.first() else { return Some(Scalar::Bool) };
    if typed.iter().all(|value| value.scalar().is_text()) {
        return typed.iter().map(|value| value.scalar()).max_by_key(|&it| it == Scalar::Cased);
    }
    if !typed.iter().all(|value| matches!(value.scalar(), Scalar::Int(_))) {
        return typed.iter().all(|value| value.scalar() == first.scalar()).then(|| first.scalar());
    }
    let range = typed.iter().fold(first.range, |range, value| range.union(value.range));
    let mut declared = typed.iter().filter(|value| !value.is_computed).map(|value| value.scalar());
    let holds_all = |scalar: &Scalar| matches!(scalar, Scalar::Int(int) if range.fits(*int));
    Some(declared.find(holds_all).unwrap_or(Scalar::Int(range.working_type())))
}
