//! Draws the conditions, `unless`, `having` and `emit` of a pattern.

use fastrand::Rng;

use super::parts::{binary, kinds};
use super::random_shape::{chance, pick};
use super::scope::{self, Readable};
use super::tree::*;

pub fn fill(pattern: &mut Pattern, rng: &mut Rng) {
    let mut draw = Draw::new(pattern, rng);
    if chance(draw.rng, 20) {
        pattern.unless = Some(draw.rare_condition());
    }
    scope::change_each(&mut pattern.nodes, &mut |node, stages| fill_node(node, stages, &mut draw));
    draw.readable = scope::past(&pattern.nodes, false);
    if chance(draw.rng, 30) {
        pattern.having = Some(draw.plain(Type::Bool, 2));
    }
    for _ in 0..3 {
        let ty = pick(draw.rng, &TYPES);
        pattern.emit.push(draw.any(ty, 2).expr);
    }
}

fn fill_node(node: &mut Node, stages: &[Readable], draw: &mut Draw) {
    draw.readable = stages.to_vec();
    if node.takes_until() && chance(draw.rng, 30) {
        node.until = Some(draw.rare_condition());
    }
    let negation = node.is_negation();
    if let Body::Stage { variant, condition, .. } = &mut node.body {
        draw.variant = *variant;
        *condition = if negation { Some(draw.rare_condition()) } else { draw.condition() };
        draw.variant = None;
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Bool,
    Int,
    Float,
    Text,
    Duration,
}

const TYPES: [Type; 7] =
    [Type::Bool, Type::Int, Type::Int, Type::Int, Type::Float, Type::Text, Type::Duration];

struct Drawn {
    expr: Expr,
    may_be_absent: bool,
}

fn present(expr: Expr) -> Drawn {
    Drawn { expr, may_be_absent: false }
}

fn is_optional(field: Field) -> bool {
    matches!(field, Field::Rank | Field::Note)
}

pub struct Draw<'a> {
    pub rng: &'a mut Rng,
    careless: bool,
    has_pause: bool,
    pub extras: Extras,
    /// The stages and windows that may be read.
    pub readable: Vec<Readable>,
    /// What the event in hand is known to be.
    pub variant: Option<Variant>,
    /// Inside an aggregate: the one stage or window that may be read.
    each: Option<Readable>,
    /// A `?` has been drawn that nothing has caught yet.
    has_open_try: bool,
}

/// What only the mixed families draw.
#[derive(Clone, Copy, Default)]
pub struct Extras {
    pub lag: bool,
    pub tables: bool,
    /// Offsets and `lower` in functions, and only such sums of floats as are exact in any order.
    pub functions: bool,
    /// `x?`, and `count` of a value.
    pub tries: bool,
}

impl<'a> Draw<'a> {
    pub fn new(pattern: &Pattern, rng: &'a mut Rng) -> Self {
        let (careless, has_pause) = (pattern.careless, pattern.has_pause());
        let (extras, readable) = (Extras::default(), Vec::new());
        Self {
            rng,
            careless,
            has_pause,
            extras,
            readable,
            variant: None,
            each: None,
            has_open_try: false,
        }
    }

    /// A field of an `emit`.
    pub fn emitted(&mut self) -> Expr {
        let ty = pick(self.rng, &TYPES);
        if self.readable.is_empty() || chance(self.rng, 80) {
            let depth = self.rng.u32(..=1);
            return self.catching(|draw| draw.any(ty, depth)).expr;
        }
        let source = pick(self.rng, &self.readable);
        Expr::Aggregate(Aggregate::Collect, source.id, Box::new(self.of_each(source, ty, 1).expr))
    }

    /// The kinds overlap, so that an event often fits several stages.
    fn condition(&mut self) -> Option<Expr> {
        let kinds =
            kinds(self.rng, &[&["a"], &["b"], &["c"], &["a", "b"], &["b", "c"], &["a", "c"]]);
        match self.rng.u8(..20) {
            0 => None,
            1..3 => Some(self.plain(Type::Bool, 2)),
            3..5 => Some(binary(Binary::And, kinds, self.plain(Type::Bool, 2))),
            5..7 => Some(binary(Binary::Or, kinds, self.plain(Type::Bool, 2))),
            _ if self.variant.is_some() => None,
            _ => Some(kinds),
        }
    }

