//! `--param`

use anyhow::{Context, Result, anyhow, bail};
use cep_dsl::internal::suggest;
use cep_dynamic::PatternSet;

use crate::args::{Assignment, JobArgs};
use crate::input::rows::{Notation, ValueType};
use crate::rules::{Rule, Rules};

pub fn assign(rules: &Rules, args: &JobArgs, set: &mut PatternSet) -> Result<()> {
    let notation = args.input.format.notation_of_arguments();
    args.matching.params.iter().try_for_each(|param| {
        assign_one(rules, param, &notation, set).with_context(|| format!("--param {}", param.name))
    })
}

fn assign_one(
    rules: &Rules,
    Assignment { pattern, name, value }: &Assignment,
    notation: &Notation,
    set: &mut PatternSet,
) -> Result<()> {
    let meant = match pattern.as_ref().map(|it| (it, rules.position(it))) {
        None => &rules.running[..],
        Some((_, Some(position))) => &rules.running[position..=position],
        Some((pattern, None)) => {
            let help = suggest(pattern, "patterns", rules.running.iter().map(Rule::name));
            bail!("no pattern `{pattern}` is running; {help}");
        }
    };
    let params =
        meant.iter().flat_map(|it| it.pattern().params.values().iter().map(move |own| (it, own)));
    let known = params.clone().map(|(_, param)| &param.name.text[..]);
    if known.clone().next().is_none() {
        bail!(
            "there are no parameters; declare one in the pattern, as in `param {name}: u32 = 1;`"
        );
    } else if known.clone().all(|it| it != name) {
        bail!("there is no such parameter; {}", suggest(name, "parameters", known));
    }
    for (rule, param) in params.filter(|(_, param)| param.name.text == *name) {
        let ty = ValueType::new(rule.schema(), name, param.ty, None);
        let value = ty.read_argument(value, notation).map_err(|why| anyhow!(why))?;
        set.set_param(rule.name(), name, value)?;
    }
    Ok(())
}
