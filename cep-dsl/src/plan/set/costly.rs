//! Tests on the event alone that cost more than remembering their result.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use crate::model::{Expr, ExprKind, Pattern, Schema};
use crate::plan::Plan;

impl Pattern {
    /// A hash that is the same for this test in every pattern on the event. `None` if the test is cheap,
    /// is made of others with `&&`, `||` or `!`, or may differ from one pattern to the next.
    pub fn costly_test(&self, schema: &Schema, test: &Expr) -> Option<u64> {
        use ExprKind::*;
        let is_long = |part: &Expr| {
            matches!(
                part.kind,
                Call(..) | Found(..) | InNetworks(..) | InZone(..) | Quantified(..) | Builtin(..)
            )
        };
        let is_own = test.can_change() || test.reads_key() || test.reads_run();
        let is_costly =
            !matches!(test.kind, Logic(..) | Not(_)) && !is_own && test.parts().any(is_long);
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        is_costly.then(|| hasher.hash_one(self.normal_expr(schema, test)))
    }

    /// How many of those its facts and windows have.
    pub fn costly_tests(&self, schema: &Schema, plan: &Plan) -> usize {
        let of_windows =
            self.windows.values().iter().flat_map(|it| it.until.iter().chain([&it.condition]));
        let mut pending = Vec::from_iter(
            plan.conditions.facts.values().iter().map(|it| &it.value).chain(of_windows),
        );
        let mut count = 0;
        while let Some(test) = pending.pop() {
            match test.kind {
                ExprKind::Logic(..) | ExprKind::Not(_) => pending.extend(test.operands()),
                _ => count += usize::from(self.costly_test(schema, test).is_some()),
            }
        }
        count
    }
}
