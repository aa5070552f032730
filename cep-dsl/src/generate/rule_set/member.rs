//! What a pattern has because it is in a set: shared events, and a memo of costly tests.

use proc_macro2::TokenStream;
use quote::quote;

use crate::generate::Machine;
use crate::generate::expr::{Reading, chain};
use crate::model::{Event, Expr, ExprKind, Scalar, Schema};

/// Whether a clone of the event is a copy of its bytes, so that a handle to it would save nothing.
pub(super) fn is_plain(event: &Event, schema: &Schema) -> bool {
    let is_plain = |scalar| match scalar {
        Scalar::Text | Scalar::Own(_) => false,
        Scalar::Enum(id) => schema.enums[id].path.is_none(),
        _ => true,
    };
    event.path.is_none()
        && event.fields.values().iter().all(|it| !it.ty.is_list && is_plain(it.ty.scalar))
}

impl Machine<'_> {
    pub(in crate::generate) fn shares_events(&self) -> bool {
        self.is_listed && self.event.emitter.is_none() && !is_plain(self.event, self.of.schema)
    }

    pub(in crate::generate) fn has_memo(&self) -> bool {
        self.is_listed && self.pattern.costly_tests(self.of.schema, self.plan) > 0
    }

    pub(in crate::generate) fn memo_method(&self) -> Option<TokenStream> {
        self.has_memo().then(|| {
            quote! {
                #[inline(always)]
                fn memo_mut(&mut self) -> Option<&mut Memo> { Some(&mut self.__memo) }
            }
        })
    }

    /// A condition on the event, whose costly tests another rule may have made already.
    pub(in crate::generate) fn shared_test(&self, test: &Expr) -> TokenStream {
        if self.has_memo() { self.recalled(test) } else { self.expr(test, Reading::Totals) }
    }

    pub(in crate::generate) fn shared_operand(&self, test: &Expr) -> TokenStream {
        if self.has_memo() { self.recalled(test) } else { self.operand(test, Reading::Totals) }
    }

    fn recalled(&self, test: &Expr) -> TokenStream {
        match (&test.kind, self.pattern.costly_test(self.of.schema, test)) {
            (ExprKind::Logic(logic, terms), _) => {
                let terms = chain(*logic, terms.iter().map(|it| self.recalled(it)).collect());
                quote!((#terms))
            }
            (ExprKind::Not(inner), _) => {
                let inner = self.recalled(inner);
                quote!(!#inner)
            }
            (_, Some(hash)) => {
                let value = self.expr(test, Reading::Totals);
                quote!(pattern.__memo.recall(#hash, || #value))
            }
            (_, None) => self.operand(test, Reading::Totals),
        }
    }
}
