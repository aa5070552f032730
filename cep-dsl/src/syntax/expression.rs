//! Gives the grammar's flat list of operands and operators its precedence.

use std::iter::Peekable;

use pest::iterators::Pairs;

use super::ast::{Expr, ExprKind};
use super::{Pair, Parser, Rule, child, children, first, required};
use crate::diagnostic::{Diagnostics, Reported, all};
use crate::limits;
use crate::span::{Span, Spanned};
use crate::vocabulary::{Arithmetic, Comparison, Level, Logic, SearchKind};

type Parts<'a> = Peekable<Pairs<'a, Rule>>;

#[derive(Clone, Copy)]
enum Operator {
    Logic(Logic),
    Compare(Comparison),
    Arithmetic(Arithmetic),
    OrElse,
    In,
    Is,
    Search,
    Cast,
}

fn operator(pair: &Pair<'_>) -> (Operator, Level) {
    let compare = |comparison| (Operator::Compare(comparison), Level::Compare);
    let arithmetic = |operator: Arithmetic| (Operator::Arithmetic(operator), operator.level());
    let logic = |logic: Logic| (Operator::Logic(logic), logic.level());
    match (pair.as_rule(), pair.as_str()) {
        (Rule::cast, _) => (Operator::Cast, Level::Cast),
        (Rule::list, _) => (Operator::In, Level::Compare),
        (Rule::search, _) => (Operator::Search, Level::Compare),
        (Rule::is_variant, _) => (Operator::Is, Level::Compare),
        (_, "||") => logic(Logic::Or),
        (_, "&&") => logic(Logic::And),
        (_, "??") => (Operator::OrElse, Level::Default),
        (_, "==") => compare(Comparison::Equal),
        (_, "!=") => compare(Comparison::NotEqual),
        (_, "<") => compare(Comparison::Less),
        (_, "<=") => compare(Comparison::AtMost),
        (_, ">") => compare(Comparison::Greater),
        (_, ">=") => compare(Comparison::AtLeast),
        (_, "|") => arithmetic(Arithmetic::BitOr),
        (_, "&") => arithmetic(Arithmetic::BitAnd),
        (_, "+") => arithmetic(Arithmetic::Add),
        (_, "-") => arithmetic(Arithmetic::Subtract),
        (_, "*") => arithmetic(Arithmetic::Multiply),
        (_, "/") => arithmetic(Arithmetic::Divide),
        _ => arithmetic(Arithmetic::Remainder),
    }
}

/// An expression and the length of its longest branch.
struct Tree {
    expr: Expr,
    height: usize,
}

