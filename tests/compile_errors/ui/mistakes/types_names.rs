// Derived from mistakes/types_names.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
enum Status { Open, Closed }
event E { price: u32, meta: str, status: Status, at: i64 }
event Shop { Order { total: u32, at: i64 }, Cancel { at: i64 } }

pattern Names on E {
    param limit: u32 = 5;
    time at;
    begin a where prise > 1;
    next b where price > limt;
    next c where price > a;
    next d where status == Open;
    next e where price == null;
    next f where status == Stats::Open;
    next g where status == Status::Opened;
    next h where meta.sender == "ada";
    next i where price > z.price;
    next j where price > a.cost;
}

pattern Variants on Shop {
    time at;
    begin a where at == Shop::Order;
    next b: Cancel where total > 1;
    next c where total > 1;
    next d: Order where total > prev(total);
}

pattern Lets on E {
    let level = level + price;
    let ping = pong;
    let pong = ping;
    let unused = price + "1";
    time at;
    begin a where level > 1 && ping;
}
}
fn main() {}
