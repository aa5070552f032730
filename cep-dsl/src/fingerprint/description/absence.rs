//! Which windows can give a match because an event is not in them.

use std::collections::BTreeSet;

use crate::model::{Condition, Expr, ExprKind, Fold, Over, Pattern, Pick, WindowId};
use crate::vocabulary::{Arithmetic, Comparison};

/// Which values of an expression lead towards a match. True is greater than false.
#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Greater,
    Less,
    Either,
}

impl Wanted {
    fn opposite(self) -> Self {
        match self {
            Self::Greater => Self::Less,
            Self::Less => Self::Greater,
            Self::Either => Self::Either,
        }
    }
}

pub(super) fn windows_tested_for_absence(pattern: &Pattern) -> BTreeSet<WindowId> {
    let mut found = BTreeSet::new();
    for (condition, expr) in &pattern.conditions {
        let takes = matches!(*condition, Condition::Where(id) if !pattern.outline.nodes[id].link.is_negation());
        gather(expr, if takes { Wanted::Greater } else { Wanted::Less }, &mut found);
    }
    pattern.having.iter().for_each(|expr| gather(expr, Wanted::Greater, &mut found));
    found
}

fn gather(expr: &Expr, wanted: Wanted, found: &mut BTreeSet<WindowId>) {
    use ExprKind::*;
    let mut each = |parts: &[(&Expr, Wanted)]| {
        parts.iter().for_each(|&(part, wanted)| gather(part, wanted, found));
    };
    match &expr.kind {
        // A further event makes each aggregate but `min` greater; sums are taken to be of amounts.
        Windowed(it) => {
            let with_more = if it.fold == Fold::Min { Wanted::Less } else { Wanted::Greater };
            found.extend((wanted != with_more).then_some(it.window));
        }
        Among(value, Over::Window(window), _) => {
            each(&[(value, Wanted::Either)]);
            found.extend((wanted != Wanted::Greater).then_some(*window));
        }
        // A further event can change these either way, as it can an average.
        At(Pick::Nth { over: Over::Window(window), .. }, _) | Collect(Over::Window(window), _) => {
            found.insert(*window);
        }
        Not(inner) | Negate(inner) => each(&[(inner, wanted.opposite())]),
        Compare(Comparison::Less | Comparison::AtMost, left, right) => {
            each(&[(left, wanted.opposite()), (right, wanted)]);
        }
        Compare(Comparison::Greater | Comparison::AtLeast, left, right)
        | Arithmetic(self::Arithmetic::Subtract | self::Arithmetic::Divide, left, right) => {
            each(&[(left, wanted), (right, wanted.opposite())]);
        }
        Logic(..)
        | Sure(_)
        | Tried(_)
        | Present(_)
        | Cast(_)
        | Convert(_)
        | Saturate(_)
        | OrElse(..)
        | Arithmetic(self::Arithmetic::Add | self::Arithmetic::Multiply, ..) => {
            expr.operands().into_iter().for_each(|it| each(&[(it, wanted)]));
        }
        _ => expr.operands().into_iter().for_each(|it| each(&[(it, Wanted::Either)])),
    }
}
