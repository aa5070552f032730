//! The plan's rules as straight-line tests, under a `match` on the run's place.

use proc_macro2::{Literal, TokenStream};
use quote::quote;

use super::Machine;
use super::expr::{Reading, chain};
use super::params::field_name;
use crate::automaton::{CountTest, CountUpdate, Wait};
use crate::model::{Count, Counter, Duration, Id, NodeId};
use crate::plan::{Action, FactId, Place, Region, Rule, Rules, Test};
use crate::vocabulary::Logic;

fn repeats(counter: Counter) -> TokenStream {
    let index = Literal::usize_unsuffixed(counter.index());
    quote!(memory.repeats[#index])
}

fn count_update(update: &CountUpdate) -> TokenStream {
    match *update {
        CountUpdate::Set(counter, value) => {
            let (count, value) = (repeats(counter), Literal::u16_unsuffixed(value));
            quote!(#count = #value;)
        }
        CountUpdate::Increment(counter) => {
            let count = repeats(counter);
            quote!(#count = #count.saturating_add(1);)
        }
        CountUpdate::Raise(flag) => {
            let (flags, bit) = (repeats(flag.counter), Literal::u16_unsuffixed(flag.bit));
            quote!(#flags |= #bit;)
        }
    }
}

impl Machine<'_> {
    /// A count as a `u16`. It reads the local `pattern`.
    pub(super) fn count(&self, count: Count) -> TokenStream {
        let (literal, params) = (Literal::u16_unsuffixed(count.literal), count.params());
        let names = Vec::from_iter(params.map(|id| field_name(&self.pattern.params[id].name)));
        if names.is_empty() {
            quote!(#literal)
        } else {
            quote!((#literal as u16)#(.max(pattern.#names as u16))*)
        }
    }

    fn count_test(&self, test: &CountTest) -> TokenStream {
        let (counter, count, comparison) = match *test {
            CountTest::Below(counter, most) => (counter, most, quote!(<)),
            CountTest::AtLeast(counter, least) => (counter, least, quote!(>=)),
            CountTest::HasAll(counter, all) => (counter, Count::of(all), quote!(==)),
            CountTest::Lacks(flag) => {
                let (flags, bit) = (repeats(flag.counter), Literal::u16_unsuffixed(flag.bit));
                return quote!(#flags & #bit == 0);
            }
        };
        let (repeats, count) = (repeats(counter), self.count(count));
        quote!(#repeats #comparison #count)
    }

    fn read_timer(&self) -> Option<TokenStream> {
        let read = self
            .plan
            .timers
            .iter()
            .filter_map(|(id, it)| Some((id, it, self.pattern.read_durations.get(it)?)));
        let arms = read.map(|(id, &duration, read)| {
            let (index, value) =
                (Literal::usize_unsuffixed(id.index()), self.expr(&read.value, Reading::Totals));
            let is_open = self.by_place(quote!(run.place), quote!(false), |region| {
                let waits = self.plan.waits_with_timer(region, duration);
                let set = self.wait_set(region, &waits);
                if waits.is_empty() { TokenStream::new() } else { quote!(run.open.has(#set)) }
            });
            quote!(#index => (#is_open).then(|| #value),)
        });
        (self.plan.read_timers() > 0).then(|| {
            quote! {
                fn read_timer(&self, index: usize, run: &Position<Set>, memory: &RunMemory, past: Past<'_, Self>) -> Option<TimeDelta> {
                    let pattern = self;
                    match index { #(#arms)* _ => None }
                }
            }
        })
    }

    /// The methods of `Transitions` that move a run.
    pub(super) fn transitions(&self) -> TokenStream {
        let start = self.opening(self.plan.place(None));
        let concerns_any = self.concerns_any();
        let concerns =
            self.by_place(quote!(run.place), quote!(false), |region| self.concerns(region));
        let take = self
            .by_place(quote!(place), quote!(::core::unreachable!()), |region| self.takes(region));
        let carry_out = |select: fn(&Rules) -> &[Rule]| {
            self.by_place(quote!(run.place), quote!({}), |region| {
                select(&region.rules).iter().map(|rule| self.rule(region, rule)).collect()
            })
        };
        let (offer, complete) =
            (carry_out(|rules| &rules.on_event), carry_out(|rules| &rules.on_change));
        let (expire, close) =
            (carry_out(|rules| &rules.on_deadline), carry_out(|rules| &rules.on_close));
        let expire = (!self.plan.timers.values().is_empty()).then(|| {
            quote! {
                fn expire(&self, run: &mut Position<Set>, elapsed: TimeDelta, read: impl Fn(usize) -> Option<TimeDelta>) -> bool {
                    let mut completes = false;
                    #expire
                    completes
                }
            }
        });
        let (inline, at, read_timer) = (self.inline(), self.specialisations(), self.read_timer());
        quote! {
            #at

            #inline
            fn start(&self) -> Position<Set> { #start }

            #inline
            fn concerns_any(&self, facts: &Facts) -> bool { #concerns_any }

            #inline
            fn concerns(&self, run: &Position<Set>, facts: &Facts) -> bool { #concerns }

            #inline
            fn offer(&self, run: &mut Position<Set>, offer: &Offer<'_, Self>) -> Verdict<Set> {
                let (facts, mut verdict) = (offer.facts, Verdict::<Set>::NOTHING);
                #offer
                verdict
            }

            #inline
            fn take(&self, place: StageId, wait: u32, offer: &Offer<'_, Self>, id: EventId) -> (Position<Set>, Self::Memory) {
                let mut memory = *offer.memory;
                let position = #take;
                (position, memory)
            }

            #inline
            fn complete(&self, run: &mut Position<Set>) -> bool {
                let mut completes = false;
                #complete
                completes
            }

            #expire
            #read_timer

            #inline
            fn completes_at_close(&self, run: &Position<Set>) -> bool {
                let mut completes = false;
                #close
                completes
            }
        }
    }

    /// Each place where a run can rest gets its own copy of the runtime's loop, if they are few.
    fn specialisations(&self) -> Option<TokenStream> {
        const MOST_PLACES: usize = 4;
        let places = self.plan.places[1..].iter().filter(|place| !place.lasting_waits.is_empty());
        let places = Vec::from_iter(places);
        let arms = places.iter().map(|place| {
            let (region, waits) = (&self.plan.regions[place.region], &place.lasting_waits);
            let stage = self.stage_constant(place.stage);
            let open =
                if waits.len() == 1 { self.wait_set(region, waits) } else { quote!(run.open) };
            let marks = if region.bits.marks.values().is_empty() {
                quote!(Set::NONE)
            } else {
                quote!(run.marks)
            };
            quote!(#stage => visit(Position { place: #stage, open: #open, marks: #marks }),)
        });
        (places.len() <= MOST_PLACES).then(|| {
            quote! {
                #[inline(always)]
                fn at(run: Position<Set>, visit: impl FnOnce(Position<Set>)) {
                    match run.place { #(#arms)* _ => {} }
                }
            }
        })
    }

    /// An arm for each region that `body` has code for.
    pub(super) fn by_place(
        &self,
        place: TokenStream,
        otherwise: TokenStream,
        body: impl Fn(&Region) -> TokenStream,
    ) -> TokenStream {
        let arms = self.plan.regions.values().iter().filter_map(|region| {
            let (places, body) =
                (region.places.iter().map(|&place| self.stage_constant(place)), body(region));
            (!body.is_empty()).then(|| quote!(#(#places)|* => { #body }))
        });
        quote!(match #place { #(#arms)* _ => #otherwise, })
    }

    fn rule(&self, region: &Region, rule: &Rule) -> TokenStream {
        let when = chain(
            Logic::And,
            rule.when.iter().flat_map(|test| self.test(region, test, true)).collect(),
        );
        let then = rule.then.iter().map(|action| match action {
            Action::Take(wait) => {
                let set = self.wait_set(region, &[*wait]);
                quote!(verdict.takes.insert(#set);)
            }
            Action::Close(waits) => {
                let set = self.wait_set(region, waits);
                quote!(run.open.remove(#set);)
            }
            Action::Unmark(mark) => {
                let set = self.mark_set(region, &[*mark]);
                quote!(run.marks.remove(#set);)
            }
            Action::Forbid => quote!(verdict.forbidden = true;),
            Action::Complete => quote!(completes = true;),
            Action::If(inner) => self.rule(region, inner),
        });
        quote!(if #when { #(#then)* })
    }

    /// The terms of a test. Unless `exact`, without those that read the run's events.
    fn test(&self, region: &Region, test: &Test, exact: bool) -> Vec<TokenStream> {
        let not = matches!(test, Test::NoneOpen(_) | Test::Unmarked(_)).then(|| quote!(!));
        vec![match test {
            Test::AnyOpen(waits) | Test::NoneOpen(waits) => {
                let set = self.wait_set(region, waits);
                quote!(#not run.open.has(#set))
            }
            Test::Marked(mark) | Test::Unmarked(mark) => {
                let set = self.mark_set(region, &[*mark]);
                quote!(#not run.marks.has(#set))
            }
            Test::Holds(condition) => {
                let split = &self.plan.conditions.splits[*condition];
                let rest = split
                    .rest
                    .as_ref()
                    .filter(|_| exact)
                    .map(|_| self.condition_name(split.condition));
                let rest = rest.map(|name| quote!(#name(self, offer)));
                return split.fact.map(|fact| self.fact(fact)).into_iter().chain(rest).collect();
            }
            Test::Fails(_) if !exact => return Vec::new(),
            Test::Fails(condition) => {
                let holds = chain(Logic::And, self.test(region, &Test::Holds(*condition), exact));
                quote!(!(#holds))
            }
            Test::Elapsed(timer) if matches!(self.plan.timers[*timer], Duration::Read { .. }) => {
                let index = Literal::usize_unsuffixed(timer.index());
                quote!(read(#index).is_some_and(|value| elapsed >= value))
            }
            Test::Elapsed(timer) => {
                let duration = self.duration(self.plan.timers[*timer]);
                quote!(elapsed >= #duration)
            }
        }]
    }

    fn fact(&self, fact: FactId) -> TokenStream {
        let name = self.condition_name(self.plan.conditions.facts[fact].owner);
        quote!(facts.#name)
    }

    /// The tests of a rule that do not read the run's events.
    pub(super) fn may_apply(&self, region: &Region, rule: &Rule) -> TokenStream {
        chain(
            Logic::And,
            rule.when.iter().flat_map(|test| self.test(region, test, false)).collect(),
        )
    }

    /// Whether an event may change a run in the region. One that meets no rule's tests does not.
    fn concerns(&self, region: &Region) -> TokenStream {
        let rules = &region.rules.on_event;
        if rules.is_empty() {
            TokenStream::new()
        } else {
            chain(Logic::Or, rules.iter().map(|rule| self.may_apply(region, rule)).collect())
        }
    }

    /// Whether an event may change a run at any position.
    fn concerns_any(&self) -> TokenStream {
        match &self.plan.waking_facts {
            Some(facts) => chain(Logic::Or, facts.iter().map(|&fact| self.fact(fact)).collect()),
            None => quote!(true),
        }
    }

    fn takes(&self, region: &Region) -> TokenStream {
        let waits = region
            .bits
            .waits
            .iter()
            .map(|(bit, &id)| (bit.index(), &self.plan.automaton.waits[id]));
        let arms: Vec<_> = waits
            .filter_map(|(number, wait)| Some((number, self.take(wait, wait.target?))))
            .collect();
        let Some(((_, last), others)) = arms.split_last() else { return TokenStream::new() };
        let arms = others.iter().map(|(number, body)| {
            let number = Literal::usize_unsuffixed(*number);
            quote!(#number => { #body })
        });
        if others.is_empty() {
            last.clone()
        } else {
            quote!(match wait { #(#arms)* _ => { #last } })
        }
    }

    fn take(&self, wait: &Wait, stage: NodeId) -> TokenStream {
        let (updates, enter) =
            (wait.updates.iter().map(count_update), self.node_ident("enter", stage));
        quote! {
            #(#updates)*
            #enter(self, &mut memory, offer, id)
        }
    }

    /// A function for each stage, which records the event that it took and opens the waits after it.
    pub(super) fn entrances(&self) -> TokenStream {
        let entrance = |place: &Place| {
            let (name, updates) =
                (self.node_ident("enter", place.stage?), self.updates(place.stage?));
            let (inline, opening) = (self.inline(), self.opening(place));
            let event =
                (!updates.is_empty()).then(|| quote!(let Offer { event, past, .. } = *offer;));
            Some(quote! {
                #inline
                fn #name(pattern: &This, memory: &mut RunMemory, offer: &Offer<'_, This>, id: EventId) -> Position<Set> {
                    #event
                    #updates
                    #opening
                }
            })
        };
        self.plan.places.iter().filter_map(entrance).collect()
    }

    fn opening(&self, place: &Place) -> TokenStream {
        let region = &self.plan.regions[place.region];
        let openings = place.openings.iter().map(|opening| {
            let waits = self.wait_set(region, &opening.waits);
            let marks = (!opening.marks.is_empty()).then(|| self.mark_set(region, &opening.marks));
            let marks = marks.into_iter();
            let open = quote!(run.open.insert(#waits); #(run.marks.insert(#marks);)*);
            let tests = opening.tests.iter().map(|test| self.count_test(test));
            if opening.tests.is_empty() { open } else { quote!(if #(#tests)&&* { #open }) }
        });
        let stage = self.stage_constant(place.stage);
        quote! {
            let mut run = Position::<Set>::at(#stage);
            #(#openings)*
            run
        }
    }
}