    /// For what ends runs or waits.
    pub fn rare_condition(&mut self) -> Expr {
        let kinds = kinds(self.rng, &[&["x"], &["x"], &["a"], &["b"], &["c"]]);
        if self.rng.bool() { binary(Binary::And, kinds, self.plain(Type::Bool, 2)) } else { kinds }
    }

    /// A value that is not absent.
    pub fn plain(&mut self, ty: Type, depth: u32) -> Expr {
        if self.extras.tries && ty != Type::Bool && chance(self.rng, 70) {
            let Drawn { expr, may_be_absent } = self.any(ty, depth);
            let is_tried = may_be_absent || chance(self.rng, 10);
            self.has_open_try |= is_tried;
            return if is_tried { Expr::Try(Box::new(expr)) } else { expr };
        }
        let Drawn { expr, may_be_absent } = self.catching(|draw| draw.any(ty, depth));
        if may_be_absent && !(self.careless && chance(self.rng, 25)) {
            binary(Binary::OrElse, expr, self.literal(ty))
        } else {
            expr
        }
    }

    /// A value that is absent if a `?` in it finds nothing.
    fn catching(&mut self, draw: impl FnOnce(&mut Self) -> Drawn) -> Drawn {
        let outer = std::mem::take(&mut self.has_open_try);
        let mut drawn = draw(self);
        drawn.may_be_absent |= std::mem::replace(&mut self.has_open_try, outer);
        drawn
    }

    fn any(&mut self, ty: Type, depth: u32) -> Drawn {
        if let Some(drawn) = self.extra(ty) {
            return drawn;
        }
        let reads_run = self.each.is_none() && !self.readable.is_empty();
        match self.rng.u8(..10) {
            0 if depth > 0 => self.choice(ty, depth - 1),
            1..4 if depth > 0 => self.operation(ty, depth - 1),
            _ if ty == Type::Bool => {
                present(self.catching(|draw| present(draw.test(depth.saturating_sub(1)))).expr)
            }
            0..9 if reads_run => self.of_the_run(ty, depth),
            _ => self.leaf(ty),
        }
    }

    /// Sometimes `lag` or a look into a table.
    fn extra(&mut self, ty: Type) -> Option<Drawn> {
        let Extras { lag, tables, .. } = self.extras;
        let optional = |expr| Some(Drawn { expr, may_be_absent: true });
        if lag && self.each.is_none() && ty != Type::Bool && chance(self.rng, 30) {
            optional(Expr::Lag(self.field(ty, self.variant), pick(self.rng, &[1, 1, 2, 3])))
        } else if tables && ty == Type::Bool && chance(self.rng, 30) {
            Some(present(Expr::InNames(Box::new(self.leaf(Type::Text).expr))))
        } else if tables && ty == Type::Int && chance(self.rng, 20) {
            optional(Expr::Quota(Box::new(self.leaf(ty).expr)))
        } else {
            None
        }
    }

    fn literal(&mut self, ty: Type) -> Expr {
        Expr::Literal(match ty {
            Type::Bool => Value::Bool(self.rng.bool()),
            Type::Int => Value::Int(self.rng.i64(0..4)),
            Type::Float => Value::Float(pick(self.rng, &[0.0, 0.002, 0.5, 2.0])),
            Type::Text => Value::Text(pick(self.rng, &["", "ann", "bo"]).into()),
            Type::Duration => Value::Duration(self.rng.i64(1..5)),
        })
    }

    fn field(&mut self, ty: Type, variant: Option<Variant>) -> Field {
        let fields: &[Field] = match (ty, variant) {
            (Type::Int, Some(Variant::Paid)) => &[Field::Cents, Field::Cents, Field::Rank],
            (Type::Int, _) => &[Field::Size, Field::Size, Field::Rank],
            (Type::Text, Some(Variant::Sent)) => &[Field::To, Field::To, Field::Note],
            (Type::Text, _) => &[Field::Name, Field::Note],
            (Type::Float, _) => &[Field::Score],
            (Type::Duration, _) => &[Field::Took],
            (Type::Bool, _) => unreachable!("no field is a bool"),
        };
        pick(self.rng, fields)
    }

