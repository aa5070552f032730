// Derived from mistakes/types_emit.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
event E { n: u32, at: i64 }
event Shop { Order { total: u32, at: i64 }, Cancel { at: i64 } }

pattern Fields on E {
    time at;
    begin a;
    next b?;
    emit {
        n,
        n: a.n,
        nothing: none,
        missing,
        a,
        rise: b.n - a.n,
        self: n,
        #[cfg(test)]
        at,
    };
}

pattern Variants on Shop {
    time at;
    begin order: Order;
    next cancel: Cancel?;
    emit { total };
}
}
fn main() {}
