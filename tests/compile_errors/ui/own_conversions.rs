enum Side {
    Buy,
}

struct Trade {
    id: u64,
    venue: Option<String>,
    note: Option<u8>,
    name: String,
    side: u8,
    at: i64,
    age: f64,
}

impl Trade {
    fn label(&self) -> String {
        String::new()
    }
}

cep_runtime::cep! {
    enum Way = Side { Buy }

    event Deal = Trade {
        id: str,
        venue: str,
        note: str?,
        name: str?,
        label: str = label(),
        side: Way,
        at: timestamp,
        age: duration,
    }

    pattern Any on Deal {
        time at;
        begin deal where id == venue && side == Way::Buy && age > 1s;
    }
}

fn main() {}