impl Parser<'_> {
    pub(super) fn expression_in(&mut self, owner: &Pair<'_>) -> Result<Expr, Reported> {
        Ok(self.expression(&required(owner, Rule::expression), 0)?.expr)
    }

    fn expression(&mut self, pair: &Pair<'_>, depth: usize) -> Result<Tree, Reported> {
        self.above(Level::Any, &mut pair.clone().into_inner().peekable(), depth)
    }

    /// The longest expression whose operators all bind more tightly than `floor`.
    fn above(
        &mut self,
        floor: Level,
        parts: &mut Parts<'_>,
        depth: usize,
    ) -> Result<Tree, Reported> {
        let head = parts.next().expect("an operand follows each operator");
        if depth > limits::EXPRESSION_DEPTH {
            return Err(too_deep(self.span(&head), self.diagnostics));
        }
        let mut left = match head.as_rule() {
            Rule::prefix => {
                let Tree { expr, height } = self.above(Level::Prefix, parts, depth + 1)?;
                if height >= limits::EXPRESSION_DEPTH {
                    return Err(too_deep(self.span(&head), self.diagnostics));
                }
                let span = self.span(&head).to(expr.span);
                let make = if head.as_str() == "!" { ExprKind::Not } else { ExprKind::Negate };
                Tree { expr: Expr { kind: make(Box::new(expr)), span }, height: height + 1 }
            }
            Rule::conditional => self.conditional(&head, depth)?,
            _ => self.operand(&head, depth)?,
        };
        if let Some(mark) = parts.next_if(|pair| pair.as_rule() == Rule::tried) {
            let span = left.expr.span.to(self.span(&mark));
            let expr = Expr { kind: ExprKind::Tried(Box::new(left.expr)), span };
            left = Tree { expr, height: left.height + 1 };
        }
        while let Some(pair) = parts.next_if(|pair| operator(pair).1 > floor) {
            left = self.apply(left, &pair, parts, depth)?;
            if left.height > limits::EXPRESSION_DEPTH {
                return Err(too_deep(self.span(&pair), self.diagnostics));
            }
        }
        Ok(left)
    }

    fn apply(
        &mut self,
        left: Tree,
        pair: &Pair<'_>,
        parts: &mut Parts<'_>,
        depth: usize,
    ) -> Result<Tree, Reported> {
        let ((operator, level), at) = (operator(pair), self.span(pair));
        let Tree { expr: left, height } = left;
        let start = left.span;
        let is_comparison = matches!(
            left.kind,
            ExprKind::Compare(..)
                | ExprKind::In(..)
                | ExprKind::Among(..)
                | ExprKind::Search(..)
                | ExprKind::Is(Some(_), _)
        );
        if level == Level::Compare && is_comparison {
            return Err(self.diagnostics.error(
                at,
                "comparisons cannot be chained",
                "write `a < b && b < c`",
            ));
        }
        let tree = |kind, end, height| Tree { expr: Expr { kind, span: start.to(end) }, height };
        let floor = match operator {
            Operator::Cast => {
                return Ok(tree(
                    ExprKind::Cast(Box::new(left), self.type_in(pair)?),
                    at,
                    height + 1,
                ));
            }
            Operator::Is => {
                let kind = ExprKind::Is(Some(Box::new(left)), self.name_in(pair));
                return Ok(tree(kind, at, height + 1));
            }
            Operator::Search => {
                let kind = match first(pair).as_str() {
                    "like" => SearchKind::Like,
                    "ilike" => SearchKind::Ilike,
                    _ => SearchKind::Matches,
                };
                let right = self.operand(&required(pair, Rule::operand), depth + 1)?;
                let kind = ExprKind::Search(kind, Box::new(left), Box::new(right.expr));
                return Ok(tree(kind, at, height.max(right.height) + 1));
            }
            Operator::In => {
                if let Some(operand) = child(pair, Rule::operand) {
                    let right = self.operand(&operand, depth + 1)?;
                    return Ok(tree(
                        ExprKind::Among(Box::new(left), Box::new(right.expr)),
                        at,
                        height.max(right.height) + 1,
                    ));
                }
                let (list, tallest) = self.expressions(pair, depth)?;
                return Ok(tree(ExprKind::In(Box::new(left), list), at, height.max(tallest) + 1));
            }
            // `??` groups to the right.
            Operator::OrElse => Level::BitAnd,
            _ => level,
        };

        let Tree { expr: right, height: right_height } = self.above(floor, parts, depth + 1)?;
        let is_default = |side: &Expr| matches!(side.kind, ExprKind::OrElse(..));
        if matches!(level, Level::BitAnd | Level::BitOr)
            && (is_default(&left) || is_default(&right))
        {
            let message = format!("`??` beside `{}` needs parentheses", pair.as_str());
            return Err(self.diagnostics.error(
                at,
                message,
                "write `(a ?? b) & c` or `a ?? (b & c)`",
            ));
        }
        let (end, mut height) = (right.span, height.max(right_height) + 1);
        let kind = match (operator, left) {
            (Operator::Logic(logic), Expr { kind: ExprKind::Logic(same, mut terms), .. })
                if same == logic =>
            {
                terms.push(right);
                height = (height - 1).max(right_height + 1);
                ExprKind::Logic(logic, terms)
            }
            (Operator::Logic(logic), left) => ExprKind::Logic(logic, vec![left, right]),
            (Operator::Compare(value), left) => {
                ExprKind::Compare(Spanned { value, span: at }, Box::new(left), Box::new(right))
            }
            (Operator::Arithmetic(value), left) => {
                ExprKind::Arithmetic(Spanned { value, span: at }, Box::new(left), Box::new(right))
            }
            (_, left) => ExprKind::OrElse(Box::new(left), Box::new(right)),
        };
        Ok(tree(kind, end, height))
    }

    fn expressions(
        &mut self,
        owner: &Pair<'_>,
        depth: usize,
    ) -> Result<(Vec<Expr>, usize), Reported> {
        let trees = all(owner.clone().into_inner().filter_map(|pair| match pair.as_rule() {
            Rule::expression => Some(self.expression(&pair, depth + 1)),
            Rule::lambda => Some(self.lambda(&pair, depth + 1)),
            _ => None,
        }))?;
        let tallest = trees.iter().map(|tree| tree.height).max().unwrap_or(0);
        Ok((trees.into_iter().map(|tree| tree.expr).collect(), tallest))
    }

    fn lambda(&mut self, pair: &Pair<'_>, depth: usize) -> Result<Tree, Reported> {
        let Tree { expr, height } =
            self.expression(&required(pair, Rule::expression), depth + 1)?;
        let kind = ExprKind::Lambda(self.name_in(pair), Box::new(expr));
        Ok(Tree { expr: Expr { kind, span: self.span(pair) }, height: height + 1 })
    }

    /// The expressions directly inside a pair, and the names that stand there alone.
    pub(super) fn parts_of_key(&mut self, owner: &Pair<'_>) -> Result<Vec<Expr>, Reported> {
        all(owner.clone().into_inner().filter_map(|pair| match pair.as_rule() {
            Rule::expression => Some(self.expression(&pair, 0).map(|tree| tree.expr)),
            Rule::name => {
                Some(Ok(Expr { kind: ExprKind::Name(self.name(&pair)), span: self.span(&pair) }))
            }
            _ => None,
        }))
    }

    /// An `else if` becomes an `if` in the branch before it.
    fn conditional(&mut self, pair: &Pair<'_>, depth: usize) -> Result<Tree, Reported> {
        let mut tests = all(children(pair, Rule::test).map(|it| self.expression(&it, depth + 1)))?;
        let mut branches = all(children(pair, Rule::branch)
            .map(|branch| self.expression(&required(&branch, Rule::expression), depth + 1)))?;
        let mut tree = branches.pop().expect("the grammar requires an `else`");
        for word in children(pair, Rule::kw_if).collect::<Vec<_>>().iter().rev() {
            let (test, then) = tests.pop().zip(branches.pop()).expect("an `if` has both");
            let height = tree.height.max(test.height).max(then.height) + 1;
            if height > limits::EXPRESSION_DEPTH {
                return Err(too_deep(self.span(word), self.diagnostics));
            }
            let kind = ExprKind::If(Box::new([test.expr, then.expr, tree.expr]));
            tree = Tree { expr: Expr { kind, span: self.span(word).to(self.span(pair)) }, height };
        }
        Ok(tree)
    }

    fn operand(&mut self, pair: &Pair<'_>, depth: usize) -> Result<Tree, Reported> {
        let (head, mut below) = (first(pair), 0);
        let kind = match head.as_rule() {
            Rule::number
            | Rule::string
            | Rule::character
            | Rule::kw_true
            | Rule::kw_false
            | Rule::kw_none => ExprKind::Literal(self.literal(&head)?),
            Rule::is_variant => ExprKind::Is(None, self.name_in(&head)),
            Rule::listing => {
                let members;
                (members, below) = self.expressions(&head, depth)?;
                ExprKind::List(members)
            }
            Rule::parenthesized => {
                let inner = self.expression(&first(&head), depth + 1)?;
                below = inner.height;
                ExprKind::Parenthesized(Box::new(inner.expr))
            }
            _ => match pair.clone().into_inner().nth(1) {
                None => ExprKind::Name(self.value_use(self.name(&head))),
                Some(suffix) => match suffix.as_rule() {
                    Rule::of_stage => ExprKind::Member(self.name(&head), self.name_in(&suffix)),
                    Rule::of_enum => {
                        ExprKind::Variant(self.type_use(self.name(&head)), self.name_in(&suffix))
                    }
                    _ => {
                        let arguments;
                        (arguments, below) = self.expressions(&suffix, depth)?;
                        match suffix.as_rule() {
                            Rule::subscript => {
                                ExprKind::Subscript(self.value_use(self.name(&head)), arguments)
                            }
                            _ => ExprKind::Call(self.name(&head), arguments),
                        }
                    }
                },
            },
        };
        Ok(Tree { expr: Expr { kind, span: self.span(pair) }, height: below + 1 })
    }
}

pub fn too_deep(span: Span, diagnostics: &mut Diagnostics) -> Reported {
    let message =
        format!("this expression is nested deeper than the limit of {}", limits::EXPRESSION_DEPTH);
    diagnostics.error(
        span,
        message,
        "group a long chain with parentheses, or move it into an `extern fn`",
    )
}
