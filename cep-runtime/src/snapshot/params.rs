//! Which value a parameter or a table has after a restore.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;

use crate::edit::Description;
use crate::image::{Error, Params};
use crate::pattern::Pattern;
use crate::values::Scalar;

pub(super) fn saved<P: Pattern>(pattern: &P) -> Result<Params, Error> {
    let (mut params, mut unlisted) = (Params::new(), None);
    pattern.save_params(|name, value| match Scalar::new(value) {
        Some(value) => drop(params.insert(name.into(), value)),
        None => unlisted = Some(String::from(name)),
    });
    unlisted.map_or(Ok(params), |name| {
        Err(Error::Value(format!(
            "the parameter `{name}` holds a variant that its enum does not list"
        )))
    })
}

#[derive(Default)]
pub(super) struct Choice {
    /// The values under which the saved runs are taken to have lived.
    pub(super) old: Params,
    pub(super) new: Params,
    /// Those whose new value is an edit of the pattern.
    pub(super) edited: BTreeSet<String>,
    /// For those that the snapshot decides, its value and the matcher's.
    loaded: Params,
    replaced: Params,
}

impl Choice {
    /// The saved value holds, unless the parameter is fixed, has been set, or is declared in another way.
    pub(super) fn new<P: Pattern>(
        pattern: &P,
        saved: &Params,
        (before, after): (&Description<'_>, &Description<'_>),
    ) -> Result<Self, Error> {
        let (mut choice, mut misfit) = (Self { old: saved.clone(), ..Self::default() }, None);
        pattern.save_params(|name, own| {
            let (Some(own), name) = (Scalar::new(own), String::from(name)) else { return };
            let (is_fixed, old) = (pattern.is_fixed(&name), saved.get(&name));
            let value = match old {
                // That is as if it were set right after the restore, which changes no run.
                _ if pattern.is_set(&name) && !is_fixed => {
                    choice.old.insert(name.clone(), own.clone());
                    own
                }
                Some(old) if !is_fixed && after.declares_alike(before, &name) => {
                    if !pattern.accepts_param(&name, old.borrowed()) {
                        misfit = Some(name.clone());
                    }
                    choice.loaded.insert(name.clone(), old.clone());
                    choice.replaced.insert(name.clone(), own);
                    old.clone()
                }
                _ => {
                    choice.edited.extend((old != Some(&own)).then(|| name.clone()));
                    own
                }
            };
            choice.new.insert(name, value);
        });
        misfit.map_or(Ok(choice), |name| {
            Err(Error::Value(format!(
                "`{name}` cannot hold its saved value; set it before the restore"
            )))
        })
    }

    pub(super) fn apply(&self, pattern: &mut impl Pattern) {
        load(pattern, &self.loaded);
    }

    pub(super) fn undo(&self, pattern: &mut impl Pattern) {
        load(pattern, &self.replaced);
    }
}

fn load(pattern: &mut impl Pattern, params: &Params) {
    for (name, value) in params {
        pattern.load_param(name, value.borrowed());
    }
}
