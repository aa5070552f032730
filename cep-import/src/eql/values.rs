//! The values in one test or in one part of a key: fields, arithmetic and functions.

use cep_dsl::internal::{Diagnostic, Span};

use super::fields::Fields;
use super::functions::Function;
use super::kinds::{Kind, MOST_EXACT};
use super::syntax::{Case, Node, Term};
use crate::output::expr::{Expr, Operator};
use crate::output::names::Names;

/// Some functions are written with an argument several times, so that nested ones grow fast.
const LONGEST_VALUE: usize = 100_000;

pub struct Value {
    pub expr: Expr,
    pub kind: Kind,
    /// A literal integer needs no cast beside a float.
    adapts: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// A field stands for each of its values in turn.
    Test,
    /// A field has one value.
    Key,
}

/// A list that a test reads.
pub struct Read {
    pub list: String,
    /// `None` where the operator itself takes a list.
    pub variable: Option<String>,
}

/// Writes values as if none were null, and keeps what has to hold for that.
pub struct Values<'a, 'b> {
    pub fields: &'a mut Fields<'b>,
    purpose: Purpose,
    variables: Option<Names>,
    pub reads: Vec<Read>,
    /// No value is null if all lists have an element and these hold.
    pub guards: Vec<Expr>,
    /// A test could hold though a guard does not, so it has to be written with them.
    pub needs_guards: bool,
}

impl Value {
    fn new(expr: Expr, kind: Kind) -> Self {
        Self { expr, kind, adapts: false }
    }

    /// In the type that it needs beside other numbers.
    pub fn beside(self, has_float: bool) -> Expr {
        let needs_cast = has_float && self.kind == Kind::Integer && !self.adapts;
        if needs_cast { self.expr.cast("f64") } else { self.expr }
    }

    pub fn is_float(&self) -> bool {
        matches!(self.kind, Kind::Float | Kind::Number)
    }
}

/// What stands in for a value that is null, where a guard makes its choice of no account.
pub fn stand_in(kind: Kind) -> Expr {
    match kind {
        Kind::Bool => Expr::truth(false),
        Kind::Text => Expr::text(""),
        Kind::Integer => Expr::integer(0),
        Kind::Float | Kind::Number => Expr::float(0.0),
    }
}

pub fn char_count(text: Expr) -> Expr {
    Expr::call("char_count", [text])
}

/// A text as a test in this case sees it. `literal` is its value, if that is known.
pub fn in_case(text: Expr, literal: Option<&str>, case: Case) -> Expr {
    match (case, literal) {
        (Case::Sensitive, _) => text,
        (Case::Ignored, Some(literal)) if literal.is_ascii() => {
            Expr::text(&literal.to_ascii_lowercase())
        }
        (Case::Ignored, _) => Expr::call("lower", [text]),
    }
}

/// What `string` and `concat` make of a literal.
pub fn spelling(node: &Node) -> Option<String> {
    match &node.term {
        Term::Text(text) => Some(text.clone()),
        Term::Bool(truth) => Some(truth.to_string()),
        Term::Integer(whole) => Some(whole.to_string()),
        // Outside this range the engines write an exponent, each in its own way.
        Term::Float(float) if *float == 0.0 || (1e-3..1e7).contains(&float.abs()) => {
            Some(format!("{float:?}"))
        }
        Term::Call { function: Function::String, arguments, .. } => spelling(&arguments[0]),
        Term::Call { function: Function::Concat, arguments, .. } => {
            arguments.iter().map(spelling).collect()
        }
        _ => None,
    }
}

impl<'a, 'b> Values<'a, 'b> {
    pub fn new(fields: &'a mut Fields<'b>, purpose: Purpose) -> Self {
        let (reads, guards) = (Vec::new(), Vec::new());
        Self { fields, purpose, variables: None, reads, guards, needs_guards: false }
    }

    pub fn text(&mut self, node: &Node) -> Result<Expr, Diagnostic> {
        Ok(self.value(node, Kind::Text)?.expr)
    }

    fn integer(&mut self, node: &Node) -> Result<Expr, Diagnostic> {
        Ok(self.value(node, Kind::Integer)?.expr)
    }

