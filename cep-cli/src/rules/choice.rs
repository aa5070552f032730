//! Which patterns run: those that are asked for, and those that feed them.

use std::collections::{HashMap, HashSet};
use std::iter::successors;
use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use cep_dsl::internal::suggest;

use super::{Rule, RuleFile};
use crate::args::PatternArgs;

/// Each with whether it is asked for. They are in the order of the files, but for a pattern on an
/// `emit`, which comes after all that are nearer to the input.
pub fn choose(files: &[&Arc<RuleFile>], args: &PatternArgs) -> Result<Vec<(Rule, bool)>> {
    let all = distinct(files)?;
    let asked = asked(&all, files, args)?;
    let chains = all.iter().filter(|it| asked.contains(it.name())).flat_map(chain);
    let needed = HashSet::<String>::from_iter(chains.map(|it| it.name().to_owned()));
    let chosen = all.iter().filter(|it| needed.contains(it.name()));
    let mut chosen = Vec::from_iter(chosen.map(|it| (it.clone(), asked.contains(it.name()))));
    chosen.sort_by_cached_key(|(rule, _)| chain(rule).count());
    Ok(chosen)
}

fn chain(rule: &Rule) -> impl Iterator<Item = Rule> {
    successors(Some(rule.clone()), Rule::feeder)
}

/// Each pattern once. One that is borrowed from an `--include` has only its copy here.
fn distinct(files: &[&Arc<RuleFile>]) -> Result<Vec<Rule>> {
    let each = files.iter().flat_map(|&file| {
        (0..file.program.patterns.len()).map(|id| Rule { file: file.clone(), id })
    });
    let (own, borrowed): (Vec<_>, Vec<_>) = each.partition(|it| !it.is_borrowed());
    let (mut all, mut positions) = (Vec::<Rule>::new(), HashMap::<String, usize>::new());
    for rule in own.into_iter().chain(borrowed) {
        let (one, other) = match positions.get(rule.name()).map(|&at| &all[at]) {
            None => {
                positions.insert(rule.name().to_owned(), all.len());
                all.push(rule);
                continue;
            }
            Some(first) if rule.is_borrowed() && first.text() == rule.text() => continue,
            Some(first) if rule.is_borrowed() => (first, "an included file"),
            Some(first) => (&rule, first.file.source.path()),
        };
        let message = format!("{other} has a pattern `{}` too", one.name());
        let help = "results go by the name, so rename one";
        return Err(one.file.error(&one.pattern().header.name, message, help));
    }
    Ok(all)
}

/// Those that `--pattern` names, itself or by a `ruleset`. Without it, all that the files have or list.
fn asked<'a>(
    all: &'a [Rule],
    files: &[&'a Arc<RuleFile>],
    args: &PatternArgs,
) -> Result<HashSet<&'a str>> {
    let mut meanings = HashMap::<&str, Vec<&str>>::new();
    for program in files.iter().map(|file| &file.program) {
        for set in &program.rule_sets {
            let members = set.members.iter().map(|&at| &program.patterns[at].header.name.text[..]);
            meanings.entry(&set.header.name.text).or_default().extend(members);
        }
    }
    let (path, mut asked) = (args.rules.display(), HashSet::new());
    ensure!(!all.is_empty(), "{path} has no pattern");
    if args.names.is_empty() {
        let own = all.iter().filter(|it| !it.is_borrowed()).map(Rule::name);
        return Ok(own.chain(meanings.into_values().flatten()).collect());
    }
    let mut sets = Vec::from_iter(meanings.keys().copied());
    sets.sort();
    meanings.extend(all.iter().map(|it| (it.name(), vec![it.name()])));
    for name in &args.names {
        let Some(meant) = meanings.get(&name[..]) else {
            let help = suggest(name, "patterns", all.iter().map(Rule::name).chain(sets));
            bail!("{path} has no pattern `{name}`; {help}");
        };
        asked.extend(meant);
    }
    Ok(asked)
}
