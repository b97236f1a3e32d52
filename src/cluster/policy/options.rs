//! The parameters that a policy takes from a scenario.

use indexmap::{IndexMap, IndexSet};

use crate::scenario::Problem;

/// The keys of `options` that a policy reads. Declaring them turns a misspelt or missing one into an error in the
/// scenario, before anything runs. A policy that declares none is given whatever the scenario has.
#[derive(Debug, Clone, Default)]
pub struct DeclaredOptions {
    defaults: IndexMap<String, Option<f64>>,
}

impl DeclaredOptions {
    /// The policy finds `name` in its `options`, as `default` unless the scenario sets it.
    pub fn option(&mut self, name: &str, default: f64) -> &mut Self {
        self.defaults.insert(name.to_owned(), Some(default));
        self
    }

    /// The policy finds `name` in its `options`, and a scenario that chooses the policy must set it.
    pub fn required_option(&mut self, name: &str) -> &mut Self {
        self.defaults.insert(name.to_owned(), None);
        self
    }

    /// Checks the options `given` to `policy` and adds its defaults. Those that its `rivals` declare are let
    /// through, as a sweep over several policies gives each the options of all.
    pub(super) fn complete<'a>(
        &'a self,
        policy: &str,
        given: &mut IndexMap<String, f64>,
        rivals: impl Iterator<Item = &'a Self>,
    ) -> Result<(), Problem> {
        // A file cannot hold one, but a scenario that was built in code can, and every comparison with it is false.
        if let Some((name, _)) = given.iter().find(|(_, value)| value.is_nan()) {
            return Err(Problem::at(&["options", name], "expected a number, found nan"));
        }
        if self.defaults.is_empty() {
            return Ok(());
        }
        let known: IndexSet<&String> = rivals.chain([self]).flat_map(|options| options.defaults.keys()).collect();
        if let Some(name) = given.keys().find(|name| !known.contains(name)) {
            return Err(Problem::unknown(&["options", name], "option", name, known));
        }
        for (name, default) in &self.defaults {
            let missing =
                || Problem::at(&["policy"], format!("the policy `{policy}` needs a number in `options.{name}`"));
            let value = given.get(name).copied().or(*default).ok_or_else(missing)?;
            given.insert(name.clone(), value);
        }
        Ok(())
    }
}
