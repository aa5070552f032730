struct Login {
    at: i64,
}

cep_runtime::cep! {
    event Attempt = Login { at: i64 }
    pub pattern Any on Attempt { time at; begin one; }
}

fn main() {}
