//! Compiles the workloads' patterns, and a set of many rules.

#[path = "src/bin/rules/texts.rs"]
mod texts;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    cep_dsl::build::compile("workloads.cep");

    let rules = String::from_iter((0..texts::GENERATED).map(texts::mixed));
    let names = Vec::from_iter((0..texts::GENERATED).map(|it| format!("Rule{it}"))).join(", ");
    let code = format!("cep_runtime::cep! {{ {}{rules}ruleset Many {{ {names} }} }}", texts::EVENT);
    let arms =
        (0..texts::GENERATED).map(|it| format!("ManyOutput::Rule{it}(it) => tally.sink()(it),"));
    let count = format!(
        "fn count(tally: &mut Tally, output: ManyOutput<'_>) {{ match output {{ {} _ => panic!(\"an event was lost\") }} }}",
        String::from_iter(arms)
    );
    let each = |code: fn(usize) -> String| String::from_iter((0..texts::GENERATED).map(code));
    let one_by_one = format!(
        "fn one_by_one(events: &[Ev]) -> Tally {{ let mut tally = Tally::default(); {} for &event in events {{ {} }} {} tally }}",
        each(|it| format!("let mut rule{it} = Matcher::<Rule{it}>::new();")),
        each(|it| format!("rule{it}.push(event, tally.sink());")),
        each(|it| format!("rule{it}.finish(tally.sink());")),
    );
    Ok(std::fs::write(std::env::var("OUT_DIR")? + "/many.rs", code + &count + &one_by_one)?)
}
