//! Closures whose result may borrow from what they hold, which Rust's own cannot.

use std::marker::PhantomData;

use super::scope::Scope;

/// The type of a result, for any lifetime.
pub(crate) trait Outcome: 'static {
    type Of<'a>;
}

pub(crate) struct Closure<O: Outcome>(Box<dyn Call<O>>);

impl<O: Outcome> Closure<O> {
    /// Each call of `body` borrows `held`.
    pub(super) fn new<H: Send + Sync + 'static>(
        held: H,
        body: impl for<'a> Fn(&'a H, &Scope<'a, '_>) -> O::Of<'a> + Send + Sync + 'static,
    ) -> Self {
        Self(Box::new(Bound { held, body, outcome: PhantomData }))
    }

    #[inline(always)]
    pub(crate) fn run<'a>(&'a self, scope: &Scope<'a, '_>) -> O::Of<'a> {
        self.0.call(scope)
    }
}

trait Call<O: Outcome>: Send + Sync {
    fn call<'a>(&'a self, scope: &Scope<'a, '_>) -> O::Of<'a>;
}

struct Bound<H, B, O> {
    held: H,
    body: B,
    outcome: PhantomData<fn() -> O>,
}

impl<H, B, O: Outcome> Call<O> for Bound<H, B, O>
where
    H: Send + Sync,
    B: for<'a> Fn(&'a H, &Scope<'a, '_>) -> O::Of<'a> + Send + Sync,
{
    fn call<'a>(&'a self, scope: &Scope<'a, '_>) -> O::Of<'a> {
        (self.body)(&self.held, scope)
    }
}