    fn leaf(&mut self, ty: Type) -> Drawn {
        let field = self.field(ty, self.each.map_or(self.variant, |stage| stage.variant));
        let expr = self.each.map_or(Expr::Field(field), |stage| Expr::FieldOf(stage.id, field));
        Drawn { expr, may_be_absent: is_optional(field) }
    }

    /// The second operand of an operator. The first always reads an event, as an aggregate needs.
    fn operand(&mut self, ty: Type, depth: u32) -> Expr {
        match self.rng.u8(..4) {
            0 if ty == Type::Int => Expr::Bound,
            0 if ty == Type::Duration && self.has_pause => Expr::Pause,
            0 | 1 => self.literal(ty),
            _ => self.plain(ty, depth),
        }
    }

    fn choice(&mut self, ty: Type, depth: u32) -> Drawn {
        let branch = |draw: &mut Self| draw.catching(|draw| draw.any(ty, depth));
        let (test, yes) = match self.after_is(branch) {
            Some(both) => both,
            None => (self.plain(Type::Bool, depth), branch(self)),
        };
        let no = match self.rng.u8(..8) {
            0 => Drawn { expr: Expr::Literal(Value::Absent), may_be_absent: true },
            1..4 => branch(self),
            _ => self.catching(|draw| present(draw.operand(ty, depth))),
        };
        let may_be_absent = yes.may_be_absent || no.may_be_absent;
        Drawn { expr: Expr::If(Box::new([test, yes.expr, no.expr])), may_be_absent }
    }

    /// Often, where it can be said: `is V`, and something that may read the fields of `V`.
    fn after_is<T>(&mut self, draw: impl FnOnce(&mut Self) -> T) -> Option<(Expr, T)> {
        if self.each.is_some() || self.variant.is_some() || self.rng.bool() {
            return None;
        }
        let variant = pick(self.rng, &[Variant::Paid, Variant::Sent]);
        self.variant = Some(variant);
        let drawn = draw(self);
        self.variant = None;
        Some((Expr::Is(variant), drawn))
    }

    fn operation(&mut self, ty: Type, depth: u32) -> Drawn {
        use Binary::*;
        let unary = |operator, operand| present(Expr::Unary(operator, Box::new(operand)));
        let operator = match (ty, self.rng.u8(..6)) {
            (Type::Bool, 0) => return unary(Unary::Not, self.plain(ty, depth)),
            (Type::Bool, 1) => Or,
            (Type::Bool, _) => match self.after_is(|draw| draw.plain(ty, depth)) {
                Some((test, rest)) => return present(binary(And, test, rest)),
                None => pick(self.rng, &[And, Or]),
            },
            (Type::Int, 0) => return unary(Unary::Len, self.plain(Type::Text, depth)),
            (Type::Int, 1) => return unary(Unary::Halve, self.plain(ty, depth)),
            (Type::Int, _) => pick(self.rng, &[Add, Subtract, Multiply, Multiply, Divide]),
            (Type::Float, 0..2) => return unary(Unary::Seconds, self.plain(Type::Duration, depth)),
            (Type::Float, 2..4) => return unary(Unary::Millis, self.plain(Type::Duration, depth)),
            (Type::Float, _) => pick(self.rng, &[Add, Multiply]),
            (Type::Duration, _) => pick(self.rng, &[Add, Subtract]),
            (Type::Text, _) => return self.choice(ty, depth),
        };
        let expr = binary(operator, self.plain(ty, depth), self.operand(ty, depth));
        Drawn { expr, may_be_absent: matches!(operator, Divide) }
    }

