struct Unhashed;

#[derive(PartialEq, Eq, Hash)]
struct Unordered;

struct Order {
    id: u64,
    peer: String,
    geo: Option<u8>,
    at: i64,
}

cep_runtime::cep! {
    type Plain = Unhashed;
    type Ranked = Unordered: Ord;

    event Placed = Order {
        id: Ranked,
        peer: ip,
        country: str? = geo?.country,
        at: i64,
    }
}

fn main() {}