    /// [`Kind::Number`] lets it be any number.
    pub fn value(&mut self, node: &Node, wanted: Kind) -> Result<Value, Diagnostic> {
        let value = match &node.term {
            Term::Null => self.null(wanted),
            Term::Bool(truth) => Value::new(Expr::truth(*truth), Kind::Bool),
            Term::Integer(whole) => Value {
                adapts: whole.unsigned_abs() <= MOST_EXACT,
                ..Value::new(Expr::integer(*whole), Kind::Integer)
            },
            Term::Float(float) => Value::new(Expr::float(*float), Kind::Float),
            Term::Text(text) => Value::new(Expr::text(text), Kind::Text),
            Term::Field { path, .. } => self.field(path, wanted, node.span)?,
            Term::Negate(inner) => {
                let inner = self.value(inner, Kind::Number)?;
                Value::new(inner.expr.negated(), inner.kind)
            }
            Term::Arithmetic(operator, sides) => self.arithmetic(*operator, sides, node.span)?,
            Term::Call { function, case, arguments } if !function.is_test() => {
                self.call(*function, *case, arguments, node)?
            }
            _ => {
                let message = "a condition that is used as a value has no form in a pattern";
                return Err(Diagnostic::error(node.span, message, "write it with `and` and `or`"));
            }
        };
        if value.kind != wanted && !(wanted == Kind::Number && value.kind.is_numeric()) {
            let message = format!("expected {}, found {}", wanted.noun(), value.kind.noun());
            let help =
                "`string(..)` and `number(..)` convert a value, and `number(.., 10)` is whole";
            return Err(Diagnostic::error(node.span, message, help));
        }
        if value.expr.len() > LONGEST_VALUE {
            let message = format!("as a pattern this is longer than {LONGEST_VALUE} bytes");
            return Err(Diagnostic::error(node.span, message, "simplify it"));
        }
        Ok(value)
    }

    /// A field as a whole list, for an operator that takes one. `None` for any other node, and for a
    /// field that would have to be converted.
    pub fn whole_list(&mut self, node: &Node, wanted: Kind) -> Result<Option<Value>, Diagnostic> {
        let Some(path) = node.path() else { return Ok(None) };
        let field = self.fields.list(path, wanted, node.span)?;
        if field.kind != wanted && !(wanted == Kind::Integer && field.kind == Kind::Float) {
            return Ok(None);
        }
        self.reads.push(Read { list: field.name.clone(), variable: None });
        Ok(Some(Value::new(field.expr(), field.kind)))
    }

    fn field(&mut self, path: &str, wanted: Kind, span: Span) -> Result<Value, Diagnostic> {
        if self.purpose == Purpose::Key {
            let kind = if wanted.is_numeric() { Kind::Integer } else { wanted };
            let field = self.fields.single(path, kind, span)?;
            return Ok(self.unless_absent(field.expr(), kind));
        }
        let field = self.fields.list(path, wanted, span)?;
        let element = Expr::atom(self.variable(&field.name, path));
        Ok(match (field.kind, wanted) {
            (Kind::Text, Kind::Bool) => {
                let words = Expr::list(["true", "false"].map(Expr::text));
                self.require(element.clone().binary(Operator::In, words));
                Value::new(element.binary(Operator::Equal, Expr::text("true")), Kind::Bool)
            }
            (Kind::Text, Kind::Text) => Value::new(element, Kind::Text),
            (Kind::Text, _) if self.fields.kind_of_number(path) == Kind::Integer => {
                let parsed = Expr::call("parse_integer", [element, Expr::integer(10)]);
                self.unless_absent(parsed, Kind::Integer)
            }
            (Kind::Text, _) => {
                self.unless_absent(Expr::call("parse_number", [element]), Kind::Float)
            }
            (kind, _) => Value::new(element, kind),
        })
    }

    /// It is named after the last word of a path that has several.
    fn variable(&mut self, list: &str, path: &str) -> String {
        let known = self.reads.iter().find(|read| read.list == list);
        known.and_then(|read| read.variable.clone()).unwrap_or_else(|| {
            let word = path.rsplit_once('.').map_or("value", |(_, word)| word);
            let names = self.variables.get_or_insert_with(|| self.fields.names.clone());
            let variable = names.value(word, "value");
            self.reads.push(Read { list: list.to_owned(), variable: Some(variable.clone()) });
            variable
        })
    }

    /// Those of the guards that a `?` does not stand for.
    pub fn written_guards(&self) -> Expr {
        Expr::all(self.guards.iter().filter(|_| self.needs_guards).cloned())
    }

    fn null(&mut self, wanted: Kind) -> Value {
        self.require(Expr::truth(false));
        let kind = if wanted == Kind::Number { Kind::Integer } else { wanted };
        Value::new(stand_in(kind), kind)
    }

    fn require(&mut self, guard: Expr) {
        self.guards.push(guard);
        self.needs_guards = true;
    }

    /// The value of an expression that may be absent.
    fn unless_absent(&mut self, expr: Expr, kind: Kind) -> Value {
        let guard = expr.clone().binary(Operator::NotEqual, Expr::none());
        if !self.guards.contains(&guard) {
            self.guards.push(guard);
        }
        Value::new(expr.present(), kind)
    }

