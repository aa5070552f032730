// Derived from mistakes/types_searches.cep by tests/compile_errors.rs.
#![deny(deprecated)]
cep_runtime::cep! {
const MIXED = [1, "a"];
const SHELLS = ["sh", "bash"];
table scores: map<f64, i64>;
table limits: map<str, i64>;
table blocked: set<ip>;
type Id = uuid::Uuid;
type Odd = Thing: Display;
event Wide { trace: u128, nested: [str?] }
event Exec { name: str, peer: ip, pid: u32, args: [str], id: Id, at: i64 }

pattern Texts on Exec {
    time at;
    begin a where name matches r"(\d+" || name like pid || pid like "1*" || name like name;
    next b where name == SHELLS || pid in MIXED || args == "x" || any(name, c => c) || any(args, arg => len(arg));
}

pattern Addresses on Exec {
    time at;
    begin a where peer in cidr["10.0.0.0/33"] || peer in cidr["10.0.0.1/8"] || peer == "ten" || peer < peer;
    next b where pid in cidr["10.0.0.0/8"] || peer in ["10.0.0.0/8"];
}

pattern Tables on Exec {
    time at;
    begin a where pid in blocked || limits[name] > 3 || blocked[peer] || limits == 1;
}

pattern Functions on Exec {
    time at;
    begin a where sqrt(pid) > 2 || hour(at, "Europe/Atlantis") > 3 || id < id || id == "7" || id + 1 == id;
    next b where regex(name, "a") || cidr_match(peer, "10.0.0.0/8") || to_lower(name) == "a";
}
}
fn main() {}
