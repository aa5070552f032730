// Derived from mistakes/types_absent.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { n: u32, maybe: u32?, flag: bool?, note: str?, seen: timestamp?, at: i64 }
extern fn lookup(u32) -> duration? = lookup;

pattern Values on E {
    param limit: f64? = none;
    time at;
    begin a where maybe > 1;
    next b where flag;
    next c where len(note) > 0;
    next d where seen + 1s == none;
    next e where limit < 1.5;
    next f where lookup(n) > 1s;
    next g where 100 / n > 1;
    next h where n > none;
    next i where maybe as i8 == 1;
}

pattern Stages on E {
    time at; within 1m;
    begin start+ where n > prev(n);
    next extra?;
    next (begin inner; next more;)?;
    next rises+ where n > last(rises.n);
    next one where n > extra.n;
    next two where n > inner.n;
    next three where n > max(start.maybe);
}

// One mistake in a `let` is one error, however often it is used.
pattern Lets on E {
    let big = maybe > 100;
    let before = first.n;
    time at;
    begin first? where big;
    next second where !big && n > before;
}
}
fn main() {}