    fn arithmetic(
        &mut self,
        operator: Operator,
        [left, divisor]: &[Node; 2],
        span: Span,
    ) -> Result<Value, Diagnostic> {
        let (left, right) = (self.value(left, Kind::Number)?, self.value(divisor, Kind::Number)?);
        let kind = match (left.kind, right.kind) {
            (Kind::Float, _) | (_, Kind::Float) => Kind::Float,
            (Kind::Integer, Kind::Integer) => Kind::Integer,
            _ => Kind::Number,
        };
        if kind == Kind::Number && operator == Operator::Divide {
            return Err(Diagnostic::error(
                span,
                "a division with `number` has no exact form, as each event decides if it is rounded",
                "divide by a float such as `2.0`, or write `number(.., 10)` for a whole number",
            ));
        }
        let [left, right] = [left, right].map(|side| side.beside(kind != Kind::Integer));
        let result = left.binary(operator, right.clone());
        Ok(match (operator, &divisor.term) {
            (Operator::Add | Operator::Subtract | Operator::Multiply, _) => {
                Value::new(result, kind)
            }
            (_, Term::Null | Term::Integer(0) | Term::Float(0.0)) => self.null(kind),
            (_, Term::Integer(_) | Term::Float(_)) => Value::new(result, kind),
            _ if kind == Kind::Integer => self.unless_absent(result, kind),
            _ => {
                self.require(right.binary(Operator::NotEqual, Expr::float(0.0)));
                Value::new(result, kind)
            }
        })
    }

    fn call(
        &mut self,
        function: Function,
        case: Case,
        arguments: &[Node],
        call: &Node,
    ) -> Result<Value, Diagnostic> {
        let first = &arguments[0];
        let expr = match function {
            Function::String | Function::Concat => match spelling(call) {
                Some(text) => Expr::text(&text),
                None if arguments.len() == 1 => self.spelled(first)?,
                None => return Err(super::concat::misplaced(call.span)),
            },
            Function::Length => self.length(first)?,
            Function::Substring => {
                let (text, start) = (self.text(first)?, self.integer(&arguments[1])?);
                let end = match arguments.get(2).filter(|end| !end.is_null()) {
                    Some(end) => self.integer(end)?,
                    None => char_count(text.clone()),
                };
                Expr::call("substring", [text, start, end])
            }
            Function::IndexOf => {
                let (text, part) = (self.cased(first, case)?, self.cased(&arguments[1], case)?);
                let start = arguments.get(2).map_or(Ok(Expr::integer(0)), |it| self.integer(it))?;
                let index = Expr::call("index_of", [text, part, start]);
                return Ok(self.unless_absent(index, Kind::Integer));
            }
            Function::Number => return self.number(first, arguments.get(1)),
            _ => self.between(arguments, case)?,
        };
        Ok(Value::new(expr, function.result()))
    }

    pub fn cased(&mut self, node: &Node, case: Case) -> Result<Expr, Diagnostic> {
        Ok(in_case(self.text(node)?, node.text(), case))
    }

    /// An argument of `string` or `concat` that is no literal. A field is read as it is spelled.
    pub fn spelled(&mut self, node: &Node) -> Result<Expr, Diagnostic> {
        if Kind::of(node).is_some_and(|kind| kind != Kind::Text) {
            return Err(Diagnostic::error(
                node.span,
                "`string` or `concat` of a computed number or truth has no form in a pattern",
                "compare the value itself",
            ));
        }
        self.text(node)
    }

    fn length(&mut self, node: &Node) -> Result<Expr, Diagnostic> {
        let parts = super::concat::parts(self, node)?;
        Ok(super::concat::length(&parts))
    }

    fn number(&mut self, text: &Node, base: Option<&Node>) -> Result<Value, Diagnostic> {
        let text = self.text(text)?;
        Ok(match base.map(|base| (&base.term, base.span)) {
            None | Some((Term::Null, _)) => {
                self.unless_absent(Expr::call("parse_number", [text]), Kind::Number)
            }
            Some((&Term::Integer(base @ 2..=36), _)) => {
                let parsed = Expr::call("parse_integer", [text, Expr::integer(base)]);
                self.unless_absent(parsed, Kind::Integer)
            }
            Some((_, span)) => {
                let help = "write a whole number from 2 to 36";
                return Err(Diagnostic::error(span, "this is not a base for `number`", help));
            }
        })
    }

    /// It is empty if an end is not found.
    fn between(&mut self, arguments: &[Node], case: Case) -> Result<Expr, Diagnostic> {
        // `??` would hide an argument that is null.
        self.needs_guards = true;
        let text = self.text(&arguments[0])?;
        let searched = in_case(text.clone(), arguments[0].text(), case);
        let (left, right) = (self.cased(&arguments[1], case)?, self.cased(&arguments[2], case)?);
        let start = Expr::call("index_of", [searched.clone(), left, Expr::integer(0)])
            .present()
            .binary(Operator::Add, self.length(&arguments[1])?);
        let end = match arguments.get(3).map(|greedy| (&greedy.term, greedy.span)) {
            None | Some((Term::Bool(false), _)) => {
                Expr::call("index_of", [searched, right, start.clone()])
            }
            Some((Term::Bool(true), _)) => Expr::call("last_index_of", [searched, right]),
            Some((_, span)) => {
                let message = "whether `between` is greedy has to be known";
                return Err(Diagnostic::error(span, message, "write `true` or `false`"));
            }
        };
        let found = Expr::call("substring", [text, start, end.present()]);
        Ok(found.binary(Operator::Default, Expr::text("")))
    }
}
