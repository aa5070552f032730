//! The parts of an expression, and what they read.

use super::{
    Aggregate, Expr, ExprKind, Fold, LookupId, NodeId, Over, ParamId, Pick, Scalar, Shown, Value,
};
use crate::vocabulary::Logic;

impl Expr {
    /// The operands, but not what an aggregate reads from other events.
    pub fn operands(&self) -> Vec<&Self> {
        use ExprKind::*;
        match &self.kind {
            Literal(_) | Field(_) | IsVariant(_) | Param(_) | Previous(_) => Vec::new(),
            Aggregate(_) | Bound(..) | At(..) | Windowed(_) | Collect(..) => Vec::new(),
            OnRoute(_) | Variable(_) | WholeEvent => Vec::new(),
            Abs(one) | Length(one) | Found(one, _) | InNetworks(one, _) | InZone(one, _) => {
                vec![one]
            }
            InTable(one, _) | Entry(_, one) => vec![one],
            Quantified(_, list, _, test) => vec![list, test],
            Sure(one)
            | Tried(one)
            | Present(one)
            | Cast(one)
            | Convert(one)
            | Saturate(one)
            | Not(one)
            | Negate(one)
            | Among(one, ..) => {
                vec![one]
            }
            Mean(a, b) | Arithmetic(_, a, b) | Compare(_, a, b) | OrElse(a, b) => vec![a, b],
            If(parts) | Trying(parts) => parts.iter().collect(),
            In(value, list) => std::iter::once(&**value).chain(list).collect(),
            Logic(_, many) | Builtin(_, many) | Call(_, many) => many.iter().collect(),
        }
    }

    /// This expression and all inside it, in the order of the text.
    pub fn parts(&self) -> impl Iterator<Item = &Self> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.operands().into_iter().rev());
            Some(next)
        })
    }

    /// What this very node reads from other events, with the stage or window that has them.
    pub fn elsewhere(&self) -> Option<(Option<Over>, &Self)> {
        Some(match &self.kind {
            ExprKind::Aggregate(it) => (Some(it.over), &it.value),
            ExprKind::Windowed(it) => (Some(Over::Window(it.window)), &it.value),
            ExprKind::Among(_, over, value) | ExprKind::Collect(over, value) => {
                (Some(*over), value)
            }
            ExprKind::At(pick, value) => (pick.over(), value),
            _ => return None,
        })
    }

    /// What this very node reads from the events of a stage.
    pub fn for_each_event(&self) -> Option<(NodeId, &Self)> {
        let (Some(Over::Stage(stage)), value) = self.elsewhere()? else { return None };
        Some((stage, value))
    }

    /// The conditions that it joins with `&&`, or else itself.
    pub fn terms(&self) -> Vec<&Self> {
        match &self.kind {
            ExprKind::Logic(Logic::And, terms) => terms.iter().flat_map(Self::terms).collect(),
            _ => vec![self],
        }
    }

    /// Its parts, and those of what it reads from other events.
    pub fn all_parts(&self) -> impl Iterator<Item = &Self> {
        self.parts().flat_map(|part| {
            part.elsewhere().into_iter().flat_map(|(_, each)| each.parts()).chain([part])
        })
    }

    /// The parameters that it reads, also inside aggregates.
    pub fn params(&self) -> impl Iterator<Item = ParamId> {
        self.all_parts().filter_map(|part| match part.kind {
            ExprKind::Param(id) => Some(id),
            _ => None,
        })
    }

    /// The tables that it reads, also inside aggregates.
    pub fn lookups(&self) -> impl Iterator<Item = LookupId> {
        self.all_parts().filter_map(|part| match part.kind {
            ExprKind::InTable(_, id) | ExprKind::Entry(id, _) => Some(id),
            _ => None,
        })
    }

    /// Whether it can come out differently for the same events, by a parameter or a table.
    pub fn can_change(&self) -> bool {
        self.params().next().is_some() || self.lookups().next().is_some()
    }

    pub fn reads_previous(&self) -> bool {
        self.parts().any(|part| {
            matches!(part.kind, ExprKind::Previous(_) | ExprKind::At(Pick::Previous, _))
        })
    }

    pub fn reads_run(&self) -> bool {
        self.reads_previous() || self.parts().any(|part| part.of_stages().is_some())
    }

    /// The stage or subset whose events this very node reads.
    pub fn of_stages(&self) -> Option<Over> {
        self.elsewhere()?.0.filter(|over| !matches!(over, Over::Window(_)))
    }

    pub fn reads_subset(&self) -> bool {
        self.parts().any(|part| matches!(part.of_stages(), Some(Over::Subset(_))))
    }

    pub fn reads_window(&self) -> bool {
        self.parts().any(|part| matches!(part.elsewhere(), Some((Some(Over::Window(_)), _))))
    }

    /// Whether it reads what the runtime knows of the key: a window, `lag` or the routes.
    pub fn reads_key(&self) -> bool {
        let of_key = |part: &Self| {
            matches!(
                part.kind,
                ExprKind::OnRoute(_)
                    | ExprKind::At(Pick::Lag(_) | Pick::KeptLag(_) | Pick::LagOf { .. }, _)
            )
        };
        self.reads_window() || self.parts().any(of_key)
    }

    /// What is known of variants if this condition holds. Their fields are read without a further
    /// test, so nothing may move such a read ahead of the condition.
    pub fn shows(&self) -> Vec<Shown> {
        match &self.kind {
            ExprKind::IsVariant(variant) => vec![Shown { stage: None, variant: *variant }],
            ExprKind::Aggregate(Aggregate {
                fold: Fold::Last,
                over: Over::Stage(stage),
                value,
                ..
            }) => {
                let of_stage = |shown: Shown| Shown { stage: Some(*stage), ..shown };
                value.shows().into_iter().map(of_stage).collect()
            }
            ExprKind::Sure(inner) => inner.shows(),
            ExprKind::OrElse(inner, default) if **default == Self::truth(false) => inner.shows(),
            ExprKind::Logic(Logic::And, terms) => terms.iter().flat_map(Self::shows).collect(),
            _ => Vec::new(),
        }
    }

    /// The members of a long list after `in`, sorted for a binary search, if all are integers or texts.
    pub fn sorted_literals(members: &[Self]) -> Option<Vec<&Value>> {
        const FEWEST: usize = 16;
        fn literal(member: &Expr) -> Option<&Value> {
            match (&member.kind, member.ty.scalar) {
                (ExprKind::Present(inner), _) | (ExprKind::Convert(inner), Scalar::Cased) => {
                    literal(inner)
                }
                (ExprKind::Literal(value @ Value::Int(_)), Scalar::Int(_))
                | (ExprKind::Literal(value @ Value::Text(_)), _) => Some(value),
                _ => None,
            }
        }
        let mut sorted = members
            .iter()
            .map(literal)
            .collect::<Option<Vec<_>>>()
            .filter(|it| it.len() >= FEWEST)?;
        sorted.sort_by_key(|value| match value {
            Value::Int(number) => (*number, ""),
            Value::Text(text) => (0, &text[..]),
            _ => unreachable!("it is one of those"),
        });
        Some(sorted)
    }

    pub fn calls_out(&self) -> bool {
        self.parts().any(|part| matches!(part.kind, ExprKind::Call(..)))
    }
}