    fn test(&mut self, depth: u32) -> Expr {
        let ty = pick(self.rng, &TYPES[1..]);
        let variant = pick(self.rng, &[Variant::Idle, Variant::Paid, Variant::Sent]);
        let stage = (!self.readable.is_empty()).then(|| pick(self.rng, &self.readable));
        match (self.rng.u8(..12), self.each, stage) {
            (0..3, Some(each), _) if each.variant.is_none() => Expr::VariantOf(each.id, variant),
            (0, None, _) if self.variant.is_none() => Expr::Is(variant),
            (1, None, _) => Expr::IsRed,
            (2, None, Some(stage)) if !stage.several && stage.variant.is_none() => {
                let test = Expr::VariantOf(stage.id, variant);
                binary(Binary::OrElse, test, Expr::Literal(Value::Bool(false)))
            }
            (3..6, None, Some(stage)) => {
                let value = if self.rng.bool() { self.leaf(ty) } else { self.any(ty, depth) };
                Expr::Among(Box::new(value.expr), stage.id, self.field(ty, stage.variant))
            }
            (6..8, ..) => {
                let operator = pick(self.rng, &[Binary::Equal, Binary::Unequal]);
                binary(operator, self.any(ty, depth).expr, self.operand(ty, depth))
            }
            _ => {
                let operator = pick(self.rng, &[Binary::Less, Binary::AtLeast]);
                binary(operator, self.plain(ty, depth), self.operand(ty, depth))
            }
        }
    }

    fn of_the_run(&mut self, ty: Type, depth: u32) -> Drawn {
        use Aggregate::*;
        let stage = pick(self.rng, &self.readable);
        let (function, of) = match (ty, self.rng.u8(..10)) {
            (_, 0) if matches!(stage.id, Over::Stage(_)) => {
                let field = self.field(ty, None);
                let begun = self.readable.iter().any(|stage| stage.sure);
                return Drawn {
                    expr: Expr::Prev(field),
                    may_be_absent: is_optional(field) || !begun,
                };
            }
            (_, 1..3) if !stage.several => {
                let field = self.field(ty, stage.variant);
                let may_be_absent = is_optional(field) || !stage.sure;
                return Drawn { expr: Expr::FieldOf(stage.id, field), may_be_absent };
            }
            (Type::Duration, 3..6) if stage.sure => {
                let at = Box::new(Expr::FieldOf(stage.id, Field::At));
                let then = Expr::Aggregate(pick(self.rng, &[First, Last, Min]), stage.id, at);
                return present(binary(Binary::Subtract, Expr::Field(Field::At), then));
            }
            (Type::Int, 3 | 4) if self.extras.tries && self.rng.bool() => {
                (Present, pick(self.rng, &TYPES[1..]))
            }
            (Type::Int, 3) => return present(Expr::Count(stage.id)),
            (Type::Int, 4) if chance(self.rng, 20) => {
                let colour = Box::new(Expr::FieldOf(stage.id, Field::Colour));
                return present(Expr::Aggregate(Distinct, stage.id, colour));
            }
            (Type::Int, 4..7) => (Distinct, pick(self.rng, &TYPES)),
            (Type::Int, 7..9) => (Sum(Value::Int(0)), ty),
            (Type::Float, 3..6) => (Avg, pick(self.rng, &[Type::Int, Type::Float])),
            (Type::Float, 6) => (Sum(Value::Float(0.0)), ty),
            (Type::Duration, 6) => (Sum(Value::Duration(0)), ty),
            _ => (pick(self.rng, &[First, Last, Min, Max]), ty),
        };
        let has_extras = self.extras.functions;
        let function = match function {
            First if has_extras && self.rng.bool() => AfterFirst(pick(self.rng, &[0, 1, 1, 2, 3])),
            Last if has_extras && self.rng.bool() => BeforeLast(pick(self.rng, &[0, 1, 1, 2, 3])),
            other => other,
        };
        let adds_floats = of == Type::Float && matches!(function, Sum(_) | Avg);
        let each = if has_extras && function == Distinct && chance(self.rng, 15) {
            present(Expr::Unary(Unary::Lower, Box::new(Expr::FieldOf(stage.id, Field::Name))))
        } else {
            self.of_each(stage, of, if has_extras && adds_floats { 0 } else { depth })
        };
        let may_be_absent = match function {
            Distinct | Present | Sum(_) => false,
            AfterFirst(_) | BeforeLast(_) => true,
            _ => each.may_be_absent || !stage.sure,
        };
        Drawn { expr: Expr::Aggregate(function, stage.id, Box::new(each.expr)), may_be_absent }
    }

    /// The argument of a function of a stage or window.
    fn of_each(&mut self, source: Readable, ty: Type, depth: u32) -> Drawn {
        self.each = Some(source);
        let each = self.catching(|draw| draw.any(ty, depth));
        self.each = None;
        each
    }
}
